package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

func (r *reader) readGroups() {
	for _, group := range r.allGroups {
		before, after := r.before.Group(group.Name), r.after.Group(group.Name)
		var details []Detail
		var addresses []addrs.Address
		switch {
		case before == nil:
			details, addresses = []Detail{r.newGroup(after)}, after.Addresses
		case after == nil:
			details, addresses = []Detail{removedGroup(before)}, before.Addresses
		default:
			details, addresses = r.compareGroups(groupPair{before, after}), slices.Concat(before.Addresses, after.Addresses)
		}
		r.say(Groups, group.Name, details, addresses...)
	}
}

func (r *reader) newGroup(g *cluster.Group) Detail {
	facts := &NewGroup{Types: g.TypeNames(), Zones: g.Zones().Value, Spot: g.IsSpot(), Karpenter: g.Karpenter}
	for _, taint := range r.after.Settings(g).At("kubelet", "taints").Texts() {
		shown, mayShow := settings.Show(taint, "kubelet", "taints")
		facts.Taints = append(facts.Taints, map[bool]string{true: shown, false: settings.Withheld}[mayShow])
	}

	text := "new"
	switch {
	case g.Karpenter:
		text += ", run by Karpenter"
	case g.Scaling != nil:
		facts.Min, facts.Max = g.Scaling.Min.Value, g.Scaling.Max.Value
		text += ": " + g.Scaling.String() + " × " + cmp.Or(strings.Join(facts.Types, " or "), "a type known after apply")
	}
	if facts.Spot {
		text += ", spot"
	}
	if len(facts.Zones) > 0 {
		text += ", in " + words.List(facts.Zones, 6)
	}
	if template := g.Template.To; template != nil {
		facts.Image, facts.ImageName = template.Image.ID, template.Image.Name
		text += ", image " + template.Image.String()
	}
	if len(facts.Taints) > 0 {
		text += ", tainted " + words.List(facts.Taints, 6)
	}
	return Detail{Kind: NewGroupKind, Text: text, NewGroup: facts}
}

func removedGroup(g *cluster.Group) Detail {
	if g.Scaling == nil {
		return note("removed")
	}
	return note("removed, with its " + words.Count(g.Scaling.Instances(), "node"))
}

func (r *reader) compareGroups(pair groupPair) []Detail {
	before, after := pair.before, pair.after
	if !r.isChanged(slices.Concat(before.Addresses, after.Addresses)...) {
		return nil
	}
	details := slices.Concat(r.compareScaling(pair), compareMachines(pair), r.compareBoot(pair), r.nodeSettings(pair))
	for _, address := range slices.Concat(before.Addresses, after.Addresses) {
		if slices.Contains(r.pending, address) {
			details = append(details, notes(r.restOfPart(r.changes[address], pair))...)
		}
	}

	switch nodes := cluster.Surviving(pair.before, pair.after); {
	case after.Karpenter && r.isChanged(after.Config.Address, after.Boot.Address):
		details = append(details, Detail{Kind: RollKind, Text: "Karpenter replaces its nodes by itself, right after the apply"})
	case after.Outdates && nodes > 0:
		details = append(details, Detail{Kind: RollKind, Nodes: nodes, Text: needReplacing(nodes)})
	case after.Outdates:
		details = append(details, note("new launch template version"))
	case len(details) == 0 && r.isChanged(after.Config.Address):
		details = append(details, note("its node configuration changes"))
	}
	if after.Outdates && after.Scaling.HasWarmPool && before.Scaling != nil && before.Scaling.HasWarmPool {
		details = append(details, Detail{Kind: RollKind, Text: "the instances of its warm pool will need replacing"})
	}
	return uniqueDetails(details)
}

func needReplacing(nodes int) string { return words.Count(nodes, "node") + " will need replacing" }

func (r *reader) compareScaling(pair groupPair) []Detail {
	before, after := pair.before.Scaling, pair.after.Scaling
	switch {
	case before == nil && after == nil:
		return nil
	case before == nil:
		return []Detail{r.newGroup(pair.after)}
	case after == nil:
		return []Detail{removedGroup(pair.before)}
	case r.changes[after.Address].Action == tfplan.Forget:
		return []Detail{note("no longer managed, and left running")}
	case after.Fresh:
		return []Detail{note("replaced, and its " + words.Count(before.Instances(), "node") + " terminated at once")}
	}

	var details []Detail
	if from, to := before.String(), after.String(); from != to {
		details = append(details, Detail{Kind: SettingKind, Name: "size", From: from, To: to, Text: "size " + to + " (was " + from + ")"})
	}
	if lost := before.Instances() - cluster.Surviving(pair.before, pair.after); lost > 0 {
		details = append(details, note(fmt.Sprintf("%d of its %s terminated with no drain", lost, words.Count(before.Instances(), "node"))))
	}
	if joined, left := compareRefs(before.Subnets, after.Subnets); len(joined)+len(left) > 0 {
		details = append(details, movement("subnets", "subnet ", joined, left))
	}
	joined, left := compareRefs(before.Targets, after.Targets)
	joinedClassic, leftClassic := compareRefs(before.Balancers, after.Balancers)
	if joined, left = append(joined, joinedClassic...), append(left, leftClassic...); len(joined)+len(left) > 0 {
		details = append(details, movement("load_balancers", "", joined, left))
	}
	return details
}

