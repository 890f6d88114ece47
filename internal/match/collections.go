package match

import (
	"maps"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

func only[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// appendOnce adds a cause unless one that says the same is there: one denied call may block hundreds of resources.
func appendOnce(findings diag.Findings, cause *diag.Finding) diag.Findings {
	if cause == nil || slices.ContainsFunc(findings, func(f *diag.Finding) bool {
		return f.Code == cause.Code && f.Address == cause.Address && f.Message == cause.Message
	}) {
		return findings
	}
	return append(findings, cause)
}

func idsOf(objects []cloud.Object) string {
	ids := make([]string, len(objects))
	for i, object := range objects {
		ids[i] = object.ID
	}
	return strings.Join(ids, ", ")
}

func sortedListings[V any](set map[cloud.Listing]V) []cloud.Listing {
	return slices.SortedFunc(maps.Keys(set), cloud.Listing.Compare)
}

func sortedAddresses[V any](set map[addrs.Address]V) []addrs.Address {
	return slices.SortedFunc(maps.Keys(set), addrs.Address.Compare)
}

func sortedEntries(state []tfstate.Entry) []*tfstate.Entry {
	entries := make([]*tfstate.Entry, len(state))
	for i := range state {
		entries[i] = &state[i]
	}
	slices.SortFunc(entries, func(a, b *tfstate.Entry) int { return a.Address.Compare(b.Address) })
	return entries
}

func sortedRows(rows []Resource) []Resource {
	slices.SortFunc(rows, func(a, b Resource) int { return a.Address.Compare(b.Address) })
	return rows
}
