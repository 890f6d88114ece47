package attrs

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// OfFlat nests the attributes of a state from before Terraform 0.12, which has "tags.Name" and "cidr_blocks.0",
// and the lengths under "tags.%" and "cidr_blocks.#". Nested blocks are left out: no identity depends on one.
func OfFlat(flat map[string]string) Attributes {
	attributes := Attributes{}
	collections := map[string]map[string]string{}
	for key, text := range flat {
		name, inner, isNested := strings.Cut(key, ".")
		switch {
		case !isNested:
			attributes[name] = cty.StringVal(text)
		case inner == "%" || inner == "#":
		case collections[name] == nil:
			collections[name] = map[string]string{inner: text}
		default:
			collections[name][inner] = text
		}
	}
	for name, members := range collections {
		_, isList := flat[name+".#"]
		if isList && name != "tags" { // the oldest states count a map with # too
			attributes[name] = ListOf(flatElements(members)...)
		} else {
			attributes[name] = cty.ObjectVal(OfStrings(members))
		}
	}
	return attributes
}

func flatElements(byIndex map[string]string) []string {
	numerically := func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }
	var elements []string
	for _, index := range slices.SortedFunc(maps.Keys(byIndex), numerically) {
		if !strings.Contains(index, ".") {
			elements = append(elements, byIndex[index])
		}
	}
	return elements
}
