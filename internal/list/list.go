// Package list has the few helpers for slices and maps that the standard library lacks.
package list

import (
	"cmp"
	"maps"
	"slices"
)

// Where returns a copy with the items that keep accepts.
func Where[S ~[]T, T any](items S, keep func(T) bool) S {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// Map returns what convert makes of each item.
func Map[From, To any](items []From, convert func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// Keys returns those of some maps, sorted and each once.
func Keys[K cmp.Ordered, V any](all ...map[K]V) []K {
	var keys []K
	for _, one := range all {
		keys = slices.AppendSeq(keys, maps.Keys(one))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
