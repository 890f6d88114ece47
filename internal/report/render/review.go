package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/review"
)

// topicWidth is the column at which a review's texts start.
const topicWidth = 20

// review lays topics out in one column and what happens in another, with a topic's subjects indented below it.
func (p *page) review(r *review.Review) {
	if r != nil {
		p.sections(r.Sections(p.Verbose))
	}
}

func (p *page) sections(sections []review.Section) {
	for _, section := range sections {
		title := strings.Join(section.Title, "   ")
		if len(title) > p.width() && len(section.Title) > 2 {
			title = strings.Join(section.Title[:2], "   ") // what is left out does not change
		}
		p.heading(bold, title)
		p.gap()
		for _, rows := range grouped(section.Rows, func(row review.Row) review.Topic { return row.Topic }) {
			topic := string(rows[0].Topic)
			if rows[0].Subject == "" {
				p.labelled(2, topic, rows[0].Paragraphs())
				rows = rows[1:]
			} else {
				p.line(2, topic)
			}
			all := func(row review.Row) { p.labelled(4, row.Subject, row.Paragraphs()) }
			if topic != string(review.Other) && topic != string(review.Firewall) && topic != string(review.IAM) { // each may be the one that matters
				for _, row := range rows {
					all(row)
				}
				continue
			}
			some(p, 4, rows, all)
		}
	}
}

const inThisOrder = "In this order:"

// showsSteps is false once a plan is saved. The report's own next steps then have the rest.
func showsSteps(r *report.Report) bool {
	return r.Review != nil && len(r.Review.Steps) > 0 && (!r.IsVerdict() || len(r.Written) == 0)
}

// steps ends a review with what is to be done. A change that is refused gets no advice to roll.
func (p *page) steps(r *report.Report) {
	switch reviewed := r.Review; {
	case showsSteps(r) && len(reviewed.Steps) == 1:
		p.gap()
		p.advice(2, "", reviewed.Steps)
	case showsSteps(r):
		p.gap()
		p.line(2, inThisOrder)
		for i, step := range reviewed.Steps {
			p.numbered(i+1, step)
		}
	case reviewed != nil && len(reviewed.Steps) == 0 && len(reviewed.RollingUpdate) > 0 && !r.Findings.HasErrors():
		p.gap()
		p.advice(2, "", diag.Advise(gate.AfterTheApply, reviewed.RollingUpdate...))
	}
}

func (p *page) numbered(number int, step diag.Step) {
	const indent = 5
	label := fmt.Sprintf("%d.", number)
	for _, line := range wrap(step.Text, p.width()-indent, "") {
		p.line(0, fmt.Sprintf("%*s %s", indent-1, label, line))
		label = ""
	}
	for _, line := range step.Verbatim() {
		p.verbatim(indent+2, line)
	}
}

// labelled wraps paragraphs in the second column. A label that is too long for the first has a line of its own.
func (p *page) labelled(indent int, label string, paragraphs []string) {
	if indent+len(label)+2 > topicWidth {
		p.prose(indent, label)
		label = ""
	}
	// Among several, each goes on with a hanging indent, so that their starts stand out.
	hanging := strings.Repeat(" ", 2*min(max(len(paragraphs)-1, 0), 1))
	for _, paragraph := range paragraphs {
		for _, line := range wrap(paragraph, p.width()-topicWidth, hanging) {
			p.line(indent, fmt.Sprintf("%-*s%s", topicWidth-indent, label, line))
			label = ""
		}
	}
}

func (p *page) suggestedPolicy(r *report.Report) {
	if r.SuggestedPolicy == "" {
		return
	}
	p.gap()
	p.prose(0, introducePolicy(r))
	p.gap()
	for line := range strings.Lines(r.SuggestedPolicy) {
		p.WriteString(hclSafe(line) + "\n")
	}
}

func introducePolicy(r *report.Report) string {
	what := "this plan"
	if slices.ContainsFunc(r.Findings.Errors(), func(f *diag.Finding) bool { return f.Allow == "" }) {
		what = "the errors that can be allowed"
	}
	return "To approve " + what + ", add this to " + allow.FileName + ", with your own reason:"
}

// hclSafe makes a line of HCL mean nothing to a CI runner, and the same as before to HCL.
func hclSafe(line string) string {
	return withoutLogCommands(Printable(strings.TrimSuffix(line, "\n")), `\u005b`)
}
