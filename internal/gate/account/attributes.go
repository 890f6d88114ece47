package account

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

func (l *ledger) forResources() {
	var names *nameable
	for _, address := range slices.SortedFunc(maps.Keys(l.changes), addrs.Address.Compare) {
		if l.isPart(address) {
			l.forAttributes(l.changes[address])
			continue
		}
		if names == nil {
			names = l.nameable()
		}
		l.forActing(l.changes[address], names)
	}
}

// isPart reports whether a resource is the cluster's, or a need rests on it. A type that kOps does not write is the
// user's own, whatever its tags.
func (l *ledger) isPart(address addrs.Address) bool {
	isOwned := l.Model.Owner(address) == l.After.Name && catalog.Lookup(catalog.Family(address.Type)) != nil
	return isOwned || l.Outcome.RestsOn[address]
}

// forAttributes leaves out what is an error by itself: to delete anything, and to change an etcd volume.
func (l *ledger) forAttributes(change tfplan.Change) {
	diffs := change.Diffs
	switch {
	case change.Address.Type == etcd.VolumeType:
		return
	case change.Action == tfplan.Create:
		diffs = tfplan.Between(nil, change.After)
	}

	paths := lostTags(change)
	for _, diff := range diffs {
		_, isHarmless := catalog.HarmlessIn(change, diff)
		_, isSet := change.References[string(diff.Path.Root())]
		isComputed := !diff.After.IsKnown() && !isSet
		if isHarmless || isComputed || diff.Replaces || catalog.IsTag(diff.Path) || catalog.IsProvidersOwn(change.Address.Type, diff.Path) {
			continue
		}
		for _, a := range attributesIn(change, diff) {
			if !l.Model.HasRead(change.Address, a.path) && !l.isRoutine(a) {
				paths = append(paths, a.path)
			}
		}
	}
	if paths = words.Union(paths); len(paths) > 0 {
		verb := map[bool]string{true: "sets ", false: "changes "}[change.Action == tfplan.Create]
		l.doubt(change.Address, verb+words.List(paths, 4), "attribute", strings.Join(paths, "+"))
	}
}

// lostTags returns the tags that go or change, and by which kOps or Kubernetes finds a resource.
func lostTags(change tfplan.Change) []string {
	if change.Action != tfplan.Update {
		return nil
	}
	before, after := catalog.TagsOf(change.Address.Type, change.Before), catalog.TagsOf(change.Address.Type, change.After)
	var paths []string
	for key, value := range before {
		_, isHarmless := catalog.HarmlessIn(change, tfplan.Diff{Path: addrs.TagPath(key), Before: cty.StringVal(value), After: attrs.Null})
		if now, stays := after[key]; findsBy.MatchString(key) && (!stays || now != value) && !isHarmless {
			paths = append(paths, "the tag "+key)
		}
	}
	return paths
}

var findsBy = regexp.MustCompile(`^(KubernetesCluster$|kubernetes\.io/(cluster|role)/|k8s\.io/role/)`)

// attribute is one that differs, by its path with dots and without indexes. Blocks that repeat give it several values.
type attribute struct {
	change        tfplan.Change
	path          string
	before, after []string
}

var index = regexp.MustCompile(`\[\d+\]`)

// attributesIn returns those inside a difference that are not the same.
func attributesIn(change tfplan.Change, diff tfplan.Diff) []attribute {
	path := index.ReplaceAllString(string(diff.Path), "")
	before, after := map[string][]string{}, map[string][]string{}
	gather(before, path, diff.Before)
	// One unknown value makes the difference's side unknown as a whole, though the rest of a block is known.
	if whole := diff.Path.In(change.After); !diff.After.IsKnown() && whole.IsKnown() {
		gather(after, path, whole)
	} else {
		gather(after, path, diff.After)
	}

	var differing []attribute
	for _, path := range list.Keys(before, after) {
		was, is := words.Union(before[path]), words.Union(after[path])
		isLeftToProvider := len(was) == 0 && slices.Equal(is, []string{unknownValue}) && strings.Contains(path, ".")
		if !slices.Equal(was, is) && !isLeftToProvider {
			differing = append(differing, attribute{change, path, was, is})
		}
	}
	return differing
}

const unknownValue = "(known after apply)"

// gather takes a zero for no value, as providers do.
func gather(values map[string][]string, path string, value cty.Value) {
	switch {
	case !value.IsKnown():
		values[path] = append(values[path], unknownValue)
	case attrs.IsMap(value):
		for key, member := range value.AsValueMap() {
			gather(values, path+"."+key, member)
		}
	case attrs.IsList(value):
		for _, element := range value.AsValueSlice() {
			gather(values, path, element)
		}
	case !attrs.IsZero(value):
		text, _ := attrs.AsText(value)
		values[path] = append(values[path], text)
	}
}

func (l *ledger) isRoutine(a attribute) bool {
	isBirth := a.change.Action != tfplan.Update || l.changesKops
	return slices.ContainsFunc(routineAttributes, func(r routineAttribute) bool {
		isIt := func(outer string) bool { return addrs.Path(a.path).Within(addrs.Path(outer)) }
		isOfType := r.resourceType == "" || r.resourceType == catalog.Family(a.change.Address.Type)
		return isOfType && slices.ContainsFunc(strings.Fields(r.paths), isIt) && (r.reason != asKopsMakesIt || isBirth) && (r.onlyIf == nil || r.onlyIf(a))
	})
}
