// Package etcd says what an etcd disk is, and what may be done to one. Every other package asks it.
package etcd

import (
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/addrs"
	"github.com/kops-adopt/kops-adopt/internal/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
)

// VolumeType is the resource type of an EBS volume.
const VolumeType = "aws_ebs_volume"

const (
	memberTagPrefix = "k8s.io/etcd/"
	roleTagPrefix   = "k8s.io/role/"
)

// IsDisk reports whether a resource is an etcd disk by any view of its tags: AWS's, the state's, the
// configuration's or a plan's.
func IsDisk(address addrs.Address, views ...attrs.Tags) bool {
	return address.Type == VolumeType && slices.ContainsFunc(views, HasMemberTag)
}

// IsChanged reports whether the resource of a plan's change is an etcd disk.
func IsChanged(change tfplan.Change) bool {
	return change.Address.Type == VolumeType &&
		IsDisk(change.Address, change.Stored.Tags(), change.Before.Tags(), change.After.Tags())
}

// MemberTags returns the keys of the tags that say which etcd member a volume is for, sorted.
func MemberTags(tags attrs.Tags) []string { return tags.KeysUnder(memberTagPrefix) }

// HasMemberTag reports whether etcd could mount a volume with these tags.
func HasMemberTag(tags attrs.Tags) bool { return len(MemberTags(tags)) > 0 }

// FindsDiskBy reports whether etcd finds its disk by the tag with this key.
func FindsDiskBy(key string) bool {
	startsKey := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
	prefixes := []string{memberTagPrefix, roleTagPrefix, attrs.OwnerTagPrefix}
	return key == attrs.ClusterTag || slices.ContainsFunc(prefixes, startsKey)
}
