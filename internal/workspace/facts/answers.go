package facts

import (
	"errors"
	"maps"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
)

var (
	errDisagreement = errors.New("AWS answers differently to two provider blocks that use the same one")
	errNoPolicy     = errors.New("AWS has no policy at an ARN that one of the cluster's roles names")
)

// gather returns the facts of one source, by name. Several provider blocks may have asked about one name, so factOf
// gets an object for each, which is the zero Object where AWS has none. If any of them failed, there is no fact.
func gather[Fact any](
	answers cloud.Inventory, source string, factOf func([]cloud.Object) (Fact, error), failed *failures,
) map[string]Fact {
	objects, isUnread := map[string][]cloud.Object{}, map[string]bool{}
	for _, listing := range slices.SortedFunc(maps.Keys(answers), cloud.Listing.Compare) {
		if listing.Source != source {
			continue
		}
		name, answer := listing.Scope.Name, answers[listing]
		objects[name] = append(objects[name], firstOf(answer))
		if answer.Err != nil {
			isUnread[name] = true
			failed.add(source, answer.Err.Error())
		}
	}

	facts := map[string]Fact{}
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		if isUnread[name] {
			continue
		}
		if fact, err := factOf(objects[name]); err != nil {
			failed.add(source, err.Error()+".")
		} else {
			facts[name] = fact
		}
	}
	return facts
}

func firstOf(answer cloud.Listed) cloud.Object {
	if len(answer.Objects) == 0 {
		return cloud.Object{}
	}
	return answer.Objects[0]
}

// agreed returns the fact that all the objects give.
func agreed[Fact comparable](objects []cloud.Object, factOf func(cloud.Object) Fact) (Fact, error) {
	fact := factOf(objects[0])
	if slices.ContainsFunc(objects, func(other cloud.Object) bool { return factOf(other) != fact }) {
		return fact, errDisagreement
	}
	return fact, nil
}

func imageOf(objects []cloud.Object) (cloud.Image, error) {
	return agreed(objects, func(image cloud.Object) cloud.Image {
		rootGiB, _ := image.Attributes.Int("root_size")
		return cloud.Image{
			RootDevice:   image.Attributes.Text("root_device"),
			RootGiB:      rootGiB,
			Exists:       image.ID != "",
			Name:         image.Attributes.Text("name"),
			Architecture: image.Attributes.Text("architecture"),
		}
	})
}

// instanceTypeOf joins the answers of several regions, whose zones have different names.
func instanceTypeOf(objects []cloud.Object) (cloud.InstanceType, error) {
	return cloud.InstanceType{Architectures: union(objects, "architectures"), Zones: union(objects, "zones")}, nil
}

func union(objects []cloud.Object, attribute string) []string {
	var all []string
	for _, object := range objects {
		all = append(all, object.Attributes.List(attribute)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// isKeyEnabled is false for a key that has been deleted, too.
func isKeyEnabled(objects []cloud.Object) (bool, error) {
	return agreed(objects, func(key cloud.Object) bool { return key.Attributes.Text("is_enabled") == "true" })
}

func documentOf(objects []cloud.Object) (string, error) {
	document, err := agreed(objects, func(policy cloud.Object) string { return policy.Attributes.Text("policy") })
	if err == nil && document == "" {
		return "", errNoPolicy
	}
	return document, err
}
