package tfplan

import (
	"maps"
	"regexp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// Diff is one value that a change alters.
type Diff struct {
	Path      addrs.Path
	Before    cty.Value
	After     cty.Value // unknown if only the apply will tell
	Sensitive bool
	Replaces  bool // it forces the replacement
}

// compare finds the differences, each as deep inside maps and nested blocks as it can be placed.
func compare(before, after attrs.Attributes, forcing []addrs.Path) []Diff {
	whole := Diff{Before: cty.ObjectVal(before), After: cty.ObjectVal(after)}
	var diffs []Diff
	for _, attribute := range whole.members() {
		diffs = append(diffs, attribute.narrow()...)
	}
	diffs = withoutEchoedTags(diffs)
	markForcing(diffs, forcing)
	return diffs
}

// markForcing marks the differences that lie within a forcing path or contain one, in linear time.
func markForcing(diffs []Diff, forcing []addrs.Path) {
	forces, containsForcing := map[addrs.Path]bool{}, map[addrs.Path]bool{}
	for _, path := range forcing {
		forces[path] = true
		for _, outer := range path.Prefixes() {
			containsForcing[outer] = true
		}
	}
	for i, diff := range diffs {
		isWithinForcing := slices.ContainsFunc(diff.Path.Prefixes(), func(outer addrs.Path) bool { return forces[outer] })
		diffs[i].Replaces = isWithinForcing || containsForcing[diff.Path]
	}
}

// narrow takes a pair of values that may be equal, and returns the differences inside it.
func (d Diff) narrow() []Diff {
	d.Sensitive = d.Sensitive || d.Before.IsMarked() || d.After.IsMarked()
	d.Before, _ = d.Before.Unmark()
	d.After, _ = d.After.Unmark()

	parts := slices.Concat(d.members(), d.blocks())
	if len(parts) == 0 {
		return d.whole()
	}
	var diffs []Diff
	for _, part := range parts {
		diffs = append(diffs, part.narrow()...)
	}
	return diffs
}

// members pairs the entries of two maps, either of which may be null.
func (d Diff) members() []Diff {
	if !d.After.IsKnown() {
		return nil
	}
	before, after := membersOf(d.Before), membersOf(d.After)
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	var parts []Diff
	for _, key := range slices.Compact(keys) {
		part := Diff{Path: d.Path.Member(key), Before: attrs.Null, After: attrs.Null, Sensitive: d.Sensitive}
		if value, found := before[key]; found {
			part.Before = value
		}
		if value, found := after[key]; found {
			part.After = value
		}
		parts = append(parts, part)
	}
	return parts
}

func membersOf(value cty.Value) map[string]cty.Value {
	if !attrs.IsMap(value) {
		return nil
	}
	return value.AsValueMap()
}

// blocks pairs nested blocks by their position, if both sides have equally many.
func (d Diff) blocks() []Diff {
	if !attrs.IsList(d.Before) || !attrs.IsList(d.After) {
		return nil
	}
	before, after := d.Before.AsValueSlice(), d.After.AsValueSlice()
	if len(before) == 0 || len(before) != len(after) || !attrs.IsMap(before[0]) {
		return nil
	}
	parts := make([]Diff, len(before))
	for i := range parts {
		parts[i] = Diff{Path: d.Path.Element(i), Before: before[i], After: after[i], Sensitive: d.Sensitive}
	}
	return parts
}

// whole compares the two values as they are.
func (d Diff) whole() []Diff {
	d.Sensitive = d.Sensitive || d.Before.ContainsMarked() || d.After.ContainsMarked()
	if d.Sensitive {
		d.Before, _ = d.Before.UnmarkDeep()
		d.After, _ = d.After.UnmarkDeep()
	}
	if !d.After.IsWhollyKnown() {
		d.After = cty.DynamicVal
		return []Diff{d}
	}
	// Providers swap null and zero values freely, but an empty tag is still a tag.
	isNoise := !inTags.MatchString(string(d.Path)) && attrs.IsZero(d.Before) && attrs.IsZero(d.After)
	if isNoise || d.Before.RawEquals(d.After) {
		return nil
	}
	return []Diff{d}
}

// inTags also matches inside a nested block, as in the tags that a launch template gives its instances.
var inTags = regexp.MustCompile(`(^|\.)tags(_all)?[.\[]`)

// withoutEchoedTags drops what tags_all only repeats of tags.
func withoutEchoedTags(diffs []Diff) []Diff {
	changed := map[addrs.Path]bool{}
	for _, diff := range diffs {
		changed[diff.Path] = true
		if diff.Path.Root() == "tags" {
			changed["tags"] = true // which accounts for a tags_all that is unknown as a whole
		}
	}
	return slices.DeleteFunc(diffs, func(diff Diff) bool {
		return diff.Path.Root() == "tags_all" && changed["tags"+diff.Path[len("tags_all"):]]
	})
}

// Between returns the differences between two objects.
func Between(before, after attrs.Attributes) []Diff { return compare(before, after, nil) }