// compareRefs does not say that something foreign is left, where a part of the list is unknown and may well hold it.
func compareRefs[T any](before, after cluster.Refs[T]) (joined, left []string) {
	if after.Any(cluster.Unknown) {
		before = slices.DeleteFunc(slices.Clone(before), func(ref cluster.Ref[T]) bool { return ref.State == cluster.Foreign })
	}
	return words.Compare(before.Names(), after.Names())
}

func movement(name, noun string, joined, left []string) Detail {
	detail := Detail{Kind: SettingKind, Name: name, Added: joined, Removed: left}
	switch {
	case len(left) == 0:
		detail.Text = "joins " + noun + words.List(joined, 3)
	case len(joined) == 0:
		detail.Text = "leaves " + noun + words.List(left, 3)
	default:
		detail.Text = "leaves " + noun + words.List(left, 3) + " for " + words.List(joined, 3)
	}
	return detail
}

func compareMachines(pair groupPair) []Detail {
	before, after := pair.before.Template.To, pair.after.Template.To
	if before == nil || after == nil {
		return nil
	}
	var details []Detail
	if before.Address != after.Address && !after.Fresh {
		details = append(details, note("moves to the launch template "+after.Name))
	}
	if from, to := strings.Join(pair.before.TypeNames(), ", "), strings.Join(pair.after.TypeNames(), ", "); from != to {
		details = append(details, valueChange("instance_type", "", cmp.Or(from, "no type"), cmp.Or(to, "no type, or one known after apply")))
	} else if before.Type.Name != after.Type.Name {
		details = append(details, note("its template's type, which the group's own list overrides, becomes "+cmp.Or(after.Type.Name, "none")))
	}
	if before.Image.ID != after.Image.ID {
		details = append(details, Detail{
			Kind: MachineKind, Name: after.Image.Name, From: before.Image.ID, To: after.Image.ID,
			Text: "image " + before.Image.String() + " -> " + after.Image.String(),
		})
	}
	if len(before.Disks) > 0 && len(after.Disks) > 0 && before.Disks[0].GiB != after.Disks[0].GiB {
		details = append(details, valueChange("root_volume_size", "root volume ", sizeOf(before.Disks[0]), sizeOf(after.Disks[0])))
	}
	if market := map[bool]string{true: "spot", false: "on demand"}; pair.before.IsSpot() != pair.after.IsSpot() {
		details = append(details, valueChange("market", "", market[pair.before.IsSpot()], market[pair.after.IsSpot()]))
	}
	return details
}

func sizeOf(disk cluster.Disk) string {
	if !disk.GiB.IsKnown {
		return "the image's size"
	}
	return fmt.Sprint(disk.GiB.Value, " GiB")
}

// inTheValue are the attributes that the comparisons above cover.
var inTheValue = strings.Fields(`min_size max_size launch_template launch_configuration vpc_zone_identifier availability_zones
	load_balancers target_group_arns traffic_source image_id instance_type user_data latest_version default_version`)

// restOfPart words the changes of a group's resource that the cluster's value has nothing for.
func (r *reader) restOfPart(change tfplan.Change, pair groupPair) []string {
	isScaling := change.Address.Type == catalog.GroupType
	switch {
	case isCosmetic(change) || catalog.IsObject(change.Address.Type) || isScaling && change.Action != tfplan.Update:
		return nil
	case change.Address.Type == catalog.HookType:
		return []string{"a lifecycle hook " + verbOf(change)}
	case !isScaling && change.Address != pair.before.Template.Address && change.Address != pair.after.Template.Address:
		return []string{strings.ReplaceAll(strings.TrimPrefix(change.Address.Type, "aws_"), "_", " ") + " " + change.Address.Name + " " + verbOf(change)}
	case change.Action != tfplan.Update && pair.before.Template.To != nil && pair.after.Template.To != nil &&
		pair.before.Template.Address != pair.after.Template.Address:
		return nil // compareMachines has said that the group moves
	case change.Action != tfplan.Update:
		return []string{"its launch template " + verbOf(change)}
	}
	change.Diffs = change.DiffsWhere(func(diff tfplan.Diff) bool {
		isTemplateOrTypes := diff.Path.Within("mixed_instances_policy[0].launch_template")
		return !slices.Contains(inTheValue, string(diff.Path.Root())) && !isTemplateOrTypes && diff.Path != "block_device_mappings[0].ebs[0].volume_size"
	})
	return catalog.Describe(change)
}
