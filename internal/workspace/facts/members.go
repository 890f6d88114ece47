package facts

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// handle is one way to name a resource: by its ID, its name or its address.
type handle struct{ resourceType, text string }

// ownHandles returns those that name the resource.
func (r resource) ownHandles() []handle {
	var handles []handle
	for _, text := range []string{r.text("id"), r.text("name"), r.address.String()} {
		if text != "" {
			handles = append(handles, handle{r.address.Type, text})
		}
	}
	return handles
}

// usedHandles returns those by which the resource names others.
func (r resource) usedHandles() []handle {
	var handles []handle
	for _, use := range catalog.UsesOf(r.address.Type) {
		for _, name := range use.Names(r.valueAt) {
			handles = append(handles, handle{use.Source, name})
		}
		for _, path := range use.Paths(r.valueAt) {
			for _, target := range r.referencesAt(path) {
				handles = append(handles, handle{use.Source, target.String()})
			}
		}
	}
	return handles
}

// membersOf returns the resources that are part of a cluster. Those have its tag, or one that has uses them, as a
// group does its template, or they use one that has, as an attachment does its role. Of volumes, only etcd's count.
func membersOf(resources []resource) []resource {
	isTagged, isUsedByTagged := map[handle]bool{}, map[handle]bool{}
	for _, r := range resources {
		if r.isTagged {
			mark(isTagged, r.ownHandles())
			mark(isUsedByTagged, r.usedHandles())
		}
	}

	isMember := map[addrs.Address]bool{} // by either side of the plan
	for _, r := range resources {
		switch r.address.Type {
		case etcd.VolumeType:
			isMember[r.address] = r.isEtcd
		case catalog.GroupType: // another's group does not join the cluster by borrowing its template
			isMember[r.address] = r.isTagged
		default:
			isLinked := hasAny(isUsedByTagged, r.ownHandles()) || hasAny(isTagged, r.usedHandles())
			isMember[r.address] = isMember[r.address] || r.isTagged || isLinked
		}
	}
	return slices.DeleteFunc(slices.Clone(resources), func(r resource) bool { return !isMember[r.address] })
}

func mark(set map[handle]bool, handles []handle) {
	for _, h := range handles {
		set[h] = true
	}
}

func hasAny(set map[handle]bool, handles []handle) bool {
	return slices.ContainsFunc(handles, func(h handle) bool { return set[h] })
}
