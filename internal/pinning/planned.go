package pinning

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

const unwrittenReason = "kOps does not write this argument, and the provider's default is not the live value"

// WithPinsFor adds the pins that a plan calls for.
func (p PinSet) WithPinsFor(plan *tfplan.Plan, mapping match.Mapping) PinSet {
	resources := map[addrs.Address]match.Resource{}
	for _, resource := range pinnableResources(mapping) {
		resources[resource.Address] = resource
	}
	destroyedTypes := map[string]bool{}
	for _, change := range plan.Changes {
		if change.Destroys() {
			destroyedTypes[change.Address.Type] = true
		}
	}

	var pins []override.Pin
	for _, change := range plan.Changes {
		resource, mayBePinned := resources[change.Address]
		if !mayBePinned {
			continue
		}
		planned := plannedResource{p, resource, change, destroyedTypes}
		for _, diff := range change.Diffs {
			if pin, isWanted := planned.pinFor(diff); isWanted {
				pins = append(pins, pin)
			}
		}
	}
	return p.With(pins)
}

// plannedResource decides on the pins of one resource of a plan.
type plannedResource struct {
	PinSet
	resource       match.Resource
	change         tfplan.Change
	destroyedTypes map[string]bool // of the whole plan
}

func (r plannedResource) pinFor(diff tfplan.Diff) (override.Pin, bool) {
	if pinnable, isListed := kindOf(r.resource).Pinnable(diff.Path); isListed && r.needs(pinnable, diff) {
		return r.pinner.pin(r.resource.Declared, pinnable, diff.Before), true
	}
	// Where traffic goes is never hidden from the plan; and all else about a replacement is noise.
	if catalog.MovesTraffic(r.change.Address.Type, diff.Path) || r.change.Action == tfplan.Replace && !diff.Replaces {
		return override.Pin{}, false
	}
	rollsNodes := catalog.RollsNodes(r.change.Address.Type, diff.Path)

	harmless, isHarmless := catalog.HarmlessIn(r.change, diff)
	isUsersEdit := isHarmless && harmless.Default != cty.NilVal && !r.pinner.IsSilent(r.change.Address, diff.Path)
	switch {
	case isHarmless && !isUsersEdit:
		return r.ignoring(harmless.Path, harmless.Reason, diff), rollsNodes || r.isAskedFor(harmless.Path)
	case r.isUnwritten(diff):
		// Of a resource that Terraform manages already, an argument that goes is somebody's edit.
		wouldHarm := (diff.Replaces || r.resource.Etcd) && r.resource.Imports()
		rollsForNothing := rollsNodes && attrs.IsZero(diff.Before)
		return r.ignoring(diff.Path, unwrittenReason, diff), wouldHarm || rollsForNothing || r.isAskedFor(diff.Path)
	default:
		return override.Pin{}, false
	}
}

// needs reports whether a value that the catalog lists would replace the resource, or modify an etcd volume.
func (r plannedResource) needs(pinnable catalog.Pinnable, diff tfplan.Diff) bool {
	// A pin only hides its value if the configuration shows it to be sensitive.
	wouldLeak := diff.Sensitive && !r.pinner.isSensitive(r.resource.Declared, diff.Path)
	if wouldLeak || r.destroyedTypes[pinnable.ReliesOn] && !r.isPinnedAlready(diff.Path) {
		return false
	}
	return diff.After.IsKnown() && (diff.Replaces || r.resource.Etcd) || catalog.ReplacesAtApply(r.change, diff)
}

// isUnwritten reports whether the provider would change a value of which the configuration says nothing.
func (r plannedResource) isUnwritten(diff tfplan.Diff) bool {
	kind := kindOf(r.resource)
	return diff.After.IsKnown() && r.pinner.IsSilent(r.change.Address, diff.Path) &&
		kind.CanIgnore(r.change, diff.Path) && !kind.IsFilled(diff.Path)
}

// isAskedFor also holds for what an earlier `--pin all` pinned.
func (r plannedResource) isAskedFor(path addrs.Path) bool {
	return r.mode == PinAll || r.isPinnedAlready(path)
}

func (r plannedResource) isPinnedAlready(path addrs.Path) bool {
	return r.existing.Block(r.resource.Declared.BlockID()).Covers(path)
}

// ignoring never writes the live value out, since the provider may reject what AWS accepts.
func (r plannedResource) ignoring(path addrs.Path, reason string, diff tfplan.Diff) override.Pin {
	live := diff.Before
	if path != diff.Path {
		live = path.In(r.change.Before)
	}
	pin := r.pinner.pin(r.resource.Declared, catalog.Pinnable{Path: path, Reason: reason, IgnoreOnly: true}, live)
	if diff.Sensitive || !catalog.MayShow(r.change.Address.Type, path) || live.CanIterateElements() && !attrs.IsZero(live) {
		pin.Live = override.AsItIs
	}
	return pin
}

// IsSilent reports whether the configuration of a declared resource says nothing of a value.
func (p *Pinner) IsSilent(address addrs.Address, path addrs.Path) bool {
	value, err := p.values.Value(address, path)
	return p.declared[address] != nil && err == nil && value.IsNull()
}

// WhyLeft explains an update that the catalog has no word for.
func (p *Pinner) WhyLeft(address addrs.Address, path addrs.Path) string {
	switch {
	case p.declared[address] == nil:
		return ""
	case path.Root() == "tags_all":
		return "the provider's default_tags differ from the live tags"
	case p.IsSilent(address, path):
		return unwrittenReason
	default:
		return "the configuration says otherwise than AWS"
	}
}

// Unreached says why `--pin all` has not led to "No changes", if it has not.
func (p PinSet) Unreached(plan *tfplan.Plan) diag.Findings {
	var findings diag.Findings
	for _, change := range plan.Changes {
		if p.mode == PinAll && change.Action != tfplan.NoOp {
			findings = append(findings, diag.Warnf(diag.CodeNotPinned, "%s", p.whyNotPinned(change)).At(change.Address).
				Fixf("Review the change, and apply it; or make the cluster spec agree with AWS, and generate again."))
		}
	}
	return findings
}

func (p PinSet) whyNotPinned(change tfplan.Change) string {
	movesTraffic := func(diff tfplan.Diff) bool {
		_, isHarmless := catalog.HarmlessIn(change, diff)
		return catalog.MovesTraffic(change.Address.Type, diff.Path) && !isHarmless
	}
	declared := p.pinner.declared[change.Address]
	switch {
	case change.Action != tfplan.Update:
		return fmt.Sprintf("The plan would %s it, which no pin prevents.", change.Action)
	case slices.ContainsFunc(change.Diffs, movesTraffic):
		return "Its change moves traffic, as to a load balancer that kOps has made anew. A pin would keep the old path in use, and hide that."
	case declared != nil && declared.Vendored:
		return "Its module is a download, so no pin can be written there."
	default:
		return "The configuration really asks for something else than AWS has, and a pin would hide that."
	}
}

// IsEssential reports whether a pin is one of those that PredictPins makes. How many of the others are predicted
// depends on what the state holds, so no approval can be about them.
func IsEssential(pin override.Pin) bool {
	kind := catalog.Lookup(pin.Address.Type)
	if kind == nil || kind.Type == etcd.VolumeType {
		return true
	}
	_, isListed := kind.Pinnable(pin.Path)
	return isListed
}
