package catalog

import (
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

func is(field string, values ...string) Want { return Want{Field: field, Values: values} }

func tagOf(s Subject, key string) Want { return is("tag:"+key, s.Tag(key)) }

// byTags is kOps's usual rule, the Name and cluster tags, narrowed by whichever attributes can be evaluated.
func byTags(s Subject, narrowedBy ...model.Path) Search {
	search := Search{
		Scope: model.Scope{Parent: s.Tag(model.ClusterTag)},
		Wants: []Want{tagOf(s, model.NameTag), tagOf(s, model.ClusterTag)},
	}
	for _, path := range narrowedBy {
		if value, known := s.Known(path); known {
			search.Wants = append(search.Wants, is(string(path), value))
		}
	}
	return search
}

func findByTags(narrowedBy ...model.Path) func(Subject) []Search {
	return func(s Subject) []Search { return []Search{byTags(s, narrowedBy...)} }
}

func byName(name string) Search { return Search{Scope: model.Scope{Name: name}} }

func findByName(attribute model.Path) func(Subject) []Search {
	return func(s Subject) []Search { return []Search{byName(s.Text(attribute))} }
}

// findInParent finds the object inside the one that parent names, by equal attributes.
func findInParent(parent model.Path, equal ...model.Path) func(Subject) []Search {
	return func(s Subject) []Search {
		search := Search{Scope: model.Scope{Parent: s.Text(parent)}}
		for _, path := range equal {
			search.Wants = append(search.Wants, is(string(path), s.Text(path)))
		}
		return []Search{search}
	}
}

// joined builds a StateID from attributes.
func joined(separator string, names ...string) func(model.Attributes) string {
	return func(held model.Attributes) string {
		parts := make([]string, len(names))
		for i, name := range names {
			parts[i] = held[name]
		}
		return strings.Join(parts, separator)
	}
}

// of prefixes IAM actions with their service.
func of(service string, actions ...string) []string {
	for i, action := range actions {
		actions[i] = service + ":" + action
	}
	return actions
}
