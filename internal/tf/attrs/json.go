package attrs

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// maxDepth is far past any provider's schema. What lies deeper is kept as its JSON text.
const maxDepth = 24

// Decoded is a JSON value, decoded with json.Number, and the trees of flags that a plan has beside it.
type Decoded struct{ Value, Unknown, Sensitive any }

// Parse reads the JSON object that a state holds for a resource.
func Parse(raw json.RawMessage) (Attributes, error) {
	var decoded Decoded
	if len(raw) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.UseNumber()
		if err := decoder.Decode(&decoded.Value); err != nil {
			return nil, err
		}
	}
	return decoded.Attributes()
}

// Attributes converts an object, or null for none.
func (d Decoded) Attributes() (Attributes, error) {
	if _, isObject := d.Value.(map[string]any); !isObject && d.Value != nil {
		return nil, errors.New("the attributes are not an object")
	}
	return d.members(0), nil
}

// Convert converts a value of any kind.
func (d Decoded) Convert() cty.Value { return d.convert(0) }

func (d Decoded) convert(depth int) cty.Value {
	value := d.convertUnmarked(depth)
	hidesFlags := !IsMap(value) && !IsList(value) && anyFlag(d.Sensitive)
	if d.Sensitive == true || hidesFlags {
		return value.Mark(Sensitive)
	}
	return value
}

func (d Decoded) convertUnmarked(depth int) cty.Value {
	_, unknownByKey := d.Unknown.(map[string]any)
	switch {
	case d.Unknown == true:
		return cty.DynamicVal
	case depth > maxDepth:
		text, _ := json.Marshal(d.Value) // it came out of the decoder
		return cty.StringVal(string(text))
	}
	switch value := d.Value.(type) {
	case string:
		return cty.StringVal(value)
	case bool:
		return cty.BoolVal(value)
	case json.Number:
		// Any other number stays text, as one such as 1e999999999 takes minutes to spell again.
		if number, err := value.Int64(); err == nil {
			return cty.NumberIntVal(number)
		}
		return cty.StringVal(value.String())
	case []any:
		elements := make([]cty.Value, len(value))
		for i, element := range value {
			elements[i] = Decoded{element, flagAt(d.Unknown, i), flagAt(d.Sensitive, i)}.convert(depth + 1)
		}
		return cty.TupleVal(elements)
	case map[string]any:
		return cty.ObjectVal(d.members(depth))
	}
	switch {
	case !anyFlag(d.Unknown):
		return Null
	case unknownByKey:
		return cty.ObjectVal(d.members(depth))
	default:
		return cty.DynamicVal
	}
}

// members also has those that a plan leaves out of the value because they are unknown.
func (d Decoded) members(depth int) Attributes {
	values, _ := d.Value.(map[string]any)
	unknowns, _ := d.Unknown.(map[string]any)
	members := make(Attributes, len(values))
	add := func(key string) {
		members[key] = Decoded{values[key], flagOf(d.Unknown, key), flagOf(d.Sensitive, key)}.convert(depth + 1)
	}
	for key := range values {
		add(key)
	}
	for key, flags := range unknowns {
		if _, added := members[key]; !added && anyFlag(flags) {
			add(key)
		}
	}
	return members
}

// flagOf descends into a tree of flags, where true stands for all that is below it.
func flagOf(flags any, key string) any {
	if byKey, ok := flags.(map[string]any); ok {
		return byKey[key]
	}
	return flags == true
}

func flagAt(flags any, i int) any {
	if byIndex, ok := flags.([]any); ok && i < len(byIndex) {
		return byIndex[i]
	}
	return flags == true
}

func anyFlag(flags any) bool {
	switch flags := flags.(type) {
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(flags)), anyFlag)
	case []any:
		return slices.ContainsFunc(flags, anyFlag)
	default:
		return flags == true
	}
}
