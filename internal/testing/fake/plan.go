package fake

import (
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// ErrStopped is how Terraform ends on an override whose resource is gone.
var ErrStopped = errors.New("missing resource to override")

// Plan is Terraform's plan in small. It creates what the state lacks, deletes what is not declared, and compares
// the attributes that the catalog says can be pinned.
func (c *Checkout) Plan(state *tfstate.State, files tfconfig.Files, replace ...addrs.Address) (port.Planned, error) {
	overrideFiles := files.Clone()
	maps.DeleteFunc(overrideFiles, func(name string, _ []byte) bool { return path.Base(name) != tfconfig.OverrideFile })
	overrides, err := override.Parse(overrideFiles)
	if err != nil {
		return port.Planned{}, err
	}
	for _, block := range overrides.Blocks {
		if !c.Disk.Config.Blocks[block.ID] {
			return port.Planned{}, ErrStopped
		}
	}

	entries := c.imported(state, importsIn(files)).Entries()
	for _, move := range movesIn(files) {
		for i := range entries {
			if entries[i].Address == move.From {
				entries[i].Address = move.To
			}
		}
	}
	plan := &tfplan.Plan{}
	for _, declared := range c.Disk.Config.Resources {
		change := tfplan.Change{Address: declared.Address, Action: tfplan.Create}
		change.After = attrs.Attributes{"tags": cty.ObjectVal(attrs.OfStrings(declared.Tags))}
		if i := slices.IndexFunc(entries, func(entry tfstate.Entry) bool { return entry.Address == declared.Address }); i >= 0 {
			change.Before = maps.Clone(entries[i].Attributes)
			maps.Copy(change.Before, c.Refreshed[declared.Address])
			change.Diffs = c.differences(declared, change.Before, overrides.Block(declared.BlockID()))
			change.Action = actionFor(change.Diffs)
			entries = slices.Delete(entries, i, i+1)
		}
		plan.Changes = append(plan.Changes, change)
	}
	for _, entry := range entries {
		plan.Changes = append(plan.Changes, tfplan.Change{Address: entry.Address, Action: tfplan.Delete, Before: entry.Attributes})
	}
	if c.Extra != nil {
		plan.Changes = append(plan.Changes, c.Extra(replace)...)
	}
	return port.Planned{Plan: plan}, nil
}

func (c *Checkout) differences(declared tfconfig.Declared, held attrs.Attributes, pins override.Block) []tfplan.Diff {
	diffs := slices.Clone(c.Differences[declared.Address])
	for _, pinnable := range pinnableOf(declared) {
		wanted := c.Disk.generated()[declared.Address][pinnable.Path]
		live, isHeld := held.Lookup(string(pinnable.Path))
		if text, isSet := attrs.AsText(wanted); isSet && isHeld && text != live {
			diffs = append(diffs, tfplan.Diff{Path: pinnable.Path, Before: cty.StringVal(live), After: wanted, Replaces: pinnable.Replaces})
		}
	}
	return slices.DeleteFunc(diffs, func(diff tfplan.Diff) bool { return pins.Covers(diff.Path) })
}

func pinnableOf(declared tfconfig.Declared) []catalog.Pinnable {
	if kind := catalog.Lookup(declared.Address.Type); kind != nil {
		return kind.Pins
	}
	return nil
}

func actionFor(diffs []tfplan.Diff) tfplan.Action {
	switch {
	case slices.ContainsFunc(diffs, func(diff tfplan.Diff) bool { return diff.Replaces }):
		return tfplan.Replace
	case len(diffs) > 0:
		return tfplan.Update
	default:
		return tfplan.NoOp
	}
}
