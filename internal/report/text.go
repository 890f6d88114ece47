package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

// renderText is for somebody about to touch production: the target first, and last what to do.
func renderText(r *model.Report, style Style) string {
	p := &page{Style: style}
	for _, row := range targetRows(r.Target) {
		p.line(0, fmt.Sprintf("%-10s %s", row[0], row[1]))
	}
	p.etcdVolumes(r.Resources)
	p.counts(r.Resources)
	p.particulars(r.Resources)
	p.leftOut(r.LeftOut)
	p.pins(r.Pins)
	p.fills(r.Fills)
	// Before adoption the plan creates everything, which the findings say already.
	if r.Plan != nil && (r.OK() || r.Plan.Add <= mostListed || p.Verbose) {
		p.changes(r.Plan.Changes)
	}
	p.findings(r.Findings)
	if len(r.Skipped) > 0 {
		p.heading(bold, "Not checked")
		for _, skipped := range r.Skipped {
			p.prose(2, skipped)
		}
	}

	p.heading(map[bool]string{true: green, false: red}[r.OK()], conclusion(r))
	if r.Backup != "" {
		p.line(0, "Backup: "+r.Backup)
	}
	for _, name := range r.Written {
		p.line(0, "Wrote:  "+name)
	}
	if r.Next != "" {
		p.gap()
		p.prose(0, "Next: "+r.Next)
	}
	return p.String()
}

// Errors renders only what stopped a command, for stderr.
func Errors(r *model.Report, style Style) string {
	p := &page{Style: style}
	p.findings(r.Findings.Errors())
	return p.String()
}

func (p *page) etcdVolumes(resources []model.Resource) {
	volumes := slices.DeleteFunc(slices.Clone(resources), func(r model.Resource) bool { return !r.Etcd })
	if len(volumes) > 0 {
		p.heading(bold, "etcd volumes")
	}
	for _, volume := range volumes {
		p.resource(volume)
	}
}

func (p *page) resource(r model.Resource) {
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
		return model.Count(max(0, int(age.Minutes())), "minute") + " old"
	case age < 48*time.Hour:
		return model.Count(int(age.Hours()), "hour") + " old"
	default:
		return model.Count(int(age.Hours()/24), "day") + " old"
	}
}

func (p *page) counts(resources []model.Resource) {
	if len(resources) == 0 {
		return
	}
	counts, total, statuses := countByType(resources)
	width := len("Resources")
	for _, count := range counts {
		width = max(width, len(count.resourceType))
	}
	row := func(first string, cell func(model.Status) string) string {
		text := fmt.Sprintf("%-*s", width+2, first)
		for _, status := range statuses {
			text += fmt.Sprintf("  %*s", len(status), cell(status))
		}
		return text
	}
	p.gap()
	p.WriteString(p.paint(bold, row("Resources", func(s model.Status) string { return string(s) })) + "\n")
	for _, count := range append(counts, total) {
		p.line(0, row("  "+count.resourceType, func(s model.Status) string {
			if count.byStatus[s] == 0 {
				return "-"
			}
			return strconv.Itoa(count.byStatus[s])
		}))
	}
}

// particulars lists the resources about which the counts do not say enough.
func (p *page) particulars(resources []model.Resource) {
	titles := map[model.Status]string{
		model.StatusMove: "Moved", model.StatusForget: "Dropped from the state, and left running", model.StatusUnsupported: "Left to Terraform",
	}
	for _, status := range model.Statuses {
		listed := slices.DeleteFunc(slices.Clone(resources), func(r model.Resource) bool {
			return r.Etcd || r.Status != status || !p.Verbose && titles[status] == "" && len(r.Candidates) == 0
		})
		if len(listed) == 0 {
			continue
		}
		if titles[status] == "" {
			titles[status] = "Status " + string(status)
		}
		p.heading(bold, titles[status])
		if status == model.StatusForget {
			for _, r := range listed { // never cut short: the user must see what a wildcard takes
				p.pair(2, r.Address.String(), r.ID)
			}
			continue
		}
		some(p, 2, listed, func(r model.Resource) {
			if status == model.StatusMove && !p.Verbose {
				r.Evidence = ""
			}
			p.resource(r)
		})
	}
}

