package attrs

import (
	"slices"
	"strings"
)

// The tags that kOps and Kubernetes put on what they make.
const (
	NameTag        = "Name"
	ClusterTag     = "KubernetesCluster"
	RevisionTag    = "kops.k8s.io/revision"
	GroupTag       = "kops.k8s.io/instancegroup"
	ServiceTag     = "kubernetes.io/service-name"
	OwnerTagPrefix = "kubernetes.io/cluster/"
)

// Tags are the tags of an AWS object.
type Tags map[string]string

// OwnerTag is the key of the tag that reads "owned" on the objects of a cluster.
func OwnerTag(cluster string) string { return OwnerTagPrefix + cluster }

// Cluster names the cluster whose resource this is. It is empty for any other resource.
func (t Tags) Cluster() string { return t[ClusterTag] }

// InCluster reports whether either cluster tag names cluster. It does not prove that kOps made the object.
func (t Tags) InCluster(cluster string) bool {
	return t[ClusterTag] == cluster || t[OwnerTag(cluster)] == "owned"
}

// KeysUnder returns the keys that start with prefix, sorted.
func (t Tags) KeysUnder(prefix string) []string {
	var keys []string
	for key := range t {
		if strings.HasPrefix(key, prefix) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
