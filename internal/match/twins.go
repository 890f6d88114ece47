package match

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// clusterVolumes asks for all the volumes of a declared resource's cluster.
func clusterVolumes(declared *tfconfig.Declared) cloud.Listing {
	return cloud.Listing{Provider: declared.Provider, Source: etcd.VolumeType, Scope: cloud.Scope{Parent: declared.Tags[attrs.ClusterTag]}}
}

func isAttached(volume cloud.Object) bool {
	return volume.Attachment != "" && volume.Attachment != cloud.Detached
}

// twinInUse returns the volume that etcd runs on in place of the bound one, as after a restore from a snapshot.
func twinInUse(declared *tfconfig.Declared, boundID string, volumes []cloud.Object) (cloud.Object, bool) {
	member := etcd.Member(declared.Tags)
	inUse := only(volumes, func(volume cloud.Object) bool { return etcd.Member(volume.Tags) == member && isAttached(volume) })
	isBound := func(volume cloud.Object) bool { return volume.ID == boundID }
	if member == "" || len(inUse) == 0 || slices.ContainsFunc(inUse, isBound) {
		return cloud.Object{}, false
	}
	return meeting(inUse, nil)[0], true
}

// rebind refuses a binding to another volume than the one in use. The entry is nil if only --bind has made it.
func rebind(declared *tfconfig.Declared, entry *tfstate.Entry, boundID string, inUse cloud.Object) *diag.Finding {
	var commands []shell.Command
	if name := declared.Tags[attrs.NameTag]; inUse.Tags[attrs.NameTag] != name {
		commands = append(commands, etcd.Volume{Region: inUse.Region, ID: inUse.ID}.SetTag(attrs.NameTag, name))
	}
	binder := "is about to be bound to"
	if entry != nil {
		binder = "is bound to"
		commands = append(commands, stateRm(entry.Address))
	}
	commands = append(commands, bindCommand(declared.Address, inUse.ID))
	return diag.Errorf(diag.CodeEtcdRival, "etcd runs on %s, which is attached to %s. This address %s %s, which etcd does not use.",
		inUse.ID, inUse.Attachment, binder, boundID).At(declared.Address).
		Fixf("Leave the etcd tags of %s as they are, and bind it. This deletes nothing in AWS:", inUse.ID).Run(commands...)
}

func bindCommand(address addrs.Address, id string) shell.Command {
	return shell.Ours("import").With(shell.Arg{Flag: "--bind", Name: shell.Name(address.String() + "="), Data: id})
}

// refuseTwinInUse reports whether it has refused the row.
func (r *reconciler) refuseTwinInUse(row *Resource) bool {
	boundID := row.ID
	if row.Entry != nil {
		boundID = row.Entry.ID()
	}
	if !row.Etcd || boundID == "" {
		return false
	}
	volumes := r.inventory[clusterVolumes(row.Declared)].Objects
	inUse, found := twinInUse(row.Declared, boundID, volumes)
	if found {
		row.Status, row.ID, row.Evidence = StatusConflict, boundID, "etcd runs on another volume"
		row.Candidates = nil
		for _, volume := range meeting(volumes, nil) {
			if volume.ID == boundID || volume.ID == inUse.ID {
				row.Candidates = append(row.Candidates, candidateOf(volume))
			}
		}
		r.add(rebind(row.Declared, row.Entry, boundID, inUse))
	}
	return found
}

// ambiguous prints a command for each candidate, or if only one volume is attached, for that.
func ambiguous(address addrs.Address, candidates []cloud.Object) *diag.Finding {
	finding := diag.Errorf(diag.CodeAmbiguous, "%d live objects fit it: %s.", len(candidates), idsOf(candidates)).At(address)
	if attached := only(candidates, isAttached); address.Type == etcd.VolumeType && len(attached) == 1 {
		return finding.Fixf("Only %s is attached, to %s. If that is the one in use, name it:", attached[0].ID, attached[0].Attachment).
			Run(bindCommand(address, attached[0].ID))
	}
	var commands []shell.Command
	for _, candidate := range candidates {
		commands = append(commands, bindCommand(address, candidate.ID))
	}
	return finding.Fixf("Find out which one is in use, and name it with one of these:").Run(commands...)
}
