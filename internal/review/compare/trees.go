package compare

import (
	"fmt"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/list"
)

// mostNamed is how many differences of one section or manifest are named, before only the whole is.
const mostNamed = 3

// settings compares two documents.
func (c *comparison) settings(first, second *settings.Tree) []Difference {
	leaves := settings.Diff(c.first.neutral(first), c.second.neutral(second))
	var differences []Difference
	for len(leaves) > 0 {
		// The leaves of a section that only one cluster has come in a row.
		section := leaves[0].UpTo(leaves[0].Common + 1)
		end := slices.IndexFunc(leaves, func(leaf settings.Difference) bool {
			return !slices.Equal(leaf.UpTo(len(section.Path)).Path, section.Path)
		})
		if end < 0 {
			end = len(leaves)
		}

		var inside []Difference
		for _, leaf := range leaves[:end] {
			inside = append(inside, c.shown(leaf, c.marksOf(leaf))...)
		}
		if inside = merged(inside); len(inside) > mostNamed {
			whole := c.worded(section.Change())
			whole.covers = inside
			inside = []Difference{whole}
		}
		differences, leaves = append(differences, inside...), leaves[end:]
	}
	return merged(differences)
}

// marksOf has none for values that only differ as those of any two clusters do.
func (c *comparison) marksOf(leaf settings.Difference) []mark {
	path, first, second := fmt.Sprint([]settings.Step(leaf.Path)), leaf.Before, leaf.After
	digests := func(trees []*settings.Tree) []string {
		return list.Map(trees, func(tree *settings.Tree) string { return fmt.Sprint(tree.Digest()) })
	}
	switch onlySecond, onlyFirst := leaf.Entries(); {
	case first.IsScalar() && (second == nil || second.IsScalar()), first == nil && second.IsScalar():
		return c.scalarMarks(path, first, second)
	case len(onlyFirst)+len(onlySecond) > 0:
		return entryMarks(path, digests(onlyFirst), digests(onlySecond))
	case first.Items() != nil && second.Items() != nil:
		return []mark{markOf(path, "order")}
	default:
		return []mark{markOf(append([]string{path}, digests([]*settings.Tree{first, second})...)...)}
	}
}

// shown words a difference, if it has marks.
func (c *comparison) shown(leaf settings.Difference, marks []mark) []Difference {
	if len(marks) == 0 {
		return nil
	}
	difference := c.worded(leaf.Change())
	difference.marks = marks
	return []Difference{difference}
}

func (c *comparison) worded(change settings.Change) Difference {
	if ofList := c.entries(change.Path, change.Removed, change.Added); ofList != nil {
		return ofList[0]
	}
	return Difference{Name: change.Path, First: change.From, Second: change.To, Text: c.phrase(change.Path, change.From, change.To)}
}

// neutral returns a tree as it would be in any cluster: without what only says which one it is.
func (s *side) neutral(tree *settings.Tree) *settings.Tree {
	switch {
	case tree == nil:
		return nil
	case tree.IsScalar():
		return tree.WithText(s.anonymous(tree.Text()))
	case !tree.IsMapping():
		return settings.List(list.Map(tree.Items(), s.neutral)...)
	}
	members := map[string]*settings.Tree{}
	for _, key := range tree.Keys() {
		common := s.anonymous(key)
		if members[common] != nil {
			common = key
		}
		if !ownSetting.MatchString(key) {
			members[common] = s.neutral(tree.At(key))
		}
	}
	return settings.Mapping(members)
}
