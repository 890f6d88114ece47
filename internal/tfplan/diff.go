package tfplan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

// Diff is one value that a change alters.
type Diff struct {
	Path      model.Path
	Before    cty.Value
	After     cty.Value // unknown if only the apply will tell
	Sensitive bool
	Replaces  bool // it forces the replacement
}

// maxDepth is far past any provider's schema; deeper values are compared whole.
const maxDepth = 24

// position is one place in the five parallel trees of a change.
type position struct{ before, after, unknown, sensitiveBefore, sensitiveAfter any }

func (c change) diffs() ([]Diff, error) {
	var root position
	var replacePaths [][]any
	if err := errors.Join(
		decode(c.Before, &root.before), decode(c.After, &root.after), decode(c.AfterUnknown, &root.unknown),
		decode(c.BeforeSensitive, &root.sensitiveBefore), decode(c.AfterSensitive, &root.sensitiveAfter),
		decode(c.ReplacePaths, &replacePaths),
	); err != nil {
		return nil, err
	}

	diffs := withoutEchoedTags(root.diffs("", 0))
	for _, steps := range replacePaths {
		var forcing model.Path
		for _, step := range steps[:min(len(steps), maxDepth)] {
			forcing = extend(forcing, step)
		}
		for i, diff := range diffs {
			diffs[i].Replaces = diff.Replaces || diff.Path.Within(forcing) || forcing.Within(diff.Path)
		}
	}
	return diffs, nil
}

func decode(raw json.RawMessage, into any) error {
	if len(raw) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	return decoder.Decode(into)
}

func (p position) diffs(path model.Path, depth int) []Diff {
	if steps := p.steps(); steps != nil && depth < maxDepth {
		var diffs []Diff
		for _, step := range steps {
			diffs = append(diffs, p.descend(step).diffs(extend(path, step), depth+1)...)
		}
		return diffs
	}

	diff := Diff{Path: path, Before: toValue(p.before, depth), After: cty.DynamicVal, Sensitive: anyTrue(p.sensitiveBefore) || anyTrue(p.sensitiveAfter)}
	if !anyTrue(p.unknown) {
		// Providers swap null and zero values freely, but an empty tag is still a tag.
		_, isTag := path.TagKey()
		if reflect.DeepEqual(p.before, p.after) || !isTag && isZero(p.before) && isZero(p.after) {
			return nil
		}
		diff.After = toValue(p.after, depth)
	}
	return []Diff{diff}
}

// steps lists the keys or indexes to compare one by one; it is nil for a value that is compared whole.
func (p position) steps() []any {
	if p.unknown == true {
		return nil
	}
	keys := map[string]any{}
	for _, side := range []any{p.before, p.after, p.unknown} {
		if object, ok := side.(map[string]any); ok {
			maps.Copy(keys, object)
		}
	}
	var steps []any
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		steps = append(steps, key)
	}
	before, _ := p.before.([]any)
	after, _ := p.after.([]any)
	if len(before) > 0 && len(before) == len(after) {
		if _, blocks := before[0].(map[string]any); blocks {
			for i := range before {
				steps = append(steps, i)
			}
		}
	}
	return steps
}

func (p position) descend(step any) position {
	flag := func(tree any) any {
		if tree == true {
			return true
		}
		return child(tree, step)
	}
	return position{child(p.before, step), child(p.after, step), flag(p.unknown), flag(p.sensitiveBefore), flag(p.sensitiveAfter)}
}

func child(tree, step any) any {
	switch tree := tree.(type) {
	case map[string]any:
		if key, ok := step.(string); ok {
			return tree[key]
		}
	case []any:
		if i, ok := step.(int); ok && i < len(tree) {
			return tree[i]
		}
	}
	return nil
}

func extend(path model.Path, step any) model.Path {
	key, isKey := step.(string)
	switch {
	case !isKey:
		return path + model.Path(fmt.Sprintf("[%v]", step))
	case path == "tags" || path == "tags_all" || !hclsyntax.ValidIdentifier(key):
		return path + model.Path(model.Index(cty.StringVal(key)))
	default:
		return model.Path(model.Join(string(path), key))
	}
}

// withoutEchoedTags drops what tags_all only repeats of tags.
func withoutEchoedTags(diffs []Diff) []Diff {
	changed := map[model.Path]bool{}
	for _, diff := range diffs {
		changed[diff.Path] = true
	}
	return slices.DeleteFunc(diffs, func(diff Diff) bool {
		return diff.Path.Root() == "tags_all" && changed["tags"+diff.Path[len("tags_all"):]]
	})
}

func anyTrue(tree any) bool {
	switch tree := tree.(type) {
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(tree)), anyTrue)
	case []any:
		return slices.ContainsFunc(tree, anyTrue)
	default:
		return tree == true
	}
}

func isZero(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	default:
		return value == nil || value == false || value == "" || value == json.Number("0")
	}
}

func toValue(value any, depth int) cty.Value {
	if depth > maxDepth {
		return cty.EmptyObjectVal
	}
	switch value := value.(type) {
	case string:
		return cty.StringVal(value)
	case bool:
		return cty.BoolVal(value)
	case json.Number:
		if number, err := value.Int64(); err == nil {
			return cty.NumberIntVal(number)
		}
		return cty.StringVal(value.String())
	case []any:
		elements := make([]cty.Value, len(value))
		for i, element := range value {
			elements[i] = toValue(element, depth+1)
		}
		return cty.TupleVal(elements)
	case map[string]any:
		members := make(map[string]cty.Value, len(value))
		for key, member := range value {
			members[key] = toValue(member, depth+1)
		}
		return cty.ObjectVal(members)
	default:
		return cty.NullVal(cty.DynamicPseudoType)
	}
}
