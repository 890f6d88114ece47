package kopsfile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/list"
)

// ReadSpec reads cluster-completed.spec, and returns what is under its spec.
func ReadSpec(content string) (*settings.Tree, bool) {
	cluster := document(content)
	spec := cluster.At("spec")
	return spec, cluster.At("kind").Text() == "Cluster" && spec.IsMapping()
}

// ReadStored reads a cluster or a group as the state store has it, and returns what is under its spec.
func ReadStored(content string) (*settings.Tree, bool) {
	spec := document(content).At("spec")
	return spec, spec.IsMapping()
}

// MeaningOfStored is the same for two texts of a stored spec that differ only in layout, and in what kOps stamps them
// with. It is empty for a text that cannot be read.
func MeaningOfStored(content string) string {
	documents, isRead := settings.Parse(content)
	if !isRead {
		return ""
	}
	unstamped := list.Map(documents, func(d *settings.Tree) *settings.Tree {
		labels := d.At("metadata", "labels").With("kops.k8s.io/cluster", nil) // which kOps adds as it reads a group
		if len(labels.Keys()) == 0 {
			labels = nil
		}
		return d.Put(labels, "metadata", "labels").Put(nil, "metadata", "generation").Put(nil, "metadata", "creationTimestamp")
	})
	return fmt.Sprintf("%x", settings.List(unstamped...).Digest())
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
