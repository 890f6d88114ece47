// Package settings reads the YAML that kOps writes, and says how two documents differ without telling a secret.
package settings

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The bounds on a file. cert-manager's manifest, the largest that kOps writes, is within a quarter of each.
const (
	MaxSize  = 4 << 20
	maxNodes = 200_000
	maxDepth = 128
)

// Tree is a YAML value. A nil Tree is one that is not set, and every method takes it.
type Tree struct {
	text    string
	members map[string]*Tree // nil unless it is a mapping
	items   []*Tree
}

// Parse reads the documents of a file. It reports false for anything but mappings within the bounds.
func Parse(text string) ([]*Tree, bool) {
	if len(text) > MaxSize || mostNodes(text) > maxNodes {
		return nil, false
	}
	var documents []*Tree
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var node yaml.Node
		if err := decoder.Decode(&node); err != nil {
			return documents, errors.Is(err, io.EOF) && len(documents) > 0
		}
		document, ok := convert(node.Content[0], 0)
		switch {
		case !ok || document != nil && !document.IsMapping():
			return nil, false
		case document != nil:
			documents = append(documents, document)
		}
	}
}

// mostNodes counts what can start an entry, since the parser takes some hundred bytes for each.
func mostNodes(text string) int {
	count := 0
	for _, mark := range []string{"\n", "\r", "\u0085", "\u2028", "\u2029", ",", "[", "{", "- ", "? "} {
		count += strings.Count(text, mark)
	}
	return count - strings.Count(text, "\r\n")
}

// convert refuses aliases: kOps writes none, and a few can stand for gigabytes.
func convert(node *yaml.Node, depth int) (*Tree, bool) {
	switch {
	case depth > maxDepth || node.Kind == yaml.AliasNode:
		return nil, false
	case node.Kind == yaml.ScalarNode && node.Tag == "!!null":
		return nil, true
	case node.Kind == yaml.ScalarNode:
		return &Tree{text: node.Value}, true
	}

	children := make([]*Tree, len(node.Content))
	for i, child := range node.Content {
		var ok bool
		if children[i], ok = convert(child, depth+1); !ok {
			return nil, false
		}
	}
	if node.Kind == yaml.SequenceNode {
		return list(children), true
	}
	members := map[string]*Tree{}
	for i := 0; i+1 < len(children); i += 2 {
		members[children[i].Text()] = children[i+1]
	}
	return Mapping(members), true
}

// list is nil for one that holds nothing. kOps writes a group with no hooks as a list of nulls.
func list(items []*Tree) *Tree {
	if items = slices.DeleteFunc(items, func(item *Tree) bool { return item == nil }); len(items) == 0 {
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
		if item.isScalar() {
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
func (t *Tree) Keys() []string { return slices.Sorted(maps.Keys(t.Members())) }

// IsMapping reports whether the tree is one, be that empty.
func (t *Tree) IsMapping() bool { return t != nil && t.members != nil }

func (t *Tree) isScalar() bool { return t != nil && t.members == nil && t.items == nil }

// Equal reports whether two trees say the same.
func (t *Tree) Equal(other *Tree) bool {
	if t == nil || other == nil || t == other {
		return t == other
	}
	return t.text == other.text && t.IsMapping() == other.IsMapping() &&
		maps.EqualFunc(t.members, other.members, (*Tree).Equal) && slices.EqualFunc(t.items, other.items, (*Tree).Equal)
}
