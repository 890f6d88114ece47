package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// loneGroups describes the groups that only one cluster has.
//
// Such a group is one difference, which covers its values. So Since reports a value that is new to the group, unless
// a group of the other cluster has it too: then the group has only got what both clusters got.
type loneGroups struct {
	*comparison
	ofOthers map[kindOfGroup]map[mark]bool
}

type kindOfGroup struct {
	role      cluster.GroupRole
	isInFirst bool
}

func (l loneGroups) difference(g *cluster.Group, isInFirst bool) Difference {
	own, other := l.first, l.second
	if !isInFirst {
		own, other = other, own
	}
	kind := kindOfGroup{g.Role, isInFirst}
	if l.ofOthers[kind] == nil {
		peers := other.WithRole(g.Role)
		if len(peers) == 0 {
			peers = other.Groups
		}
		var values []Difference
		for _, peer := range peers {
			values = append(values, l.valuesOf(other, peer)...)
		}
		l.ofOthers[kind] = marksOf(values)
	}

	difference := l.onlyIn(isInFirst)
	for _, value := range l.valuesOf(own, g) {
		shown := value.First
		value.Text = value.Name + " " + shown + ", in a group that only " + own.label + " has"
		if !isInFirst {
			value.First, value.Second = "", shown
		}
		// Each mark counts alone: the group may have values of its own next to one that all got.
		for _, m := range value.marks {
			part := value
			part.marks, part.isShared = []mark{m}, l.ofOthers[kind][m]
			difference.covers = append(difference.covers, part)
		}
	}
	shared, unshared := split(difference.covers, func(d Difference) bool { return d.isShared })
	difference.covers = append(merged(unshared), shared...)
	difference.Text += summaryOf(g)
	return difference
}

// valuesOf lists all that a group has, as its differences from no group at all.
func (l loneGroups) valuesOf(s *side, g *cluster.Group) []Difference {
	c, none := &comparison{first: s, second: s}, &cluster.Group{}
	config, _ := g.Runs()
	told := l.told(s, g, config.Settings.Keys())
	return slices.Concat(c.extent(g, none), c.machines(g, none), smallest(c.settings(told, settings.Mapping(nil))))
}

// smallest puts what a difference covers in its place.
func smallest(differences []Difference) []Difference {
	var all []Difference
	for _, difference := range differences {
		if len(difference.covers) == 0 {
			all = append(all, difference)
		}
		all = append(all, smallest(difference.covers)...)
	}
	return all
}

func summaryOf(g *cluster.Group) string {
	if g.Scaling == nil {
		return ""
	}
	facts := []string{sizeOf(g) + " × " + cmp.Or(words.List(g.TypeNames(), mostEntries), "any type")}
	if marketOf(g) == "spot" {
		facts = append(facts, "spot")
	}
	if imageOf(g) != "" {
		facts = append(facts, "image "+imageOf(g))
	}
	return ": " + strings.Join(facts, ", ")
}
