package compare

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
)

// mostNamed is how many differences of one section or manifest are named, before only the whole is.
const mostNamed = 3

// place is where two values stand.
type place struct {
	path string // only for marks: it may hold keys that are secret
	// alone makes a document that has nothing but a value, in this place. From two such, settings.Compare tells
	// what may be shown of the place and the values.
	alone func(*settings.Tree) *settings.Tree
}

func (p place) member(key string) place {
	return place{p.path + "\x00" + key, func(value *settings.Tree) *settings.Tree {
		return p.alone(settings.Mapping(map[string]*settings.Tree{key: value}))
	}}
}

// item is a mapping in a list. Others stand before it, so that it keeps its index.
func (p place) item(index int, name, identity string) place {
	return place{p.path + "\x00" + identity, func(value *settings.Tree) *settings.Tree {
		var items []*settings.Tree
		for i := range index {
			items = append(items, settings.Mapping(nil).With("name", settings.Scalar(strconv.Itoa(i)+":")))
		}
		if value != nil && name != "" {
			value = value.With("name", settings.Scalar(name))
		}
		return p.alone(settings.List(append(items, value)...))
	}}
}

// settings compares two documents.
func (c *comparison) settings(first, second *settings.Tree) []Difference {
	root := place{alone: func(document *settings.Tree) *settings.Tree { return document }}
	return c.members(root, first, second)
}

func (c *comparison) trees(at place, first, second *settings.Tree) []Difference {
	both := func(is func(*settings.Tree) bool) bool {
		return (first == nil || is(first)) && (second == nil || is(second))
	}
	switch {
	case first.Equal(second):
		return nil
	case both((*settings.Tree).IsScalar):
		return c.shown(at, first, second, c.scalarMarks(at.path, first, second))
	case both((*settings.Tree).IsMapping):
		return c.section(at, first, second, c.members(at, first, second))
	case both(isListOf((*settings.Tree).IsScalar)):
		return c.scalars(at, first, second)
	case both(isListOf((*settings.Tree).IsMapping)):
		return c.section(at, first, second, c.items(at, first.Items(), second.Items()))
	case both(isListOf(func(item *settings.Tree) bool { return item.Items() != nil })):
		// A node's hooks are a list of lists, by where each is set.
		return c.trees(at, flattened(first), flattened(second))
	}
	firstText, secondText := c.first.spelt(first), c.second.spelt(second)
	if firstText == secondText {
		return nil
	}
	return c.shown(at, first, second, []mark{markOf(at.path, firstText, secondText)})
}

// shown words a difference, if it has marks.
func (c *comparison) shown(at place, first, second *settings.Tree, marks []mark) []Difference {
	if len(marks) == 0 {
		return nil
	}
	var differences []Difference
	for _, change := range settings.Compare(at.alone(first), at.alone(second)) {
		difference := Difference{Name: change.Path, First: change.From, Second: change.To}
		difference.Text = c.phrase(change.Path, change.From, change.To)
		if ofList := c.entries(change.Path, change.Removed, change.Added); ofList != nil {
			difference = ofList[0]
		}
		difference.marks = marks
		differences = append(differences, difference)
	}
	return differences
}

func (c *comparison) members(at place, first, second *settings.Tree) []Difference {
	ofFirst, ofSecond := c.first.members(first), c.second.members(second)
	var differences []Difference
	for _, key := range keysOf(ofFirst, ofSecond) {
		differences = append(differences, c.trees(at.member(key), ofFirst[key], ofSecond[key])...)
	}
	return merged(differences)
}

// members returns those of a mapping, but for what only says which cluster it is.
func (s *side) members(mapping *settings.Tree) map[string]*settings.Tree {
	members := map[string]*settings.Tree{}
	for _, key := range mapping.Keys() {
		if ownSetting.MatchString(key) {
			continue
		}
		common := s.anonymous(key)
		if members[common] != nil {
			common = key
		}
		members[common] = mapping.At(key)
	}
	return members
}

