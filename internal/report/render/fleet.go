package render

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/kops-adopt/kops-adopt/internal/match"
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

// fleetGitHub starts with the most urgent, since GitHub shows only a step's first annotations.
func fleetGitHub(r *report.Report, style Style) string {
	var out strings.Builder
	for _, cluster := range byUrgency(r.Clusters) {
		out.WriteString(annotations(cluster.Report, style.in(cluster.Dir), cluster.Dir+": "))
	}
	return out.String() + annotations(r, style, "") + notice(fleetSummary(r))
}
