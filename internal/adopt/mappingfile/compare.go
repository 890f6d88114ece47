package mappingfile

import (
	"fmt"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/adopt/propose"
	"github.com/kops-adopt/kops-adopt/internal/adopt/rehearse"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/pinning"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// Require refuses if anything has moved since the mapping was saved, unless all that happened is that it was
// carried out.
func (m *Mapping) Require(proposal propose.Proposal) error {
	return m.compare(Of(proposal))
}

// RequireRehearsal refuses a second write: once the mapping is carried out, nothing may be left to do.
// With no mapping, any rehearsal will do.
func (m *Mapping) RequireRehearsal(rehearsal rehearse.Rehearsal) error {
	if m == nil {
		return nil
	}
	wasCarriedOut := m.State != rehearsal.Proposal.Workspace.Pulled.State.Revision()
	if wasCarriedOut && rehearsal.Changed {
		return outdated("the state has been written since, and not by this mapping")
	}
	return nil
}

func (m *Mapping) compare(now *Mapping) error {
	switch {
	case m.Target != now.Target:
		return outdated("it is for %+v, and this is %+v", m.Target, now.Target)
	case m.ConfigHash != now.ConfigHash:
		return outdated("the configuration, its data/ files or its variables have changed")
	}

	expected := m.Resources
	finished := m.State != now.State
	if finished {
		expected = carriedOut(expected)
	}
	difference := firstDifference(lines(expected, m.Pins), lines(now.Resources, now.Pins))
	sameLineage := m.State.Lineage == "" || m.State.Lineage == now.State.Lineage
	switch {
	case finished && (difference != "" || !sameLineage):
		return outdated("the state was at serial %d of lineage %q, and is at serial %d of lineage %q",
			m.State.Serial, m.State.Lineage, now.State.Serial, now.State.Lineage)
	case difference != "":
		return outdated("%s", difference)
	default:
		return nil
	}
}

func carriedOut(resources []match.Resource) []match.Resource {
	var after []match.Resource
	for _, resource := range resources {
		if resource.Status == match.StatusImport || resource.Status == match.StatusMove {
			resource.Status, resource.From = match.StatusInState, addrs.Address{}
		}
		if resource.Status != match.StatusForget {
			after = append(after, resource)
		}
	}
	return after
}

// lines spells all that was approved, and none of the wording, which a later version may change.
func lines(resources []match.Resource, pins []override.Pin) []string {
	var all []string
	for _, r := range resources {
		line := fmt.Sprintf("%s as %s %s", r.Address, r.Status, r.ID)
		if !r.From.IsZero() {
			line += " from " + r.From.String()
		}
		all = append(all, line)
	}
	for _, pin := range pins {
		if pinning.IsEssential(pin) {
			all = append(all, fmt.Sprintf("%s with %s pinned at %s", pin.Address, pin.Path, pin.Live))
		}
	}
	slices.Sort(all)
	return all
}

func firstDifference(saved, now []string) string {
	for i := range max(len(saved), len(now)) {
		then, today := "nothing more", "nothing more"
		if i < len(saved) {
			then = saved[i]
		}
		if i < len(now) {
			today = now[i]
		}
		if then != today {
			return fmt.Sprintf("it has %s, where matching now gives %s", then, today)
		}
	}
	return ""
}

func outdated(format string, args ...any) error {
	return diag.Errorf(diag.CodeMappingOutdated, "The saved mapping no longer holds: %s.", fmt.Sprintf(format, args...)).
		Fixf("Save a new one, and have that approved:").Run(shell.Ours("plan").Flag("--out", "mapping.json"))
}
