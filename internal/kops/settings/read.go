package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/memo"
)

// The bounds on a file. cert-manager's manifest, the largest that kOps writes, is within a quarter of each.
const (
	MaxSize  = 4 << 20
	maxNodes = 200_000
	maxDepth = 128
)

// Why a file cannot be read. None quotes it, as it may hold a secret.
var (
	ErrTooLarge = errors.New("it is too large, or its anchors stand for too much")
	ErrNoYAML   = errors.New("it is not valid YAML")
)

// Parse reads the documents of a file that kOps has written. It reports false for anything but mappings.
func Parse(text string) ([]*Tree, bool) { return parse(text) }

var parse = memo.Of(parseAnew)

func parseAnew(text string) ([]*Tree, bool) {
	documents, err := (&Reader{}).Read(text)
	if err != nil || slices.ContainsFunc(documents, func(document *Tree) bool { return !document.IsMapping() }) {
		return nil, false
	}
	return documents, len(documents) > 0
}

// Reader reads one file, with its aliases written out.
type Reader struct {
	// Placeholder matches what a template has yet to fill in. Such a value is left out, and SawPlaceholder is set.
	Placeholder    *regexp.Regexp
	SawPlaceholder bool

	// RepeatedAt is the line of the first key that a mapping has twice. Of those, the last counts.
	RepeatedAt int

	nodes int
}

var lineOfError = regexp.MustCompile(`^yaml: (line \d+):`)

// Read returns the documents that are not empty, or none unless it can read them all.
func (r *Reader) Read(text string) ([]*Tree, error) {
	if len(text) > MaxSize || mostNodes(text) > maxNodes {
		return nil, ErrTooLarge
	}
	var documents []*Tree
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, withLine(err)
		}
		document := r.tree(node.Content[0], 0)
		if r.isExhausted() {
			return nil, ErrTooLarge
		} else if document != nil {
			documents = append(documents, document)
		}
	}
}

func withLine(err error) error {
	if found := lineOfError.FindStringSubmatch(err.Error()); found != nil {
		return fmt.Errorf("%w near %s", ErrNoYAML, found[1])
	}
	return ErrNoYAML
}

// mostNodes counts what can start an entry, since the parser takes some hundred bytes for each.
func mostNodes(text string) int {
	count := 0
	for _, mark := range []string{"\n", "\r", "\u0085", "\u2028", "\u2029", ",", "[", "{", "- ", "? "} {
		count += strings.Count(text, mark)
	}
	return count - strings.Count(text, "\r\n")
}

// isExhausted allows for a key and a value in each entry.
func (r *Reader) isExhausted() bool { return r.nodes > 2*maxNodes }

func (r *Reader) tree(node *yaml.Node, depth int) *Tree {
	if r.nodes++; depth > maxDepth {
		r.nodes += 2 * maxNodes
	}
	tree := r.value(node, depth)
	if tree != nil && node.Anchor != "" {
		tree.isAnchored = true
	}
	return tree
}

func (r *Reader) value(node *yaml.Node, depth int) *Tree {
	switch {
	case r.isExhausted() || node.Tag == "!!null":
		return nil
	case node.Kind == yaml.AliasNode:
		return r.tree(node.Alias, depth+1)
	case node.Kind == yaml.MappingNode:
		return r.mapping(node, depth)
	case node.Kind == yaml.SequenceNode:
		return List(list.Map(node.Content, func(item *yaml.Node) *Tree { return r.tree(item, depth+1) })...)
	}

	r.nodes += len(node.Value) / 100 // an alias may repeat a long text
	// A block may well be a script, which has the same signs as a template.
	if r.Placeholder != nil && node.Style != yaml.LiteralStyle && r.Placeholder.MatchString(node.Value) {
		r.SawPlaceholder = true
		return nil
	}
	return &Tree{text: node.Value, isQuoted: node.Style != 0}
}

func (r *Reader) mapping(node *yaml.Node, depth int) *Tree {
	members := make(map[string]*Tree, len(node.Content)/2)
	var merged []*Tree
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := r.tree(node.Content[i], depth+1), r.tree(node.Content[i+1], depth+1)
		switch {
		case r.Placeholder != nil && !key.IsScalar(): // to YAML, {{ .name }} is a mapping whose key is another
			r.SawPlaceholder = true
			return nil
		case node.Content[i].Tag == "!!merge":
			merged = append(append(merged, value), value.Items()...)
		default:
			if _, isRepeated := members[key.Text()]; isRepeated {
				r.RepeatedAt = cmp.Or(r.RepeatedAt, node.Content[i].Line)
			}
			members[key.Text()] = value
		}
	}

	for _, other := range merged {
		for key, value := range other.Members() {
			if _, isOwn := members[key]; !isOwn {
				members[key] = value
			}
		}
	}
	return Mapping(members)
}
