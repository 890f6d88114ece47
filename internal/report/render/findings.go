package render

import (
	"fmt"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// findings says once what several findings have in common.
func (p *page) findings(findings diag.Findings, next diag.Advice) {
	styles := map[diag.Severity]string{diag.SeverityError: red, diag.SeverityWarning: yellow, diag.SeverityNote: bold}
	for _, group := range grouped(bySeverity(findings), func(f *diag.Finding) string { return fmt.Sprint(f.Severity, f.Code, adviceOf(f)) }) {
		first := group[0]
		title := capitalised(string(first.Severity)) + ": " + string(first.Code)
		if len(group) > 1 {
			title += fmt.Sprintf(" (%d)", len(group))
		}
		p.heading(styles[first.Severity], title)
		some(p, 2, grouped(group, func(f *diag.Finding) string { return f.Message }), func(alike []*diag.Finding) {
			list := func(f *diag.Finding) { p.line(2, p.place(f)) }
			switch {
			case p.place(alike[0]) == "":
				p.prose(2, alike[0].Message)
				return
			case first.Code == diag.CodeOrphan: // the user has to decide on each
				for _, orphan := range alike {
					list(orphan)
				}
			default:
				some(p, 2, alike, list)
			}
			p.prose(4, alike[0].Message)
		})
		if len(first.Fix) > 0 {
			p.fix(group, next)
		}
	}
}

func (p *page) place(f *diag.Finding) string {
	switch file := fileOf(f, p.Style); {
	case !f.Address.IsZero():
		return f.Address.String()
	case f.Line > 0:
		return fmt.Sprintf("%s:%d", file, f.Line)
	default:
		return file
	}
}

// adviceOf is a fix without its commands, which differ by address.
func adviceOf(f *diag.Finding) []string {
	var texts []string
	for _, step := range f.Fix {
		texts = append(texts, step.Text)
	}
	return texts
}

// fix writes the advice that findings share, with the commands of all. It leaves out the flags that the next step has.
func (p *page) fix(group diag.Findings, next diag.Advice) {
	inNext := map[string]bool{}
	for _, command := range next.Commands() {
		for _, flag := range splitAtFlags(command.String()) {
			inNext[flag] = true
		}
	}
	for i, text := range adviceOf(group[0]) {
		var all []string
		for _, finding := range group {
			all = append(all, finding.Fix[i].Verbatim()...)
		}
		all = words.Unique(all)
		shown := slices.DeleteFunc(slices.Clone(all), func(line string) bool { return inNext[line] })
		if i == 0 && group[0].AllowedBecause == "" {
			text = "Fix: " + text
		}
		if len(shown) < len(all) {
			text += " see Next, below."
		}
		p.prose(2, text)
		some(p, 4, shown, func(line string) { p.verbatim(4, line) })
	}
}
