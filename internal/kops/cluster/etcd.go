package cluster

import (
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// Etcd is one etcd cluster, such as main or events.
type Etcd struct {
	Name    string
	Version string // empty if it is not known
	Members []*Member
	Spec    kopsfile.File[kopsfile.EtcdSpec]
	// Manifests go by the control-plane group that runs each. Up to kOps 1.25, one at "" was for all.
	Manifests map[string]kopsfile.File[kopsfile.EtcdManifest]
}

// Member is one member of an etcd cluster.
type Member struct {
	Name   string
	Volume *Volume // nil if the other members' volumes list it, and it has none
}

// Volume is the disk of a member.
type Volume struct {
	Part
	Zone string
	Seat string // its etcd cluster and member, as main/a, by the tags that it had before the change
	Tags Value[map[string]string]
	// TaggedBy are the resources that set its tags from outside.
	TaggedBy []addrs.Address
	Key      *Key // nil without a key of the user's
}

// Key is a KMS key.
type Key struct {
	Part
	ARN     string
	Enabled Value[bool]
}

// Manifest returns the one that a control-plane group runs.
func (e *Etcd) Manifest(group string) kopsfile.File[kopsfile.EtcdManifest] {
	own, shared := e.Manifests[group], e.Manifests[""]
	if own.State.Exists() || own.State == kopsfile.Deleted && !shared.State.Exists() {
		return own
	}
	return shared
}
