package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// role is what an instance group is for.
type role int

const (
	nodes role = iota
	controlPlane
	bastion
)

// group is one of kOps's instance groups, with what the plan does to it.
type group struct {
	name, cluster string
	role          role
	scaling       tfplan.Change // its autoscaling group
	template      tfplan.Change // the zero Change if the plan has none for it
}

// groupsOf finds the instance groups, the unchanged ones included.
func groupsOf(plan *tfplan.Plan) []group {
	templates := map[string]tfplan.Change{} // by name and by ID
	for _, change := range plan.Changes {
		if change.Address.Type == catalog.TemplateType && !change.Deposed {
			templates[change.Either("name")], templates[change.Either("id")] = change, change
		}
	}
	delete(templates, "")

	var groups []group
	for _, change := range plan.Changes {
		name := groupOf(change)
		if change.Address.Type != catalog.GroupType || change.Deposed || name == "" {
			continue
		}
		tags := catalog.GroupTags(change.After)
		maps.Copy(tags, catalog.GroupTags(change.Before))
		// kOps gives a template the name of its group, which tells it while it has no ID.
		template := templates[cmp.Or(catalog.TemplateID(change.Before), change.Either("name"))]
		groups = append(groups, group{name, tags[attrs.ClusterTag], roleOf(change.Either("name"), tags), change, template})
	}
	return groups
}

func roleOf(fullName string, tags attrs.Tags) role {
	has := func(role string) bool { return tags["k8s.io/role/"+role] != "" }
	switch {
	case has("control-plane") || has("master") || strings.HasSuffix(fullName, ".masters."+tags[attrs.ClusterTag]):
		return controlPlane
	case has("bastion"):
		return bastion
	default:
		return nodes
	}
}

func groupOf(change tfplan.Change) string {
	return cmp.Or(catalog.InstanceGroup(change.Address.Type, change.Before), catalog.InstanceGroup(change.Address.Type, change.After))
}

// InstanceGroups names the instance group of each resource that is part of one.
func InstanceGroups(plan *tfplan.Plan) map[addrs.Address]string {
	groups := map[addrs.Address]string{}
	for _, change := range plan.Changes {
		if name := groupOf(change); name != "" {
			groups[change.Address] = name
		}
	}
	return groups
}

// running is how many instances the group has now, as far as a plan tells.
func (g group) running() int {
	count, isKnown := g.scaling.Before.Int("desired_capacity")
	if !isKnown {
		count, _ = g.scaling.Before.Int("min_size")
	}
	return count
}

// surviving is how many of those outlast the apply.
func (g group) surviving() int {
	if g.scaling.Destroys() {
		return 0
	}
	count := g.running()
	for _, bound := range []string{"max_size", "desired_capacity"} {
		if most, isKnown := g.scaling.Outcome().Int(bound); isKnown {
			count = min(count, most)
		}
	}
	return count
}

// mayRun reports whether the group can have an instance after the apply.
func (g group) mayRun() bool {
	return g.scaling.Remains() && g.scaling.Outcome().Text("max_size") != "0"
}

// rolls reports whether the group gets a new launch template version. kOps compares versions, not their contents.
func (g group) rolls() bool {
	if !g.scaling.Exists() || g.scaling.Destroys() {
		return false
	}
	makesVersion := func(diff tfplan.Diff) bool { return catalog.RollsNodes(catalog.TemplateType, diff.Path) }
	return g.template.Action == tfplan.Replace ||
		slices.ContainsFunc(g.template.Diffs, makesVersion) ||
		slices.ContainsFunc(g.scaling.Diffs, g.launchesFromAnother)
}

// launchesFromAnother reports whether a group is pointed at something else that exists already.
func (g group) launchesFromAnother(diff tfplan.Diff) bool {
	if diff.Path != catalog.TemplateVersion && diff.Path != catalog.MixedTemplateVersion {
		return diff.Path == "launch_configuration" || catalog.SwapsTemplate(g.scaling)
	}
	resolved := func(version cty.Value) string {
		text, _ := attrs.AsText(version)
		if text == "$Latest" || !version.IsKnown() {
			return g.template.Before.Text("latest_version")
		}
		return text
	}
	from, to := resolved(diff.Before), resolved(diff.After)
	return from != "" && to != "" && from != to
}

