// Package yamledit changes the documents of a YAML file, and leaves every other line as it is. A YAML library would
// lay the whole file out anew, so here it only says where each value is.
package yamledit

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
)

// ErrShared is for a change that no edit of the text gives.
var ErrShared = errors.New("an anchor shares the value with a place that is not to change")

// Wanted returns what a document is to be: itself, another, or nil to remove it.
type Wanted func(document *settings.Tree) *settings.Tree

// mostEdits ends the edits that undo each other, as those of a shared value do.
const mostEdits = 500

// Edit makes one small edit at a time, and reads the text again, until each document is as it is wanted.
func Edit(text string, wanted Wanted) (string, error) {
	for range mostEdits {
		trees, err := (&settings.Reader{}).Read(text)
		if err != nil {
			return "", ErrShared // an anchor has gone with its lines
		}
		i := slices.IndexFunc(trees, func(tree *settings.Tree) bool { return !tree.Equal(wanted(tree)) })
		if i < 0 {
			return text, nil
		}
		f := &file{strings.Split(text, "\n")}
		if root := rootsOf(text)[i]; wanted(trees[i]) == nil {
			f.removeDocument(root)
		} else if !f.editInside(root, trees[i], wanted(trees[i])) {
			return "", errors.New("a whole document is written in braces")
		}
		if edited := strings.Join(f.lines, "\n"); edited != text {
			text = edited
		} else {
			break
		}
	}
	return "", ErrShared
}

// rootsOf leaves out the empty documents, as settings does.
func rootsOf(text string) []*yaml.Node {
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return roots
		}
		if root := document.Content[0]; root.Tag != "!!null" {
			roots = append(roots, root)
		}
	}
}

// editInside makes the first edit within a block mapping or list. It reports false if the node has to be written anew.
func (f *file) editInside(node *yaml.Node, has, wants *settings.Tree) bool {
	switch {
	case node.Style&yaml.FlowStyle != 0:
		return false
	case node.Kind == yaml.MappingNode && len(wants.Keys()) > 0:
		return f.editMapping(node, has, wants)
	case node.Kind == yaml.SequenceNode && wants.Items() != nil && len(node.Content) == len(has.Items()):
		return f.editList(node, has.Items(), wants.Items())
	default:
		return false
	}
}

func (f *file) editMapping(node *yaml.Node, has, wants *settings.Tree) bool {
	// What is added comes first, so that the mapping is never empty in between.
	names := append(wants.Keys(), has.Keys()...)
	name := names[slices.IndexFunc(names, func(name string) bool { return !has.At(name).Equal(wants.At(name)) })]
	entry := settings.Mapping(nil).With(name, wants.At(name))

	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		switch {
		case key.Value != name:
			continue
		case wants.At(name) == nil && !f.startsItsLine(key):
			return false
		case wants.At(name) == nil:
			f.replace(f.entryAt(key), "")
		case f.editInside(value, has.At(name), wants.At(name)) || f.replaceInLine(value, wants.At(name)):
		default:
			f.replace(f.entryAt(key), entry.YAML())
		}
		return true
	}
	if wants.At(name) != nil { // else a merge key has brought it in
		f.insertAfter(f.entryAt(node.Content[len(node.Content)-2]), entry.YAML())
	}
	return true
}

func (f *file) editList(node *yaml.Node, has, wants []*settings.Tree) bool {
	i := 0
	for i < len(has) && i < len(wants) && has[i].Equal(wants[i]) {
		i++
	}
	switch {
	case i == len(has):
		f.insertAfter(f.itemAt(node.Content[i-1]), settings.List(wants[i]).YAML())
	case i == len(wants) || len(has) > 1 && !isCounterpart(has[i], wants[i], has, wants):
		f.replace(f.itemAt(node.Content[i]), "")
	case f.editInside(node.Content[i], has[i], wants[i]) || f.replaceInLine(node.Content[i], wants[i]):
	default:
		f.replace(f.itemAt(node.Content[i]), settings.List(wants[i]).YAML())
	}
	return true
}

// isCounterpart reports whether an item becomes another, and is not one that goes from before a later one.
func isCounterpart(item, other *settings.Tree, has, wants []*settings.Tree) bool {
	if name := item.At("name"); name != nil {
		return name.Equal(other.At("name"))
	}
	return len(has) <= len(wants) && !slices.ContainsFunc(has, other.Equal)
}
