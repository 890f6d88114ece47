package settings

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/list"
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
	case c.From == c.To && isImage:
		return c.Path + " " + c.From + " has another digest"
	case c.From == c.To:
		return c.Path + " changes"
	case wasImage && isImage && from.Repository == to.Repository:
		return c.Path + " " + from.Version() + " -> " + to.Version()
	default:
		return c.Path + " " + cmp.Or(c.From, "unset") + " -> " + cmp.Or(c.To, "unset")
	}
}

// Compare returns the settings that differ between two mappings, fit for a report.
func Compare(before, after *Tree) []Change { return Changes(Diff(before, after)) }

// Changes words differences. Those under a private place are one, and so are the many of a section that is removed.
func Changes(differences []Difference) []Change {
	removedWith := map[string]int{}
	for _, d := range differences {
		if d.After == nil {
			removedWith[d.UpTo(d.Common+1).Path.String()]++
		}
	}

	var changes []Change
	for _, d := range differences {
		if section := d.UpTo(d.Common + 1); d.After == nil && removedWith[section.Path.String()] > mostRemoved {
			d = section
		}
		change := d.Change()
		switch {
		case len(changes) > 0 && changes[len(changes)-1].String() == change.String():
		case len(changes) == MostChanges:
			return append(changes, Change{Path: "more than is listed", From: Withheld, To: Withheld})
		default:
			changes = append(changes, change)
		}
	}
	return changes
}

// Change is as much of the difference as may be shown.
func (d Difference) Change() Change {
	isPrivate := func(step Step) bool { return !step.IsItem && privatePlace.MatchString(step.Name) }
	if i := slices.IndexFunc(d.Path, isPrivate); i >= 0 {
		d = d.UpTo(i + 1)
	}

	change, keys := Change{Path: d.Path.String()}, d.Path.Keys()
	if d.areBoth((*Tree).IsScalar) {
		change.From, change.To = show(d.Before, keys), show(d.After, keys)
		return change
	}
	added, removed := d.Entries()
	showAll := func(items []*Tree) []string {
		return list.Map(items, func(item *Tree) string { return show(item, keys) })
	}
	areLists := d.areBoth(func(t *Tree) bool { return t.items != nil })
	if all := showAll(slices.Concat(added, removed)); areLists && len(all) > 0 && !slices.Contains(all, Withheld) {
		change.Added, change.Removed = words.Unique(showAll(added)), words.Unique(showAll(removed))
		return change
	}
	change.From, change.To = withhold(d.Before), withhold(d.After)
	return change
}

// UpTo returns the difference as one of the value some steps along its path, of which it tells only whether it is set.
func (d Difference) UpTo(steps int) Difference {
	if steps >= len(d.Path) {
		return d
	}
	outer := Difference{Path: d.Path[:steps], Common: min(d.Common, steps)}
	if steps <= d.Common || d.Before != nil {
		outer.Before = Mapping(nil)
	}
	if steps <= d.Common || d.After != nil {
		outer.After = Mapping(nil)
	}
	return outer
}

var (
	plainKey = regexp.MustCompile(`^[\w-]+$`)
	// A key may be a URL, with a password or a token in it. Labels and the names of Kubernetes have neither sign.
	keyWithSecret = regexp.MustCompile(`[@?]|://`)
)

// String spells the path as it may be shown, but for what lies under a private place.
func (p Path) String() string {
	var text strings.Builder
	for _, step := range p {
		name := step.Name
		if keyWithSecret.MatchString(name) || strings.Contains(name, ":") && !step.IsItem && !hostAndPort.MatchString(name) {
			name = Withheld
		} else if len(name) > longestKey {
			name = strings.ToValidUTF8(name[:longestKey], "") + "…"
		}
		switch {
		case step.IsItem || !plainKey.MatchString(name):
			text.WriteString("[" + name + "]")
		case text.Len() > 0:
			text.WriteString("." + name)
		default:
			text.WriteString(name)
		}
	}
	return text.String()
}

var hostAndPort = regexp.MustCompile(`^[a-z0-9.-]+\.[a-z0-9-]+:\d{2,5}$`)

var name = regexp.MustCompile(`^[a-z0-9][a-z0-9.:-]{0,100}$`)

// IsName reports whether a text is a name as Kubernetes and kOps allow one.
func IsName(text string) bool { return name.MatchString(text) }

// digits may be a PIN where they are in quotes, as only a text has to be.
var digits = regexp.MustCompile(`^\d{4,}$`)

func show(value *Tree, keys []string) string {
	shown, mayShow := Show(value.Text(), keys...)
	if !mayShow || value.isQuoted && digits.MatchString(shown) {
		return withhold(value)
	}
	return shown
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
