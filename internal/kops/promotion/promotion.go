// Package promotion carries what changed in one cluster's spec into another's, as a three-way merge of the parsed
// documents. It does no I/O.
package promotion

import (
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/kops/spec"
	"github.com/kops-adopt/kops-adopt/internal/list"
)

// Input is the three specs, and what the user has decided.
type Input struct {
	Base, Source, Target spec.Spec // Base is the source as it was
	Take, Leave          []string  // paths, each with all that is below it
}

// Outcome is what becomes of a change.
type Outcome string

// The outcomes.
const (
	Carried  Outcome = "carried"
	Left     Outcome = "left"
	Conflict Outcome = "conflict"
)

// Item is one change of the source. All of it may be shown.
type Item struct {
	Path    string  `json:"path"`            // as --take and --leave name it
	Group   string  `json:"group,omitempty"` // the target's
	Text    string  `json:"text"`
	Outcome Outcome `json:"outcome"`
	Why     string  `json:"why,omitempty"` // it is not carried
}

// Result is the target as it is to be. A document that it gains has no file yet.
type Result struct {
	Target spec.Spec
	Items  []Item
}

// Merge is the whole promotion. Its result must not be written while an item is a conflict.
func Merge(input Input) Result {
	rename := renaming(input.Source.Cluster().Name(), input.Target.Cluster().Name())
	m := &merger{Input: input, result: input.Target}
	m.Base, m.Source = input.Base.With(rename), input.Source.With(rename)

	m.mergeDocument(m.Base.Cluster(), m.Source.Cluster(), m.Target.Cluster(), "")
	m.mergeGroups()
	m.mergeOthers()
	return Result{m.result, m.items}
}

type merger struct {
	Input
	result spec.Spec
	items  []Item
}

// renaming puts the target's name wherever a document has the source's.
func renaming(from, to string) func(spec.Document) *settings.Tree {
	return func(d spec.Document) *settings.Tree {
		return d.Rewritten(func(text string) string { return strings.ReplaceAll(text, from, to) })
	}
}

func (m *merger) mergeDocument(base, source, target spec.Document, group string) {
	present := m.result.Find(target)
	merged := m.merge(place{group: group}, base.At("spec"), source.At("spec"), present.At("spec"))
	m.put(target, present.With("spec", merged))
}

// put gives a document of the target another content, or with nil, removes it.
func (m *merger) put(d spec.Document, content *settings.Tree) {
	present := m.result.Find(d)
	others := list.Where(m.result.Documents, func(other spec.Document) bool { return other != present })
	if content != nil {
		others = append(others, spec.Document{Tree: content, File: present.File})
	}
	m.result = spec.Spec{Documents: others}
}

// mergeOthers is for the documents that are neither the cluster nor a group. Each counts as one value.
func (m *merger) mergeOthers() {
	for _, d := range slices.Concat(m.Source.Documents, m.Base.Documents) {
		base, source, target := m.Base.Find(d), m.Source.Find(d), m.result.Find(d)
		isSeen := d == base && source.Tree != nil
		if d.Kind() == spec.ClusterKind || d.Kind() == spec.GroupKind || isSeen || base.Equal(source.Tree) {
			continue
		}
		at := place{path: settings.Path{{Name: d.Kind()}}, isOwn: d.Kind() == spec.SSHKeyKind}
		m.put(d, m.mergeValue(at, base.Tree, source.Tree, target.Tree))
	}
}

// decide records an item, and reports whether it is carried. The user's choice outweighs ours.
func (m *merger) decide(item Item) bool {
	covers := func(chosen string) bool {
		return item.Path == chosen || strings.HasSuffix(chosen, ":") && strings.HasPrefix(item.Path, chosen) ||
			strings.HasPrefix(item.Path, chosen+".") || strings.HasPrefix(item.Path, chosen+"[")
	}
	switch {
	case slices.ContainsFunc(m.Leave, covers):
		item.Outcome, item.Why = Left, "you leave it"
	case slices.ContainsFunc(m.Take, covers):
		item.Outcome, item.Why = Carried, ""
	}
	if !slices.Contains(m.items, item) {
		m.items = append(m.items, item)
	}
	return item.Outcome == Carried
}
