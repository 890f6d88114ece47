package settings

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

const (
	// MostChanges bounds a comparison. The last change then stands for all that are left.
	MostChanges = 1000
	// mostRemoved is how many settings of a removed section are named, before only the section is.
	mostRemoved = 3
	longestKey  = 80
)

// Change is one setting that differs, fit for a report.
type Change struct {
	Path string
	// From and To are empty where the setting is not set, and Withheld where it may not be shown.
	From, To string
	// Added and Removed take their place for a list.
	Added, Removed []string
}

// Withheld stands in for a value that may not be shown.
const Withheld = "(not shown)"

func (c Change) String() string {
	from, wasImage := ParseImage(c.From)
	to, isImage := ParseImage(c.To)
	switch {
	case len(c.Added) > 0 && len(c.Removed) > 0:
		return c.Path + " gains " + words.List(c.Added, 6) + ", and loses " + words.List(c.Removed, 6)
	case len(c.Added) > 0:
		return c.Path + " gains " + words.List(c.Added, 6)
	case len(c.Removed) > 0:
		return c.Path + " loses " + words.List(c.Removed, 6)
	case c.From == "" && c.To == Withheld:
		return c.Path + " is set"
	case c.From == Withheld && c.To == "":
		return c.Path + " is unset"
	case c.From == Withheld || c.To == Withheld:
		return c.Path + " changes"
	case c.From == c.To:
		return c.Path + " " + c.From + " has another digest"
	case wasImage && isImage && from.Repository == to.Repository:
		return c.Path + " " + from.Version() + " -> " + to.Version()
	default:
		return c.Path + " " + cmp.Or(c.From, "unset") + " -> " + cmp.Or(c.To, "unset")
	}
}

// namedLists are those whose items go by their names, which are then no secret.
var namedLists = []string{"etcdClusters", "etcdMembers", "subnets", "containers", "initContainers", "volumes"}

// place is where a value stands.
type place struct {
	keys []string // without those of list items
	text string
}

var plainKey = regexp.MustCompile(`^[\w-]+$`)

func (p place) member(key string) place {
	keys := append(slices.Clip(p.keys), key)
	switch {
	case len(key) > longestKey || !plainKey.MatchString(key):
		return place{keys, p.item(key).text}
	case p.text == "":
		return place{keys, key}
	default:
		return place{keys, p.text + "." + key}
	}
}

func (p place) item(name string) place {
	if len(name) > longestKey {
		name = strings.ToValidUTF8(name[:longestKey], "") + "…"
	}
	return place{p.keys, p.text + "[" + name + "]"}
}

func (p place) last() string {
	if len(p.keys) == 0 {
		return ""
	}
	return p.keys[len(p.keys)-1]
}

// Compare returns the settings that differ between two mappings, by path.
func Compare(before, after *Tree) []Change {
	var c comparison
	c.members(place{}, before, after)
	if len(c.changes) > MostChanges {
		return append(c.changes[:MostChanges], Change{Path: "more than is listed", From: Withheld, To: Withheld})
	}
	return c.changes
}

type comparison struct{ changes []Change }

func (c *comparison) compare(at place, before, after *Tree) {
	if len(c.changes) > MostChanges || before.Equal(after) {
		return
	}
	both := func(is func(*Tree) bool) bool { return (before == nil || is(before)) && (after == nil || is(after)) }
	found := len(c.changes)
	switch {
	case privatePlace.MatchString(at.last()):
	case both((*Tree).isScalar):
		c.changes = append(c.changes, Change{Path: at.text, From: show(before, at), To: show(after, at)})
	case both((*Tree).IsMapping):
		c.members(at, before, after)
	case both(func(t *Tree) bool { return t.items != nil && len(t.Texts()) == len(t.items) }):
		c.scalars(at, before.Texts(), after.Texts())
	case both(func(t *Tree) bool { return t.items != nil }):
		c.items(at, before, after)
	}

	isRemovedSection := after == nil && len(c.changes) > found+mostRemoved
	if len(c.changes) == found || isRemovedSection {
		c.changes = append(c.changes[:found], Change{Path: at.text, From: withhold(before), To: withhold(after)})
	}
}

func (c *comparison) members(at place, before, after *Tree) {
	for _, key := range words.Union(before.Keys(), after.Keys()) {
		c.compare(at.member(key), before.At(key), after.At(key))
	}
}

// scalars adds nothing if it may not show all that comes and goes.
func (c *comparison) scalars(at place, before, after []string) {
	added, removed := words.Compare(before, after)
	for _, texts := range [][]string{added, removed} {
		for i, text := range texts {
			var mayShow bool
			if texts[i], mayShow = Show(text, at.keys...); !mayShow {
				return
			}
		}
	}
	if len(added)+len(removed) > 0 {
		c.changes = append(c.changes, Change{Path: at.text, Added: added, Removed: removed})
	}
}

// items adds nothing for lists whose items cannot be paired.
func (c *comparison) items(at place, before, after *Tree) {
	from, wasNamed := before.ByName()
	to, isNamed := after.ByName()
	switch {
	case slices.Contains(namedLists, at.last()) && wasNamed && isNamed:
		for _, name := range words.Union(from.Keys(), to.Keys()) {
			c.compare(at.item(name), from.At(name), to.At(name))
		}
	case len(before.Items()) == len(after.Items()):
		for i := range before.Items() {
			c.compare(at.item(strconv.Itoa(i)), before.items[i], after.items[i])
		}
	}
}

// ByName returns a list as a mapping from each item's name to the rest of it, and whether each has a name of its own.
func (t *Tree) ByName() (*Tree, bool) {
	named := map[string]*Tree{}
	for _, item := range t.Items() {
		if name := item.At("name").Text(); IsName(name) {
			rest := item.Members()
			delete(rest, "name")
			named[name] = Mapping(rest)
		}
	}
	return Mapping(named), len(named) == len(t.Items())
}

var name = regexp.MustCompile(`^[a-z0-9][a-z0-9.:-]{0,100}$`)

// IsName reports whether a text is a name as Kubernetes and kOps allow one.
func IsName(text string) bool { return name.MatchString(text) }

func show(value *Tree, at place) string {
	if shown, mayShow := Show(value.Text(), at.keys...); mayShow {
		return shown
	}
	return withhold(value)
}

func withhold(value *Tree) string {
	if value == nil {
		return ""
	}
	return Withheld
}

// Section is the first key of the change's path.
func (c Change) Section() string { return string(addrs.Path(c.Path).Root()) }

// Overlaps reports whether the path of either change lies within the other's.
func (c Change) Overlaps(other Change) bool {
	return addrs.Path(c.Path).Overlaps(addrs.Path(other.Path))
}
