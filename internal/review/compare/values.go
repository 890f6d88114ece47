package compare

import (
	"cmp"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// mostEntries is how many entries of a list a text names.
const mostEntries = 4

// present is the value of a subject that only one cluster has.
const present = "present"

// value compares two values that may be shown.
func (c *comparison) value(name, first, second string) []Difference {
	if first == second {
		return nil
	}
	return []Difference{{
		Name: name, First: first, Second: second,
		Text:  c.phrase(name, first, second),
		marks: []mark{markOf(name, first, second)},
	}}
}

// set compares two lists that may be shown, and says both in full.
func (c *comparison) set(name string, first, second []string) []Difference {
	onlySecond, onlyFirst := words.Compare(first, second)
	if len(onlyFirst)+len(onlySecond) == 0 {
		return nil
	}
	differences := c.value(name, words.Distinct(first), words.Distinct(second))
	differences[0].marks = entryMarks(name, onlyFirst, onlySecond)
	return differences
}

// entries compares two lists that may be shown, and says only what either lacks.
func (c *comparison) entries(name string, first, second []string) []Difference {
	onlySecond, onlyFirst := words.Compare(words.Union(first), words.Union(second))
	if len(onlyFirst)+len(onlySecond) == 0 {
		return nil
	}
	var phrases []string
	if len(onlyFirst) > 0 {
		phrases = append(phrases, words.List(onlyFirst, mostEntries)+" only in "+c.first.label)
	}
	if len(onlySecond) > 0 {
		phrases = append(phrases, words.List(onlySecond, mostEntries)+" only in "+c.second.label)
	}
	return []Difference{{
		Name: name, First: strings.Join(onlyFirst, ", "), Second: strings.Join(onlySecond, ", "),
		Text:  name + ": " + strings.Join(phrases, ", and "),
		marks: entryMarks(name, onlyFirst, onlySecond),
	}}
}

func entryMarks(place string, onlyFirst, onlySecond []string) []mark {
	var marks []mark
	for _, entry := range onlyFirst {
		marks = append(marks, markOf(place, "first", entry))
	}
	for _, entry := range onlySecond {
		marks = append(marks, markOf(place, "second", entry))
	}
	return marks
}

// onlyIn says that one cluster has a subject, and the other does not.
func (c *comparison) onlyIn(isInFirst bool) Difference {
	if isInFirst {
		return Difference{First: present, Text: "only in " + c.first.label, marks: []mark{markOf("only in the first")}}
	}
	return Difference{Second: present, Text: "only in " + c.second.label, marks: []mark{markOf("only in the second")}}
}

// unreadable says so where only one cluster's file can be read, lest that pass for no difference.
func (c *comparison) unreadable(name string, isFirstRead, isSecondRead bool) []Difference {
	if isFirstRead == isSecondRead {
		return nil
	}
	label := c.first.label
	if isFirstRead {
		label = c.second.label
	}
	return []Difference{{
		Name: name, First: settings.Withheld, Second: settings.Withheld,
		Text:  name + " is not compared: that of " + label + " cannot be read",
		marks: []mark{markOf(name, "unreadable", label)},
	}}
}

func (c *comparison) phrase(name, first, second string) string {
	firstImage, isFirstImage := settings.ParseImage(first)
	secondImage, isSecondImage := settings.ParseImage(second)
	switch {
	case first == settings.Withheld && second == "":
		return name + " is set only in " + c.first.label
	case first == "" && second == settings.Withheld:
		return name + " is set only in " + c.second.label
	case first == settings.Withheld || second == settings.Withheld:
		return name + " differs"
	case first == second:
		return name + " " + first + " has another digest"
	case isFirstImage && isSecondImage && firstImage.Repository == secondImage.Repository:
		return name + " " + firstImage.Version() + " vs " + secondImage.Version()
	default:
		return name + " " + cmp.Or(first, "unset") + " vs " + cmp.Or(second, "unset")
	}
}
