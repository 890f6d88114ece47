package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/override"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/settle"
	"github.com/kops-adopt/kops-adopt/internal/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tfstate"
	"github.com/kops-adopt/kops-adopt/internal/verdict"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// renderText is for somebody about to touch production: what happens to the cluster first, and last the outcome.
func renderText(r *report.Report, style Style) string {
	p := &page{Style: style}
	p.review(r.Review)
	p.target(r.Target)
	p.etcdVolumes(r.Resources)
	p.counts(r.Resources)
	p.particulars(r.Resources)
	p.leftOut(r.LeftOut)
	p.pins(r.Pins)
	p.existingPins(r)
	p.fills(r.Fills)
	p.changes(foreseenTitle, r.Foreseen)
	if r.Plan != nil {
		p.changes(changesTitle(r), r.Plan.Changes)
	}
	p.findings(notInReview(r, p.Verbose), r.Next)
	p.skipped(r.Skipped)
	p.suggestedPolicy(r)

	// A pipeline's log is read from its end, so a verdict comes last.
	if r.Command == "check" {
		p.next(r.Next)
		p.outcome(r)
	} else {
		p.outcome(r)
		p.next(r.Next)
	}
	return p.String()
}

// notInReview leaves out the notes of rolling updates, of which the review says all.
func notInReview(r *report.Report, verbose bool) diag.Findings {
	return r.Findings.Where(func(f *diag.Finding) bool {
		return verbose || f.Code != diag.CodeRollingUpdate || f.Severity != diag.SeverityNote || f.AllowedBecause != ""
	})
}

func (p *page) outcome(r *report.Report) {
	colour := map[bool]string{true: green, false: red}[r.OK()]
	if r.Command == "check" { // its verdict is the last line, whole
		p.gap()
		p.WriteString(p.paint(colour, logSafe(Printable(conclusion(r)))) + "\n")
		return
	}
	p.heading(colour, conclusion(r))
	if r.Backup != "" {
		p.line(0, "Backup: "+r.Backup)
	}
	for _, name := range r.Written {
		p.line(0, "Wrote:  "+name)
	}
}

func (p *page) next(step string) {
	if step != "" {
		p.gap()
		p.prose(0, "Next: "+step)
	}
}

// Preview renders what somebody should know before agreeing to a write.
func Preview(r *report.Report, style Style) string {
	p := &page{Style: style}
	p.review(r.Review)
	p.target(r.Target)
	p.pins(r.Pins)
	p.changes(changesTitle(r), r.Plan.Changes)
	p.findings(notInReview(r, false), "")
	p.skipped(r.Skipped)
	return p.String()
}

// Errors renders only what stopped a command, for stderr.
func Errors(r *report.Report, style Style) string {
	p := &page{Style: style}
	p.findings(r.Findings.Errors(), "")
	return p.String()
}

func (p *page) target(target report.Target) {
	if len(target.Rows()) > 0 {
		p.gap()
	}
	for _, row := range target.Rows() {
		p.line(0, fmt.Sprintf("%-10s %s", row[0], row[1]))
	}
}

func (p *page) skipped(checks []string) {
	if len(checks) > 0 {
		p.heading(bold, "Not checked")
	}
	for _, skipped := range checks {
		p.prose(2, skipped)
	}
}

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

func (p *page) pins(pins []override.Pin) {
	if len(pins) > 0 {
		p.heading(bold, "Pins, in "+tfconfig.OverrideFile)
	}
	for _, group := range grouped(pins, func(pin override.Pin) [4]string {
		return [4]string{string(pin.Path), pin.Live, pin.Generated, pin.Reason}
	}) {
		if pin := group[0]; pin.IsGuard() {
			p.line(2, "prevent_destroy on "+words.Count(len(group), "etcd volume"))
		} else if pin.Live == pin.Generated || pin.Live == override.AsItIs {
			p.prose(2, fmt.Sprintf("%s is ignored: %s", pin.Path, pin.Reason))
		} else {
			p.prose(2, fmt.Sprintf("%s stays %s%s: %s", pin.Path, pin.Live, insteadOf(pin.Generated), pin.Reason))
		}
		if !group[0].IsGuard() {
			some(p, 4, group, func(pin override.Pin) { p.line(4, pin.Address.String()) })
		}
	}
}

func insteadOf(generated string) string {
	if !strings.HasPrefix(generated, `"`) && strings.Contains(generated, ".") || generated == "null" {
		return "" // a reference, or nothing
	}
	return ", not " + generated
}

// listedPins leaves out the pins that a command which drops some has left alone.
func listedPins(r *report.Report, verbose bool) []settle.AuditedPin {
	return slices.DeleteFunc(slices.Clone(r.ExistingPins), func(pin settle.AuditedPin) bool {
		return r.Command != "pins" && !verbose && !pin.Dropped
	})
}

func pinStatus(pin settle.AuditedPin) string {
	switch {
	case pin.Dropped && pin.Need == settle.Unchecked:
		return "dropped"
	case pin.Dropped:
		return "dropped: " + pin.Detail
	case pin.Detail == "":
		return string(pin.Need)
	default:
		return string(pin.Need) + ": " + pin.Detail
	}
}

func (p *page) existingPins(r *report.Report) {
	for _, alike := range grouped(listedPins(r, p.Verbose), pinStatus) {
		p.heading(bold, capitalised(pinStatus(alike[0])))
		for _, group := range grouped(alike, func(pin settle.AuditedPin) string { return pin.Reason }) {
			for _, pin := range group {
				p.line(2, pin.Name)
			}
			p.prose(4, "why: "+group[0].Reason)
		}
	}
}

func capitalised(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

func (p *page) fills(fills []tfstate.Fill) {
	if len(fills) > 0 {
		p.heading(bold, fillsTitle)
	}
	for _, row := range fillsByType(fills) {
		p.prose(2, row[0]+": "+row[1])
	}
}

// changes lists together the resources that change alike.
func (p *page) changes(title string, changes []verdict.Change) {
	if len(changes) > 0 {
		p.heading(bold, title)
	}
	for _, group := range alike(changes) {
		some(p, 2, group, func(c verdict.Change) { p.line(2, string(c.Action)+" "+c.Address.String()) })
		for _, attribute := range group[0].Attributes {
			first, details := describeAttribute(attribute)
			p.prose(6, first)
			for _, detail := range details {
				p.prose(8, detail)
			}
		}
	}
}
