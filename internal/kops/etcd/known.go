package etcd

import (
	"maps"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// Known is what sources other than a plan or a state say of disks. Those two may lack the tags: a provider that is
// told to ignore a tag leaves it out of both. The zero Known says nothing.
type Known struct {
	// Tags are the views of the configuration and of AWS.
	Tags map[addrs.Address][]attrs.Tags
	// Guarded are the blocks that our override files guard.
	Guarded []addrs.BlockID
}

// With returns a copy that has one more view of a resource's tags.
func (k Known) With(views map[addrs.Address]attrs.Tags) Known {
	all := map[addrs.Address][]attrs.Tags{}
	maps.Copy(all, k.Tags)
	for address, tags := range views {
		all[address] = append(slices.Clone(all[address]), tags)
	}
	k.Tags = all
	return k
}

// IsDisk reports whether these sources, or further views of its tags, say that a resource is an etcd disk.
func (k Known) IsDisk(address addrs.Address, views ...attrs.Tags) bool {
	// A guard counts in every module: of a block that is gone, nothing tells which module's it was.
	isItsGuard := func(block addrs.BlockID) bool { return block.Type == address.Type && block.Name == address.Name }
	_, isDiskType := diskTypes[address.Type]
	return isDiskType && (slices.ContainsFunc(k.Guarded, isItsGuard) || IsDisk(address, slices.Concat(views, k.Tags[address])...))
}

// IsChanged reports whether the resource of a plan's change is an etcd disk.
func (k Known) IsChanged(change tfplan.Change) bool {
	t, isDiskType := diskTypes[change.Address.Type]
	if !isDiskType {
		return false
	}
	views := []attrs.Tags{t.tagsIn(change.Stored), t.tagsIn(change.Before), t.tagsIn(change.After)}
	return k.IsDisk(change.Address, views...) || k.IsDisk(change.MovedFrom, views...)
}

// Holds reports whether an entry of a state holds an etcd disk, by these sources or further views of its tags.
func (k Known) Holds(entry tfstate.Entry, views ...attrs.Tags) bool {
	t, isDiskType := diskTypes[entry.Address.Type]
	return isDiskType && !entry.Address.Data && k.IsDisk(entry.Address, append(views, t.tagsIn(entry.Attributes))...)
}
