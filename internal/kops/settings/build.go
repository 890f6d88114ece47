package settings

import "slices"

// Scalar makes a tree of one text.
func Scalar(text string) *Tree { return &Tree{text: text} }

// List makes a tree of the items that are set. It is nil if none is.
func List(items ...*Tree) *Tree { return list(slices.Clone(items)) }

// IsScalar reports whether the tree is one text, be that empty.
func (t *Tree) IsScalar() bool { return t.isScalar() }

// With returns a mapping with one member more, or with nil, one less.
func (t *Tree) With(key string, member *Tree) *Tree {
	members := t.Members()
	members[key] = member
	return Mapping(members)
}
