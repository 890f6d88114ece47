package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/gate/model"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// What the cluster's value has nothing for is worded from the plan's own changes.

const isReplaced = "is replaced"

func verbOf(change tfplan.Change) string {
	replacesAtApply := func(diff tfplan.Diff) bool { return catalog.ReplacesAtApply(change, diff) }
	switch {
	case change.Action == tfplan.Replace || slices.ContainsFunc(change.Diffs, replacesAtApply):
		return isReplaced
	case change.Action == tfplan.Create:
		return "is new"
	case change.Action == tfplan.Delete:
		return "is removed"
	case change.Action == tfplan.Forget:
		return "is no longer managed"
	default:
		return "changes"
	}
}

func isTagDiff(diff tfplan.Diff) bool { return catalog.IsTag(diff.Path) }

// isCosmetic reports whether an update changes nothing but tags, and what nobody asked for.
func isCosmetic(change tfplan.Change) bool {
	return change.Action == tfplan.Update && len(change.Diffs) > 0 && len(catalog.Describe(change)) == 0
}

func (r *reader) areCosmetic(addresses []addrs.Address) bool {
	return !slices.ContainsFunc(addresses, func(address addrs.Address) bool { return r.isChanged(address) && !isCosmetic(r.changes[address]) })
}

func (r *reader) readCosmetic() {
	tagged := r.takeWhere(func(change tfplan.Change) bool {
		return isCosmetic(change) && slices.ContainsFunc(change.Diffs, isTagDiff)
	})
	if len(tagged) > 0 {
		r.sayOf(TagsOnly, "", []Detail{note(words.Count(len(tagged), "resource") + keysOf(tagged))}, tagged)
	}
	if harmless := r.takeWhere(isCosmetic); len(harmless) > 0 {
		text := words.Count(len(harmless), "resource") + " rewritten, with values that mean the same"
		r.sayOf(Harmless, "", []Detail{note(text)}, harmless)
	}
}

// keysOf names the tags that change.
func keysOf(changes []tfplan.Change) string {
	var keys []string
	for _, change := range changes {
		for _, diff := range change.Diffs {
			if key, isOneTag := diff.Path.TagKey(); isOneTag {
				keys = append(keys, key)
			}
		}
	}
	if len(keys) == 0 {
		return ""
	}
	return ": " + words.List(words.Union(keys), 3)
}

func (r *reader) readStateStore() {
	var folders []string
	for _, pod := range slices.Concat(r.before.StaticPods, r.after.StaticPods) {
		folders = append(folders, pod.Folder)
	}
	var details []Detail
	var addresses []addrs.Address
	addFile := func(name string, at ...addrs.Address) {
		if i := slices.IndexFunc(at, func(address addrs.Address) bool { return slices.Contains(r.pending, address) }); i >= 0 {
			verb := verbOf(r.changes[at[i]])
			if r.does(tfplan.Create, at) && r.does(tfplan.Delete, at) {
				verb = "moves to another resource"
			}
			details, addresses = append(details, note(name+" "+verb)), append(addresses, at...)
		}
	}

	if r.before.Spec.State == kopsfile.Read && r.after.Spec.State == kopsfile.Read && len(r.lines) > 0 {
		r.addToFirstLine(r.after.Spec.Address) // other lines have said all that differs
	}
	if spec := r.after.Spec.Address; slices.Contains(r.pending, spec) && catalog.OnlyCountsAnEdit(r.changes[spec]) {
		r.say(StateStore, "", []Detail{note("kOps's count of edits, metadata.generation, changes")}, spec)
	}
	if spec := r.after.Spec.Address; r.before.Created != r.after.Created && r.before.Created != "" && r.after.Spec.State == kopsfile.Read {
		r.say(StateStore, "", []Detail{note("kOps's date of the spec, metadata.creationTimestamp, changes")}, spec)
	}
	addFile("cluster-completed.spec", r.after.Spec.Address, r.before.Spec.Address)
	if r.before.Kops.State == kopsfile.Read && r.after.Kops.State == kopsfile.Read && r.before.Kops.Content != r.after.Kops.Content {
		version := versionChange("kOps", r.before.Kops.Content, r.after.Kops.Content)
		version.Follows = len(r.lines) > 2 // the title has it
		details, addresses = append(details, version), append(addresses, r.after.Kops.Address)
	} else {
		addFile("kops-version.txt", r.after.Kops.Address, r.before.Kops.Address)
	}
	for _, folder := range words.Union(folders) {
		before, after := manifestIn(r.before.StaticPods, folder), manifestIn(r.after.StaticPods, folder)
		at := slices.Concat(after.Addresses, before.Addresses)
		if !r.isChanged(at...) {
			continue
		}
		if compared, isRead := compareManifests(before.Read(), after.Read()); isRead && before.State.Exists() && after.State.Exists() {
			r.say(StateStore, folder, r.inBrief(folder, compared), at...)
		} else {
			addFile(folder+".yaml", at...)
		}
	}
	r.say(StateStore, "", details, addresses...)
}

