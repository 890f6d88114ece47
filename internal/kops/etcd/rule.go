package etcd

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Harm is something that a plan must not do to an etcd disk.
type Harm struct {
	Code diag.Code
	// Allowable is set where a user who means it may allow it: the disk and its data stay.
	Allowable bool
	// Effect completes "Terraform would".
	Effect string
}

// The harms.
var (
	Destroy = Harm{diag.CodeEtcdDestroy, false, "destroy this etcd volume"}
	Replace = Harm{diag.CodeEtcdReplace, false, "replace this etcd volume with a blank one"}
	Forget  = Harm{diag.CodeEtcdForget, false, "drop this etcd volume from the state"}
	Retag   = Harm{diag.CodeEtcdRetag, false, "change a tag by which etcd finds this volume"}
	Shrink  = Harm{diag.CodeEtcdShrink, false, "try to shrink this etcd volume"}
	Update  = Harm{diag.CodeEtcdUpdate, true, "modify this etcd volume"}
	Create  = Harm{diag.CodeEtcdCreate, true, "create a blank etcd volume"}

	harms = []Harm{Destroy, Replace, Forget, Retag, Shrink, Update, Create}
)

// AllowableCodes lists the codes of the harms that --allow accepts.
func AllowableCodes() []diag.Code {
	var codes []diag.Code
	for _, harm := range harms {
		if harm.Allowable {
			codes = append(codes, harm.Code)
		}
	}
	return codes
}

// Concerns reports whether a finding may be about an etcd disk. Reports put such findings first.
func Concerns(finding *diag.Finding) bool {
	isHarm := slices.ContainsFunc(harms, func(harm Harm) bool { return harm.Code == finding.Code })
	isMismatch := finding.Code == diag.CodeEtcdAbsent || finding.Code == diag.CodeEtcdRival
	_, isDiskType := diskTypes[finding.Address.Type]
	return isHarm || isMismatch || isDiskType
}

// HarmOf says what changing one value does to an etcd volume on AWS.
func HarmOf(diff tfplan.Diff) Harm {
	key, isTag := diff.Path.TagKey()
	switch {
	case diff.Replaces:
		return Replace
	case isTag && diskTypes[VolumeType].isRoleTag(key) && diff.Before.IsNull():
		return Update
	case isTag && FindsDiskBy(key):
		return Retag
	case diskTypes[VolumeType].shrinks(diff):
		return Shrink
	default:
		return Update
	}
}

func (t diskType) shrinks(diff tfplan.Diff) bool {
	if string(diff.Path) != t.size {
		return false
	}
	before, _ := attrs.AsText(diff.Before)
	after, _ := attrs.AsText(diff.After)
	from, fromErr := strconv.ParseFloat(before, 64)
	to, toErr := strconv.ParseFloat(after, 64)
	return fromErr == nil && toErr == nil && to < from
}

// retags reports whether etcd may look for other tags than the disk will have.
func (t diskType) retags(change tfplan.Change) bool {
	locating := func(object attrs.Attributes) attrs.Tags {
		tags := t.tagsIn(object)
		maps.DeleteFunc(tags, func(key, _ string) bool { return !t.findsDiskBy(key) })
		return tags
	}
	before, after := locating(change.Before), locating(change.After)
	maps.DeleteFunc(after, func(key, _ string) bool {
		_, wasThere := before[key]
		return t.isRoleTag(key) && !wasThere
	})
	return t.hasUnknownTags(change.After) || !maps.Equal(before, after)
}

// isRetagging picks the differences that make retags true.
func (t diskType) isRetagging(diff tfplan.Diff) bool {
	key, isOneTag := diff.Path.TagKey()
	return slices.Contains(t.tags, string(diff.Path.Root())) && (!isOneTag || t.findsDiskBy(key))
}

