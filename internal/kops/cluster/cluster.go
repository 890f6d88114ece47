// Package cluster is a kOps cluster as one plain value, at one moment: before a change, or after it.
// References are resolved, so nothing that reads the value handles an ID or a resource type.
package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// Cluster is one cluster. One with no Name holds what belongs to none.
type Cluster struct {
	Name    string
	Kops    kopsfile.File[string]
	Spec    kopsfile.File[*settings.Tree]
	Channel kopsfile.File[kopsfile.Channel]
	// Stored is the spec as its owners wrote it. It is Missing unless generate has Terraform store it.
	Stored  kopsfile.File[*settings.Tree]
	Created string   // when its spec was first stored
	Objects []Object // all of its files in S3

	Etcd   []*Etcd // sorted by name, as are all the lists below
	Groups []*Group
	Addons []*Manifest
	// StaticPods are the manifests of the control plane, but for etcd's.
	StaticPods []*Manifest

	Balancers      []*Balancer
	Records        []*Record
	SecurityGroups []*SecurityGroup
	Roles          []*Role
}

// Pair is a cluster before and after a change.
type Pair struct{ Before, After *Cluster }

// DeletedClassicBalancers returns the API's classic load balancers that the change deletes.
func (p Pair) DeletedClassicBalancers() []*Balancer {
	return slices.DeleteFunc(p.Before.APIBalancers(), func(old *Balancer) bool {
		stays := slices.ContainsFunc(p.After.Balancers, func(balancer *Balancer) bool { return balancer.Address == old.Address })
		return stays || !old.IsClassic
	})
}

// Object is a file in S3.
type Object struct {
	Address addrs.Address
	Kind    kopsfile.Kind
	Bucket  string
	ACL     string
}

// IsMadeAnew reports whether the two sides are different clusters of one name. kOps also stamps a spec anew that is
// stored without a date, so the keys have to differ too: no rotation changes all of them in one step.
func (p Pair) IsMadeAnew() bool {
	before, _ := p.Before.Keysets()
	after, _ := p.After.Keysets()
	for name, keyset := range before {
		if keyset.Primary == after[name].Primary || slices.Contains(after[name].Trusted, keyset.Primary) {
			return false
		}
	}
	return p.Before.Created != p.After.Created && p.Before.Created != "" && p.After.Created != ""
}

// ChangesKops reports whether another version of kOps has written the files.
func (p Pair) ChangesKops() bool {
	isOtherNodeup := func(after *Group) bool {
		before := p.Before.Group(after.Name)
		return before != nil && before.Boot.Content.Nodeup != after.Boot.Content.Nodeup && after.Boot.Content.Nodeup == p.After.Kops.Content
	}
	return p.Before.Kops.Content != p.After.Kops.Content || slices.ContainsFunc(p.After.Groups, isOtherNodeup) || p.changesKopsImages()
}

// changesKopsImages tells a new kOps by two programs of its own that move together, where its version is not at hand.
func (p Pair) changesKopsImages() bool {
	tagsOf := func(c *Cluster) (controller, healthCheck string) {
		pod := find(c.StaticPods, func(pod *Manifest) bool { return pod.Name == "kube-apiserver-healthcheck" })
		return c.Addon(Controller).firstTag(), pod.firstTag()
	}
	wasController, wasHealthCheck := tagsOf(p.Before)
	controller, healthCheck := tagsOf(p.After)
	return controller == healthCheck && controller != wasController && healthCheck != wasHealthCheck
}

// Manifest is a file of Kubernetes objects.
type Manifest struct {
	Name   string
	Folder string // an add-on's, by which the channel lists it
	// An add-on's key may change with its version, and the resource with it.
	Addresses []addrs.Address
	State     kopsfile.State // Opaque stands for Read too, until Read is called
	// Read is put off, since the largest manifest takes longer to read than all else.
	Read func() kopsfile.File[kopsfile.Manifest]
}

// firstTag is that of the manifest's first image. It takes a nil manifest.
func (m *Manifest) firstTag() string {
	if m == nil {
		return ""
	}
	for _, image := range m.Read().Content.Images {
		return image.Tag
	}
	return ""
}

// Addon returns the one with a name, or nil.
func (c *Cluster) Addon(name string) *Manifest {
	return find(c.Addons, func(addon *Manifest) bool { return addon.Name == name })
}

// Group returns the one with a name, or nil.
func (c *Cluster) Group(name string) *Group {
	return find(c.Groups, func(group *Group) bool { return group.Name == name })
}

// EtcdCluster returns the one with a name, or nil.
func (c *Cluster) EtcdCluster(name string) *Etcd {
	return find(c.Etcd, func(etcd *Etcd) bool { return etcd.Name == name })
}

// WithRole returns the groups that have one of some roles.
func (c *Cluster) WithRole(roles ...GroupRole) []*Group {
	return slices.DeleteFunc(slices.Clone(c.Groups), func(group *Group) bool { return !slices.Contains(roles, group.Role) })
}

// APIBalancers returns the load balancers in front of the API.
func (c *Cluster) APIBalancers() []*Balancer {
	return slices.DeleteFunc(slices.Clone(c.Balancers), func(balancer *Balancer) bool { return balancer.Name != "api" })
}

// NewAPIBalancer returns the one that a change makes, or nil.
func (c *Cluster) NewAPIBalancer() *Balancer {
	return find(c.APIBalancers(), func(balancer *Balancer) bool { return balancer.Fresh })
}

// UsesGossip reports whether the nodes find the API by gossip, which kOps 1.37 has removed.
func (c *Cluster) UsesGossip() bool {
	return strings.HasSuffix(c.Name, ".k8s.local") && !c.HasNoDNS()
}

