package pinning

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// PredictUpdates returns as much of Terraform's plan, without pins, as can be told without Terraform: the harmless
// differences, and those of tags. Where discovery does not read a value, the entry of a state stands in for it.
func (p *Pinner) PredictUpdates(mapping match.Mapping, state []tfstate.Entry, tagRules func(provider string) tfconfig.TagRules) *tfplan.Plan {
	stored := map[addrs.Address]attrs.Attributes{}
	for _, entry := range state {
		stored[entry.Address] = entry.Attributes
	}
	plan := &tfplan.Plan{}
	for _, resource := range pinnableResources(mapping) {
		diffs := p.harmlessDifferences(resource, stored[resource.Address])
		if !resource.Etcd { // PredictPins has dealt with those
			diffs = append(diffs, p.tagDifferences(resource, tagRules(resource.Declared.Provider))...)
		}
		diffs = slices.DeleteFunc(diffs, func(diff tfplan.Diff) bool { return resource.Declared.Ignored.Covers(diff.Path) })
		if len(diffs) > 0 {
			plan.Changes = append(plan.Changes, tfplan.Change{Address: resource.Address, Action: tfplan.Update, Diffs: diffs})
		}
	}
	return plan
}

func (p *Pinner) harmlessDifferences(resource match.Resource, stored attrs.Attributes) []tfplan.Diff {
	var diffs []tfplan.Diff
	for _, harmless := range kindOf(resource).Harmless {
		live, isRead := resource.Object.Attributes[string(harmless.Path)]
		if !isRead {
			live = harmless.Path.In(stored)
		}
		wanted, _ := p.values.Value(resource.Address, harmless.Path)
		if wanted.IsNull() && harmless.Default != cty.NilVal {
			wanted = harmless.Default
		}
		// A tag is left to tagDifferences, and what moves traffic to a fill.
		isElsewhere := harmless.Path.Root() == "tags" || catalog.MovesTraffic(resource.Address.Type, harmless.Path)
		if !live.IsNull() && !isElsewhere && harmless.Holds(live, wanted) {
			diffs = append(diffs, tfplan.Diff{Path: harmless.Path, Before: live, After: wanted})
		}
	}
	return diffs
}

func (p *Pinner) tagDifferences(resource match.Resource, rules tfconfig.TagRules) []tfplan.Diff {
	declared, err := p.values.Value(resource.Address, "tags")
	if err != nil || declared.IsNull() || resource.Object.Tags == nil {
		return nil
	}
	keys := attrs.Tags{}
	maps.Copy(keys, resource.Object.Tags)
	maps.Copy(keys, resource.Declared.Tags)

	var diffs []tfplan.Diff
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		diff := tfplan.Diff{Path: addrs.TagPath(key), Before: tagValue(resource.Object.Tags, key), After: tagValue(resource.Declared.Tags, key)}
		_, isDefault := rules.Defaults[key]
		if !diff.Before.RawEquals(diff.After) && !isDefault && !rules.Ignores(key) {
			diff.Sensitive = p.isSensitive(resource.Declared, diff.Path)
			diffs = append(diffs, diff)
		}
	}
	return diffs
}

func tagValue(tags attrs.Tags, key string) cty.Value {
	if value, isSet := tags[key]; isSet {
		return cty.StringVal(value)
	}
	return attrs.Null
}

// Leaving returns what the pins leave of a predicted plan.
func (p PinSet) Leaving(predicted *tfplan.Plan) *tfplan.Plan {
	pinned := override.Existing{Blocks: p.blocks()}
	if p.mode == PinNone {
		pinned = p.existing
	}
	left := &tfplan.Plan{}
	for _, change := range predicted.Changes {
		block := pinned.Block(p.pinner.declared[change.Address].BlockID())
		if change.Diffs = change.DiffsWhere(func(diff tfplan.Diff) bool { return !block.Covers(diff.Path) }); len(change.Diffs) > 0 {
			left.Changes = append(left.Changes, change)
		}
	}
	return left
}
