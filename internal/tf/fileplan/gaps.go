package fileplan

import (
	"maps"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Gaps lists what a plan of Between's leaves open and Terraform's would not, each as "CHECK: why".
func Gaps(plan *tfplan.Plan) []string {
	var unknown, mayBeReplaced []string
	for _, change := range plan.Changes {
		for _, name := range unknownArguments(change) {
			unknown = append(unknown, change.Address.String()+"."+name)
		}
		if change.Action == tfplan.Update && catalog.Lookup(change.Address.Type) == nil {
			mayBeReplaced = append(mayBeReplaced, change.Address.String())
		}
	}
	var gaps []string
	if len(unknown) > 0 {
		gaps = append(gaps, "values: only Terraform can tell "+words.List(unknown, 5))
	}
	if len(mayBeReplaced) > 0 {
		gaps = append(gaps, "replace: only the provider can tell whether it would replace "+words.List(mayBeReplaced, 5))
	}
	return gaps
}

// unknownArguments leaves out what any plan leaves to the apply: a new object's identifiers, and references to those.
func unknownArguments(change tfplan.Change) []string {
	isUnknown := map[string]bool{}
	for name, value := range change.Before {
		if !value.IsWhollyKnown() {
			isUnknown[name] = true
		}
	}
	for name, value := range change.After {
		awaitsApply := slices.Contains(identifiers, name) || len(change.References[name]) > 0
		if !awaitsApply && !value.IsWhollyKnown() {
			isUnknown[name] = true
		}
	}
	delete(isUnknown, "tags_all") // it repeats tags
	return slices.Sorted(maps.Keys(isUnknown))
}

// Comparable returns both sides without the modules and blocks whose instances one of them cannot tell. Those would
// seem to be created or destroyed.
func Comparable(before, after Files) (Files, Files) {
	unread := slices.Concat(before.Unexpanded, after.Unexpanded)
	if len(unread) == 0 {
		return before, after
	}
	isUnread := func(declared tfconfig.Declared) bool {
		return slices.ContainsFunc(unread, func(part tfconfig.Unexpanded) bool { return declared.Address.Within(part.Prefix) })
	}
	before.Resources = slices.DeleteFunc(slices.Clone(before.Resources), isUnread)
	after.Resources = slices.DeleteFunc(slices.Clone(after.Resources), isUnread)
	return before, after
}

// LostSightOf returns the parts that had resources before, and cannot be told after.
func LostSightOf(before, after Files) []tfconfig.Unexpanded {
	return slices.DeleteFunc(slices.Clone(after.Unexpanded), func(part tfconfig.Unexpanded) bool {
		isInPart := func(declared tfconfig.Declared) bool { return declared.Address.Within(part.Prefix) }
		return !slices.ContainsFunc(before.Resources, isInPart)
	})
}
