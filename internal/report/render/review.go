package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/gate/review"
	"github.com/kops-adopt/kops-adopt/internal/report"
)

// topicWidth is the column at which a review's texts start.
const topicWidth = 20

// review lays topics out in one column and what happens in another, with a topic's subjects indented below it.
func (p *page) review(r *review.Review) {
	if r == nil || len(r.Lines) == 0 {
		return
	}
	p.heading(bold, r.Title())
	p.gap()
	for _, lines := range grouped(r.Lines, func(line review.Line) review.Topic { return line.Topic }) {
		topic := string(lines[0].Topic)
		if lines[0].Subject == "" {
			p.labelled(2, topic, lines[0].Said())
			lines = lines[1:]
		} else {
			p.line(2, topic)
		}
		some(p, 4, lines, func(line review.Line) { p.labelled(4, line.Subject, line.Said()) })
	}
	if len(r.RollingUpdate) > 0 {
		p.gap()
		p.advice(2, "", diag.Advise("After the apply:", r.RollingUpdate...))
	}
}

// labelled wraps a text in the second column. A label that is too long for the first has a line of its own.
func (p *page) labelled(indent int, label, text string) {
	if indent+len(label)+2 > topicWidth {
		p.line(indent, label)
		label = ""
	}
	wrapped := wordwrap.WrapString(Printable(text), uint(p.width()-topicWidth))
	for line := range strings.SplitSeq(wrapped, "\n") {
		p.line(indent, fmt.Sprintf("%-*s%s", topicWidth-indent, label, line))
		label = ""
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
