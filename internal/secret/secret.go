// Package secret keeps sensitive values out of what kops-adopt writes.
//
// A value carries its sensitivity as a mark, through expressions, states and plans, and code that spells a value asks
// for that mark. But such a value comes back unmarked from AWS, from Terraform and inside errors. So each text that
// has carried the mark is also noted in a Set, which takes it out of whatever is about to be written.
package secret

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// Placeholder stands in for a sensitive value.
const Placeholder = attrs.Hidden

// shortest is the length below which a text is found everywhere by chance. Only its mark protects such a value.
const shortest = 4

// Set is the texts that are known to be sensitive. The zero Set is empty.
type Set struct{ texts map[string]bool }

// Add notes texts, in each spelling that a message may give them.
func (s *Set) Add(texts ...string) {
	if s.texts == nil {
		s.texts = map[string]bool{}
	}
	for _, text := range texts {
		if text = strings.TrimSpace(text); len(text) < shortest || s.texts[text] {
			continue
		}
		asJSON, _ := json.Marshal(text)
		for _, quoted := range []string{strconv.Quote(text), string(asJSON), addrs.Literal(cty.StringVal(text))} {
			s.texts[quoted[1:len(quoted)-1]] = true
		}
		s.texts[text] = true
		s.texts[url.QueryEscape(text)] = true
	}
}

// AddMarked notes the strings of a value that are marked, or that lie within something that is.
func (s *Set) AddMarked(value cty.Value) { s.addMarked(value, false) }

func (s *Set) addMarked(value cty.Value, isWithinMarked bool) {
	isMarked := isWithinMarked || value.IsMarked()
	value, _ = value.Unmark()
	switch {
	case !value.IsKnown() || value.IsNull():
	case value.CanIterateElements():
		for _, element := range value.Elements() {
			s.addMarked(element, isMarked)
		}
	case isMarked && value.Type() == cty.String:
		s.Add(value.AsString())
	}
}

// AddAll notes the texts of another set.
func (s *Set) AddAll(other Set) {
	s.Add()
	maps.Copy(s.texts, other.texts)
}

// Hider returns a function that replaces the texts.
func (s Set) Hider() func(string) string {
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	var pairs []string
	for _, text := range slices.SortedFunc(maps.Keys(s.texts), longestFirst) {
		pairs = append(pairs, text, Placeholder)
	}
	return strings.NewReplacer(pairs...).Replace
}

// HideIn replaces the texts in every plain string that the pointers lead to and that JSON would show, so that a field
// which is added later is covered too. Strings of a named type, such as a code, and addresses are names of our own or
// of the configuration's, and stay.
func (s Set) HideIn(pointers ...any) {
	if len(s.texts) == 0 {
		return
	}
	hide := s.Hider()
	for _, pointer := range pointers {
		hideIn(reflect.ValueOf(pointer), hide)
	}
}

func hideIn(value reflect.Value, hide func(string) string) {
	switch {
	case value.Type() == reflect.TypeFor[string]():
		value.SetString(hide(value.String()))
	case value.Type() == reflect.TypeFor[addrs.Address]():
	case value.Kind() == reflect.Pointer && !value.IsNil():
		hideIn(value.Elem(), hide)
	case value.Kind() == reflect.Slice:
		for i := range value.Len() {
			hideIn(value.Index(i), hide)
		}
	case value.Kind() == reflect.Struct:
		for field, member := range value.Fields() {
			if field.IsExported() && field.Tag.Get("json") != "-" {
				hideIn(member, hide)
			}
		}
	}
}
