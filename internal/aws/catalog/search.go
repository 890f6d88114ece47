package catalog

import (
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// Subject is a declared resource, as Find sees it. A value that cannot be had yet reads as empty,
// and the matcher then discards the searches, so Find needs no error handling.
type Subject interface {
	// Text returns a value that the identity cannot do without.
	Text(addrs.Path) string
	// Known returns a value that only narrows the search, if it is set and can be evaluated.
	Known(addrs.Path) (string, bool)
	// List returns the strings of a list; it is empty if unset.
	List(addrs.Path) []string
	// Has reports whether the configuration sets the path.
	Has(addrs.Path) bool
	// Tag returns a tag that the identity cannot do without.
	Tag(key string) string
	// Tags returns the tags that can be evaluated.
	Tags() attrs.Tags
	// ViaReferrers returns an attribute of the live objects of those resources of a type that refer to this one at path.
	ViaReferrers(resourceType string, path addrs.Path, attribute string) []string
	// Decline says why this resource is not of a shape that kOps writes.
	Decline(reason string)
}

// Search picks objects from one listing.
type Search struct {
	Source string // of the listing; empty means the resource's type
	Scope  cloud.Scope
	Wants  []Want // what makes an object a candidate
	Musts  []Want // what a candidate must also have to be bound
	// ImportID is set where the state keeps the spelling of the import ID, which must then be the configuration's.
	ImportID string
}

// Want is a condition on a tag or an attribute of an object. With no values, it only has to be there.
type Want struct {
	Path   addrs.Path
	Values []string
}

// Holds reports whether object meets the condition.
func (w Want) Holds(object cloud.Object) bool {
	value, found := object.At(w.Path)
	return found && (len(w.Values) == 0 || slices.Contains(w.Values, value))
}

func (w Want) String() string {
	name, isTag := w.Path.TagKey()
	if !isTag {
		name = string(w.Path)
	}
	if len(w.Values) == 0 {
		return name
	}
	return name + "=" + w.Values[0]
}

func is(path addrs.Path, values ...string) Want { return Want{Path: path, Values: values} }

func tagOf(s Subject, key string) Want { return is(addrs.TagPath(key), s.Tag(key)) }

// byTags is kOps's usual rule, the Name and cluster tags, narrowed by whichever attributes can be evaluated.
func byTags(s Subject, narrowedBy ...addrs.Path) Search {
	search := Search{
		Scope: cloud.Scope{Parent: s.Tag(attrs.ClusterTag)},
		Wants: []Want{tagOf(s, attrs.NameTag), tagOf(s, attrs.ClusterTag)},
	}
	for _, path := range narrowedBy {
		if value, known := s.Known(path); known {
			search.Wants = append(search.Wants, is(path, value))
		}
	}
	return search
}

func findByTags(narrowedBy ...addrs.Path) func(Subject) []Search {
	return func(s Subject) []Search { return []Search{byTags(s, narrowedBy...)} }
}

func byName(name string) Search { return Search{Scope: cloud.Scope{Name: name}} }

func findByName(attribute addrs.Path) func(Subject) []Search {
	return func(s Subject) []Search { return []Search{byName(s.Text(attribute))} }
}

// findInParent finds the object inside the one that parent names, by equal attributes.
func findInParent(parent addrs.Path, equal ...addrs.Path) func(Subject) []Search {
	return func(s Subject) []Search {
		search := Search{Scope: cloud.Scope{Parent: s.Text(parent)}}
		for _, path := range equal {
			search.Wants = append(search.Wants, is(path, s.Text(path)))
		}
		return []Search{search}
	}
}

// joined builds an ID from attributes.
func joined(separator string, names ...string) func(attrs.Attributes) string {
	return func(held attrs.Attributes) string {
		parts := make([]string, len(names))
		for i, name := range names {
			parts[i] = held.Text(name)
		}
		return strings.Join(parts, separator)
	}
}
