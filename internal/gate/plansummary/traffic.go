package plansummary

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// TrafficDiffs returns the differences of a change that move traffic.
func TrafficDiffs(change tfplan.Change) []tfplan.Diff {
	return change.DiffsWhere(func(diff tfplan.Diff) bool { return movesTraffic(change, diff) })
}

func movesTraffic(change tfplan.Change, diff tfplan.Diff) bool {
	if change.Action != tfplan.Update || !catalog.MovesTraffic(change.Address.Type, diff.Path) {
		return false
	}
	_, isHarmless := catalog.HarmlessIn(change, diff)
	return !isHarmless && !onlyAdds(diff)
}

// onlyAdds reports whether a list keeps all its elements, so that nothing is detached.
func onlyAdds(diff tfplan.Diff) bool {
	if !attrs.IsList(diff.After) {
		return false
	}
	if !attrs.IsList(diff.Before) {
		return diff.Before.IsNull()
	}
	kept := map[string]bool{}
	for _, element := range diff.After.AsValueSlice() {
		kept[element.GoString()] = true
	}
	isDropped := func(old cty.Value) bool { return !kept[old.GoString()] }
	return !slices.ContainsFunc(diff.Before.AsValueSlice(), isDropped)
}
