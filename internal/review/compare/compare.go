// Package compare says how two different clusters differ, such as production and staging. It judges nothing, and sets
// aside only what any two clusters differ in: names, IDs, keys and hashes. It does no I/O.
//
// Each cluster is taken apart into parts, each a tree of values. Parts with the same name are compared by the one differ.
package compare

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Input is one of the two clusters.
type Input struct {
	Cluster   *cluster.Cluster
	Resources []tfplan.Change // all that its files declare
	// Generated are those that are just as generate wrote them. If both sides have some, the specs stand for those.
	Generated map[addrs.Address]bool
}

// Comparison is all that two clusters differ in.
type Comparison struct {
	first, second *side
	leaves        []leaf
	ofLone        []leaf // every value of the parts that only one cluster has
}

// leaf is one of the smallest differences.
type leaf struct {
	*part
	settings.Difference
	// marks tell it from what differed at another revision. There is one for each entry or line that one side lacks, so a
	// change which both clusters got leaves them as they were.
	marks []mark
	// isOfLone is set for a value of a part that only one cluster has, and isInFirst says which.
	isOfLone, isInFirst bool
}

// mark is a digest, as the values may be secret.
type mark [sha256.Size]byte

func markOf(texts ...any) mark { return sha256.Sum256(fmt.Append(nil, texts...)) }

// Clusters compares two.
func Clusters(first, second Input) Comparison {
	a, b := newSides(first.Cluster, second.Cluster)
	if len(first.Generated) == 0 || len(second.Generated) == 0 {
		first.Generated, second.Generated = nil, nil
	}
	c := Comparison{first: a, second: b}
	ofFirst, ofSecond := a.parts(first), b.parts(second)
	for _, key := range list.Keys(ofFirst, ofSecond) {
		if ofFirst[key] != nil && ofSecond[key] != nil {
			c.leaves = append(c.leaves, leavesOf(ofFirst[key], ofFirst[key].tree, ofSecond[key].tree)...)
		} else if ofFirst[key] != nil {
			c.addLone(ofFirst[key], true, ofSecond)
		} else {
			c.addLone(ofSecond[key], false, ofFirst)
		}
	}
	c.leaves = withoutRepeats(c.leaves)
	return c
}

func leavesOf(p *part, first, second *settings.Tree) []leaf {
	return list.Map(settings.Diff(first, second), func(d settings.Difference) leaf {
		return leaf{part: p, Difference: d, marks: marksOf(d)}
	})
}

func (c *Comparison) addLone(p *part, isInFirst bool, others map[string]*part) {
	c.leaves = append(c.leaves, leavesOfLone(p, isInFirst, others)...)
	c.ofLone = append(c.ofLone, leavesOf(p, p.tree, nil)...)
}

// leavesOfLone has one leaf for the part, and one for each value that no part of its kind has in the other cluster.
func leavesOfLone(p *part, isInFirst bool, others map[string]*part) []leaf {
	isShared := map[mark]bool{}
	for _, other := range others {
		if other.kind == p.kind {
			addMarks(isShared, leavesOf(other, other.tree, nil))
		}
	}
	leaves := []leaf{{part: p, marks: []mark{markOf("only in", isInFirst, p.subject)}, isInFirst: isInFirst}}
	for _, l := range leavesOf(p, p.tree, nil) {
		if l.marks = list.Where(l.marks, func(m mark) bool { return !isShared[m] }); len(l.marks) > 0 {
			l.isOfLone, l.isInFirst = true, isInFirst
			leaves = append(leaves, l)
		}
	}
	return leaves
}

func addMarks(marks map[mark]bool, leaves []leaf) {
	for _, l := range leaves {
		for _, m := range l.marks {
			marks[m] = true
		}
	}
}

