package settings

import (
	"crypto/sha256"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Difference is one of the smallest parts in which two trees differ: a scalar, a list of scalars, an empty mapping, or
// a list whose items cannot be paired. It may hold secrets; its Change may be shown.
type Difference struct {
	Path          Path
	Before, After *Tree
	// Common is how many steps of the path both trees have. The rest is only in one of them.
	Common int
}

// Path leads from the top of a tree to a value.
type Path []Step

// Step is to a member of a mapping by its key, or to an item of a list by its name or its index.
type Step struct {
	Name   string
	IsItem bool
}

// Keys returns the steps that are no items.
func (p Path) Keys() []string {
	var keys []string
	for _, step := range p {
		if !step.IsItem {
			keys = append(keys, step.Name)
		}
	}
	return keys
}

// Setting is the keys with dots between them, as kOps's schema has it.
func (p Path) Setting() string { return strings.Join(p.Keys(), ".") }

// Section is the first key.
func (p Path) Section() string { return p[0].Name }

func (p Path) then(name string, isItem bool) Path { return append(slices.Clip(p), Step{name, isItem}) }

// namedLists are those whose items go by their names, which are then no secret.
var namedLists = []string{"etcdClusters", "etcdMembers", "subnets", "containers", "initContainers", "volumes"}

// Diff returns all that differs between two mappings, in the order of their keys. It is the one walker of two trees.
func Diff(before, after *Tree) []Difference {
	return Difference{Before: before, After: after}.inMembers(before, after, false)
}

func (d Difference) parts() []Difference {
	if d.Before.Equal(d.After) {
		return nil
	}
	if d.Before != nil && d.After != nil {
		d.Common = len(d.Path)
	}

	var parts []Difference
	switch {
	case d.areBoth((*Tree).IsMapping):
		parts = d.inMembers(d.Before, d.After, false)
	case d.areBoth(hasInnerItems):
		parts = d.inItems()
	}
	if len(parts) == 0 {
		return []Difference{d}
	}
	return parts
}

// areBoth passes over a side that is not set.
func (d Difference) areBoth(is func(*Tree) bool) bool {
	return (d.Before == nil || is(d.Before)) && (d.After == nil || is(d.After))
}

func hasInnerItems(t *Tree) bool { return len(t.Texts()) < len(t.items) }

func (d Difference) inMembers(before, after *Tree, areItems bool) []Difference {
	var parts []Difference
	for _, key := range words.Union(before.Keys(), after.Keys()) {
		parts = append(parts, Difference{d.Path.then(key, areItems), before.At(key), after.At(key), d.Common}.parts()...)
	}
	return parts
}

func (d Difference) inItems() []Difference {
	before, wasNamed := d.Before.ByName()
	after, isNamed := d.After.ByName()
	if slices.Contains(namedLists, d.Path[len(d.Path)-1].Name) && wasNamed && isNamed {
		return d.inMembers(before, after, true)
	}
	if len(d.Before.Items()) != len(d.After.Items()) {
		return nil
	}
	var parts []Difference
	for i, item := range d.Before.Items() {
		parts = append(parts, Difference{d.Path.then(strconv.Itoa(i), true), item, d.After.items[i], d.Common}.parts()...)
	}
	return parts
}

// Entries returns the items that only one side of a list has.
func (d Difference) Entries() (added, removed []*Tree) {
	lackedBy := func(other, own *Tree) []*Tree {
		has := map[[sha256.Size]byte]bool{}
		for _, item := range other.Items() {
			has[item.Digest()] = true
		}
		return list.Where(own.Items(), func(item *Tree) bool { return !has[item.Digest()] })
	}
	return lackedBy(d.Before, d.After), lackedBy(d.After, d.Before)
}

// PutAlong is Put for a path that Diff has given.
func (t *Tree) PutAlong(value *Tree, path Path) *Tree {
	switch {
	case len(path) == 0:
		return value
	case !path[0].IsItem:
		return t.With(path[0].Name, t.At(path[0].Name).PutAlong(value, path[1:]))
	}
	items := slices.Clone(t.items)
	for i, item := range items {
		if item.At("name").Text() == path[0].Name || strconv.Itoa(i) == path[0].Name {
			items[i] = item.PutAlong(value, path[1:])
		}
	}
	return List(items...)
}
