package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/override"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/settle"
	"github.com/kops-adopt/kops-adopt/internal/verdict"
)

// A GitHub comment holds 65,536 characters. Each table has a share of that, which leaves room for the rest.
const (
	findingsBudget = 28_000
	tableBudget    = 6_000
	longestCell    = 700
)

// Entities stay text in every renderer, where a backslash or a code span does not: a table cuts a span at |.
var markdownEntities = func() *strings.Replacer {
	var pairs []string
	for _, c := range "&<>|`*_[]\\~$@#!:" {
		pairs = append(pairs, string(c), "&#"+strconv.Itoa(int(c))+";")
	}
	return strings.NewReplacer(pairs...)
}()

func cell(text string) string {
	if runes := []rune(text); len(runes) > longestCell {
		text = string(runes[:longestCell]) + "…"
	}
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, escapeMarkdown(Printable(line)))
	}
	return strings.Join(lines, "<br>")
}

// escapeMarkdown leaves alone what can have no meaning, so that the source stays legible:
// an underscore inside a word, and a colon before a space.
func escapeMarkdown(text string) string {
	isWord := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z' || text[i] >= '0' && text[i] <= '9')
	}
	var out strings.Builder
	for i, r := range text {
		if r == '_' && isWord(i-1) && isWord(i+1) || r == ':' && strings.HasPrefix(text[i:], ": ") {
			out.WriteRune(r)
		} else {
			out.WriteString(markdownEntities.Replace(string(r)))
		}
	}
	return out.String()
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "<code>" + cell(text) + "</code>"
}

type markdown struct{ strings.Builder }

// table writes as many rows as the budget holds.
func (m *markdown) table(title string, budget int, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(m, "\n#### %s\n\n| %s |\n|%s\n", title, strings.Join(header, " | "), strings.Repeat("---|", len(header)))
	for i, row := range rows {
		line := "| " + strings.Join(row, " | ") + " |\n"
		if budget -= len(line); budget < 0 {
			fmt.Fprintf(m, "\n%d more are in the JSON report.\n", len(rows)-i)
			return
		}
		m.WriteString(line)
	}
}

func rowsOf[T any](items []T, row func(T) []string) [][]string {
	var rows [][]string
	for _, item := range items {
		if cells := row(item); cells != nil {
			rows = append(rows, cells)
		}
	}
	return rows
}

func renderMarkdown(r *report.Report, _ Style) string {
	var m markdown
	fmt.Fprintf(&m, "### kops-adopt %s: %s\n\n%s\n", r.Command, r.Result, logSafe(cell(conclusion(r))))
	m.table("Target", tableBudget/2, []string{"", ""}, rowsOf(r.Target.Rows(), func(row [2]string) []string { return []string{row[0], code(row[1])} }))
	m.table("Findings", findingsBudget, []string{"Severity", "Code", "Resource", "Finding", "Fix"}, rowsOf(bySeverity(r.Findings), func(f *diag.Finding) []string {
		return []string{string(f.Severity), code(string(f.Code)), code(f.Address.String()), cell(f.Message), cell(f.Fix)}
	}))
	m.table("etcd volumes", tableBudget, []string{"Address", "Status", "ID", "Evidence"}, rowsOf(r.Resources, func(v match.Resource) []string {
		if !v.Etcd {
			return nil
		}
		return []string{code(v.Address.String()), cell(string(v.Status)), code(v.ID), cell(v.Evidence)}
	}))
	m.counts(r.Resources)
	m.table("Moved or forgotten", tableBudget/2, []string{"Address", "Status", "From"}, rowsOf(r.Resources, func(v match.Resource) []string {
		if v.Status != match.StatusMove && v.Status != match.StatusForget {
			return nil
		}
		return []string{code(v.Address.String()), string(v.Status), code(v.From.String())}
	}))
	m.table("Left out", tableBudget/2, []string{"Type", "ID", "Why"}, rowsOf(r.LeftOut, func(o match.LeftOut) []string {
		return []string{code(o.Type), code(o.ID), cell(o.Reason)}
	}))
	m.table("Pins", tableBudget/2, []string{"Resource", "Attribute", "Live", "Generated"}, rowsOf(r.Pins, func(p override.Pin) []string {
		return []string{code(p.Address.String()), code(string(p.Path)), code(p.Live), code(p.Generated)}
	}))
	m.table("Pins", 4*tableBudget, []string{"Pin", "Status", "Why"}, rowsOf(listedPins(r, false), func(pin settle.AuditedPin) []string {
		return []string{code(pin.Name), cell(pinStatus(pin)), cell(pin.Reason)}
	}))
	m.changes("Changes that can be foreseen", r.Foreseen)
	if r.Plan != nil {
		m.changes("Changes", r.Plan.Changes)
	}
	m.table("Not checked", tableBudget/3, []string{"Check"}, rowsOf(r.Skipped, func(skipped string) []string { return []string{cell(skipped)} }))
	if r.Next != "" {
		fmt.Fprintf(&m, "\nNext: %s\n", cell(r.Next))
	}
	return m.String()
}

func (m *markdown) changes(title string, changes []verdict.Change) {
	m.table(title, tableBudget, []string{"Action", "Resource", "Attributes"}, rowsOf(changes, func(c verdict.Change) []string {
		var attributes []string
		for _, attribute := range c.Attributes {
			attributes = append(attributes, describeAttribute(attribute))
		}
		return []string{cell(string(c.Action)), code(c.Address.String()), cell(strings.Join(attributes, "\n"))}
	}))
}

func (m *markdown) counts(resources []match.Resource) {
	if len(resources) == 0 {
		return
	}
	counts, total, statuses := countByType(resources)
	header := []string{"Type"}
	for _, status := range statuses {
		header = append(header, string(status))
	}
	m.table("Resources", tableBudget/2, header, rowsOf(append(counts, total), func(count typeCount) []string {
		row := []string{cell(count.resourceType)}
		for _, status := range statuses {
			row = append(row, strconv.Itoa(count.byStatus[status]))
		}
		return row
	}))
}
