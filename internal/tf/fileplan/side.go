package fileplan

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// side is one set of files, as it is evaluated.
type side struct {
	Files
	values   tfconfig.Evaluator
	declared map[addrs.Address]tfconfig.Declared
	objects  map[addrs.Address]attrs.Attributes
	said     map[addrs.Address]attrs.Attributes // the arguments of each
	regions  map[string]string                  // by provider block
}

func newSide(files Files) *side {
	s := &side{Files: files, declared: map[addrs.Address]tfconfig.Declared{}, objects: map[addrs.Address]attrs.Attributes{}, regions: map[string]string{}}
	s.said = map[addrs.Address]attrs.Attributes{}
	for _, declared := range files.Resources {
		s.declared[declared.Address] = declared
	}
	s.values = files.Evaluator(func(address addrs.Address) (attrs.Attributes, error) { return s.computed(address), nil })
	return s
}

// arguments returns what the files say of a resource, with its pins and its provider's default tags.
func (s *side) arguments(address addrs.Address) attrs.Attributes {
	if arguments := s.said[address]; arguments != nil {
		return arguments
	}
	declared := s.declared[address]
	arguments := attrs.Attributes{}
	for name, value := range s.values.Arguments(address) {
		arguments[name] = asPlanned(value, catalog.IsSet(address.Type, addrs.Path(name)))
		if !catalog.MayShow(address.Type, addrs.Path(name)) {
			arguments[name] = withoutNumbers(arguments[name])
		}
	}
	maps.Copy(arguments, s.Pins[declared.BlockID()].Values)
	for _, path := range s.Pins[declared.BlockID()].Ignored {
		// The one live value for which a group's version of its template is ever pinned.
		if address.Type == catalog.GroupType && strings.HasSuffix(string(path), "].version") && !path.In(arguments).IsNull() {
			arguments = withValue(arguments, path, cty.StringVal("$Latest"))
		}
	}

	if rules := s.TagRules(declared.Provider); len(rules.Defaults) > 0 && attrs.IsMap(arguments.Get("tags")) {
		all := attrs.OfStrings(rules.Defaults)
		for key := range rules.Sensitive {
			all[key] = all.Get(key).Mark(attrs.Sensitive)
		}
		maps.Copy(all, arguments.Get("tags").AsValueMap())
		arguments["tags_all"] = cty.ObjectVal(all).WithSameMarks(arguments["tags"])
	}
	s.said[address] = arguments
	return arguments
}

// asPlanned gives a value the form that it has in a plan: tuples and objects, and the elements of a set in one order.
// Nearly all the provider's lists of texts are sets.
func asPlanned(value cty.Value, isSet bool) cty.Value {
	value, marks := value.Unmark()
	switch {
	case attrs.IsMap(value):
		members := value.AsValueMap()
		for key, member := range members {
			members[key] = asPlanned(member, false)
		}
		value = cty.ObjectVal(members)
	case attrs.IsList(value):
		elements := value.AsValueSlice()
		for i, element := range elements {
			elements[i] = asPlanned(element, false)
			isSet = isSet || element.Type() == cty.String
		}
		if isSet {
			slices.SortStableFunc(elements, func(a, b cty.Value) int { return strings.Compare(a.GoString(), b.GoString()) })
		}
		value = cty.TupleVal(elements)
	case value.IsNull():
		value = attrs.Null
	}
	return value.WithMarks(marks)
}

// withoutNumbers turns those of a value into texts. A report shows any number, as a provider's schema keeps no secret
// in one. But HCL lets a number stand for a text, such as the PIN in a SecureString.
func withoutNumbers(value cty.Value) cty.Value {
	converted, _ := cty.Transform(value, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		plain, marks := part.Unmark()
		if text, isKnown := attrs.AsText(plain); isKnown && plain.Type() == cty.Number && text != "0" {
			return cty.StringVal(text).WithMarks(marks), nil
		}
		return part, nil
	})
	return converted
}

// region is empty for a global resource, and where the files do not tell it.
func (s *side) region(address addrs.Address) string {
	if !catalog.IsRegional(address.Type) {
		return ""
	}
	own, _ := s.values.Value(address, "region")
	if text, _ := attrs.AsText(own); !own.IsNull() {
		return text
	}
	provider := s.declared[address].Provider
	if _, isAsked := s.regions[provider]; !isAsked {
		s.regions[provider] = s.Region(provider)
	}
	return s.regions[provider]
}

// object returns a resource as it would be in a state.
func (s *side) object(address addrs.Address) attrs.Attributes {
	if s.objects[address] == nil {
		object := s.computed(address)
		for name, value := range s.arguments(address) {
			if !value.IsNull() {
				object[name] = value
			}
		}
		if address.Type == catalog.GroupType && object.Get("desired_capacity").IsNull() {
			object["desired_capacity"] = object.Get("min_size")
		}
		s.objects[address] = object
	}
	return s.objects[address]
}

// computed stands in for what AWS has given an object.
func (s *side) computed(address addrs.Address) attrs.Attributes {
	id := address.String()
	if kind := catalog.Lookup(address.Type); kind != nil && kind.NamedBy != "" {
		name, _ := s.values.Value(address, kind.NamedBy)
		if text, isKnown := attrs.AsText(name); isKnown && !s.values.IsSensitive(address, kind.NamedBy) {
			id = text
		}
	}
	return computedOf(address, id)
}

func computedOf(address addrs.Address, id string) attrs.Attributes {
	computed := map[string]string{"id": id, "arn": address.String()}
	switch catalog.Family(address.Type) {
	case "aws_lb", "aws_elb":
		computed["dns_name"], computed["zone_id"] = address.String(), standIn(addrs.Address{Type: address.Type, Name: "*"}, "zone_id")
	case "aws_eip":
		computed["domain"] = "vpc" // there is no other any more
	case catalog.TemplateType:
		computed["latest_version"] = standIn(address, "latest_version")
	}
	return attrs.OfStrings(computed)
}

// standIn is a value that only AWS knows, spelt as the reference to it.
func standIn(address addrs.Address, attribute string) string {
	return address.String() + "." + attribute
}

func (s *side) references(address addrs.Address, arguments attrs.Attributes) map[string][]addrs.Address {
	references := map[string][]addrs.Address{}
	for name, value := range arguments {
		if !value.IsWhollyKnown() {
			references[name] = s.values.References(address, addrs.Path(name))
		}
	}
	return references
}

// ignored takes the override's list where there is one, as Terraform does.
func (s *side) ignored(address addrs.Address) tfconfig.IgnoreChanges {
	declared := s.declared[address]
	if paths := s.Pins[declared.BlockID()].Ignored; len(paths) > 0 {
		return tfconfig.IgnoreChanges{Paths: paths}
	}
	return declared.Ignored
}
