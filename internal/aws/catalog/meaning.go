package catalog

import (
	"cmp"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// Phrase words an update of one attribute. The change is redacted, so any of its values may be shown.
type Phrase func(tfplan.Change) string

func says(phrase string) Phrase { return func(tfplan.Change) string { return phrase } }

// fromTo words an attribute by its two values, after a label.
func fromTo(label, attribute string) Phrase {
	return func(change tfplan.Change) string {
		spell := func(values attrs.Attributes) string {
			if !values.Get(attribute).IsKnown() {
				return "(known after apply)"
			}
			return cmp.Or(values.Text(attribute), "none")
		}
		return label + spell(change.Before) + " -> " + spell(change.After)
	}
}

// Describe words what an update means. It is empty if that is only tags, or what nobody asked for.
func Describe(change tfplan.Change) []string {
	kind := cmp.Or(Lookup(Family(change.Address.Type)), &Kind{})
	var phrases []string
	isWorded := map[addrs.Path]bool{}
	for _, diff := range change.Diffs {
		root := diff.Path.Root()
		if _, isHarmless := HarmlessIn(change, diff); isHarmless || IsTag(diff.Path) || isWorded[root] {
			continue
		}
		isWorded[root] = true
		phrase := string(root) + " changes"
		if word := kind.Phrases[root]; word != nil {
			phrase = word(change)
		}
		if phrase != "" && !slices.Contains(phrases, phrase) {
			phrases = append(phrases, phrase)
		}
	}
	return phrases
}

// IsTag reports whether a value is among a resource's own tags.
func IsTag(path addrs.Path) bool {
	return slices.Contains([]addrs.Path{"tags", "tags_all", "tag"}, path.Root())
}

// TagsOf returns the tags of an object, in whichever form its type has them.
func TagsOf(resourceType string, attributes attrs.Attributes) attrs.Tags {
	if resourceType == GroupType {
		return GroupTags(attributes)
	}
	return attributes.Tags()
}

// InstanceGroup names the instance group that an object is part of. It is empty for any other object.
func InstanceGroup(resourceType string, attributes attrs.Attributes) string {
	if kind := Lookup(resourceType); kind != nil && kind.InstanceGroup != nil {
		return kind.InstanceGroup(attributes)
	}
	return ""
}

// IsPolicy reports whether a value is an IAM policy document.
func IsPolicy(resourceType string, path addrs.Path) bool {
	kind := Lookup(resourceType)
	return kind != nil && slices.Contains(kind.Policies, path)
}

// IsSet reports whether an attribute is a set of blocks.
func IsSet(resourceType string, root addrs.Path) bool {
	kind := Lookup(resourceType)
	return kind != nil && slices.Contains(kind.SetBlocks, root)
}

// IsProvidersOwn reports whether a value is a setting of the provider itself, which AWS never sees.
func IsProvidersOwn(resourceType string, path addrs.Path) bool {
	kind := cmp.Or(Lookup(Family(resourceType)), &Kind{})
	_, hasDefault := kind.Defaults[string(path.Root())]
	return hasDefault || path.Root() == "timeouts" || path.Root() == "force_destroy"
}
