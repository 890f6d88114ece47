// Package attrs holds the values of an object, whether AWS, a state or a plan gave them.
package attrs

import (
	"maps"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Attributes are an object's values under Terraform's names, nested as Terraform nests them.
// Those of a plan may be unknown, or marked Sensitive.
type Attributes map[string]cty.Value

type mark string

// Sensitive marks a value that must not be shown.
const Sensitive mark = "sensitive"

// Null is the value of what is not set.
var Null = cty.NullVal(cty.DynamicPseudoType)

// OfStrings makes attributes that are all text.
func OfStrings(texts map[string]string) Attributes {
	attributes := make(Attributes, len(texts))
	for name, text := range texts {
		attributes[name] = cty.StringVal(text)
	}
	return attributes
}

// ListOf makes a list of strings.
func ListOf(texts ...string) cty.Value {
	elements := make([]cty.Value, len(texts))
	for i, text := range texts {
		elements[i] = cty.StringVal(text)
	}
	return cty.TupleVal(elements)
}

// Get returns an attribute without its own marks, or Null.
func (a Attributes) Get(name string) cty.Value {
	value, found := a[name]
	if !found {
		return Null
	}
	value, _ = value.Unmark()
	return value
}

// Lookup returns a known string, number or bool as text.
func (a Attributes) Lookup(name string) (string, bool) { return AsText(a.Get(name)) }

// Text is Lookup, with "" for no value.
func (a Attributes) Text(name string) string {
	text, _ := a.Lookup(name)
	return text
}

// List returns the known strings of a list or a set.
func (a Attributes) List(name string) []string { return KnownElements(a.Get(name)) }

// Map returns the known strings of a map.
func (a Attributes) Map(name string) map[string]string { return KnownMembers(a.Get(name)) }

// Tags returns all known tags, the provider's default tags included.
func (a Attributes) Tags() Tags {
	tags := a.Map("tags_all")
	maps.Copy(tags, a.Map("tags"))
	return tags
}

// AsText spells a known string, number or bool.
func AsText(value cty.Value) (string, bool) {
	value, _ = value.Unmark()
	if !value.IsKnown() || value.IsNull() || !value.Type().IsPrimitiveType() {
		return "", false
	}
	if value.Type() == cty.String {
		return value.AsString(), true
	}
	text, err := convert.Convert(value, cty.String)
	if err != nil {
		return "", false
	}
	return text.AsString(), true
}

// IsMap reports whether a value is a known map or object.
func IsMap(value cty.Value) bool {
	return value.IsKnown() && !value.IsNull() && (value.Type().IsMapType() || value.Type().IsObjectType())
}

// IsList reports whether a value is a known list, set or tuple.
func IsList(value cty.Value) bool {
	return value.IsKnown() && !value.IsNull() && value.CanIterateElements() && !IsMap(value)
}

// KnownElements returns those elements of a list that AsText can spell.
func KnownElements(list cty.Value) []string {
	if list, _ = list.Unmark(); !IsList(list) {
		return nil
	}
	var texts []string
	for _, element := range list.AsValueSlice() {
		if text, ok := AsText(element); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// KnownMembers returns those entries of a map that AsText can spell.
func KnownMembers(value cty.Value) map[string]string {
	texts := map[string]string{}
	if value, _ = value.Unmark(); !IsMap(value) {
		return texts
	}
	for key, member := range value.AsValueMap() {
		if text, ok := AsText(member); ok {
			texts[key] = text
		}
	}
	return texts
}

// IsZero reports whether a value is one of those that a provider takes for unset.
func IsZero(value cty.Value) bool {
	if IsList(value) || IsMap(value) {
		return value.LengthInt() == 0
	}
	return value.IsNull() || slices.ContainsFunc([]cty.Value{cty.False, cty.StringVal(""), cty.Zero}, value.RawEquals)
}

// Blocks returns the nested blocks of a list, each as its attributes.
func Blocks(list cty.Value) []Attributes {
	if list, _ = list.Unmark(); !IsList(list) {
		return nil
	}
	var blocks []Attributes
	for _, element := range list.AsValueSlice() {
		if element, _ = element.Unmark(); IsMap(element) {
			blocks = append(blocks, element.AsValueMap())
		}
	}
	return blocks
}

// Hidden stands in for a sensitive value.
const Hidden = "(sensitive)"

// Redacted returns the attributes with Hidden in the place of each sensitive value, so that any may be shown.
func (a Attributes) Redacted() Attributes {
	redacted := make(Attributes, len(a))
	for name, value := range a {
		redacted[name] = redact(value, false)
	}
	return redacted
}

func redact(value cty.Value, isSensitive bool) cty.Value {
	if !isSensitive && !value.ContainsMarked() {
		return value
	}
	isSensitive = isSensitive || value.IsMarked()
	value, _ = value.Unmark()
	switch {
	case IsList(value):
		elements := value.AsValueSlice()
		for i, element := range elements {
			elements[i] = redact(element, isSensitive)
		}
		return cty.TupleVal(elements)
	case IsMap(value) && !isSensitive:
		return cty.ObjectVal(Attributes(value.AsValueMap()).Redacted())
	case !value.IsKnown() || value.IsNull():
		return value
	default:
		return cty.StringVal(Hidden)
	}
}

// Int returns a known whole number.
func (a Attributes) Int(name string) (int, bool) {
	number, err := strconv.Atoi(a.Text(name))
	return number, err == nil
}

// IsSensitive reports whether any part of an attribute is.
func (a Attributes) IsSensitive(name string) bool {
	value, found := a[name]
	return found && value.ContainsMarked()
}