// HasNoDNS reports whether the spec says that the nodes find the API by its addresses.
func (c *Cluster) HasNoDNS() bool {
	return c.Spec.Content.At("topology", "dns", "type").Text() == "None"
}

// LacksAPIAddresses reports whether a group has to find the API by the addresses of its load balancer, and is given
// none. kOps writes those that it finds in AWS, so they are missing from the files that first declare the balancer.
func (c *Cluster) LacksAPIAddresses(group *Group) bool {
	script := group.Boot.Content
	needsThem := group.Role == Worker && (c.HasNoDNS() || c.UsesGossip() && len(script.ConfigServers) > 0)
	return needsThem && group.Boot.State == kopsfile.Read && !group.HasAPIAddresses()
}

// KopsThatFindsAddresses is the first whose Terraform files have the load balancer's addresses in any VPC. Earlier ones
// look for them by the VPC's ID, which they know only if the spec names an existing VPC.
const KopsThatFindsAddresses = "1.36.3"

// NeverGetsAddresses reports whether the kOps that wrote the files will not find the load balancer's addresses, however
// often it writes them again.
func (c *Cluster) NeverGetsAddresses() bool {
	isEarlier := c.Kops.State == kopsfile.Read && !kopsfile.IsAtLeast(c.Kops.Content, KopsThatFindsAddresses)
	hasOwnVPC := c.Spec.State == kopsfile.Read && c.Spec.Content.At("networkID") == nil
	return isEarlier && hasOwnVPC
}

// InternalRecord returns the record by which the nodes find the API's load balancer, or nil. Most clusters have none
// under Terraform: dns-controller keeps the name pointed at the control plane's instances.
func (c *Cluster) InternalRecord() *Record {
	return find(c.Records, func(record *Record) bool { return record.Name == "api.internal" && record.Alias.To != nil })
}

// PublicName is the API's name in a hosted zone.
func (c *Cluster) PublicName() string {
	return cmp.Or(c.Spec.Content.At("masterPublicName").Text(), "api."+c.Name)
}

// Entrances returns the security groups that the API's clients meet: those of its load balancers and its servers.
func (c *Cluster) Entrances() []*SecurityGroup {
	var groups []*SecurityGroup
	for _, balancer := range c.APIBalancers() {
		groups = append(groups, balancer.SecurityGroups.Found()...)
	}
	for _, g := range c.WithRole(ControlPlane, APIServer) {
		groups = append(groups, g.SecurityGroups().Found()...)
	}
	return groups
}

// HasDNS reports whether the API has a name in a hosted zone.
func (c *Cluster) HasDNS() bool { return !c.UsesGossip() && !c.HasNoDNS() }

// Settings returns all that a group's nodes are told. kOps has moved sections from the spec to the boot script and
// on to the node configuration, so each counts only where a later place lacks it.
func (c *Cluster) Settings(group *Group) *settings.Tree {
	sections := c.Spec.Content.Members()
	if group.Role == ControlPlane && sections["masterKubelet"] != nil {
		sections["kubelet"] = sections["masterKubelet"]
	}
	if group.Boot.Content.Spec != nil {
		ofBootScript := group.Boot.Content.Spec.Members()
		delete(ofBootScript, "etcdClusters") // in a form of its own
		maps.Copy(sections, ofBootScript)
	}
	if config, isRead := group.Runs(); isRead {
		maps.Copy(sections, config.Settings.Members())
	}
	delete(sections, "masterKubelet")
	return settings.Mapping(sections)
}

// Told returns what a group's nodes are told before and after, in the sections that either side has for them.
// It is nil where a side cannot be read.
func (p Pair) Told(before, after *Group, changesKops bool) (was, is *settings.Tree) {
	earlier, wasRead := before.Runs()
	later, isRead := after.Runs()
	if !wasRead || !isRead {
		return nil, nil
	}
	own := func(g *Group, config kopsfile.NodeConfig) []string {
		return append(config.Settings.Keys(), g.Boot.Content.Spec.With("etcdClusters", nil).Keys()...)
	}
	wasTold, isTold := own(before, earlier), own(after, later)
	if changesKops && p.Before.Spec.State == p.After.Spec.State { // kOps moves sections between its files, so that the spec has to stand in for them
		wasTold = append(wasTold, isTold...)
		isTold = wasTold
	}

	only := func(all *settings.Tree, sections []string) *settings.Tree {
		members := all.Members()
		maps.DeleteFunc(members, func(section string, _ *settings.Tree) bool { return !slices.Contains(sections, section) })
		return settings.Mapping(members)
	}
	return only(p.Before.Settings(before), wasTold), only(p.After.Settings(after), isTold)
}

func find[T any](parts []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(parts, matches); i >= 0 {
		return parts[i]
	}
	return nil
}

// Kubernetes returns the version that the cluster is meant to run. It is empty if that is not known.
func (c *Cluster) Kubernetes() string {
	version := kopsfile.Version(c.Spec.Content.At("kubernetesVersion").Text())
	for _, group := range c.WithRole(ControlPlane) {
		version = cmp.Or(version, group.Kubernetes())
	}
	return version
}

// Keysets returns the certificate authorities and the service account keys, which the control plane has all of.
func (c *Cluster) Keysets() (keysets map[string]kopsfile.Keyset, in addrs.Address) {
	for _, group := range c.WithRole(ControlPlane) {
		if config, isRead := group.Runs(); isRead {
			return config.Keysets, group.Config.Address
		}
	}
	return nil, addrs.Address{}
}
