package render

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/report"
)

// A GitHub comment holds 65,536 characters. Each part has a share of that.
const (
	reviewBudget   = 14_000
	findingsBudget = 14_000
	partBudget     = 6_000
)

// markdown puts all that comes from users into blocks of code. There it stays text with no escapes, and so reads the
// same in a browser, in a mail and in a terminal.
type markdown struct{ strings.Builder }

func renderMarkdown(r *report.Report, style Style) string {
	var m markdown
	fmt.Fprintf(&m, "### kops-adopt %s: %s\n", r.Command, r.Result)
	m.body(r, style)
	return m.String()
}

func (m *markdown) body(r *report.Report, style Style) {
	laidOut := func(write func(*page)) string {
		p := &page{Style: Style{Now: style.Now, Dir: style.Dir}}
		write(p)
		return p.String()
	}
	fmt.Fprintf(m, "\n**%s**\n", escapeMarkdown(conclusion(r)))
	m.block("", reviewBudget, laidOut(func(p *page) { p.whatHappens(r) }))
	m.block("What to do", partBudget, laidOut(func(p *page) { p.steps(r) }))
	m.block("Findings", findingsBudget, laidOut(func(p *page) {
		p.findings(notInReview(r, false), r.Next)
		p.skipped(skipsToShow(r, false))
	}))
	if r.SuggestedPolicy != "" {
		fmt.Fprintf(m, "\n%s\n", introducePolicy(r))
		m.policy(r.SuggestedPolicy)
	}
	m.block("", partBudget, laidOut(func(p *page) { p.next(nextToShow(r)) }))

	inventory := laidOut(func(p *page) {
		p.inventory(r)
		p.written(r)
	})
	if !isAboutAChange(r) {
		m.block("What was found", partBudget, inventory)
		inventory = ""
	}
	m.folded("Changes by resource", laidOut(func(p *page) { p.resourceChanges(r) }))
	m.folded("The target, and the checks that were skipped", inventory+laidOut(func(p *page) {
		p.skipped(list.Where(r.Skipped, func(skipped string) bool { return !slices.Contains(skipsToShow(r, false), skipped) }))
	}))
}

// folded writes what a reader may want and need not see, unless that is nothing.
func (m *markdown) folded(summary, text string) {
	if text != "" {
		fmt.Fprintf(m, "\n<details><summary>%s</summary>\n", summary)
		m.block("", partBudget, text)
		m.WriteString("\n</details>\n")
	}
}

// block writes as many lines as the budget holds, and never a part of a command.
func (m *markdown) block(title string, budget int, text string) {
	if text == "" {
		return
	}
	if title != "" {
		fmt.Fprintf(m, "\n#### %s\n", title)
	}
	lines := slices.Collect(strings.Lines(text))
	kept := 0
	for i, line := range lines {
		if budget -= len(line); budget >= 0 && !strings.HasSuffix(line, "\\\n") {
			kept = i + 1
		}
	}
	m.fenced("text", strings.Join(lines[:kept], ""))
	if kept < len(lines) {
		fmt.Fprintf(m, "\n%d more lines are left out; the JSON report has it all.\n", len(lines)-kept)
	}
}

// policy writes the rules whole or not at all: half of them would approve something else.
func (m *markdown) policy(rules string) {
	var text strings.Builder
	for line := range strings.Lines(rules) {
		text.WriteString(hclSafe(line) + "\n")
	}
	if text.Len() > partBudget {
		m.WriteString("\nThat is too long for a comment; it is in the JSON report.\n")
		return
	}
	m.fenced("hcl", text.String())
}

func (m *markdown) fenced(language, lines string) {
	fmt.Fprintf(m, "\n%s%s\n%s%[1]s\n", fenceFor(lines, "```"), language, lines)
}

var backticks = regexp.MustCompile("`+")

// fenceFor is longer than any run of backticks in a text, so that the text cannot end it.
func fenceFor(text, shortest string) string {
	for _, run := range backticks.FindAllString(text, -1) {
		shortest = max(shortest, run+"`")
	}
	return shortest
}

// code is a name inside a sentence.
func code(text string) string {
	text = withoutLogCommands(Printable(text), `\[`)
	fence := fenceFor(text, "`")
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>&~$@#|!]")

// escapeMarkdown is for a sentence of ours that may hold the name of a revision.
func escapeMarkdown(text string) string { return markup.ReplaceAllString(Printable(text), `\$0`) }
