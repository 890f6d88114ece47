package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/pinning"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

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
func listedPins(r *report.Report, verbose bool) []pinning.AuditedPin {
	return slices.DeleteFunc(slices.Clone(r.ExistingPins), func(pin pinning.AuditedPin) bool {
		return r.Command != "pins" && !verbose && !pin.Dropped
	})
}

func pinStatus(pin pinning.AuditedPin) string {
	switch {
	case pin.Dropped && pin.Need == pinning.Unchecked:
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
		for _, group := range grouped(alike, func(pin pinning.AuditedPin) string { return pin.Reason }) {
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
