// Package settings reads the YAML of kOps, and says how two documents differ without telling a secret.
package settings

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/list"
)

// Tree is a YAML value. A nil Tree is one that is not set, and every method takes it.
type Tree struct {
	text       string
	isQuoted   bool
	isAnchored bool
	members    map[string]*Tree // nil unless it is a mapping
	items      []*Tree
}

// Quoted makes a tree of one text that YAML takes for no number and no boolean.
func Quoted(text string) *Tree { return &Tree{text: text, isQuoted: true} }

// Scalar makes a tree of one text.
func Scalar(text string) *Tree { return &Tree{text: text} }

// List makes a tree of the items that are set. It is nil if none is: kOps writes a group with no hooks as a list of nulls.
func List(items ...*Tree) *Tree {
	if items = list.Where(items, func(item *Tree) bool { return item != nil }); len(items) == 0 {
		return nil
	}
	return &Tree{items: items}
}

// Mapping makes a tree of the members that are set.
func Mapping(members map[string]*Tree) *Tree {
	set := make(map[string]*Tree, len(members))
	for key, member := range members {
		if member != nil {
			set[key] = member
		}
	}
	return &Tree{members: set}
}

// At returns the value at a path of keys.
func (t *Tree) At(path ...string) *Tree {
	for _, key := range path {
		if t == nil {
			return nil
		}
		t = t.members[key]
	}
	return t
}

// Get is At for a path with dots between its keys.
func (t *Tree) Get(path string) *Tree { return t.At(strings.Split(path, ".")...) }

// With returns a mapping with one member more, or with nil, one less.
func (t *Tree) With(key string, member *Tree) *Tree {
	members := t.Members()
	members[key] = member
	return Mapping(members)
}

// Put returns a tree with another value at a path of keys, or with nil, none.
func (t *Tree) Put(value *Tree, path ...string) *Tree {
	switch {
	case len(path) == 0:
		return value
	case value == nil && t.At(path...) == nil:
		return t
	default:
		return t.With(path[0], t.At(path[0]).Put(value, path[1:]...))
	}
}

// Rewritten returns a tree with each key and each scalar passed through a function.
func (t *Tree) Rewritten(rewrite func(string) string) *Tree {
	switch {
	case t == nil:
		return nil
	case t.IsScalar():
		return t.WithText(rewrite(t.text))
	case !t.IsMapping():
		return List(list.Map(t.items, func(item *Tree) *Tree { return item.Rewritten(rewrite) })...)
	}
	members := map[string]*Tree{}
	for _, key := range t.Keys() {
		other := rewrite(key)
		if members[other] != nil { // so that no member is lost
			other = key
		}
		members[other] = t.members[key].Rewritten(rewrite)
	}
	return Mapping(members)
}

// Each visits every scalar, with the keys that lead to it.
func (t *Tree) Each(visit func(keys []string, text string), outer ...string) {
	if t.IsScalar() {
		visit(outer, t.text)
	}
	for _, key := range t.Keys() {
		t.members[key].Each(visit, append(slices.Clip(outer), key)...)
	}
	for _, item := range t.Items() {
		item.Each(visit, outer...)
	}
}

// IsAnchored reports whether its file gives the value an anchor.
func (t *Tree) IsAnchored() bool { return t != nil && t.isAnchored }

// WithText returns a scalar with another text.
func (t *Tree) WithText(text string) *Tree { return &Tree{text: text, isQuoted: t.isQuoted} }

// ByName returns a list as a mapping from each item's name to the rest of it, and whether each has a name of its own.
func (t *Tree) ByName() (*Tree, bool) {
	named := map[string]*Tree{}
	for _, item := range t.Items() {
		if name := item.At("name").Text(); IsName(name) {
			named[name] = item.With("name", nil)
		}
	}
	return Mapping(named), len(named) == len(t.Items())
}

// Text is empty for anything but a scalar. It may be a secret: see Show.
func (t *Tree) Text() string {
	if t == nil {
		return ""
	}
	return t.text
}

// Items returns those of a list.
func (t *Tree) Items() []*Tree {
	if t == nil {
		return nil
	}
	return t.items
}

// Texts returns the scalars of a list.
func (t *Tree) Texts() []string {
	var texts []string
	for _, item := range t.Items() {
		if item.IsScalar() {
			texts = append(texts, item.text)
		}
	}
	return texts
}

// Members returns a copy of a mapping's. It is never nil.
func (t *Tree) Members() map[string]*Tree {
	members := map[string]*Tree{}
	if t != nil {
		maps.Copy(members, t.members)
	}
	return members
}

// Keys returns those of a mapping, sorted.
func (t *Tree) Keys() []string {
	if t == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(t.members))
}

// IsMapping reports whether the tree is one, be that empty.
func (t *Tree) IsMapping() bool { return t != nil && t.members != nil }

// IsScalar reports whether the tree is one text, be that empty.
func (t *Tree) IsScalar() bool { return t != nil && t.members == nil && t.items == nil }

// Equal reports whether two trees say the same.
func (t *Tree) Equal(other *Tree) bool {
	if t == nil || other == nil || t == other {
		return t == other
	}
	return t.text == other.text && t.IsMapping() == other.IsMapping() &&
		maps.EqualFunc(t.members, other.members, (*Tree).Equal) && slices.EqualFunc(t.items, other.items, (*Tree).Equal)
}

// Digest stands for all that a tree says, whatever its layout. Records hold it, so it can never be made otherwise.
func (t *Tree) Digest() [sha256.Size]byte {
	hash := sha256.New()
	t.spell(hash)
	return [sha256.Size]byte(hash.Sum(nil))
}

func (t *Tree) spell(out io.Writer) {
	_, _ = fmt.Fprintf(out, "(%t %t %q", t == nil, t.IsMapping(), t.Text())
	for _, key := range t.Keys() {
		_, _ = fmt.Fprintf(out, "%q", key)
		t.At(key).spell(out)
	}
	for _, item := range t.Items() {
		item.spell(out)
	}
	_, _ = fmt.Fprint(out, ")")
}