func (r *reader) does(action tfplan.Action, to []addrs.Address) bool {
	return slices.ContainsFunc(to, func(address addrs.Address) bool { return r.changes[address].Action == action })
}

func (r *reader) addToFirstLine(address addrs.Address) {
	i := slices.IndexFunc(r.lines, func(line Line) bool {
		return slices.ContainsFunc(line.Details, func(detail Detail) bool { return detail.Kind != StatusKind })
	})
	if i >= 0 && len(r.take(address)) > 0 {
		r.lines[i].Addresses = append(r.lines[i].Addresses, address)
	}
}

// readOthers has a line for each type that is left.
func (r *reader) readOthers() {
	var types []string
	for _, address := range r.pending {
		types = append(types, address.Type)
	}
	for _, resourceType := range words.Union(types) {
		changes := r.takeWhere(func(change tfplan.Change) bool { return change.Address.Type == resourceType })
		var details []Detail
		for i, change := range changes {
			detail := note(model.ShortName(change) + " " + verbOf(change))
			if meaning := catalog.Describe(change); change.Action == tfplan.Update && len(meaning) > 0 {
				detail.Text = model.ShortName(change) + ": " + words.List(meaning, 3)
			}
			detail.Minor = len(changes) > 3 && i >= 2
			details = append(details, detail)
		}
		if len(changes) > 3 {
			details = append(details, Detail{Kind: SummaryKind, Text: fmt.Sprintf("and %d more", len(changes)-2)})
		}
		r.sayOf(Other, resourceType, details, changes)
	}
}

func (r *reader) readInvocations(invocations []tfplan.Invocation) {
	for _, invocation := range invocations {
		r.sayOf(Other, invocation.Address.String(), []Detail{note("is invoked")}, []tfplan.Change{{Address: invocation.Address}})
	}
}

// readEdits has one line for what differs in the configuration, and in no resource's arguments.
func (r *reader) readEdits(plan *tfplan.Plan) {
	var texts []string
	resources := map[string][]string{}
	for _, edit := range plan.Edits {
		text := strings.ToLower(edit.Text[:1]) + edit.Text[1:]
		texts = append(texts, text)
		if strings.HasPrefix(text, "its ") {
			resources[text] = append(resources[text], edit.Address.String())
		}
	}
	details := list.Map(words.Unique(texts), func(text string) Detail {
		if resources[text] != nil {
			return note(words.List(resources[text], 2) + ": " + text)
		}
		return note(text)
	})
	// Outputs mostly follow from a resource, which then says more.
	if len(plan.ChangedOutputs) > 0 && !slices.ContainsFunc(plan.Changes, func(c tfplan.Change) bool { return c.Action != tfplan.NoOp }) {
		details = append(details, note("outputs change: "+words.List(plan.ChangedOutputs, 4)))
	}
	r.say(Terraform, "", details)
}
