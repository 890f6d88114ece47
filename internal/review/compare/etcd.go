package compare

import (
	"slices"
	"strconv"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/review"
)

func (c *comparison) etcd() []Difference {
	nameOf := func(e *cluster.Etcd) string { return e.Name }
	first, second := byName(c.first, c.first.Etcd, nameOf), byName(c.second, c.second.Etcd, nameOf)

	var lone []Difference
	var ofEach [][]Difference
	for _, name := range list.Keys(first, second) {
		a, b := first[name], second[name]
		if a == nil || b == nil {
			lone = append(lone, under(review.Etcd, name, c.onlyIn(a != nil))...)
			continue
		}
		differences := slices.Concat(
			c.version("version", []string{a.Version}, []string{b.Version}),
			c.value("members", strconv.Itoa(len(a.Members)), strconv.Itoa(len(b.Members))),
			c.etcdSettings(name),
		)
		ofEach = append(ofEach, under(review.Etcd, name, differences...))
	}
	return append(saidOnce("", ofEach), lone...)
}

// etcdSettings pairs the members whatever their names and their number.
func (c *comparison) etcdSettings(name string) []Difference {
	firstClusters, _ := c.first.spec.At("etcdClusters").ByName()
	secondClusters, _ := c.second.spec.At("etcdClusters").ByName()
	first, second := firstClusters.At(name), secondClusters.At(name)
	if first == nil || second == nil {
		return nil
	}
	differences := c.settings(omit(first, "etcdMembers"), omit(second, "etcdMembers"))

	nameOf := func(member *settings.Tree) string { return member.At("name").Text() }
	volumeOf := func(member *settings.Tree) *settings.Tree {
		return settings.Mapping(nil).With("etcdMembers", member.With("name", nil).With("instanceGroup", nil))
	}
	for _, pair := range paired(first.At("etcdMembers").Items(), second.At("etcdMembers").Items(), nameOf) {
		differences = append(differences, c.settings(volumeOf(pair[0]), volumeOf(pair[1]))...)
	}
	return merged(differences)
}

// paired gives each of two lists' parts a counterpart: its namesake, or else the one at its position or the last.
func paired[T comparable](first, second []T, name func(T) string) [][2]T {
	if len(first) == 0 || len(second) == 0 {
		return nil
	}
	counterpart := func(i int, own, others []T) T {
		if j := slices.IndexFunc(others, func(other T) bool { return name(other) == name(own[i]) }); j >= 0 {
			return others[j]
		}
		return others[min(i, len(others)-1)]
	}
	var pairs [][2]T
	for i, part := range first {
		pairs = append(pairs, [2]T{part, counterpart(i, first, second)})
	}
	for i, part := range second {
		if !slices.ContainsFunc(pairs, func(pair [2]T) bool { return pair[1] == part }) {
			pairs = append(pairs, [2]T{counterpart(i, second, first), part})
		}
	}
	return pairs
}
