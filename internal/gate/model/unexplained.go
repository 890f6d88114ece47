package model

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/gate/needs"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Changes returns each cluster's change, as its needs are judged.
func (m *Model) Changes(plan *tfplan.Plan) []needs.Change {
	changed := map[addrs.Address]bool{}
	unexplained := map[string][]needs.Unexplained{}
	named := m.nameable()
	for _, change := range plan.Changes {
		if change.Action == tfplan.NoOp {
			continue
		}
		changed[change.Address] = true
		if owner := named.owners[change.Address]; owner != "" {
			if what := m.unknownPartOf(change); what != "" {
				unexplained[owner] = append(unexplained[owner], needs.Unexplained{Address: change.Address, What: what, ActsOn: []addrs.Address{change.Address}})
			}
		} else if owner, one := named.actedOnBy(change); owner != "" {
			unexplained[owner] = append(unexplained[owner], one)
		}
	}

	var changes []needs.Change
	for _, pair := range m.Clusters {
		changes = append(changes, needs.Change{Pair: pair, Changed: changed, Unexplained: unexplained[pair.After.Name]})
	}
	return changes
}

// unknownPartOf words what is not understood of an update to one of the cluster's own resources.
// To destroy or replace one is an error by itself.
func (m *Model) unknownPartOf(change tfplan.Change) string {
	known, isRestedOn := understood[catalog.Family(change.Address.Type)]
	if !isRestedOn || known == "*" || change.Action != tfplan.Update {
		return ""
	}
	var paths []string
	for _, diff := range change.Diffs {
		_, isHarmless := catalog.HarmlessIn(change, diff)
		_, isSet := change.References[string(diff.Path.Root())]
		switch key, isTag := diff.Path.TagKey(); {
		case isTag && isClusterTag(key) && !diff.Before.IsNull():
			paths = append(paths, string(diff.Path))
		case isHarmless || catalog.IsTag(diff.Path) || catalog.IsProvidersOwn(change.Address.Type, diff.Path):
		case !diff.After.IsKnown() && !isSet: // the provider computes it
		default:
			paths = append(paths, slices.DeleteFunc(differingLeaves(diff), func(path string) bool {
				return slices.ContainsFunc(strings.Fields(known), func(outer string) bool { return addrs.Path(path).Within(addrs.Path(outer)) })
			})...)
		}
	}
	switch {
	case len(paths) > 0:
		return "changes " + words.List(words.Union(paths), 4)
	case catalog.IsObject(change.Address.Type) && change.Alters("content"):
		return spoiledContent(change)
	default:
		return ""
	}
}

func isClusterTag(key string) bool {
	return key == attrs.ClusterTag || strings.HasPrefix(key, attrs.OwnerTagPrefix)
}

var index = regexp.MustCompile(`\[\d+\]`)

// differingLeaves returns the paths, without indexes, of the values inside a difference that are not the same.
func differingLeaves(diff tfplan.Diff) []string {
	leaves := [2]map[string][]string{{}, {}}
	var visit func(side int, path string, value cty.Value)
	visit = func(side int, path string, value cty.Value) {
		switch {
		case attrs.IsMap(value):
			for key, member := range value.AsValueMap() {
				visit(side, path+"."+key, member)
			}
		case attrs.IsList(value):
			for _, element := range value.AsValueSlice() {
				visit(side, path, element)
			}
		case !value.IsKnown() || !attrs.IsZero(value):
			leaves[side][path] = append(leaves[side][path], value.GoString())
		}
	}
	path := index.ReplaceAllString(string(diff.Path), "")
	visit(0, path, diff.Before)
	visit(1, path, diff.After)

	var differing []string
	for _, path := range words.Union(slices.Collect(maps.Keys(leaves[0])), slices.Collect(maps.Keys(leaves[1]))) {
		if !slices.Equal(words.Union(leaves[0][path]), words.Union(leaves[1][path])) {
			differing = append(differing, path)
		}
	}
	return differing
}

// spoiledContent words what happens to a file that no need reads, if it can no longer do its job.
func spoiledContent(change tfplan.Change) string {
	kind := kopsfile.ParseKey(change.Either("key")).Kind
	isManifest := kind == kopsfile.AddonKind || kind == kopsfile.ManifestKind
	stateOf := func(object attrs.Attributes) kopsfile.State {
		content, isText := attrs.AsText(object.Get("content"))
		switch {
		case !isText:
			return kopsfile.Missing
		case isManifest:
			return kopsfile.Of(content, kopsfile.ReadManifest).State
		default:
			return kopsfile.Of(content, kopsfile.ReadEtcdSpec).State
		}
	}
	switch before, after := stateOf(change.Before), stateOf(change.After); {
	case after == kopsfile.Empty && kind == kopsfile.AddonKind: // as kOps does with one that has no more work
		return ""
	case after == kopsfile.Empty && before != kopsfile.Empty && before != kopsfile.Missing:
		return "empties it"
	case after == kopsfile.Opaque && before == kopsfile.Read && (isManifest || kind == kopsfile.EtcdSpecKind):
		return "gives it a content that cannot be read"
	default:
		return ""
	}
}
