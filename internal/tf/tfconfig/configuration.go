// Package tfconfig holds what a Terraform configuration declares. Package config reads it from disk.
package tfconfig

import (
	"maps"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// Configuration is what the Terraform files declare.
type Configuration struct {
	Resources  []Declared             // sorted by address
	Blocks     map[addrs.BlockID]bool // those without instances too
	Providers  []string               // the provider blocks that kOps's resources use, sorted
	Outputs    []string               // of the root module
	Unexpanded []Unexpanded
	Moved      []Moved
	Removed    []string // the addresses of `removed` blocks that forget
	Imported   Imports
}

// Imports are the configuration's own `import` blocks: the ID by the target, or "" if only Terraform can tell it.
type Imports map[addrs.Address]string

// Has reports whether a block imports to an address.
func (i Imports) Has(address addrs.Address) bool {
	_, found := i[address]
	return found
}

// Declared is one resource instance of the configuration.
type Declared struct {
	Address  addrs.Address
	Source   diag.Source
	Provider string // its AWS provider block, such as "aws.files"; empty under other providers

	Dir      string // its module's directory, relative to the root module
	Vendored bool   // the module was downloaded or copied, so a file written there would not last
	Repeated bool   // its block declares other instances too

	Kops bool       // it carries kOps's cluster tag
	Tags attrs.Tags // its own tags, as far as they can be evaluated

	Ignored         IgnoreChanges
	PreventsDestroy bool
	ReplacedBy      []Trigger // its replace_triggered_by
	// SetAfterPins says where an override file that Terraform reads after ours sets an argument, or one of lifecycle.
	SetAfterPins map[string]diag.Source
}

// Trigger is a resource whose change replaces another. With no key, it is every instance of its block.
type Trigger struct {
	Address   addrs.Address
	Attribute string // empty for any change
}

// BlockID returns the block that declares d.
func (d Declared) BlockID() addrs.BlockID {
	return addrs.BlockID{Dir: d.Dir, Type: d.Address.Type, Name: d.Address.Name}
}

// Unexpanded is a module call or resource block whose instances cannot be told without Terraform.
type Unexpanded struct {
	Prefix string
	Reason string
}

// Moved is a `moved` block, with both addresses absolute.
type Moved struct{ From, To string }

// Cluster is a kOps cluster and the provider block that its resources use.
type Cluster struct{ Name, Provider string }

// Clusters lists the clusters that the configuration declares, sorted by name.
// Where one uses several provider blocks, that of its etcd volumes counts.
func (c Configuration) Clusters() []Cluster {
	providers := map[string]string{}
	for _, resource := range c.Resources {
		name := resource.Tags.Cluster()
		_, seen := providers[name]
		if name != "" && (!seen || etcd.IsDisk(resource.Address, resource.Tags)) {
			providers[name] = resource.Provider
		}
	}
	var clusters []Cluster
	for _, name := range slices.Sorted(maps.Keys(providers)) {
		clusters = append(clusters, Cluster{name, providers[name]})
	}
	return clusters
}

// ClusterNames returns the names of the clusters, sorted.
func (c Configuration) ClusterNames() []string {
	var names []string
	for _, cluster := range c.Clusters() {
		names = append(names, cluster.Name)
	}
	return names
}

// OutputDirs returns the directory of each cluster's etcd volumes, where kOps has written its files. It leaves out a
// cluster whose module is a download.
func (c Configuration) OutputDirs() map[string]string {
	dirs := map[string]string{}
	for _, resource := range c.Resources {
		if resource.Kops && !resource.Vendored && etcd.IsDisk(resource.Address, resource.Tags) {
			dirs[resource.Tags.Cluster()] = resource.Dir
		}
	}
	return dirs
}

// TagRules are a provider's default_tags and ignore_tags.
type TagRules struct {
	Defaults        attrs.Tags
	Sensitive       map[string]bool // by the key of a default
	IgnoredKeys     []string
	IgnoredPrefixes []string
}

// Ignores reports whether the provider leaves the tag with this key alone.
func (r TagRules) Ignores(key string) bool {
	startsKey := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
	return startsKey("aws:") || slices.Contains(r.IgnoredKeys, key) || slices.ContainsFunc(r.IgnoredPrefixes, startsKey)
}
