package compare

import (
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
)

// scalarMarks has a mark for each part in which two scalars differ, and none if they only differ as any clusters do.
func (c *comparison) scalarMarks(path string, first, second *settings.Tree) []mark {
	if first == nil || second == nil {
		return entryMarks(path, surplus(c.first.parts(first), nil), surplus(c.second.parts(second), nil))
	}
	if c.first.anonymous(first.Text()) == c.second.anonymous(second.Text()) || c.isSaid(first.Text(), second.Text()) {
		return nil
	}
	firstImage, isFirstImage := settings.ParseImage(first.Text())
	secondImage, isSecondImage := settings.ParseImage(second.Text())
	if isFirstImage && isSecondImage {
		return c.imageMarks(path, firstImage, secondImage)
	}

	firstParts, secondParts := c.first.parts(first), c.second.parts(second)
	onlyFirst, onlySecond := surplus(firstParts, secondParts), surplus(secondParts, firstParts)
	if len(onlyFirst)+len(onlySecond) == 0 {
		return []mark{markOf(path, first.Text(), second.Text())}
	}
	return entryMarks(path, onlyFirst, onlySecond)
}

// parts cuts a scalar into its lines and the entries between its commas, since both clusters may gain the same one.
func (s *side) parts(scalar *settings.Tree) []string {
	if scalar == nil {
		return nil
	}
	// kOps moves some images with each minor version of Kubernetes, even in a section that the other cluster lacks.
	if image, isImage := settings.ParseImage(scalar.Text()); isImage && minorOf(image.Tag) == minorOf(s.Kubernetes()) {
		return []string{s.anonymous(image.Repository)}
	}
	return strings.Split(strings.ReplaceAll(s.anonymous(scalar.Text()), "\n", ","), ",")
}

func minorOf(version string) string {
	return strings.TrimPrefix(version[:max(strings.LastIndex(version, "."), 0)], "v")
}

// surplus returns the texts that the others have fewer of, each with how many more there are so far.
func surplus(texts, others []string) []string {
	count := map[string]int{}
	for _, text := range others {
		count[text]--
	}
	var more []string
	for _, text := range texts {
		if count[text]++; count[text] > 0 {
			more = append(more, text+" "+strconv.Itoa(count[text]))
		}
	}
	return more
}

// imageMarks keeps the repository apart from the version: one cluster may pull the same versions from a mirror.
func (c *comparison) imageMarks(path string, first, second settings.Image) []mark {
	var marks []mark
	if a, b := c.first.anonymous(first.Repository), c.second.anonymous(second.Repository); a != b {
		marks = append(marks, markOf(path, "repository", a, b))
	}
	switch {
	case first.Tag != second.Tag && !c.isSaid(first.Tag, second.Tag):
		marks = append(marks, markOf(path, "tag", first.Tag, second.Tag))
	case first.Tag != second.Tag || first.Digest == second.Digest:
	case first.Digest == "" || second.Digest == "":
		marks = append(marks, markOf(path, "pinned", strconv.FormatBool(first.Digest == "")))
	default:
		marks = append(marks, markOf(path, "digest", first.Digest, second.Digest))
	}
	return marks
}

// isSaid reports whether two texts are versions that another difference names.
func (c *comparison) isSaid(first, second string) bool {
	return c.said[versions{strings.TrimPrefix(first, "v"), strings.TrimPrefix(second, "v")}]
}

func (c *comparison) noteSaid(first, second string) {
	if settings.IsVersion(first) && settings.IsVersion(second) {
		c.said[versions{strings.TrimPrefix(first, "v"), strings.TrimPrefix(second, "v")}] = true
	}
}
