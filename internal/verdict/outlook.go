package verdict

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/catalog"
	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
)

// contents are the attributes of kOps's types that hold a file or a document, which no report repeats.
var contents = []model.Path{
	"content", "content_base64", "metadata", "user_data", "user_data_base64", "public_key",
	"policy", "assume_role_policy", "inline_policy", "event_pattern", "input", "input_transformer",
	"notification_metadata", "records",
}

const longestShown = 160

// Outlook sums up what applying the plan would do, counting as Terraform does.
func Outlook(plan *tfplan.Plan) *model.Outlook {
	outlook := &model.Outlook{Changes: []model.Change{}}
	count := func(n *int, counts bool) {
		if counts {
			*n++
		}
	}
	for _, change := range plan.Changes {
		count(&outlook.Import, change.Importing)
		count(&outlook.Add, change.Action == tfplan.Create || change.Action == tfplan.Replace)
		count(&outlook.Change, change.Action == tfplan.Update)
		count(&outlook.Destroy, change.Action == tfplan.Delete || change.Action == tfplan.Replace)
		if change.Action == tfplan.NoOp {
			continue
		}
		listed := model.Change{Address: change.Address, Action: string(change.Action)}
		for _, diff := range change.Diffs {
			// A replacement makes every computed value unknown, which says nothing.
			if change.Action != tfplan.Replace || diff.Replaces || diff.After.IsKnown() {
				listed.Attributes = append(listed.Attributes, explain(change, diff))
			}
		}
		outlook.Changes = append(outlook.Changes, listed)
	}
	return outlook
}

func explain(change tfplan.Change, diff tfplan.Diff) model.AttributeChange {
	kind := catalog.Lookup(change.Address.Type)
	// Of other types nothing is known, not even which of their values are safe to show.
	withhold := kind == nil || diff.Sensitive || slices.Contains(contents, diff.Path.Root())
	explained := model.AttributeChange{
		Path: diff.Path, Before: show(diff.Before, withhold), After: show(diff.After, withhold), Traffic: movesTraffic(change, diff),
	}
	if kind == nil {
		return explained
	}
	if known, found := kind.Pinnable(diff.Path); found && known.Explains(diff.Before) {
		explained.Reason = known.Reason
	} else if catalog.Family(kind.Type) == catalog.ObjectType && diff.Before.IsNull() && (diff.Path == "content" || diff.Path == "acl") {
		explained.Reason = "not verified as equal to the live object, so Terraform writes it"
	}
	return explained
}

func show(value cty.Value, withhold bool) string {
	switch {
	case !value.IsKnown():
		return "(known after apply)"
	case value.IsNull():
		return "null"
	case withhold:
		return "(not shown)"
	}
	if text := model.Literal(value); len(text) <= longestShown && !strings.Contains(text, "\n") {
		return text
	}
	return "(too long to show)"
}

func describe(change tfplan.Change, diffs []tfplan.Diff) string {
	if len(diffs) == 0 {
		return "no value differs, but Terraform plans an update"
	}
	parts := make([]string, len(diffs))
	for i, diff := range diffs {
		explained := explain(change, diff)
		parts[i] = string(diff.Path) + " from " + explained.Before + " to " + explained.After
	}
	return strings.Join(parts, "; ")
}

func trafficDiffs(change tfplan.Change) []tfplan.Diff {
	return slices.DeleteFunc(slices.Clone(change.Diffs), func(diff tfplan.Diff) bool { return !movesTraffic(change, diff) })
}

func movesTraffic(change tfplan.Change, diff tfplan.Diff) bool {
	kind := catalog.Lookup(catalog.Family(change.Address.Type))
	if kind == nil || change.Action != tfplan.Update || onlyAdds(diff) {
		return false
	}
	return slices.ContainsFunc(kind.Traffic, func(path model.Path) bool { return diff.Path.Within(path) || path.Within(diff.Path) })
}

// onlyAdds reports whether a list keeps all its elements, so that nothing is detached.
func onlyAdds(diff tfplan.Diff) bool {
	if !diff.After.Type().IsTupleType() {
		return false
	}
	if !diff.Before.Type().IsTupleType() {
		return diff.Before.IsNull()
	}
	kept := diff.After.AsValueSlice()
	return !slices.ContainsFunc(diff.Before.AsValueSlice(), func(old cty.Value) bool { return !slices.ContainsFunc(kept, old.RawEquals) })
}

// Clusters names the clusters whose etcd volumes a plan covers.
func Clusters(plan *tfplan.Plan) string {
	var names []string
	for _, change := range plan.Changes {
		if change.IsEtcd() {
			names = append(names, cmp.Or(change.Before.Tags()[model.ClusterTag], change.After.Tags()[model.ClusterTag]))
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}