func (r *reader) readGroups() {
	isGroup := map[string]bool{}
	for _, g := range r.groups {
		isGroup[g.name] = len(g.phrases()) > 0 || isGroup[g.name]
	}
	// A group's other parts may change by themselves.
	for _, change := range r.rest {
		if name := groupOf(change); name != "" && phraseOfPart(change) != "" {
			isGroup[name] = true
		}
	}
	names, parts := r.takeBy(func(change tfplan.Change) string {
		if name := groupOf(change); isGroup[name] {
			return name
		}
		return ""
	})
	for _, name := range names {
		r.say(Groups, name, r.phrasesOfGroup(name, parts[name]), parts[name])
	}
}

// phrasesOfGroup also covers groups of one name in several clusters, and the parts of one that has no autoscaling group.
func (r *reader) phrasesOfGroup(name string, parts []tfplan.Change) []string {
	var phrases, last []string
	comesOrGoes := false
	for _, g := range r.groups {
		if g.name != name {
			continue
		}
		phrases = append(phrases, g.phrases()...)
		comesOrGoes = comesOrGoes || !g.scaling.Exists() || !g.scaling.Remains()
		if g.rolls() && g.surviving() > 0 {
			last = append(last, words.Count(g.surviving(), "node")+" will need replacing")
		}
	}
	for _, part := range parts {
		if phrase := phraseOfPart(part); phrase != "" && !comesOrGoes && !slices.Contains(phrases, phrase) {
			phrases = append(phrases, phrase)
		}
	}
	return append(phrases, last...)
}

func (g group) phrases() []string {
	scaling, template := g.scaling.Redacted(), g.template.Redacted()
	switch scaling.Action {
	case tfplan.Create:
		types := cmp.Or(strings.Join(catalog.MixedTypes(scaling.After), " or "), template.After.Text("instance_type"), "a type known after apply")
		return []string{"new: " + catalog.Sizes(scaling.After) + " × " + types}
	case tfplan.Delete:
		return []string{"removed, with its " + words.Count(g.running(), "node")}
	case tfplan.Replace:
		return []string{"replaced, and its " + words.Count(g.running(), "node") + " terminated at once"}
	case tfplan.Forget:
		return []string{"no longer managed, and left running"}
	}

	phrases := catalog.Describe(scaling)
	if template.Action == tfplan.Update {
		phrases = append(phrases, catalog.Describe(template)...)
	}
	if lost := g.running() - g.surviving(); lost > 0 {
		phrases = append(phrases, fmt.Sprintf("%d of its %s terminated with no drain", lost, words.Count(g.running(), "node")))
	}
	if len(phrases) == 0 && g.rolls() {
		phrases = append(phrases, "new launch template version")
	}
	return phrases
}

// phraseOfPart is for what the group's own phrases do not cover.
func phraseOfPart(change tfplan.Change) string {
	switch {
	case isCosmetic(change) || change.Address.Type == catalog.GroupType:
		return ""
	case catalog.IsObject(change.Address.Type):
		return "its node configuration " + verbOf(change)
	case change.Address.Type == catalog.TemplateType && change.Action == tfplan.Update:
		return ""
	case change.Address.Type == catalog.TemplateType:
		return "its launch template " + verbOf(change)
	default:
		return "a lifecycle hook " + verbOf(change)
	}
}

// rollingUpdates returns a command for each cluster, with just the groups that need it.
func rollingUpdates(groups []group) []shell.Command {
	names := map[string][]string{}
	for _, g := range groups {
		if g.rolls() && g.surviving() > 0 {
			names[g.cluster] = append(names[g.cluster], g.name)
		}
	}
	var commands []shell.Command
	for _, cluster := range slices.Sorted(maps.Keys(names)) {
		commands = append(commands, rollingUpdate(cluster, names[cluster]...))
	}
	return commands
}

func rollingUpdate(cluster string, groups ...string) shell.Command {
	command := shell.Other("kops", "rolling-update cluster").DataFlag("--name", cluster)
	for _, name := range groups {
		command = command.DataFlag("--instance-group", name)
	}
	return command
}
