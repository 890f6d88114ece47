package verdict

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/addrs"
	"github.com/kops-adopt/kops-adopt/internal/attrs"
	"github.com/kops-adopt/kops-adopt/internal/catalog"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
)

const (
	longestShown = 160
	unknownValue = "(known after apply)"
)

// AttributeChange is one changed value, fit for a report: contents and secrets are withheld.
type AttributeChange struct {
	Path    addrs.Path `json:"path"`
	Before  string     `json:"before"`
	After   string     `json:"after"`
	Reason  string     `json:"reason,omitempty"`
	Traffic bool       `json:"traffic,omitempty"`
}

func explain(change tfplan.Change, diff tfplan.Diff) AttributeChange {
	mayShow := catalog.MayShow(change.Address.Type, diff.Path) && !diff.Sensitive
	return AttributeChange{
		Path:    diff.Path,
		Before:  show(diff.Before, mayShow),
		After:   show(diff.After, mayShow),
		Reason:  catalog.WhyChanged(change, diff),
		Traffic: movesTraffic(change, diff),
	}
}

func show(value cty.Value, mayShow bool) string {
	switch {
	case !value.IsKnown():
		return unknownValue
	case value.IsNull():
		return "null"
	case !mayShow:
		return "(not shown)"
	}
	if isLong := value.CanIterateElements() && value.LengthInt() > longestShown; isLong {
		return "(too long to show)"
	}
	if text := addrs.Literal(value); len(text) <= longestShown && !strings.Contains(text, "\n") {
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
