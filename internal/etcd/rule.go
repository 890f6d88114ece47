package etcd

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tfstate"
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
	Update  = Harm{diag.CodeEtcdUpdate, true, "modify this etcd volume"}
	Create  = Harm{diag.CodeEtcdCreate, true, "create a blank etcd volume"}

	harms = []Harm{Destroy, Replace, Forget, Retag, Update, Create}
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
	return isHarm || isMismatch || finding.Address.Type == VolumeType
}

// HarmOf says what changing one value does to an etcd disk.
func HarmOf(diff tfplan.Diff) Harm {
	key, isTag := diff.Path.TagKey()
	switch {
	case diff.Replaces:
		return Replace
	case isTag && FindsDiskBy(key):
		return Retag
	case diff.Path == "tags": // unknown as a whole, so they could turn out to be anything
		return Retag
	default:
		return Update
	}
}

// Judge is the etcd rule: a plan may do nothing to an etcd disk. It returns nil only for no change.
// describe words differences, as far as their values may be shown.
func Judge(change tfplan.Change, describe func([]tfplan.Diff) string) *diag.Finding {
	id := change.Before.Text("id")
	causing := func(harm Harm) []tfplan.Diff {
		return change.DiffsWhere(func(diff tfplan.Diff) bool { return HarmOf(diff) == harm })
	}
	switch {
	case change.Action == tfplan.NoOp:
		return nil
	case change.Action == tfplan.Delete:
		return diag.Errorf(Destroy.Code, "The plan destroys etcd volume %s, and the cluster's data with it.", id).
			Fixf("Do not apply. If its block was renamed, rebind it:\n  kops-adopt import")
	case change.Action == tfplan.Replace:
		return diag.Errorf(Replace.Code, "The plan replaces etcd volume %s with a blank one%s.", id, change.WhyReplaced(describe)).
			Fixf("Do not apply. Make the cluster spec agree with the live volume, or pin the live values:\n  kops-adopt import")
	case change.Action == tfplan.Forget:
		return diag.Errorf(Forget.Code, "The plan drops etcd volume %s from the state.", id).
			Fixf("Delete the `removed` block, and declare the volume again.")
	case change.Action == tfplan.Create:
		return diag.Errorf(Create.Code, "The plan creates a blank etcd volume, which etcd could take for its disk.").
			Fixf("If the volume exists, run `kops-adopt import`. " +
				"For a new etcd member, pass --allow etcd-create:ADDRESS to check.")
	case len(causing(Retag)) > 0:
		return diag.Errorf(Retag.Code, "The plan changes a tag by which etcd finds volume %s: %s.", id, describe(causing(Retag))).
			Fixf("Do not apply. Generate with the kOps version that last applied, " +
				"or, if the change is meant, make it with `aws ec2 create-tags` first.")
	default:
		return diag.Errorf(Update.Code, "The plan modifies etcd volume %s: %s.", id, describe(change.Diffs)).
			Fixf("Make the cluster spec agree with the live volume. " +
				"If the change is meant, pass --allow etcd-update:ADDRESS to check.")
	}
}

// Kept is the other half of the rule: an etcd volume that was in the state is still there afterwards.
func Kept(before, after []tfstate.Entry) diag.Findings {
	held := map[string]bool{}
	for _, entry := range after {
		if !entry.Address.Data && entry.Address.Type == VolumeType {
			held[entry.ID()] = true
		}
	}
	var findings diag.Findings
	for _, old := range before {
		if !old.Address.Data && IsDisk(old.Address, old.Attributes.Tags()) && !held[old.ID()] {
			findings = append(findings, diag.Errorf(Forget.Code, "The adopted state would lack etcd volume %s.", old.ID()).
				At(old.Address).Fixf("Matching should have refused this already; please report it."))
		}
	}
	return findings
}
