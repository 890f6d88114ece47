package pinning

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// Need says whether a pin that a file holds is still of use.
type Need string

// The needs; docs/pins.md explains each.
const (
	Guard     Need = "guard"
	Needed    Need = "needed"
	Unneeded  Need = "unneeded"
	Gone      Need = "gone"
	Unchecked Need = "unchecked"
)

// AuditedPin is a pin of an override file, and whether it is still needed.
type AuditedPin struct {
	Name    string `json:"name"` // as `pins drop` takes it
	File    string `json:"file"`
	Reason  string `json:"reason"`
	Need    Need   `json:"status"`
	Detail  string `json:"detail,omitempty"`
	Dropped bool   `json:"dropped,omitempty"`

	Block override.Block `json:"-"`
	Pin   override.Pin   `json:"-"`
}

// Audit judges each pin by the configuration, and by Terraform's plan without any pin, unless that is nil.
func (p *Pinner) Audit(blocks []override.Block, unpinned *tfplan.Plan) []AuditedPin {
	changes := map[addrs.Address]tfplan.Change{}
	for _, change := range cmp.Or(unpinned, &tfplan.Plan{}).Changes {
		if !change.Deposed {
			changes[change.Address] = change
		}
	}
	var audited []AuditedPin
	for _, block := range blocks {
		for _, pin := range block.Pins {
			one := AuditedPin{Name: block.NameOf(pin), File: block.Source.File, Reason: pin.Reason, Block: block, Pin: pin}
			one.Need, one.Detail = p.needOf(block, pin, changes)
			audited = append(audited, one)
		}
	}
	return audited
}

func (p *Pinner) needOf(block override.Block, pin override.Pin, changes map[addrs.Address]tfplan.Change) (Need, string) {
	instances := p.instances[block.ID]
	switch {
	case !p.blocks[block.ID] && block.IsOfEtcd():
		return Guard, "its etcd volume is no longer declared, and only this keeps Terraform from destroying it"
	case pin.Kind == override.PreventDestroy:
		return Guard, ""
	case !p.blocks[block.ID]:
		return Gone, "the configuration no longer declares its resource"
	case len(instances) == 0:
		return Unchecked, "its resource has no instance here"
	case pin.Kind == override.KeepValue && p.spellGenerated(instances[0], pin.Path) == pin.Live:
		return Unneeded, "the configuration now says the same"
	}

	need, detail := Unneeded, "Terraform would not change the value without it"
	for _, declared := range instances {
		change, isPlanned := changes[declared.Address]
		switch {
		case slices.ContainsFunc(change.Diffs, func(diff tfplan.Diff) bool { return diff.Path.Overlaps(pin.Path) }):
			return Needed, "without it, Terraform would change the value"
		case isDetaching(pin) && len(change.Before.List(string(pin.Path))) > 0:
			return Needed, "the group is still attached"
		case !isPlanned || change.Action == tfplan.Create:
			need, detail = Unchecked, "no plan has compared its resource with AWS"
		}
	}
	return need, detail
}

// IsNamedBy reports whether a pattern is for the pin or for its resource, by its module's directory or address.
func (p *Pinner) IsNamedBy(audited AuditedPin, pattern addrs.Pattern) bool {
	resources := []string{strings.TrimSuffix(audited.Name, "."+string(audited.Pin.Path))}
	for _, declared := range p.instances[audited.Block.ID] {
		resources = append(resources, declared.Address.String())
	}
	return slices.ContainsFunc(resources, func(resource string) bool {
		return pattern.Matches(resource) || pattern.Matches(resource+"."+string(audited.Pin.Path))
	})
}

// Dropping returns the override files without the pins that are marked as dropped.
func (p *Pinner) Dropping(existing override.Existing, audited []AuditedPin) tfconfig.Files {
	dropped := map[string]bool{}
	for _, one := range audited {
		dropped[one.Name] = one.Dropped
	}
	return existing.Without(dropped, func(block override.Block) []addrs.Path {
		if instances := p.instances[block.ID]; len(instances) > 0 {
			return instances[0].Ignored.Paths
		}
		return slices.DeleteFunc(slices.Clone(block.Ignored), block.Covers)
	})
}

// WithoutDropped warns of each dropped pin without which Terraform would replace something or modify an etcd volume.
func WithoutDropped(audited []AuditedPin) diag.Findings {
	var warnings diag.Findings
	for _, one := range audited {
		if one.Dropped && one.Need != Gone && one.Need != Unneeded && IsEssential(override.Pin{Address: one.Block.Address(), Path: one.Pin.Path}) {
			warnings = append(warnings,
				diag.Warnf(diag.CodeStalePin, "The pin of %s was made because %s. Terraform may now modify or replace the resource.",
					one.Pin.Path, one.Reason).At(one.Block.Address()).
					Fixf("Do not apply before this has passed:").Run(shell.Ours("check")))
		}
	}
	return warnings
}
