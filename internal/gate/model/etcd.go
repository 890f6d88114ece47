package model

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

const keyType = "aws_kms_key"

// etcdCluster returns a cluster's with a name, which it adds if there is none.
func etcdCluster(c *cluster.Cluster, name string) *cluster.Etcd {
	if c.EtcdCluster(name) == nil {
		c.Etcd = append(c.Etcd, &cluster.Etcd{Name: name, Manifests: map[string]kopsfile.File[kopsfile.EtcdManifest]{}})
	}
	return c.EtcdCluster(name)
}

// readMembers knows a member by the tag that its volume had before the apply, so that a retagged one stays a member.
func (s *side) readMembers(clusterOf func(*resource) *cluster.Cluster) {
	taggers := s.family("resource_id", etcd.VolumeType, "aws_ec2_tag")
	for _, r := range s.of(etcd.VolumeType) {
		tags := r.Tags()
		maps.Copy(tags, r.Before.Redacted().Tags())
		for _, seat := range etcd.Seats(tags) {
			members := &etcdCluster(clusterOf(r), seat.Cluster).Members
			for _, name := range words.Union(seat.All, []string{seat.Member}) {
				i := slices.IndexFunc(*members, func(member *cluster.Member) bool { return member.Name == name })
				if i < 0 {
					i, *members = len(*members), append(*members, &cluster.Member{Name: name})
				}
				if name == seat.Member {
					(*members)[i].Volume = s.volume(r, taggers)
					(*members)[i].Volume.Seat = etcd.Member(tags)
				}
			}
		}
	}
}

func (s *side) volume(r *resource, taggers family) *cluster.Volume {
	volume := &cluster.Volume{
		Part: r.part(), Zone: r.text("availability_zone"), Key: s.key(r),
		Tags:     cluster.Value[map[string]string]{Value: r.Tags(), IsKnown: r.Get("tags").IsWhollyKnown()},
		TaggedBy: addressesOf(slices.Concat(taggers.now[r], taggers.before[r])),
	}
	for _, tagger := range taggers.before[r] {
		delete(volume.Tags.Value, tagger.text("key"))
	}
	for _, tagger := range taggers.now[r] {
		key, value := tagger.value("key"), tagger.value("value")
		volume.Tags.Value[key.Value] = value.Value
		volume.Tags.IsKnown = volume.Tags.IsKnown && key.IsKnown && value.IsKnown
	}
	return volume
}

func (s *side) key(volume *resource) *cluster.Key {
	named := s.target(volume, "kms_key_id", keyType)
	key := &cluster.Key{ARN: volume.text("kms_key_id")}
	switch named.state {
	case cluster.Unset:
		return nil
	case cluster.Found, cluster.Gone:
		key.Part = named.resource.part()
		key.Enabled = cluster.Known(named.state == cluster.Found && named.resource.text("is_enabled") != "false")
	default:
		key.Enabled.Value, key.Enabled.IsKnown = s.facts.Keys[named.text]
	}
	return key
}

// etcdVersion takes what etcd-manager reads first, and else where kOps got that from.
func etcdVersion(c *cluster.Cluster, e *cluster.Etcd) string {
	inSpec, _ := c.Spec.Content.At("etcdClusters").ByName()
	version := cmp.Or(e.Spec.Content.Version, kopsfile.Version(inSpec.At(e.Name, "version").Text()))
	for _, g := range c.WithRole(cluster.ControlPlane) {
		version = cmp.Or(version, kopsfile.Version(g.Boot.Content.Spec.At("etcdClusters", e.Name, "version").Text()))
	}
	return version
}
