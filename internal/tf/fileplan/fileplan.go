// Package fileplan works out the plan that leads from one set of files to another, with no Terraform and no state.
// It takes the first set to be just what is running.
package fileplan

import (
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// Files is one configuration.
type Files struct {
	tfconfig.Configuration
	Evaluator func(tfconfig.Resolver) tfconfig.Evaluator
	TagRules  func(provider string) tfconfig.TagRules
	Region    func(provider string) string
	Pins      map[addrs.BlockID]Pins
}

// Pins are what our override file says of a block.
type Pins struct {
	Values  attrs.Attributes
	Ignored []addrs.Path
}

// Between returns the plan. Each object's ID is its first address.
func Between(before, after Files) *tfplan.Plan {
	p := &planner{before: newSide(before), after: newSide(after), changes: map[addrs.Address]*tfplan.Change{}, origins: origins(before, after)}
	p.after.values = after.Evaluator(p.computedAfter)

	plan := &tfplan.Plan{}
	isKept := map[addrs.Address]bool{}
	for _, declared := range after.Resources {
		plan.Changes = append(plan.Changes, *p.change(declared.Address))
		isKept[p.origins[declared.Address]] = true
	}
	for _, declared := range before.Resources {
		if isKept[declared.Address] {
			continue
		}
		change := tfplan.Change{Address: declared.Address, Action: tfplan.Delete, Before: p.before.object(declared.Address)}
		if slices.ContainsFunc(after.Removed, declared.Address.Block().Within) {
			change.Action = tfplan.Forget
		}
		plan.Changes = append(plan.Changes, change)
	}
	slices.SortStableFunc(plan.Changes, func(a, b tfplan.Change) int { return a.Address.Compare(b.Address) })
	plan.Edits, plan.ChangedOutputs = p.edits()
	return plan
}

// Unchanged is the plan that changes nothing of some files.
func Unchanged(files Files) *tfplan.Plan {
	s, plan := newSide(files), &tfplan.Plan{}
	for _, declared := range files.Resources {
		object := s.object(declared.Address)
		plan.Changes = append(plan.Changes, tfplan.Change{Address: declared.Address, Action: tfplan.NoOp, Before: object, After: object})
	}
	return plan
}

// origins follows the `moved` blocks, and returns the earlier address of each resource that was there before.
func origins(before, after Files) map[addrs.Address]addrs.Address {
	isDeclared := map[addrs.Address]bool{}
	for _, declared := range after.Resources {
		isDeclared[declared.Address] = true
	}
	origins := map[addrs.Address]addrs.Address{}
	for _, declared := range before.Resources {
		address := declared.Address
		if !isDeclared[address] {
			address = after.Destination(address, func(a addrs.Address) bool { return isDeclared[a] })
		}
		if _, isTaken := origins[address]; isDeclared[address] && (!isTaken || address == declared.Address) {
			origins[address] = declared.Address
		}
	}
	return origins
}

type planner struct {
	before, after *side
	origins       map[addrs.Address]addrs.Address
	changes       map[addrs.Address]*tfplan.Change
}

// computedAfter tells what another resource may read of one: what it had, less what the change leaves to the apply.
func (p *planner) computedAfter(address addrs.Address) (attrs.Attributes, error) {
	return p.change(address).After, nil
}

// change plans one resource, and first, through the evaluator, those that it refers to.
func (p *planner) change(address addrs.Address) *tfplan.Change {
	if planned := p.changes[address]; planned != nil {
		return planned
	}
	change := &tfplan.Change{Address: address, Action: tfplan.Create}
	p.changes[address] = change // a cycle, which Terraform would refuse, then reads nothing
	wanted := p.after.arguments(address)
	change.References = p.after.references(address, wanted)

	origin, existed := p.origins[address]
	if !existed {
		change.After = withUnknowns(address, wanted)
		return change
	}
	if origin != address {
		change.MovedFrom = origin
	}
	change.Before = p.before.object(origin)
	kept := maps.Clone(change.Before)
	if !areSurelyEqual(p.before.arguments(origin), wanted) { // as nearly all are
		kept = p.keeping(address, change.Before, wanted)
		change.Diffs = p.differences(*change, origin, kept)
	}
	change.Diffs = append(change.Diffs, p.movedRegion(origin, address)...)
	change.IsTriggered = p.isTriggered(address)

	switch {
	case len(change.Diffs) == 0 && !change.IsTriggered:
		change.Action, change.After = tfplan.NoOp, change.Before
	case change.IsTriggered || slices.ContainsFunc(change.Diffs, func(diff tfplan.Diff) bool { return diff.Replaces }):
		change.Action, change.After = tfplan.Replace, withUnknowns(address, wanted)
	default:
		change.Action, change.After = tfplan.Update, kept
		if slices.ContainsFunc(change.Diffs, func(diff tfplan.Diff) bool { return catalog.RollsNodes(address.Type, diff.Path) }) {
			change.After["latest_version"] = cty.DynamicVal
		}
	}
	return change
}

// areSurelyEqual is false for values that only Terraform can tell.
func areSurelyEqual(before, after attrs.Attributes) bool {
	return maps.EqualFunc(before, after, func(was, is cty.Value) bool { return was.IsWhollyKnown() && was.RawEquals(is) })
}

// keeping returns an object after an update: what is wanted, and what the provider or ignore_changes leaves as it is.
func (p *planner) keeping(address addrs.Address, before, wanted attrs.Attributes) attrs.Attributes {
	kept := maps.Clone(wanted)
	for name, value := range before {
		isComputed := catalog.KeepsUnset(address.Type, name) || slices.Contains(identifiers, name)
		if isComputed && wanted.Get(name).IsNull() || isSameText(address.Type, name, before.Get(name), wanted.Get(name)) {
			kept[name] = value
		}
	}
	ignored := p.after.ignored(address)
	for _, diff := range tfplan.Between(before, kept) {
		if ignored.Covers(diff.Path) {
			kept = withValue(kept, diff.Path, diff.Path.In(before))
		}
	}
	return kept
}

// differences leaves out a value that only Terraform can tell on both sides, if it is made of the same.
func (p *planner) differences(change tfplan.Change, origin addrs.Address, after attrs.Attributes) []tfplan.Diff {
	var diffs []tfplan.Diff
	change.Action, change.After = tfplan.Update, after
	for _, diff := range tfplan.Between(change.Before, after) {
		root := diff.Path.Root()
		if root == "tags_all" {
			root = "tags"
		}
		isKnown := diff.Before.IsWhollyKnown()
		if (root != "region" || !catalog.IsRegional(origin.Type) || !diff.After.IsKnown()) && (isKnown || p.before.values.Meaning(origin, root) != p.after.values.Meaning(change.Address, root)) {
			diff.Replaces = catalog.Replaces(change, diff) || catalog.ReplacesAtApply(change, diff) // as check plans it
			diffs = append(diffs, diff)
		}
	}
	if catalog.Lookup(change.Address.Type) == nil {
		diffs = append(diffs, setToZero(change.Before, after)...)
	}
	return diffs
}

// movedRegion compares where a resource lies, be that by its own argument or by its provider block.
func (p *planner) movedRegion(origin, address addrs.Address) []tfplan.Diff {
	from, to := p.before.region(origin), p.after.region(address)
	if from == to || from == "" || to == "" {
		return nil
	}
	return []tfplan.Diff{{Path: "region", Before: cty.StringVal(from), After: cty.StringVal(to), Replaces: true}}
}

// setToZero finds the arguments that go between being unset and false or 0. In a plan those are the same, as the
// provider has filled in its defaults. In files they may differ: a key is enabled unless they say otherwise.
func setToZero(before, after attrs.Attributes) []tfplan.Diff {
	isZero := func(value cty.Value) bool { return value.RawEquals(cty.False) || value.RawEquals(cty.Zero) }
	var diffs []tfplan.Diff
	for _, name := range list.Keys(before, after) {
		if was, is := before.Get(name), after.Get(name); was.IsNull() && isZero(is) || isZero(was) && is.IsNull() {
			diffs = append(diffs, tfplan.Diff{Path: addrs.Path(name), Before: was, After: is})
		}
	}
	return diffs
}

// identifiers are what AWS gives an object, and other resources read.
var identifiers = []string{"id", "arn", "dns_name", "zone_id", "latest_version"}

func withUnknowns(address addrs.Address, wanted attrs.Attributes) attrs.Attributes {
	object := maps.Clone(wanted)
	for name := range computedOf(address, "") {
		if object.Get(name).IsNull() {
			object[name] = cty.DynamicVal
		}
	}
	return object
}

// isSameText takes a text as the provider does, and documents by their meaning. A checkout that has converted all of
// a file's line ends is a finding of its own, and so no difference.
func isSameText(resourceType, argument string, before, after cty.Value) bool {
	was, wasText := attrs.AsText(before)
	is, isText := attrs.AsText(after)
	kind := catalog.Lookup(resourceType)
	switch {
	case !wasText || !isText || was == is || kind == nil:
		return false
	case catalog.Canonical(resourceType, argument, was) == catalog.Canonical(resourceType, argument, is):
		return true
	case !kind.UploadsFiles && strings.HasPrefix(strings.TrimSpace(was), "{"):
		return catalog.IsSameJSON(was, is)
	}

	decoded := func(text string) string {
		if plain, err := base64.StdEncoding.DecodeString(text); err == nil && resourceType == catalog.TemplateType {
			return string(plain)
		}
		return text
	}
	was, is = decoded(was), decoded(is)
	isConverted := kopsfile.IsAllCRLF(was) || kopsfile.IsAllCRLF(is)
	return isConverted && strings.ReplaceAll(was, "\r", "") == strings.ReplaceAll(is, "\r", "")
}

// withValue returns an object with another value at a path.
func withValue(object attrs.Attributes, path addrs.Path, value cty.Value) attrs.Attributes {
	var set func(within cty.Value, steps hcl.Traversal) cty.Value
	set = func(within cty.Value, steps hcl.Traversal) cty.Value {
		if len(steps) == 0 {
			return value
		}
		within, marks := within.Unmark()
		key := addrs.KeyOf(steps[0])
		if index, err := strconv.Atoi(key); err == nil && attrs.IsList(within) && index < within.LengthInt() {
			elements := within.AsValueSlice()
			elements[index] = set(elements[index], steps[1:])
			return cty.TupleVal(elements).WithMarks(marks)
		}
		members := attrs.Attributes{}
		if attrs.IsMap(within) {
			maps.Copy(members, within.AsValueMap())
		}
		if members[key] = set(members.Get(key), steps[1:]); members[key].IsNull() {
			delete(members, key)
		}
		return cty.ObjectVal(members).WithMarks(marks)
	}
	return set(cty.ObjectVal(object), path.Traversal()).AsValueMap()
}
