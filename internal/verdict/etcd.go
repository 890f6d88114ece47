package verdict

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
)

// judgeEtcd is the etcd rule: a plan may do nothing to an etcd volume.
func judgeEtcd(change tfplan.Change) *model.Finding {
	id := change.Before["id"]
	switch change.Action {
	case tfplan.Delete:
		return model.Errorf(model.CodeEtcdDestroy, "The plan destroys etcd volume %s, and the cluster's data with it.", id).
			Fixf("Do not apply. If its block was renamed, rebind it:\n  kops-adopt import")
	case tfplan.Replace:
		return model.Errorf(model.CodeEtcdReplace, "The plan replaces etcd volume %s with a blank one%s.", id, replacementCause(change)).
			Fixf("Do not apply. Make the cluster spec agree with the live volume, or pin the live values:\n  kops-adopt import")
	case tfplan.Forget:
		return model.Errorf(model.CodeEtcdForget, "The plan drops etcd volume %s from the state.", id).
			Fixf("Delete the `removed` block, and declare the volume again.")
	case tfplan.Create:
		return model.Errorf(model.CodeEtcdCreate, "The plan creates a blank etcd volume, which etcd could take for its disk.").
			Fixf("If the volume exists, run `kops-adopt import`. For a new etcd member, pass --allow etcd-create:ADDRESS to check.")
	default:
		return judgeEtcdUpdate(change)
	}
}

// Kept is the other half of the rule: an etcd volume that was in the state is still there afterwards.
func Kept(before, after []model.Entry) model.Findings {
	var findings model.Findings
	for _, old := range before {
		id := old.Attributes["id"]
		holdsIt := func(e model.Entry) bool {
			return !e.Address.Data && e.Address.Type == model.VolumeType && e.Attributes["id"] == id
		}
		if holdsIt(old) && model.IsEtcdVolume(old.Address.Type, old.Attributes.Tags()) && !slices.ContainsFunc(after, holdsIt) {
			findings = append(findings, model.Errorf(model.CodeEtcdForget, "The adopted state would lack etcd volume %s.", id).At(old.Address).
				Fixf("Matching should have refused this already; please report it."))
		}
	}
	return findings
}

func judgeEtcdUpdate(change tfplan.Change) *model.Finding {
	id := change.Before["id"]
	retags := slices.DeleteFunc(slices.Clone(change.Diffs), func(diff tfplan.Diff) bool {
		key, isTag := diff.Path.TagKey()
		// Tags that are unknown as a whole could turn out to be anything.
		return diff.Path != "tags" && (!isTag || !model.LocatesEtcd(key))
	})
	if len(retags) > 0 {
		return model.Errorf(model.CodeEtcdRetag, "The plan changes a tag by which etcd finds volume %s: %s.", id, describe(change, retags)).
			Fixf("Do not apply. Generate with the kOps version that last applied, or, if the change is meant, make it with `aws ec2 create-tags` first.")
	}
	return model.Errorf(model.CodeEtcdUpdate, "The plan modifies etcd volume %s: %s.", id, describe(change, change.Diffs)).
		Fixf("Make the cluster spec agree with the live volume. If the change is meant, pass --allow etcd-update:ADDRESS to check.")
}
