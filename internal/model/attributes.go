package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Attributes are the values of an object under Terraform's names, flat as in a version 3 state:
// "id", "cidr_blocks.0", "tags.Name". Nested blocks are left out, as no identity depends on one.
type Attributes map[string]string

// ParseAttributes flattens the JSON object that a state or a plan holds for a resource.
func ParseAttributes(raw json.RawMessage) (Attributes, error) {
	attributes := Attributes{}
	if len(raw) == 0 {
		return attributes, nil
	}
	var object map[string]any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&object); err != nil {
		return nil, err
	}
	for name, value := range object {
		switch value := value.(type) {
		case []any:
			for i, element := range value {
				attributes.setScalar(name+"."+strconv.Itoa(i), element)
			}
		case map[string]any:
			for key, element := range value {
				attributes.setScalar(name+"."+key, element)
			}
		default:
			attributes.setScalar(name, value)
		}
	}
	return attributes, nil
}

func (a Attributes) setScalar(name string, value any) {
	switch value := value.(type) {
	case string:
		a[name] = value
	case json.Number:
		a[name] = value.String()
	case bool:
		a[name] = strconv.FormatBool(value)
	}
}

// Map returns the entries of a map attribute.
func (a Attributes) Map(name string) map[string]string {
	entries := map[string]string{}
	for flat, value := range a {
		// Version 3 keeps a collection's length under "#" or "%".
		if key, found := strings.CutPrefix(flat, name+"."); found && key != "#" && key != "%" {
			entries[key] = value
		}
	}
	return entries
}

// List returns the elements of a list or set attribute.
func (a Attributes) List(name string) []string {
	entries := a.Map(name)
	elements := make([]string, 0, len(entries))
	for index := range entries {
		elements = append(elements, index)
	}
	slices.SortFunc(elements, func(x, y string) int { return cmp.Or(len(x)-len(y), strings.Compare(x, y)) })
	for i, index := range elements {
		elements[i] = entries[index]
	}
	return elements
}

// Tags returns all tags, the provider's default tags included.
func (a Attributes) Tags() Tags {
	tags := a.Map("tags_all")
	for key, value := range a.Map("tags") {
		tags[key] = value
	}
	return tags
}

// Path names a value inside a resource as ignore_changes does: size, tags["Name"], launch_template[0].version.
type Path string

// TagPath is the path of one tag.
func TagPath(key string) Path { return Path("tags" + Index(cty.StringVal(key))) }

// Traversal parses the path; it is nil for a malformed one.
func (p Path) Traversal() hcl.Traversal {
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(p), "", hcl.InitialPos)
	if diags.HasErrors() {
		return nil
	}
	return traversal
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