func (p *page) leftOut(objects []model.LeftOut) {
	if len(objects) > 0 {
		p.heading(bold, "Left out: in the cluster, but not kOps's to declare")
	}
	for _, group := range grouped(objects, func(o model.LeftOut) string { return o.Reason }) {
		p.prose(2, group[0].Reason)
		some(p, 4, group, func(o model.LeftOut) { p.pair(4, o.Type, o.ID) })
	}
}

func (p *page) pins(pins []model.Pin) {
	if len(pins) > 0 {
		p.heading(bold, "Pins, in "+model.OverrideFile)
	}
	for _, group := range grouped(pins, func(pin model.Pin) [4]string { return [4]string{string(pin.Path), pin.Live, pin.Generated, pin.Reason} }) {
		if pin := group[0]; pin.Path == model.GuardPath {
			p.line(2, "prevent_destroy on "+model.Count(len(group), "etcd volume"))
		} else if pin.Live == pin.Generated {
			p.prose(2, fmt.Sprintf("%s is ignored: %s", pin.Path, pin.Reason))
		} else {
			p.prose(2, fmt.Sprintf("%s stays %s, not %s: %s", pin.Path, pin.Live, pin.Generated, pin.Reason))
		}
		if group[0].Path != model.GuardPath {
			some(p, 4, group, func(pin model.Pin) { p.line(4, pin.Address.String()) })
		}
	}
}

func (p *page) fills(fills []model.Fill) {
	if len(fills) > 0 {
		p.heading(bold, "Filled in, as import cannot read them back")
	}
	for _, group := range grouped(fills, func(f model.Fill) [2]string { return [2]string{f.Address.Type, f.Evidence} }) {
		resources := grouped(group, func(f model.Fill) model.Address { return f.Address })
		p.prose(2, fmt.Sprintf("%s (%d): %s", group[0].Address.Type, len(resources), group[0].Evidence))
	}
}

// changes lists together the resources that change alike.
func (p *page) changes(changes []model.Change) {
	if len(changes) > 0 {
		p.heading(bold, "The next apply would still change")
	}
	for _, group := range grouped(changes, func(c model.Change) string { return fmt.Sprint(c.Action, c.Attributes) }) {
		some(p, 2, group, func(c model.Change) { p.line(2, c.Action+" "+c.Address.String()) })
		for _, attribute := range group[0].Attributes {
			p.prose(6, describeAttribute(attribute))
			if attribute.Traffic {
				p.line(8, "this moves traffic")
			}
			p.prose(8, attribute.Reason)
		}
	}
}

// findings says once what several findings have in common.
func (p *page) findings(findings model.Findings) {
	styles := map[model.Severity]string{model.SeverityError: red, model.SeverityWarning: yellow, model.SeverityNote: bold}
	for _, group := range grouped(bySeverity(findings), func(f *model.Finding) [3]string { return [3]string{string(f.Severity), string(f.Code), f.Fix} }) {
		first := group[0]
		title := fmt.Sprintf("%s%s: %s", strings.ToUpper(string(first.Severity[:1])), first.Severity[1:], first.Code)
		if len(group) > 1 {
			title += fmt.Sprintf(" (%d)", len(group))
		}
		p.heading(styles[first.Severity], title)
		some(p, 2, grouped(group, func(f *model.Finding) string { return f.Message }), func(alike []*model.Finding) {
			list := func(f *model.Finding) { p.line(2, p.place(f)) }
			switch {
			case p.place(alike[0]) == "":
				p.prose(2, alike[0].Message)
				return
			case first.Code == model.CodeOrphan: // the user has to decide on each
				for _, orphan := range alike {
					list(orphan)
				}
			default:
				some(p, 2, alike, list)
			}
			p.prose(4, alike[0].Message)
		})
		if first.Fix != "" {
			p.prose(2, "Fix: "+first.Fix)
		}
	}
}

func (p *page) place(f *model.Finding) string {
	switch file := fileOf(f, p.Style); {
	case !f.Address.IsZero():
		return f.Address.String()
	case f.Line > 0:
		return fmt.Sprintf("%s:%d", file, f.Line)
	default:
		return file
	}
}