func marksOf(d settings.Difference) []mark {
	path := strings.Replace(fmt.Sprint([]settings.Step(d.Path)), "masterKubelet", "kubelet", 1)
	onlySecond, onlyFirst := words.Compare(piecesOf(d.Before), piecesOf(d.After))
	if len(onlyFirst)+len(onlySecond) == 0 { // they are in another order
		return []mark{markOf(path, d.Before.Digest(), d.After.Digest())}
	}
	return append(
		list.Map(onlyFirst, func(piece string) mark { return markOf(path, " first ", piece) }),
		list.Map(onlySecond, func(piece string) mark { return markOf(path, " second ", piece) })...)
}

// piecesOf cuts a value into what can change alone: the entries of a list, the lines of a text, the parts of an image.
func piecesOf(value *settings.Tree) []string {
	switch {
	case value == nil:
		return nil
	case value.IsScalar() && strings.Contains(value.Text(), "/"):
		return strings.FieldsFunc(value.Text(), func(r rune) bool { return strings.ContainsRune("\n,:@", r) })
	case value.IsScalar():
		return strings.Split(strings.ReplaceAll(value.Text(), "\n", ","), ",")
	case value.Items() != nil:
		return list.Map(value.Items(), func(item *settings.Tree) string { return fmt.Sprint(item.Digest()) })
	default:
		return []string{"a mapping"}
	}
}

// withoutRepeats leaves out what a node is told otherwise only because the specs differ in just that.
func withoutRepeats(leaves []leaf) []leaf {
	inSpec := map[mark]bool{}
	addMarks(inSpec, list.Where(leaves, func(l leaf) bool { return l.kind == specKind }))
	return list.Where(leaves, func(l leaf) bool {
		return l.kind == specKind || l.Path == nil || slices.ContainsFunc(l.marks, func(m mark) bool { return !inSpec[m] })
	})
}

// Between compares two clusters now, and leaves out what differed then already. Nothing is left if both got the same change.
func Between(now, then []Input) Comparison {
	all := slices.Concat(now, then)
	if slices.ContainsFunc(all, func(input Input) bool { return len(input.Generated) == 0 }) { // so that both are compared alike
		for i := range all {
			all[i].Generated = nil
		}
	}
	return Clusters(all[0], all[1]).since(Clusters(all[2], all[3]))
}

// since keeps the leaves that have a mark which is new.
// A part that is new to both may differ as others of its kind did: a new group inherits its cluster's DNS and zones.
func (c Comparison) since(then Comparison) Comparison {
	known := map[string]map[mark]bool{} // by a part's key, and by its kind
	for _, l := range then.leaves {
		for _, name := range []string{l.key, l.kind} {
			if known[name] == nil {
				known[name] = map[mark]bool{}
			}
			addMarks(known[name], []leaf{l})
		}
	}
	for _, l := range then.ofLone {
		addMarks(known[l.key], []leaf{l})
	}
	hadOtherZones := !slices.Equal(then.first.zones(), then.second.zones())

	c.leaves = list.Where(c.leaves, func(l leaf) bool {
		name := l.key
		if isNew := !then.first.keys[l.key] && !then.second.keys[l.key] && l.Path != nil; isNew && hadOtherZones && isPlacement(l.Path) {
			return false
		} else if isNew {
			name = l.kind
		}
		return slices.ContainsFunc(l.marks, func(m mark) bool { return !known[name][m] })
	})
	return c
}

func isPlacement(path settings.Path) bool {
	return slices.Contains([]string{"zones", "subnets", "vpc_zone_identifier"}, path.Section())
}

// Gaps says what Clusters does not compare, each as "WHAT: why".
func Gaps(first, second *cluster.Cluster) []string {
	var opaque []string
	add := func(name string, state kopsfile.State) {
		if state == kopsfile.Opaque {
			opaque = append(opaque, name)
		}
	}
	for _, c := range []*cluster.Cluster{first, second} {
		add("the cluster spec", c.Spec.State)
		for _, g := range c.Groups {
			add("node configurations", g.Config.State)
			add("boot scripts", g.Boot.State)
		}
	}
	if len(opaque) == 0 {
		return nil
	}
	return []string{words.List(words.Unique(opaque), 4) + ": some cannot be read, and are compared only as text"}
}
