package render

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/plansummary"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/pinning"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// A GitHub comment holds 65,536 characters. Each table has a share of that, which leaves room for the rest.
const (
	findingsBudget = 12_000
	reviewBudget   = 12_000
	codeBudget     = 6_000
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

func cell(text string) string { return cellOfAtMost(longestCell, text) }

// longCell is for the review, which is what a reader decides on.
func longCell(text string) string { return cellOfAtMost(3*longestCell, text) }

func cellOfAtMost(length int, text string) string {
	if runes := []rune(text); len(runes) > length {
		text = string(runes[:length]) + "…"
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

// prose is a cell whose quotations, indented or in backticks, are code.
func prose(text string) string {
	if len(text) > 2*longestCell {
		return cell(text)
	}
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		if isQuotation(line) {
			lines = append(lines, code(strings.TrimSpace(line)))
			continue
		}
		parts := strings.Split(line, "`")
		for i, part := range parts {
			if parts[i] = cell(part); i%2 == 1 {
				parts[i] = code(part)
			}
		}
		lines = append(lines, strings.Join(parts, ""))
	}
	return strings.Join(lines, "<br>")
}

// advice is a cell whose commands are code.
func advice(steps diag.Advice) string {
	var lines []string
	for _, step := range steps {
		lines = append(lines, prose(step.Text))
		for _, line := range step.Verbatim() {
			lines = append(lines, code(line))
		}
	}
	if len(lines) > 2*mostListed {
		lines = append(lines[:2*mostListed], "…")
	}
	return strings.Join(lines, "<br>")
}

type markdown struct {
	strings.Builder
	inCode int // the bytes in fenced blocks so far
}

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
	fmt.Fprintf(&m, "### kops-adopt %s: %s\n", r.Command, r.Result)
	fmt.Fprintf(&m, "\n**%s**\n", logSafe(cell(conclusion(r))))
	m.review(r.Review)
	if sides := r.Compared; sides != nil {
		m.differences(sides.Old.Name, sides.New.Name, sides.Differences)
	}
	findings := notInReview(r, false)
	isNote := func(f *diag.Finding) bool { return f.Severity == diag.SeverityNote }
	m.findings("Findings", findingsBudget, slices.DeleteFunc(slices.Clone(findings), isNote))
	if r.SuggestedPolicy != "" {
		m.folded("To approve it", func(m *markdown) {
			fmt.Fprintf(m, "\n%s\n", cell(introducePolicy(r)))
			m.fenced("hcl", r.SuggestedPolicy, hclSafe)
		})
	}
	m.folded("Notes", func(m *markdown) { m.findings("Notes", tableBudget/2, findings.Where(isNote)) })
	m.folded("Changes by resource", func(m *markdown) {
		m.changes(predictedTitle, r.PredictedUpdates)
		if r.Plan != nil {
			m.changes(changesTitle(r), r.Plan.Changes)
		}
	})
	m.folded("Not checked", func(m *markdown) {
		m.table("Not checked", tableBudget/2, []string{"Check"}, rowsOf(r.Skipped, func(skipped string) []string { return []string{cell(skipped)} }))
	})
	if r.Review == nil {
		m.inventory(r)
		m.steps("Next: ", r.Next)
		return m.String()
	}
	m.folded("The target, and what to do next", func(m *markdown) {
		m.inventory(r)
		m.steps("Next: ", r.Next)
	})
	return m.String()
}

// inventory is what a command has found and written.
func (m *markdown) inventory(r *report.Report) {
	target := r.Target.Rows()
	if sides := r.Compared; sides != nil && !sides.TwoClusters {
		target = append(target, [2]string{"From", sides.Old.Name}, [2]string{"To", sides.New.Name})
	}
	m.table("Target", tableBudget/3, []string{"", ""}, rowsOf(target, func(row [2]string) []string { return []string{row[0], code(row[1])} }))
	m.resources(r.Resources)
	m.table("Left out", tableBudget/2, []string{"Type", "ID", "Why"}, rowsOf(r.LeftOut, func(o match.LeftOut) []string {
		return []string{code(o.Type), code(o.ID), prose(o.Reason)}
	}))
	m.table("Pins", tableBudget/2, []string{"Resource", "Attribute", "Live", "Generated", "Why"}, rowsOf(r.Pins, func(p override.Pin) []string {
		return []string{code(p.Address.String()), code(string(p.Path)), code(p.Live), code(p.Generated), cell(p.Reason)}
	}))
	m.table("Pins", 4*tableBudget, []string{"Pin", "Status", "Why"}, rowsOf(listedPins(r, false), func(pin pinning.AuditedPin) []string {
		return []string{code(pin.Name), cell(pinStatus(pin)), cell(pin.Reason)}
	}))
	m.table(fillsTitle, tableBudget/6, []string{"Resources", "Evidence"}, rowsOf(fillsByType(r.Fills), func(row [2]string) []string {
		return []string{cell(row[0]), cell(row[1])}
	}))
	m.table("Written", tableBudget/6, []string{"File"}, rowsOf(append(slices.Clone(r.Written), r.Backup), func(name string) []string {
		if name == "" {
			return nil
		}
		return []string{code(name)}
	}))
}

func (m *markdown) review(r *review.Review) {
	if r == nil {
		return
	}
	sections := r.Sections(false)
	for _, section := range sections {
		m.table(cell(strings.Join(section.Title, ", ")), reviewBudget/len(sections), []string{"", "", "What happens"}, rowsOf(section.Rows, func(row review.Row) []string {
			return []string{string(row.Topic), cell(row.Subject), longCell(strings.Join(row.Paragraphs(), "\n"))}
		}))
	}
	for i, step := range r.Steps {
		m.steps(fmt.Sprintf("Step %d: ", i+1), diag.Advice{step})
	}
	if len(r.Steps) == 0 && len(r.RollingUpdate) > 0 {
		m.steps("", diag.Advise(gate.AfterTheApply, r.RollingUpdate...))
	}
}

// findings has one row for those that say the same.
func (m *markdown) findings(title string, budget int, findings diag.Findings) {
	sameWords := func(f *diag.Finding) string { return fmt.Sprint(f.Severity, f.Code, f.Message, adviceOf(f)) }
	m.table(title, budget, []string{"Finding", "Resources", "Fix"}, rowsOf(grouped(bySeverity(findings), sameWords), func(alike []*diag.Finding) []string {
		first := alike[0]
		var places []string
		for _, f := range alike {
			if place := f.Address.String(); place != "" {
				places = append(places, code(place))
			} else if f.Line > 0 {
				places = append(places, code(fmt.Sprintf("%s:%d", f.File, f.Line)))
			}
		}
		if places = words.Unique(places); len(places) > mostListed+1 {
			places = append(places[:mostListed], fmt.Sprintf("and %d more", len(places)-mostListed))
		}
		label := fmt.Sprintf("**%s** %s", first.Severity, code(string(first.Code)))
		return []string{label + "<br>" + prose(first.Message), strings.Join(places, "<br>"), advice(sharedFix(alike))}
	}))
}

// sharedFix has the commands of all that share their advice, but not the flags that allow each: the suggested rules do.
func sharedFix(alike diag.Findings) diag.Advice {
	fix := slices.Clone(alike[0].Fix)
	if alike[0].Allow != "" && len(fix) > 0 {
		fix = fix[:len(fix)-1]
	}
	for i := range fix {
		var lines []string
		for _, finding := range alike {
			lines = append(lines, finding.Fix[i].Verbatim()...)
		}
		fix[i] = diag.Advise(fix[i].Text).Quoting(words.Unique(lines)...)[0]
	}
	return fix
}

// folded writes what a reader may want and need not see, unless that is nothing.
func (m *markdown) folded(summary string, write func(*markdown)) {
	inner := markdown{inCode: m.inCode}
	if write(&inner); inner.Len() > 0 {
		fmt.Fprintf(m, "\n<details><summary>%s</summary>\n%s\n</details>\n", cell(summary), inner.String())
	}
	m.inCode = inner.inCode
}

// steps writes advice after a label, with its commands as blocks of code.
func (m *markdown) steps(label string, advice diag.Advice) {
	for _, step := range advice {
		fmt.Fprintf(m, "\n%s\n", prose(label+step.Text))
		for _, line := range step.Verbatim() {
			m.fenced("sh", Printable(line), logSafe)
		}
		label = ""
	}
}

var backticks = regexp.MustCompile("`{3,}")

// fenced writes a block of code whole or not at all: half of it would do something else.
func (m *markdown) fenced(language, text string, safe func(line string) string) {
	var block strings.Builder
	for line := range strings.Lines(text) {
		block.WriteString(safe(strings.TrimSuffix(line, "\n")) + "\n")
	}
	if m.inCode += block.Len(); m.inCode > codeBudget {
		m.inCode -= block.Len()
		m.WriteString("\nThat is too long for a comment; it is in the JSON report.\n")
		return
	}
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	fmt.Fprintf(m, "\n%s%s\n%s%[1]s\n", fence, language, &block)
}

func (m *markdown) resources(resources []match.Resource) {
	m.table("etcd volumes", tableBudget*2/3, []string{"Address", "Status", "ID", "Evidence"}, rowsOf(resources, func(v match.Resource) []string {
		if !v.Etcd {
			return nil
		}
		return []string{code(v.Address.String()), cell(string(v.Status)), code(v.ID), cell(evidenceOf(v))}
	}))
	m.counts(resources)
	m.table("Other than a plain import", tableBudget/2, []string{"Address", "Status", "ID", "Evidence"}, rowsOf(resources, func(v match.Resource) []string {
		if v.Etcd || particularTitles[v.Status] == "" && len(v.Candidates) == 0 {
			return nil
		}
		return []string{code(v.Address.String()), string(v.Status), code(v.ID), cell(evidenceOf(v))}
	}))
}

func evidenceOf(resource match.Resource) string {
	lines := []string{resource.Evidence}
	if !resource.From.IsZero() {
		lines = append(lines, "from "+resource.From.String())
	}
	for _, candidate := range resource.Candidates {
		lines = append(lines, strings.Join(strings.Fields(candidate.ID+" "+candidate.Zone+" "+candidate.Attachment), ", "))
	}
	return strings.Join(lines, "\n")
}

// changes has a row for the resources that change alike.
func (m *markdown) changes(title string, changes []plansummary.Change) {
	m.table(cell(title), 3*tableBudget/2, []string{"Action", "Resources", "Attributes"}, rowsOf(alike(changes), func(group []plansummary.Change) []string {
		var addresses, attributes []string
		for _, change := range group[:min(len(group), mostListed)] {
			addresses = append(addresses, code(change.Address.String()))
		}
		if len(group) > mostListed {
			addresses = append(addresses, fmt.Sprintf("and %d more", len(group)-mostListed))
		}
		for _, attribute := range group[0].Attributes {
			first, details := describeAttribute(attribute)
			attributes = append(attributes, code(first))
			for _, detail := range details {
				attributes = append(attributes, cell(detail))
			}
		}
		return []string{cell(string(group[0].Action)), strings.Join(addresses, "<br>"), strings.Join(attributes, "<br>")}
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
	m.table("Resources", tableBudget/3, header, rowsOf(append(counts, total), func(count typeCount) []string {
		row := []string{cell(count.resourceType)}
		for _, status := range statuses {
			row = append(row, strconv.Itoa(count.byStatus[status]))
		}
		return row
	}))
}
