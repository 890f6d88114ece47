package model

import (
	"cmp"
	"maps"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// side is the resources of a plan before its apply, or after it.
type side struct {
	facts     cloud.Facts
	isAfter   bool
	byType    map[string][]*resource // by family
	byAddress map[addrs.Address]*resource
	byID      map[identifier]*resource
	// gone are the resources that the apply deletes or makes anew, as they were. It is empty before it.
	gone     []*resource
	goneByID map[identifier]*resource

	parts
}

// resource is one resource on one side.
type resource struct {
	tfplan.Change
	attrs.Attributes // of this side, with no sensitive value
	isFresh          bool

	reads  *reads // nil while nothing is noted
	within string // the path of a nested block, with a dot after it
}

type identifier struct{ family, text string }

// identifying are the attributes by which one resource names another.
var identifying = []string{"id", "arn", "name", "key_name", "dns_name"}

func newSide(plan *tfplan.Plan, facts cloud.Facts, isAfter bool) *side {
	s := &side{
		facts: facts, isAfter: isAfter,
		byType: map[string][]*resource{}, byAddress: map[addrs.Address]*resource{},
		byID: map[identifier]*resource{}, goneByID: map[identifier]*resource{},
	}
	for _, change := range plan.Changes {
		if change.Deposed {
			continue
		}
		before := &resource{Change: change, Attributes: change.Before.Redacted()}
		switch {
		case !isAfter && change.Exists():
			s.add(before)
		case isAfter && change.Remains():
			isFresh := change.Action == tfplan.Create || change.Action == tfplan.Replace
			s.add(&resource{Change: change, Attributes: change.Outcome().Redacted(), isFresh: isFresh})
		}
		if isAfter && change.Destroys() {
			s.gone = append(s.gone, before)
			before.index(s.goneByID)
		}
	}
	return s
}

func (s *side) add(r *resource) {
	s.byType[r.family()] = append(s.byType[r.family()], r)
	s.byAddress[r.Address] = r
	r.index(s.byID)
}

func (r *resource) family() string { return catalog.Family(r.Address.Type) }

func (r *resource) index(byID map[identifier]*resource) {
	for _, attribute := range identifying {
		if text := r.text(attribute); text != "" {
			byID[identifier{r.family(), canonical(text)}] = r
		}
	}
}

// canonical spells a DNS name as its load balancer does.
func canonical(text string) string {
	return strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(text), "dualstack."), ".")
}

// of returns the resources of some types.
func (s *side) of(types ...string) []*resource {
	var resources []*resource
	for _, resourceType := range types {
		resources = append(resources, s.byType[resourceType]...)
	}
	return resources
}

// valuesAt returns the texts at a dotted path, through every block and list on the way, and whether those are all.
func valuesAt(attributes attrs.Attributes, path string) (texts []string, areAll bool) {
	areAll = true
	var visit func(value cty.Value, keys []string)
	visit = func(value cty.Value, keys []string) {
		text, _ := attrs.AsText(value)
		switch {
		case !value.IsKnown() || text == attrs.Hidden:
			areAll = false
		case attrs.IsList(value):
			for _, element := range value.AsValueSlice() {
				visit(element, keys)
			}
		case attrs.IsMap(value) && len(keys) > 0:
			visit(attrs.Attributes(value.AsValueMap()).Get(keys[0]), keys[1:])
		case text != "" && len(keys) == 0:
			texts = append(texts, text)
		}
	}
	keys := strings.Split(path, ".")
	visit(attributes.Get(keys[0]), keys[1:])
	return texts, areAll
}

// texts is valuesAt. What the provider fills in as it creates a resource, and nobody has set, counts as not set.
func (r *resource) texts(path string) cluster.Value[[]string] {
	r.note(path)
	texts, areAll := valuesAt(r.Attributes, path)
	return cluster.Value[[]string]{Value: texts, IsKnown: areAll || r.isLeftToProvider(path)}
}

func (r *resource) isLeftToProvider(path string) bool {
	root, _, _ := strings.Cut(path, ".")
	_, isSet := r.References[root]
	return r.isFresh && r.References != nil && !isSet && !r.Get(root).IsKnown()
}

// value returns the first text at a path, which is empty if there is none.
func (r *resource) value(path string) cluster.Value[string] {
	texts := r.texts(path)
	return cluster.Value[string]{Value: cmp.Or(texts.Value...), IsKnown: texts.IsKnown || len(texts.Value) > 0}
}

func (r *resource) text(path string) string { return r.value(path).Value }

func (r *resource) is(path string) bool { return r.text(path) == "true" }

func (r *resource) number(path string) cluster.Value[int] {
	number, err := strconv.Atoi(r.text(path))
	return cluster.Value[int]{Value: number, IsKnown: err == nil}
}

func (r *resource) tags() attrs.Tags { return catalog.TagsOf(r.Address.Type, r.Attributes) }

// earlierTags are those before the apply, on either side.
func (r *resource) earlierTags() attrs.Tags {
	return catalog.TagsOf(r.Address.Type, r.Before.Redacted())
}

func (r *resource) part() cluster.Part {
	return cluster.Part{Address: r.Address, Name: shortName(r.Address, r.tags()), Fresh: r.isFresh}
}

// shortName is kOps's name for something, without the cluster's.
func shortName(address addrs.Address, tags attrs.Tags) string {
	if name := tags[attrs.NameTag]; name != "" && name != tags[attrs.ClusterTag] {
		return strings.TrimSuffix(name, "."+tags[attrs.ClusterTag])
	}
	return address.Name
}

// ShortName is kOps's name for the resource of a change, without the cluster's.
func ShortName(change tfplan.Change) string {
	change = change.Redacted()
	tags := change.After.Tags()
	maps.Copy(tags, change.Before.Tags())
	return shortName(change.Address, tags)
}