// section names a section that only one cluster has, in place of many settings or of none.
func (c *comparison) section(at place, first, second *settings.Tree, inside []Difference) []Difference {
	if first != nil && second != nil {
		return inside
	}
	emptied := func(tree *settings.Tree) *settings.Tree {
		if tree == nil {
			return nil
		}
		return settings.Mapping(nil)
	}
	whole := c.shown(at, emptied(first), emptied(second), []mark{markOf(at.path, strconv.FormatBool(first == nil))})
	section := cmp.Or(first, second)
	switch {
	case len(whole) != 1:
		return inside
	case section.IsMapping() && len(section.Keys()) == 0:
		return whole
	case len(inside) > mostNamed, len(inside) == 1 && inside[0].Name == whole[0].Name:
		whole[0].marks, whole[0].covers = nil, inside
		return whole
	default:
		return inside
	}
}

// scalars compares two lists by their entries, and by their order only if they have the same.
func (c *comparison) scalars(at place, first, second *settings.Tree) []Difference {
	onlyFirst, onlySecond := c.unmatched(first.Items(), second.Items())
	if len(onlyFirst)+len(onlySecond) == 0 {
		if slices.Equal(c.first.each(first.Items()), c.second.each(second.Items())) {
			return nil
		}
		return c.shown(at, first, second, []mark{markOf(at.path, "order")})
	}
	marks := entryMarks(at.path, c.first.each(onlyFirst), c.second.each(onlySecond))
	differences := c.shown(at, settings.List(onlyFirst...), settings.List(onlySecond...), marks)
	for i, d := range differences {
		isWithheld := d.First == settings.Withheld || d.Second == settings.Withheld
		if isWithheld && first != nil && second != nil { // both have the list, whichever has more in it
			differences[i].First, differences[i].Second = settings.Withheld, settings.Withheld
			differences[i].Text = c.phrase(d.Name, settings.Withheld, settings.Withheld)
		}
	}
	return differences
}

// items pairs the mappings of two lists that differ: by name, and those with none in their order.
func (c *comparison) items(at place, first, second []*settings.Tree) []Difference {
	onlyFirst, onlySecond := c.unmatched(first, second)
	nameOf := func(item *settings.Tree) string { return item.At("name").Text() }
	ofFirst, ofSecond := byName(c.first, onlyFirst, nameOf), byName(c.second, onlySecond, nameOf)

	var differences []Difference
	for _, identity := range keysOf(ofFirst, ofSecond) {
		a, b := ofFirst[identity], ofSecond[identity]
		index := slices.Index(first, a)
		if a == nil {
			index = slices.Index(second, b)
		}
		here := at.item(index, nameOf(cmp.Or(a, b)), identity)
		differences = append(differences, c.trees(here, nameless(a), nameless(b))...)
	}
	return merged(differences)
}

// unmatched returns the items of each list that the other has no twin for.
func (c *comparison) unmatched(first, second []*settings.Tree) (onlyFirst, onlySecond []*settings.Tree) {
	lacking := func(items []*settings.Tree, own, others []string) (lacked []*settings.Tree) {
		twins := map[string]int{}
		for _, text := range others {
			twins[text]++
		}
		for i, item := range items {
			if twins[own[i]]--; twins[own[i]] < 0 {
				lacked = append(lacked, item)
			}
		}
		return lacked
	}
	ofFirst, ofSecond := c.first.each(first), c.second.each(second)
	return lacking(first, ofFirst, ofSecond), lacking(second, ofSecond, ofFirst)
}

func (s *side) each(items []*settings.Tree) []string {
	var texts []string
	for _, item := range items {
		texts = append(texts, s.spelt(item))
	}
	return texts
}

// spelt is a tree as one text, only to compare.
func (s *side) spelt(tree *settings.Tree) string {
	if tree.IsScalar() {
		return strconv.Quote(s.anonymous(tree.Text()))
	}
	parts := s.each(tree.Items())
	members := s.members(tree)
	for _, key := range keysOf(members, nil) {
		parts = append(parts, strconv.Quote(key)+":"+s.spelt(members[key]))
	}
	return "(" + strings.Join(parts, ",") + ")"
}

func isListOf(is func(*settings.Tree) bool) func(*settings.Tree) bool {
	return func(list *settings.Tree) bool {
		return list.Items() != nil && !slices.ContainsFunc(list.Items(), func(item *settings.Tree) bool { return !is(item) })
	}
}

func flattened(lists *settings.Tree) *settings.Tree {
	var items []*settings.Tree
	for _, list := range lists.Items() {
		items = append(items, list.Items()...)
	}
	return settings.List(items...)
}

func nameless(item *settings.Tree) *settings.Tree {
	if item.At("name").Text() == "" {
		return item
	}
	return item.With("name", nil)
}
