package model

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// container is a resource whose entries may be listed inside it, be resources of their own, or both: the rules of a
// security group, the routes of a table, the policies of a role.
type container[T any] struct {
	*resource
	attribute string // its own list
	// inline reads that list, and alone an entry that is a resource.
	inline func(*resource) []T
	alone  func(*resource) []T
	// key is the same for an entry in both forms.
	key func(T) string
}

// entries returns all that a container holds on a side, given its entries' resources there and before the apply.
//
// A plan's "after" can mislead: a container that does not change still lists the entries that other resources
// delete. So its list counts only for the entries that never had a resource. But where the plan alters that list,
// the provider takes every other entry out, and only the resources that it then creates add theirs.
func (c container[T]) entries(s *side, own, ownBefore []*resource) cluster.Value[[]T] {
	isRewritten := s.isAfter && !c.isFresh && c.Alters(addrs.Path(c.attribute))
	var entries []T
	hasResource := map[string]bool{}
	for _, r := range own {
		for _, entry := range c.alone(r) {
			if !isRewritten || r.isFresh {
				entries = append(entries, entry)
				hasResource[c.key(entry)] = true
			}
		}
	}
	if !isRewritten && !c.isFresh {
		for _, r := range ownBefore {
			for _, entry := range c.alone(r) {
				hasResource[c.key(entry)] = true
			}
		}
	}
	for _, entry := range c.inline(c.resource) {
		if !hasResource[c.key(entry)] {
			entries = append(entries, entry)
		}
	}
	return cluster.Value[[]T]{Value: entries, IsKnown: c.Get(c.attribute).IsKnown() || c.isLeftToProvider(c.attribute)}
}

// family is the children of the resources of one type: on a side, and those that the apply changes, as they were.
type family struct{ now, before map[*resource][]*resource }

func (s *side) family(path, parentType string, types ...string) family {
	f := family{now: s.children(path, parentType, types...), before: map[*resource][]*resource{}}
	changed := slices.Clone(s.gone)
	for _, r := range s.of(types...) {
		if s.isAfter && r.Action == tfplan.Update {
			changed = append(changed, &resource{Change: r.Change, Attributes: r.Before.Redacted()})
		}
	}
	for _, child := range changed {
		if !slices.Contains(types, child.family()) {
			continue
		}
		if parent := s.target(child, path, parentType); parent.state == cluster.Found {
			f.before[parent.resource] = append(f.before[parent.resource], child)
		}
	}
	return f
}

// blocksOf returns the nested blocks of a resource, each as if it were the resource.
func blocksOf(r *resource, attribute string) []*resource {
	r.note(attribute)
	var blocks []*resource
	for _, attributes := range attrs.Blocks(r.Get(attribute)) {
		block := &resource{Change: r.Change, Attributes: attributes, reads: r.reads, within: r.within + attribute + "."}
		block.References = map[string][]addrs.Address{}
		for name := range attributes {
			block.References[name] = r.References[attribute]
		}
		blocks = append(blocks, block)
	}
	return blocks
}

// each adapts a reader of one entry to the inline or the alone of a container.
func each[T any](attribute string, read func(*resource) T) func(*resource) []T {
	return func(r *resource) []T {
		var entries []T
		if attribute == "" {
			return append(entries, read(r))
		}
		for _, block := range blocksOf(r, attribute) {
			entries = append(entries, read(block))
		}
		return entries
	}
}
