package promotion

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/kops/spec"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

const controlPlane = "the control plane"

// familyOf is the same for groups that differ only in their zone, so that one in staging stands for three in production.
func familyOf(group spec.Document) string {
	if role := strings.ToLower(group.At("spec", "role").Text()); role == "master" || strings.HasPrefix(role, "control") {
		return controlPlane
	}
	return spec.WithoutZone(group.Name(), "")
}

func inFamily(s spec.Spec, family string) []spec.Document {
	return list.Where(s.OfKind(spec.GroupKind), func(group spec.Document) bool { return familyOf(group) == family })
}

func (m *merger) mergeGroups() {
	for _, source := range m.Source.OfKind(spec.GroupKind) {
		switch base := m.Base.Find(source); {
		case base.Tree == nil:
			m.addGroup(source)
		case !base.At("spec").Equal(source.At("spec")):
			m.changeGroup(base, source)
		}
	}
	for _, base := range m.Base.OfKind(spec.GroupKind) {
		if m.Source.Find(base).Tree == nil {
			m.removeGroup(base)
		}
	}
}

// changeGroup changes a whole family of the target if all of the source's changed alike, and else only the namesake.
func (m *merger) changeGroup(base, source spec.Document) {
	changeOf := func(group spec.Document) string {
		differences := settings.Diff(m.Base.Find(group).At("spec"), group.At("spec"))
		return fmt.Sprint(list.Map(differences, func(d settings.Difference) string { return fmt.Sprint([]settings.Step(d.Path), d.After.Digest()) }))
	}
	family := familyOf(source)
	isAlone := slices.ContainsFunc(inFamily(m.Source, family), func(other spec.Document) bool {
		return m.Base.Find(other).Tree != nil && changeOf(other) != changeOf(source)
	})

	targets := inFamily(m.Target, family)
	if isAlone {
		targets = list.Where(targets, func(target spec.Document) bool { return target.Name() == m.nameInTarget(source) })
	}
	for _, target := range targets {
		m.mergeDocument(base, source, target, target.Name())
	}
	if len(targets) == 0 {
		m.items = append(m.items, groupItem(source.Name(), "its settings change", Left, "the target has no such group"))
	}
}

func groupItem(name, text string, outcome Outcome, why string) Item {
	return Item{Path: name + ":", Group: name, Text: text, Outcome: outcome, Why: why}
}

func (m *merger) removeGroup(base spec.Document) {
	family := familyOf(base)
	isWhole := len(inFamily(m.Source, family)) == 0
	for _, target := range inFamily(m.result, family) {
		item := groupItem(target.Name(), "the group is removed", Carried, "")
		switch {
		case !isWhole && target.Name() != m.nameInTarget(base):
			continue
		case !isWhole:
			item.Outcome, item.Why = Left, "each cluster has its own zones"
		}
		if m.decide(item) {
			m.put(target, nil)
		}
	}
}

func (m *merger) addGroup(source spec.Document) {
	name := m.nameInTarget(source)
	if name != source.Name() {
		source.Tree = source.Rewritten(func(text string) string { return strings.ReplaceAll(text, source.Name(), name) })
	}
	if target := m.Target.Find(source); target.Tree != nil {
		m.mergeDocument(spec.Document{}, spec.Document{Tree: source.Put(nil, "spec", "subnets")}, target, name)
		return
	}

	subnets, doPairUp := m.subnetsInTarget(source.At("spec", "subnets").Texts())
	item := groupItem(name, "a new group, in "+words.List(subnets, 6), Carried, "")
	switch {
	case len(inFamily(m.Base, familyOf(source))) > 0:
		item.Outcome, item.Why = Left, "each cluster has its own zones"
	case !doPairUp:
		item.Text = "a new group"
		item.Outcome, item.Why = Conflict, "its subnets do not pair up with the target's; if you take it, it gets "+words.List(subnets, 6)
	}
	if !m.decideAlone(item) {
		return
	}

	// Its sizes come along, as the target has none to keep. What is not copied unasked is a conflict of its own.
	set := source.At("spec").With("subnets", nil).With("zones", nil)
	sizes := settings.Mapping(nil).With("minSize", set.At("minSize")).With("maxSize", set.At("maxSize"))
	listed := len(m.items)
	set = m.merge(place{group: name, isNew: true}, sizes, set, sizes)
	m.items = append(m.items[:listed], list.Where(m.items[listed:], func(item Item) bool { return item.Outcome != Carried })...)
	set = set.With("subnets", settings.List(list.Map(subnets, settings.Scalar)...))
	m.put(source, source.With("spec", set).Put(nil, "metadata", "creationTimestamp").Put(nil, "metadata", "generation"))
}

// decideAlone lets --take of a group choose only the group, and not the secrets in it.
func (m *merger) decideAlone(item Item) bool {
	isCarried := m.decide(item)
	m.Take = list.Where(m.Take, func(path string) bool { return path != item.Path })
	return isCarried
}

// nameInTarget puts the target's zone into the name of a group that has the source's.
func (m *merger) nameInTarget(group spec.Document) string {
	return spec.Zone.ReplaceAllStringFunc(group.Name(), func(own string) string {
		ours, theirs := zonesOf(m.Source), zonesOf(m.Target)
		if i := slices.Index(ours, own); i >= 0 && i < len(theirs) && !slices.Contains(theirs, own) {
			return theirs[i]
		}
		return own
	})
}

func subnetsOf(s spec.Spec) []*settings.Tree { return s.Cluster().At("spec", "subnets").Items() }

func zonesOf(s spec.Spec) []string {
	return words.Union(list.Map(subnetsOf(s), func(subnet *settings.Tree) string { return subnet.At("zone").Text() }))
}

// subnetsInTarget pairs subnets of one type: all with all, or else each with its namesake or the one at its place.
// Where they do not pair up, it returns all of that type.
func (m *merger) subnetsInTarget(names []string) (subnets []string, doPairUp bool) {
	used := list.Where(subnetsOf(m.Source), func(subnet *settings.Tree) bool { return slices.Contains(names, nameOf(subnet)) })
	ofItsType := func(s spec.Spec) []string {
		return list.Map(list.Where(subnetsOf(s), func(subnet *settings.Tree) bool { return subnet.At("type").Equal(cmp.Or(used...).At("type")) }), nameOf)
	}
	ours, theirs := ofItsType(m.Source), ofItsType(m.Target)
	others, _ := words.Compare(ours, names)
	lacking, _ := words.Compare(theirs, names)

	switch {
	case len(others) > 0 || len(theirs) == 0:
		return theirs, len(names) == 0
	case len(lacking) == 0:
		return names, true
	case len(ours) == len(theirs):
		return list.Map(names, func(name string) string { return theirs[slices.Index(ours, name)] }), true
	default:
		return theirs, len(names) == len(ours)
	}
}
