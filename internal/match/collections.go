package match

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

func only[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func merged(base, over model.Attributes) model.Attributes {
	maps.Copy(base, over)
	return base
}

// appendOnce adds a cause unless one that says the same is there: one denied call may block hundreds of resources.
func appendOnce(findings model.Findings, cause *model.Finding) model.Findings {
	if cause == nil || slices.ContainsFunc(findings, func(f *model.Finding) bool { return *f == *cause }) {
		return findings
	}
	return append(findings, cause)
}

func idsOf(objects []model.Object) string {
	ids := make([]string, len(objects))
	for i, object := range objects {
		ids[i] = object.ID
	}
	return strings.Join(ids, ", ")
}

func sortedListings[V any](set map[model.Listing]V) []model.Listing {
	return slices.SortedFunc(maps.Keys(set), func(a, b model.Listing) int {
		return cmp.Or(strings.Compare(a.Provider, b.Provider), strings.Compare(a.Source, b.Source),
			strings.Compare(a.Scope.Parent, b.Scope.Parent), strings.Compare(a.Scope.Name, b.Scope.Name))
	})
}

func sortedAddresses[V any](set map[model.Address]V) []model.Address {
	return slices.SortedFunc(maps.Keys(set), model.Address.Compare)
}

func sortedEntries(state []model.Entry) []*model.Entry {
	entries := make([]*model.Entry, len(state))
	for i := range state {
		entries[i] = &state[i]
	}
	slices.SortFunc(entries, func(a, b *model.Entry) int { return a.Address.Compare(b.Address) })
	return entries
}

func sortedRows(rows []model.Resource) []model.Resource {
	slices.SortFunc(rows, func(a, b model.Resource) int { return a.Address.Compare(b.Address) })
	return rows
}
