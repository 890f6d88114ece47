package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

func (p *page) etcdVolumes(resources []match.Resource) {
	volumes := slices.DeleteFunc(slices.Clone(resources), func(r match.Resource) bool { return !r.Etcd })
	if len(volumes) > 0 {
		p.heading(bold, "etcd volumes")
	}
	for _, volume := range volumes {
		p.resource(volume)
	}
}

func (p *page) resource(r match.Resource) {
	p.pair(2, r.Address.String(), strings.TrimSpace(string(r.Status)+" "+r.ID))
	if !r.From.IsZero() {
		p.line(4, "from "+r.From.String())
	}
	p.prose(4, r.Evidence)
	for _, candidate := range r.Candidates {
		facts := []string{candidate.Zone, p.age(candidate.Created), candidate.Attachment}
		p.pair(4, "- "+candidate.ID, strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), ", "))
	}
}

func (p *page) age(created time.Time) string {
	switch age := p.Now.Sub(created); {
	case created.IsZero():
		return ""
	case age < time.Hour:
		return words.Count(max(0, int(age.Minutes())), "minute") + " old"
	case age < 48*time.Hour:
		return words.Count(int(age.Hours()), "hour") + " old"
	default:
		return words.Count(int(age.Hours()/24), "day") + " old"
	}
}

func (p *page) counts(resources []match.Resource) {
	if len(resources) == 0 {
		return
	}
	counts, total, statuses := countByType(resources)
	header := table.Row{"Resources"}
	var columns []table.ColumnConfig
	for _, status := range statuses {
		header = append(header, status)
		columns = append(columns, table.ColumnConfig{Number: len(header), Align: text.AlignRight})
	}
	layout := table.NewWriter()
	layout.SetStyle(table.Style{Box: table.BoxStyle{PaddingRight: "  "}})
	layout.SetColumnConfigs(columns)
	layout.AppendRow(header)
	for _, count := range append(counts, total) {
		row := table.Row{"  " + count.resourceType}
		for _, status := range statuses {
			row = append(row, countOrDash(count.byStatus[status]))
		}
		layout.AppendRow(row)
	}

	lines := strings.Split(layout.Render(), "\n")
	p.gap()
	p.WriteString(p.paint(bold, strings.TrimRight(lines[0], " ")) + "\n")
	for _, line := range lines[1:] {
		p.line(0, line)
	}
}

func countOrDash(n int) string {
	if n == 0 {
		return "-"
	}
	return strconv.Itoa(n)
}

// particularTitles are for the statuses about which the counts do not say enough.
var particularTitles = map[match.Status]string{
	match.StatusMove:        "Moved",
	match.StatusForget:      "Dropped from the state, and left running",
	match.StatusUnsupported: "Left to Terraform",
	match.StatusOrphan:      "Left in the state, for the next apply to destroy",
	match.StatusGone:        "Gone from AWS",
}

func (p *page) particulars(resources []match.Resource) {
	for _, status := range match.Statuses {
		listed := slices.DeleteFunc(slices.Clone(resources), func(r match.Resource) bool {
			isInAFinding := r.Status == match.StatusOrphan && !r.Allowed
			return r.Etcd || isInAFinding || r.Status != status || !p.Verbose && particularTitles[status] == "" && len(r.Candidates) == 0
		})
		if len(listed) == 0 {
			continue
		}
		p.heading(bold, cmp.Or(particularTitles[status], "Status "+string(status)))
		if status == match.StatusForget || status == match.StatusOrphan {
			for _, r := range listed { // never cut short: the user must see what a wildcard takes
				p.pair(2, r.Address.String(), r.ID)
			}
			continue
		}
		some(p, 2, listed, func(r match.Resource) {
			if status == match.StatusMove && !p.Verbose {
				r.Evidence = ""
			}
			p.resource(r)
		})
	}
}

func (p *page) leftOut(objects []match.LeftOut) {
	if len(objects) > 0 {
		p.heading(bold, "Left out: in the cluster, but not in the configuration")
	}
	for _, group := range grouped(objects, func(o match.LeftOut) string { return o.Reason }) {
		p.prose(2, group[0].Reason)
		some(p, 4, group, func(o match.LeftOut) { p.pair(4, o.Type, o.ID) })
	}
}
