package addrs

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Path names a value inside a resource as ignore_changes does: size, tags["Name"], launch_template[0].version.
type Path string

// TagPath is the path of one tag.
func TagPath(key string) Path { return Path("tags").Member(key) }

// Traversal parses the path; it is nil for a malformed one.
func (p Path) Traversal() hcl.Traversal {
	if p != "" && strings.Trim(string(p), "abcdefghijklmnopqrstuvwxyz_") == "" { // as most are, which spares the parser
		return hcl.Traversal{hcl.TraverseRoot{Name: string(p)}}
	}
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(p), "", hcl.InitialPos)
	if diags.HasErrors() || slices.ContainsFunc(traversal, isAbsurdIndex) {
		return nil
	}
	return traversal
}

// isAbsurdIndex finds one such as 1e999999999, which would take minutes to spell.
func isAbsurdIndex(step hcl.Traverser) bool {
	index, isIndex := step.(hcl.TraverseIndex)
	if !isIndex || index.Key.Type() != cty.Number {
		return false
	}
	_, accuracy := index.Key.AsBigFloat().Int64()
	return accuracy != big.Exact
}

// Root returns the top-level attribute or block that the path starts in.
func (p Path) Root() Path {
	if end := strings.IndexAny(string(p), ".["); end >= 0 {
		return p[:end]
	}
	return p
}

// Within reports whether p is outer or lies inside it.
func (p Path) Within(outer Path) bool { return startsWithSteps(string(p), string(outer)) }

// Overlaps reports whether either path lies within the other.
func (p Path) Overlaps(other Path) bool { return p.Within(other) || other.Within(p) }

// Prefixes returns the paths that p is within, itself included.
func (p Path) Prefixes() []Path {
	var prefixes []Path
	inKey := false
	for i := 0; i < len(p); i++ {
		switch {
		case inKey && p[i] == '\\':
			i++
		case p[i] == '"':
			inKey = !inKey
		case !inKey && (p[i] == '.' || p[i] == '['):
			prefixes = append(prefixes, p[:i])
		}
	}
	return append(prefixes, p)
}

// Member returns the path of an attribute, or of a map's entry, inside p.
func (p Path) Member(key string) Path {
	if p == "tags" || p == "tags_all" || !hclsyntax.ValidIdentifier(key) {
		return p + Path(Index(cty.StringVal(key)))
	}
	return Path(Join(string(p), key))
}

// Element returns the path of a list's element.
func (p Path) Element(index int) Path { return p + Path("["+strconv.Itoa(index)+"]") }

// TagKey returns the key if the path is that of one tag.
func (p Path) TagKey() (string, bool) {
	if root := p.Root(); root != "tags" && root != "tags_all" {
		return "", false
	}
	if traversal := p.Traversal(); len(traversal) == 2 {
		if index, ok := traversal[1].(hcl.TraverseIndex); ok && index.Key.Type() == cty.String {
			return index.Key.AsString(), true
		}
	}
	return "", false
}

// In returns the value at the path among an object's attributes, without marks. It is null if there is none.
func (p Path) In(attributes map[string]cty.Value) cty.Value {
	null := cty.NullVal(cty.DynamicPseudoType)
	steps := p.Traversal()
	root, found := attributes[string(p.Root())]
	if steps == nil || !found {
		return null
	}
	value, diags := steps[1:].TraverseRel(root)
	if diags.HasErrors() {
		return null
	}
	value, _ = value.UnmarkDeep()
	return value
}

// KeyOf returns the name, the key or the index of one step of a path, as text.
func KeyOf(step hcl.Traverser) string {
	switch step := step.(type) {
	case hcl.TraverseRoot:
		return step.Name
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		if key, err := convert.Convert(step.Key, cty.String); err == nil {
			return key.AsString()
		}
	}
	return ""
}
