package model

import (
	"slices"
	"strings"
)

// The tags that kOps and Kubernetes put on what they make.
const (
	NameTag     = "Name"
	ClusterTag  = "KubernetesCluster"
	RevisionTag = "kops.k8s.io/revision"
	ServiceTag  = "kubernetes.io/service-name"

	ownerTagPrefix = "kubernetes.io/cluster/"
	etcdTagPrefix  = "k8s.io/etcd/"
	roleTagPrefix  = "k8s.io/role/"
)

// VolumeType is the resource type of an EBS volume.
const VolumeType = "aws_ebs_volume"

// Tags are the tags of an AWS object.
type Tags map[string]string

// OwnerTag is the key of the tag that reads "owned" on the objects of a cluster.
func OwnerTag(cluster string) string { return ownerTagPrefix + cluster }

// InCluster reports whether either cluster tag names cluster. It does not prove that kOps made the object.
func (t Tags) InCluster(cluster string) bool {
	return t[ClusterTag] == cluster || t[OwnerTag(cluster)] == "owned"
}

// EtcdKeys returns the keys of the k8s.io/etcd/* tags, sorted.
func (t Tags) EtcdKeys() []string {
	var keys []string
	for key := range t {
		if strings.HasPrefix(key, etcdTagPrefix) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// IsEtcdVolume is the definition of an etcd volume: a volume with a k8s.io/etcd/* tag in any view of it,
// be that AWS, the state or the configuration.
func IsEtcdVolume(resourceType string, views ...Tags) bool {
	return resourceType == VolumeType && slices.ContainsFunc(views, func(t Tags) bool { return len(t.EtcdKeys()) > 0 })
}

// LocatesEtcd reports whether etcd finds its disk by the tag with this key.
func LocatesEtcd(key string) bool {
	return key == ClusterTag || strings.HasPrefix(key, etcdTagPrefix) ||
		strings.HasPrefix(key, ownerTagPrefix) || strings.HasPrefix(key, roleTagPrefix)
}
