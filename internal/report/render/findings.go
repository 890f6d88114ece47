package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// findings says once what several findings have in common.
func (p *page) findings(findings diag.Findings, next string) {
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
		if first.Fix != "" {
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

func isCommand(line string) bool { return strings.HasPrefix(line, "  ") }

// adviceOf is a fix without its commands, which differ by address.
func adviceOf(f *diag.Finding) []string {
	return slices.DeleteFunc(strings.Split(f.Fix, "\n"), isCommand)
}

// fix writes the advice that findings share, with the commands of all. It leaves out the flags that the next step has.
func (p *page) fix(group diag.Findings, next string) {
	inNext := map[string]bool{}
	for line := range strings.SplitSeq(next, "\n") {
		for _, flag := range splitAtFlags(line) {
			inNext["  "+flag] = true
		}
	}
	advice := adviceOf(group[0])
	commands := map[int][]string{} // by the line of the advice that they follow
	seen := map[string]bool{}
	for _, finding := range group {
		i := -1
		for line := range strings.SplitSeq(finding.Fix, "\n") {
			if !isCommand(line) {
				i++
			} else if !seen[line] {
				seen[line] = true
				commands[i] = append(commands[i], line)
			}
		}
	}

	if group[0].AllowedBecause == "" {
		advice[0] = "Fix: " + advice[0]
	}
	for i, line := range advice {
		shown := slices.DeleteFunc(slices.Clone(commands[i]), func(command string) bool { return inNext[command] })
		if len(shown) < len(commands[i]) {
			line += " see Next, below."
		}
		p.prose(2, line)
		some(p, 4, shown, func(command string) { p.prose(2, command) })
	}
}