// Judge is the etcd rule: whatever a plan does to an etcd disk is an error.
// describe words differences, as far as their values may be shown.
func Judge(change tfplan.Change, describe func([]tfplan.Diff) string) *diag.Finding {
	id := cmp.Or(change.Before.Text("id"), change.Address.String())
	t := diskTypes[change.Address.Type]
	shrinking := change.DiffsWhere(t.shrinks)
	switch {
	case change.Action == tfplan.Delete:
		return diag.Errorf(Destroy.Code, "The plan destroys etcd volume %s, and the cluster's data with it.", id).
			Fixf("Do not apply. If its block was renamed, rebind it:").Run(shell.Ours("import"))
	case change.Action == tfplan.Replace:
		return diag.Errorf(Replace.Code, "The plan replaces etcd volume %s with a blank one%s.", id, change.WhyReplaced(describe)).
			Fixf("Do not apply. Make the cluster spec agree with the live volume, or pin the live values:").Run(shell.Ours("import"))
	case change.Action == tfplan.Forget:
		return diag.Errorf(Forget.Code, "The plan drops etcd volume %s from the state.", id).
			Fixf("Delete the `removed` block, and declare the volume again.")
	case change.Action == tfplan.Create:
		return diag.Errorf(Create.Code, "The plan creates a blank etcd volume, which etcd could take for its disk.").
			Fixf("Unless it is for a new etcd member, adopt the volume that exists:").Run(shell.Ours("import"))
	case t.retags(change):
		how, commands := retagByHand(change, change.DiffsWhere(t.isRetagging))
		return diag.Errorf(Retag.Code, "The plan changes a tag by which etcd finds volume %s: %s.",
			id, describe(change.DiffsWhere(t.isRetagging))).
			Fixf("Do not apply. Generate with the kOps version that last applied, or, if the change is meant, %s", how).
			Run(commands...)
	case len(shrinking) > 0:
		return diag.Errorf(Shrink.Code, "The plan shrinks etcd volume %s: %s. No cloud can do that, so the apply would stop half-way.",
			id, describe(shrinking)).
			Fixf("Set volumeSize of its etcd member in the cluster spec to the live size or more, and generate again.")
	default:
		return diag.Errorf(Update.Code, "The plan modifies etcd volume %s: %s.", id, describe(change.Diffs)).
			Of(t.harmOf(change)...).Fixf("Make the cluster spec agree with the live volume.")
	}
}

// harmOf names an update by its attributes, and by the size that it leads to.
func (t diskType) harmOf(change tfplan.Change) []string {
	roots := list.Map(change.Diffs, func(diff tfplan.Diff) string { return string(diff.Path.Root()) })
	harm := []string{strings.Join(words.Union(roots), "+")}
	if change = change.Redacted(); slices.Contains(roots, t.size) {
		harm = append(harm, change.Before.Text(t.size)+".."+change.After.Text(t.size))
	}
	return harm
}

// JudgeUnknown is for a disk that no source calls etcd's. If its tags are unknown until the apply, it may become
// one, and so counts as one. It returns nil for any other change.
func JudgeUnknown(change tfplan.Change) *diag.Finding {
	t, isDiskType := diskTypes[change.Address.Type]
	if !isDiskType || !t.hasUnknownTags(change.After) {
		return nil
	}
	harm, verb := Create, "creates"
	if change.Action == tfplan.Update {
		harm, verb = Update, "modifies"
	}
	return diag.Errorf(harm.Code, "The plan %s a volume whose tags are unknown until the apply, so it may be etcd's.", verb).
		Fixf("Give its tags values that are known when planning. Or, if it is an etcd volume that exists, adopt it:").
		Run(shell.Ours("import"))
}

// JudgeContainers finds the changes that take an etcd disk along with something else: Azure deletes all that is
// in a resource group, whatever the plan says of each thing.
func (k Known) JudgeContainers(plan *tfplan.Plan) diag.Findings {
	disks := map[string]addrs.Address{} // by resource group
	for _, change := range plan.Changes {
		if group := change.Before.Text("resource_group_name"); group != "" && k.IsChanged(change) {
			disks[strings.ToLower(group)] = change.Address
		}
	}
	var findings diag.Findings
	for _, change := range plan.Changes {
		disk, holdsDisk := disks[strings.ToLower(change.Before.Text("name"))]
		if change.Address.Type == "azurerm_resource_group" && change.Destroys() && holdsDisk {
			findings = append(findings,
				diag.Errorf(Destroy.Code, "The plan deletes this resource group, and etcd volume %s with it.", disk).
					At(change.Address).Fixf("Do not apply. Declare the group as it is."))
		}
	}
	return findings
}

// Kept is the other half of the rule: an etcd volume that was in the state is still there afterwards.
func (k Known) Kept(before, after []tfstate.Entry) diag.Findings {
	type object struct{ resourceType, id string }
	held := map[object]bool{}
	for _, entry := range after {
		if !entry.Address.Data {
			held[object{entry.Address.Type, entry.ID()}] = true
		}
	}
	var findings diag.Findings
	for _, old := range before {
		if k.Holds(old) && !held[object{old.Address.Type, old.ID()}] {
			findings = append(findings, diag.Errorf(Forget.Code, "The adopted state would lack etcd volume %s.", old.ID()).
				At(old.Address).Fixf("Matching should have refused this already; please report it."))
		}
	}
	return findings
}
