// Package etcd says what an etcd disk is, and what may be done to one. Every other package asks it.
package etcd

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// VolumeType is the resource type of an EBS volume.
const VolumeType = "aws_ebs_volume"

const memberTagPrefix = "k8s.io/etcd/"

// diskType is how kOps marks etcd's disks on one cloud.
type diskType struct {
	tags     []string // the attributes that hold tags or labels; the first is the one that a configuration sets
	member   string   // how the key starts of the tag that says which etcd member the disk is for
	locating []string // how the keys start of the other tags by which etcd finds it
	role     string   // how the keys of its role tags start. etcd looks for one of them, so another does no harm
	size     string
}

var diskTypes = map[string]diskType{
	VolumeType: {
		tags: []string{"tags", "tags_all"}, size: "size",
		member: memberTagPrefix, role: "k8s.io/role/", locating: []string{"k8s.io/role/", attrs.ClusterTag, attrs.OwnerTagPrefix},
	},
	"google_compute_disk": {
		tags: []string{"labels", "terraform_labels", "effective_labels"}, size: "size",
		member: "k8s-io-etcd-", role: "k8s-io-role-", locating: []string{"k8s-io-role-", "k8s-io-cluster-name"},
	},
	"azurerm_managed_disk": {
		tags: []string{"tags"}, size: "disk_size_gb",
		member: "k8s.io_etcd_", role: "k8s.io_role_", locating: []string{"k8s.io_role_", attrs.ClusterTag, "kubernetes.io_cluster_"},
	},
	"hcloud_volume": {
		tags: []string{"labels"}, size: "size",
		member: "kops.k8s.io/volume-role", locating: []string{"kops.k8s.io/"},
	},
	"scaleway_instance_volume": {
		tags: []string{"tags"}, size: "size_in_gb",
		member: "kops.k8s.io/etcd=", locating: []string{"kops.k8s.io/", "noprefix=kops.k8s.io/"},
	},
	"digitalocean_volume": {
		tags: []string{"tags"}, size: "size",
		member: "etcdCluster-", locating: []string{attrs.ClusterTag, "k8s-index"},
	},
}

func (t diskType) isMemberTag(key string) bool {
	return strings.HasPrefix(strings.TrimPrefix(key, "noprefix="), t.member) // that is how Scaleway's tags start
}

func (t diskType) findsDiskBy(key string) bool {
	startsKey := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
	return t.isMemberTag(key) || slices.ContainsFunc(t.locating, startsKey)
}

func (t diskType) isRoleTag(key string) bool { return t.role != "" && strings.HasPrefix(key, t.role) }

// tagsIn gathers an object's tags. Of a list, each element is a key. A tag whose value is unknown still has its key.
func (t diskType) tagsIn(object attrs.Attributes) attrs.Tags {
	tags := attrs.Tags{}
	for _, attribute := range slices.Backward(t.tags) {
		for _, element := range object.List(attribute) {
			tags[element] = ""
		}
		if value := object.Get(attribute); attrs.IsMap(value) {
			for key, member := range value.AsValueMap() {
				text, isKnown := attrs.AsText(member)
				if tags[key] = text; !isKnown {
					tags[key] = "(unknown)"
				}
			}
		}
	}
	if name, hasName := object.Lookup("name"); hasName {
		tags[attrs.NameTag] = name
	}
	return tags
}

// hasUnknownTags reports whether the object could turn out to have any tag.
func (t diskType) hasUnknownTags(object attrs.Attributes) bool {
	tags := object.Get(t.tags[0])
	return !tags.IsKnown() || attrs.IsList(tags) && !tags.IsWhollyKnown()
}

var (
	// kOps names a disk MEMBER.etcd-NAME.CLUSTER.
	kopsName = regexp.MustCompile(`^[^.]+\.etcd-[^.]+\..`)
	// Its resource has dashes for the dots, which is so easily met by chance that NAME must be one that kOps uses.
	kopsResourceName = regexp.MustCompile(`.-etcd-(main|events|cilium|leases)-.`)
)

// IsDisk reports whether a resource is an etcd disk by any view of its tags, be that AWS's, the state's, the
// configuration's or a plan's: by its member tag, by the name that kOps gave it, or with no name, by its address.
func IsDisk(address addrs.Address, views ...attrs.Tags) bool {
	t, isDiskType := diskTypes[address.Type]
	if !isDiskType {
		return false
	}
	hasName := false
	for _, tags := range views {
		if slices.ContainsFunc(slices.Collect(maps.Keys(tags)), t.isMemberTag) || hasKopsName(tags) {
			return true
		}
		hasName = hasName || tags[attrs.NameTag] != ""
	}
	return !hasName && kopsResourceName.MatchString(address.Name)
}

func hasKopsName(tags attrs.Tags) bool {
	// In a cluster called etcd-test.example.com, a node's own disk is nodes.etcd-test.example.com.
	name, cluster := tags[attrs.NameTag], tags[attrs.ClusterTag]
	_, afterFirstDot, _ := strings.Cut(name, ".")
	return kopsName.MatchString(name) && afterFirstDot != cluster
}

// MemberTags returns the keys of the tags that say which etcd member an EBS volume is for, sorted.
func MemberTags(tags attrs.Tags) []string { return tags.KeysUnder(memberTagPrefix) }

// HasMemberTag reports whether etcd could mount an EBS volume with these tags.
func HasMemberTag(tags attrs.Tags) bool { return len(MemberTags(tags)) > 0 }

// Seat is the place in an etcd cluster that a volume's tag gives it.
type Seat struct {
	Cluster, Member string
	All             []string // the members
}

// Seats returns those of an EBS volume.
func Seats(tags attrs.Tags) []Seat {
	var seats []Seat
	for _, key := range MemberTags(tags) {
		member, all, _ := strings.Cut(tags[key], "/")
		seats = append(seats, Seat{strings.TrimPrefix(key, memberTagPrefix), member, strings.FieldsFunc(all, func(r rune) bool { return r == ',' })})
	}
	return seats
}

// Member names the etcd member that an EBS volume is for, as main/a. It is the same for a volume and its copy.
func Member(tags attrs.Tags) string {
	var members []string
	for _, seat := range Seats(tags) {
		members = append(members, seat.Cluster+"/"+seat.Member)
	}
	return strings.Join(members, ", ")
}

// FindsDiskBy reports whether etcd finds its EBS volume by the tag with this key.
func FindsDiskBy(key string) bool { return diskTypes[VolumeType].findsDiskBy(key) }

// CanBeFound reports whether an EBS volume has a tag of each kind that etcd looks for: a member's, a role's and a cluster's.
func CanBeFound(tags attrs.Tags) bool {
	hasRole := tags["k8s.io/role/master"] == "1" || tags["k8s.io/role/control-plane"] == "1"
	cluster := tags[attrs.ClusterTag]
	return HasMemberTag(tags) && hasRole && tags[attrs.OwnerTag(cluster)] == "owned"
}
