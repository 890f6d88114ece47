package compare

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// mark stands for the smallest thing that can differ, with its values: one bound of a size, one entry of a list, one
// line of a text. So a change that both clusters get leaves the marks as they were, even next to a difference.
// It is a digest, as the values may be secret, and it never leaves the package.
type mark [sha256.Size]byte

func markOf(parts ...string) mark { return sha256.Sum256(fmt.Appendf(nil, "%q", parts)) }

// Since returns the differences that were not there at an earlier revision. It is empty if both clusters got the same
// change. Both lists must be as Clusters returned them, with the clusters in the same order: JSON leaves out too much.
func Since(now, then []Difference) []Difference {
	type placed struct {
		topic, subject string
		mark           mark
	}
	known := map[placed]bool{}
	eachMark(then, func(d Difference, m mark) { known[placed{d.Topic, d.Subject, m}] = true })
	return without(now, func(d Difference, m mark) bool { return known[placed{d.Topic, d.Subject, m}] })
}

func eachMark(differences []Difference, visit func(Difference, mark)) {
	for _, difference := range differences {
		for _, m := range difference.marks {
			visit(difference, m)
		}
		eachMark(difference.covers, visit)
	}
}

func marksOf(differences []Difference) map[mark]bool {
	marks := map[mark]bool{}
	eachMark(differences, func(_ Difference, m mark) { marks[m] = true })
	return marks
}

// without leaves out what is known. Of a difference that is known in part, it keeps the rest of what that covers.
func without(differences []Difference, isKnown func(Difference, mark) bool) []Difference {
	var rest []Difference
	for _, d := range differences {
		switch {
		case d.isShared:
		case slices.ContainsFunc(d.marks, func(m mark) bool { return !isKnown(d, m) }):
			rest = append(rest, d)
		default:
			covered := without(d.covers, isKnown)
			isWhole := len(d.marks) == 0 && len(covered) > 0 && slices.EqualFunc(covered, d.covers, Difference.readsAs)
			if isWhole {
				covered = []Difference{d}
			}
			rest = append(rest, covered...)
		}
	}
	return rest
}
