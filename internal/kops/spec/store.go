package spec

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/list"
)

// The keys below a cluster's folder under which kOps's state store has its spec.
const (
	ClusterKey   = "config"
	GroupsFolder = "instancegroup/"
	OthersKey    = "clusteraddons/default"
)

// Store lays the spec out as the state store has it, by key. The SSH key is none of it: kOps keeps that with the keys.
func (s Spec) Store() map[string]string {
	store := map[string]string{}
	var others []string
	for _, d := range s.Documents {
		switch d.Kind() {
		case ClusterKind:
			store[ClusterKey] = d.YAML()
		case GroupKind:
			store[GroupsFolder+d.Name()] = d.Put(settings.Scalar(s.Cluster().Name()), "metadata", "labels", ClusterLabel).YAML()
		case SSHKeyKind:
		default:
			others = append(others, d.YAML())
		}
	}
	if len(others) > 0 {
		store[OthersKey] = strings.Join(others, "---\n")
	}
	return store
}

// With returns the spec with each document as a function makes it.
func (s Spec) With(edit func(Document) *settings.Tree) Spec {
	return Spec{list.Map(s.Documents, func(d Document) Document { return Document{edit(d), d.File} })}
}

// Find returns the document of the same kind and name as another, or the zero Document.
func (s Spec) Find(other Document) Document {
	return cmp.Or(list.Where(s.OfKind(other.Kind()), func(d Document) bool { return d.Name() == other.Name() })...)
}

// Converted matches the paths, each after a dot, that kOps accepts and then drops or writes under another name.
var Converted = regexp.MustCompile(`\.(masterInternalName|configStore|` +
	`topology\.(masters|nodes)|bastion\.idleTimeoutSeconds|` +
	`kubeDNS\.(image|replicas)|externalDns\.disable|enableEtcdTLS|enableTLSAuth|disableTxChecksumOffloading|` +
	`containerRuntime|docker|serviceOIDCProvider|awsEBSCSIDriver\.enabled|` +
	`calico\.(majorVersion|crossSubnet)|(additional|external)Policies\.control-plane)(\.|$)`)

// Choice matches the paths at which an empty mapping says something, as networking.calico does.
var Choice = regexp.MustCompile(`\.(networking|authorization|authentication|api)\.\w+$`)

// Dropped is a setting that kOps has not kept.
type Dropped struct {
	In Document
	settings.Difference
}

// IsZero reports whether kOps may have left the setting out only because it is false or 0.
func (d Dropped) IsZero() bool { return nonZero[settings.Canonical(d.Before.Text())] != "" }

var nonZero = map[string]string{"false": "true", "0": "1"}

// DroppedBy returns what the spec sets, and kOps's own reading of it lacks.
func (s Spec) DroppedBy(kept Spec) []Dropped {
	var dropped []Dropped
	for _, d := range slices.Concat(s.OfKind(ClusterKind), s.OfKind(GroupKind)) {
		other := kept.Find(d)
		if other.At("apiVersion").Text() != d.At("apiVersion").Text() {
			continue // which has other names
		}
		for _, difference := range settings.Diff(d.Tree, other.Tree) {
			value, path := difference.Before, "."+difference.Path.Setting()
			saysNothing := value.IsScalar() && value.Text() == "" || value.IsMapping() && !Choice.MatchString(path)
			if difference.After == nil && !saysNothing && !Converted.MatchString(path) {
				dropped = append(dropped, Dropped{d, difference})
			}
		}
	}
	return dropped
}

// WithoutZeros returns the spec with true for false and 1 for 0 in some settings. kOps then keeps those that it knows.
func (s Spec) WithoutZeros(zeros []Dropped) Spec {
	return s.With(func(d Document) *settings.Tree {
		tree := d.Tree
		for _, zero := range zeros {
			if zero.In == d {
				tree = tree.PutAlong(settings.Scalar(nonZero[settings.Canonical(zero.Before.Text())]), zero.Path)
			}
		}
		return tree
	})
}
