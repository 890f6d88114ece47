package pinning

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// PinMode says what may be pinned.
type PinMode string

// The values of --pin.
const (
	PinNeeded PinMode = "needed"
	PinAll    PinMode = "all"
	PinNone   PinMode = "none"
)

// PinSet is the pins that the override files will hold. Its methods return a new set, and never change one.
type PinSet struct {
	pinner   *Pinner
	mode     PinMode
	existing override.Existing
	pins     []override.Pin // sorted
}

// NewPinSet returns an empty set, which is to take the place of the existing override files.
func (p *Pinner) NewPinSet(mode PinMode, existing override.Existing) PinSet {
	return PinSet{pinner: p, mode: mode, existing: existing}
}

// List returns the pins, sorted.
func (p PinSet) List() []override.Pin { return slices.Clone(p.pins) }

// Len returns how many pins there are.
func (p PinSet) Len() int { return len(p.pins) }

// With adds the pins that are new and can be written.
func (p PinSet) With(more []override.Pin) PinSet {
	order := func(a, b override.Pin) int { return cmp.Or(a.Address.Compare(b.Address), cmp.Compare(a.Path, b.Path)) }
	pins := p.List()
	for _, pin := range more {
		if p.canWrite(pin) {
			pins = append(pins, pin)
		}
	}
	slices.SortStableFunc(pins, order)
	p.pins = slices.CompactFunc(pins, func(a, b override.Pin) bool { return order(a, b) == 0 })
	return p
}

func (p PinSet) canWrite(pin override.Pin) bool {
	return p.mode != PinNone && !p.pinner.declared[pin.Address].Vendored
}

// Objections says what stands in the way of having the needed pins.
func (p PinSet) Objections(needed []override.Pin) diag.Findings {
	findings := slices.Concat(p.existing.Foreign, p.Outvoted())
	if p.mode == PinNone {
		findings = p.pinner.Stale(p.existing.Blocks)
	}
	for _, pin := range needed {
		if finding := p.objectionTo(pin); finding != nil {
			findings = append(findings, finding.At(pin.Address))
		}
	}
	return findings
}

// Outvoted finds the pins that another override file would undo.
func (p PinSet) Outvoted() diag.Findings { return p.pinner.Outvoted(p.blocks()) }

func (p PinSet) objectionTo(pin override.Pin) *diag.Finding {
	declared := p.pinner.declared[pin.Address]
	staysAsItIs := p.mode == PinNone && p.existing.Block(declared.BlockID()).Covers(pin.Path)
	switch {
	case p.canWrite(pin) || staysAsItIs:
		return nil
	case pin.Kind == override.PreventDestroy && p.mode == PinNone:
		return nil
	case pin.Kind == override.PreventDestroy:
		return diag.Warnf(diag.CodeUnguarded, "Its module is a download, so prevent_destroy cannot be set on this etcd volume.").
			Fixf("Run this before every apply:").Run(shell.Ours("check"))
	}
	refusal := withoutPin(declared, pin)
	switch {
	case refusal == nil:
		return nil
	case declared.Vendored:
		return refusal.Fixf("Its module is a download, so no pin can be written there. " +
			"Correct the module, or call a local copy of it.")
	default:
		return refusal.Fixf("Make the configuration agree with AWS, or leave out --pin none, so that the live value is pinned.")
	}
}

// withoutPin says what Terraform would do without a pin; it is nil if that would be harmless.
func withoutPin(declared *tfconfig.Declared, pin override.Pin) *diag.Finding {
	pinnable, _ := catalog.Lookup(pin.Address.Type).Pinnable(pin.Path)
	code, effect := diag.CodeReplace, "replace it"
	if etcd.IsDisk(declared.Address, declared.Tags) {
		harm := etcd.HarmOf(tfplan.Diff{
			Path: pin.Path, Before: cty.StringVal(pin.Live), After: cty.StringVal(pin.Generated), Replaces: pinnable.Replaces,
		})
		code, effect = harm.Code, harm.Effect
	} else if !pinnable.Replaces {
		return nil
	}
	return diag.Errorf(code, "Terraform would %s: %s is %s in AWS and %s in the configuration (%s).",
		effect, pin.Path, pin.Live, pin.Generated, pin.Reason)
}

// Files returns the override files as they will be.
func (p PinSet) Files() tfconfig.Files {
	if p.mode == PinNone {
		return p.existing.Files.Clone()
	}
	return override.Render(p.blocks())
}

// InterimFiles returns the override files for the time until the state is written: Files, and the old blocks whose
// resource is gone. Those stop Terraform, which is all that guards a renamed volume until it has its new address.
func (p PinSet) InterimFiles() tfconfig.Files {
	gone := p.pinner.Gone(p.existing.Blocks)
	if len(gone) == 0 || p.mode == PinNone {
		return p.Files()
	}
	return override.Render(append(p.blocks(), gone...))
}

func (p PinSet) blocks() []override.Block {
	var blocks []override.Block
	position := map[addrs.BlockID]int{}
	for _, pin := range p.pins {
		declared := p.pinner.declared[pin.Address]
		i, exists := position[declared.BlockID()]
		if !exists {
			i = len(blocks)
			position[declared.BlockID()] = i
			blocks = append(blocks, override.Block{ID: declared.BlockID()})
		}
		block := &blocks[i]
		if block.Covers(pin.Path) {
			continue // for another instance
		}
		block.Pins = append(block.Pins, pin)
		if pin.Kind != override.IgnoreChanges {
			continue
		}
		if block.Ignored == nil {
			block.Ignored = slices.Clone(declared.Ignored.Paths) // an override's list replaces the resource's own
		}
		block.Ignored = append(block.Ignored, pin.Path)
	}
	return blocks
}
