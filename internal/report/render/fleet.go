package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/kops-adopt/kops-adopt/internal/adopt/match"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/report"
)

// in returns the style for one directory of a fleet.
func (s Style) in(dir string) Style {
	if s.Dir = dir; s.Locate != nil {
		s.Dir = s.Locate(dir)
	}
	return s
}

// fleetTable has a header, and a row for each directory.
func fleetTable(r *report.Report) (header []string, rows [][]string) {
	header = []string{"Directory", "Cluster", "Result", "Add", "Change", "Destroy"}
	if r.Command == "plan" {
		header = append(header[:3], "Import", "Move", "Forget")
	}
	for _, cluster := range r.Clusters {
		rows = append(rows, append([]string{cluster.Dir, cmp.Or(cluster.Target.Cluster, "-"), string(cluster.Result)}, countsOf(cluster.Report)...))
	}
	return header, rows
}

func countsOf(r *report.Report) []string {
	_, total, _ := countByType(r.Resources)
	switch count := total.byStatus; {
	case r.Plan != nil:
		return []string{strconv.Itoa(r.Plan.Add), strconv.Itoa(r.Plan.Change), strconv.Itoa(r.Plan.Destroy)}
	case r.Command == "plan" && len(r.Resources) > 0:
		return []string{strconv.Itoa(count[match.StatusImport]), strconv.Itoa(count[match.StatusMove]), strconv.Itoa(count[match.StatusForget])}
	default:
		return []string{"-", "-", "-"}
	}
}

// fleetLines is the table as plain text.
func fleetLines(r *report.Report) []string {
	header, rows := fleetTable(r)
	layout := table.NewWriter()
	layout.SetStyle(table.Style{Box: table.BoxStyle{PaddingRight: "  "}})
	layout.SetColumnConfigs([]table.ColumnConfig{
		{Number: 4, Align: text.AlignRight}, {Number: 5, Align: text.AlignRight}, {Number: 6, Align: text.AlignRight},
	})
	for _, cells := range append([][]string{header}, rows...) {
		var row table.Row
		for _, cell := range cells {
			row = append(row, Printable(cell))
		}
		layout.AppendRow(row)
	}
	layout.SuppressTrailingSpaces()
	return strings.Split(layout.Render(), "\n")
}

// fleetSummary is the table and the conclusion, for the formats that have one field for them.
func fleetSummary(r *report.Report) string {
	return strings.Join(append(fleetLines(r), conclusion(r)), "\n")
}

func fleetText(r *report.Report, style Style) string {
	p := &page{Style: style}
	for _, cluster := range r.Clusters {
		p.heading(bold, "== "+cluster.Dir)
		p.gap()
		p.WriteString(renderText(cluster.Report, style.in(cluster.Dir)))
	}
	p.findings(r.Findings, nil)
	p.gap()
	for _, line := range fleetLines(r) {
		p.line(0, line)
	}
	p.outcome(r)
	return p.String()
}

// What a fleet's comment has for the clusters' own reports, and for the table.
const (
	clustersBudget = 45_000
	fleetBudget    = 18_000
)

// fleetMarkdown puts first the clusters that need somebody, so that the bound on a comment's size cuts the others.
func fleetMarkdown(r *report.Report, style Style) string {
	var m markdown
	fmt.Fprintf(&m, "### kops-adopt %s: %s\n", r.Command, r.Result)
	byUrgency := slices.SortedStableFunc(slices.Values(r.Clusters), func(a, b report.Cluster) int {
		return b.Result.ExitStatus() - a.Result.ExitStatus()
	})
	leftOut := 0
	for _, cluster := range byUrgency {
		_, body, _ := strings.Cut(renderMarkdown(cluster.Report, style), "\n")
		open := map[bool]string{false: " open"}[cluster.OK()]
		section := fmt.Sprintf("\n<details%s><summary>%s: %s</summary>\n%s\n</details>\n", open, code(cluster.Dir), cluster.Result, body)
		if m.Len()+len(section) > clustersBudget {
			leftOut++
		} else {
			m.WriteString(section)
		}
	}
	if leftOut > 0 {
		fmt.Fprintf(&m, "\nThe reports of %d more are too long for one comment; they are in the JSON report.\n", leftOut)
	}
	m.table("Findings", tableBudget/6, []string{"Finding"}, rowsOf(r.Findings, func(f *diag.Finding) []string { return []string{prose(sentence(f))} }))
	header, rows := fleetTable(r)
	m.table("Clusters", fleetBudget, header, rowsOf(rows, func(row []string) []string {
		return append([]string{code(row[0]), code(row[1])}, row[2:]...)
	}))
	fmt.Fprintf(&m, "\n%s\n", conclusion(r))
	return m.String()
}

func fleetGitHub(r *report.Report, style Style) string {
	var out strings.Builder
	for _, cluster := range r.Clusters {
		out.WriteString(annotations(cluster.Report, style.in(cluster.Dir), cluster.Dir+": "))
	}
	return out.String() + annotations(r, style, "") + notice(fleetSummary(r))
}
