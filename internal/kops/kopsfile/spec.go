package kopsfile

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
)

// ReadSpec reads cluster-completed.spec, and returns what is under its spec.
func ReadSpec(content string) (*settings.Tree, bool) {
	cluster := document(content)
	spec := cluster.At("spec")
	return spec, cluster.At("kind").Text() == "Cluster" && spec.IsMapping()
}

// ReadCreation reads when the cluster's spec was first stored, from cluster-completed.spec.
func ReadCreation(content string) (string, bool) {
	return document(content).At("metadata", "creationTimestamp").Text(), true
}

var generationLine = regexp.MustCompile(`(?m)^  generation: \d+\r?\n`)

// DifferOnlyInGeneration reports whether two texts of cluster-completed.spec are the same but for metadata.generation.
// That is kOps's count of the spec's edits, so it rises with a revert too. Nothing reads it.
func DifferOnlyInGeneration(before, after string) bool {
	return before != after && generationLine.ReplaceAllString(before, "") == generationLine.ReplaceAllString(after, "")
}

var cnis = strings.Fields("amazonvpc amazonVPC calico canal cilium cni external flannel gce gcp kindnet kopeio kubenet kuberouter lyftvpc romana weave")

// CNI names the network plugin of a spec. The name may be shown.
func CNI(spec *settings.Tree) string {
	for _, key := range spec.At("networking").Keys() {
		if slices.Contains(cnis, key) {
			return strings.ToLower(key)
		}
	}
	return ""
}

// EtcdSpec is etcd-cluster-spec, which tells etcd-manager what to run.
type EtcdSpec struct {
	Members int
	Version string // may be shown
}

// ReadEtcdSpec reads it.
func ReadEtcdSpec(content string) (EtcdSpec, bool) {
	spec := document(content)
	members, _ := strconv.Atoi(spec.At("memberCount").Text())
	version := Version(spec.At("etcdVersion").Text())
	return EtcdSpec{members, version}, version != ""
}
