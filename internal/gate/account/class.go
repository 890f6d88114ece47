package account

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

type pattern struct {
	keys  []string
	class *class
}

// patterns have the longest first, and of two as long, the one that names its keys.
var patterns = sync.OnceValue(func() []pattern {
	var all []pattern
	for _, class := range slices.Concat(classes, classesOfNodes) {
		for path := range strings.FieldsSeq(class.paths) {
			all = append(all, pattern{strings.Split(path, "."), &class})
		}
	}
	slices.SortStableFunc(all, func(a, b pattern) int {
		return cmp.Or(len(b.keys)-len(a.keys), slices.Index(a.keys, "*")-slices.Index(b.keys, "*"))
	})
	return all
})

// classOf is nil for a section that no table has.
func classOf(keys []string) *class {
	if keys[0] == "masterKubelet" {
		keys = append([]string{"kubelet"}, keys[1:]...)
	}
	var found *class
	for _, p := range patterns() {
		fits := func(wanted, key string) bool { return wanted == key || wanted == "*" }
		if len(p.keys) > len(keys) || !slices.EqualFunc(p.keys, keys[:len(p.keys)], fits) {
			continue
		}
		found = cmp.Or(found, p.class)
		// A section that is routine as a whole has no field with a bound.
		if len(p.keys) == 1 && p.class.reason != inDoubt {
			return p.class
		} else if len(p.keys) == 1 {
			return found
		}
	}
	return nil
}

// Reason says why a field of kOps's spec is routine or in doubt. It is empty for one that nobody has classified.
func Reason(keys []string) string {
	if class := classOf(keys); class != nil {
		return class.reason
	}
	return ""
}

// ClassifiedPaths returns those that the table has for kOps's spec, so that a test can hold them to its schema.
func ClassifiedPaths() []string {
	var paths []string
	for _, class := range classes {
		paths = append(paths, strings.Fields(class.paths)...)
	}
	return paths
}
