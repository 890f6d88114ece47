package cluster

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// GroupRole is what an instance group is for.
type GroupRole string

// The roles.
const (
	ControlPlane GroupRole = "control-plane"
	APIServer    GroupRole = "api-server" // runs the API, and neither etcd nor workloads
	Worker       GroupRole = "worker"
	Bastion      GroupRole = "bastion"
)

// Group is an instance group.
type Group struct {
	Name string
	Role GroupRole
	// Addresses are those of its autoscaling group, template, files and hooks.
	Addresses []addrs.Address

	Scaling   *Scaling // nil where something else starts its nodes
	Karpenter bool     // Karpenter does, and replaces them by itself
	Template  Ref[Template]
	Boot      kopsfile.File[kopsfile.BootScript]
	// NodeClass is the copy of the boot script in Karpenter's add-on, which is what Karpenter launches with.
	NodeClass kopsfile.File[kopsfile.BootScript]
	Config    kopsfile.File[kopsfile.NodeConfig]
	Stored    kopsfile.File[*settings.Tree] // its spec, as the cluster's
	// ConfigHash is that of Config, as a boot script has to name it. It is empty if the content is not known.
	ConfigHash string
	// ConfigIn is where the state store has Config, as a boot script names that.
	ConfigIn, ConfigKey string

	// Outdates is set where the change gives it a new template version, for which kOps replaces its nodes.
	Outdates bool
	// Nodes are those that run before the change. Only AWS tells them.
	Nodes Value[[]Node]
}

// Node is an instance of a group, be it on standby, in the warm pool or detached by a rolling update.
type Node struct {
	// IsOutdated is set if the group would now launch from something else, so that kOps wants to replace it.
	IsOutdated bool
	// HasPresentConfig says whether it has booted with the node configuration that its group has now.
	HasPresentConfig Value[bool]
}

// Runs returns the group's node configuration, wherever its kOps version keeps that.
func (g *Group) Runs() (kopsfile.NodeConfig, bool) {
	if inline := g.Boot.Content.NodeConfig; inline != nil && g.Config.State != kopsfile.Read {
		return *inline, true
	}
	return g.Config.Content, g.Config.State == kopsfile.Read
}

// Kubernetes returns the version that the group's nodes run. It is empty if that is not known.
func (g *Group) Kubernetes() string {
	config, _ := g.Runs()
	return config.Kubernetes
}

// HasAPIAddresses reports whether the group's boot script has those of the load balancer that kOps found in AWS.
func (g *Group) HasAPIAddresses() bool { return len(g.Boot.Content.APIAddresses) > 0 }

// Zones returns those of the group's subnets, sorted.
func (g *Group) Zones() Value[[]string] {
	if g.Scaling == nil {
		return Value[[]string]{}
	}
	zones := slices.Clone(g.Scaling.Zones)
	// One new subnet makes the whole list unknown in a plan. The subnets that it refers to then stand for it.
	hasNew := slices.ContainsFunc(g.Scaling.Subnets.Found(), func(subnet *Subnet) bool { return subnet.Fresh })
	isKnown := !g.Scaling.Subnets.Any(Foreign) && (hasNew || !g.Scaling.Subnets.Any(Unknown))
	for _, subnet := range g.Scaling.Subnets.Found() {
		zones = append(zones, subnet.Zone)
		isKnown = isKnown && subnet.Zone != ""
	}
	return Value[[]string]{words.Union(zones), isKnown}
}

// Types returns the instance types that the group starts.
func (g *Group) Types() []InstanceType {
	switch {
	case g.Scaling != nil && len(g.Scaling.Types) > 0:
		return g.Scaling.Types
	case g.Template.To != nil:
		return []InstanceType{g.Template.To.Type}
	default:
		return nil
	}
}

// SecurityGroups returns those of the group's instances.
func (g *Group) SecurityGroups() Refs[SecurityGroup] {
	if g.Template.To == nil {
		return nil
	}
	return g.Template.To.SecurityGroups
}

// TypeNames returns those of the instance types that are known.
func (g *Group) TypeNames() []string {
	names := list.Map(g.Types(), func(t InstanceType) string { return t.Name })
	return list.Where(names, func(name string) bool { return name != "" })
}

// IsSpot reports whether the group starts spot instances.
func (g *Group) IsSpot() bool {
	return g.Scaling != nil && g.Scaling.Spot || g.Template.To != nil && g.Template.To.Spot
}

// IAMRole returns the one that the group's instances have.
func (g *Group) IAMRole() Ref[Role] {
	switch template := g.Template.To; {
	case template == nil:
		return Ref[Role]{State: Unknown}
	case template.Profile.To == nil:
		return Ref[Role]{State: template.Profile.State, Name: template.Profile.Name, Address: template.Profile.Address}
	default:
		return template.Profile.To.Role
	}
}

// Scaling is an autoscaling group.
type Scaling struct {
	Part
	Sizes
	Schedules []Schedule
	// IsPinned is set if it launches from another version of its template than the latest, which is all that is known.
	IsPinned  bool
	Launches  bool                     // its Launch process is not suspended
	Registers bool                     // nor is AddToLoadBalancer
	Tags      Value[map[string]string] // that its instances get

	Subnets Refs[Subnet]
	Zones   []string       // where it names them, and no subnets
	Types   []InstanceType // in place of its template's
	Spot    bool
	// HasWarmPool is set if it keeps instances ready beyond its size. kOps replaces those too.
	HasWarmPool bool

	Targets   Refs[TargetGroup]
	Balancers Refs[Balancer] // classic ones
}

// Sizes bound a group. Of a schedule, one that is not known stays as it is.
type Sizes struct{ Min, Max, Desired Value[int] }

// Schedule sets a group's sizes at some time.
type Schedule struct {
	Part
	Sizes
}

// Instances is how many the group keeps running.
func (s Sizes) Instances() int {
	count := s.Min.Value
	if s.Desired.IsKnown {
		count = max(count, s.Desired.Value)
	}
	if s.Max.IsKnown {
		count = min(count, s.Max.Value)
	}
	return count
}

func (s Sizes) String() string {
	spell := func(size Value[int]) string {
		if !size.IsKnown {
			return "?"
		}
		return strconv.Itoa(size.Value)
	}
	if s.Min == s.Max {
		return spell(s.Min)
	}
	return spell(s.Min) + " to " + spell(s.Max)
}

// Template is a launch template, or the launch configuration of an older kOps.
type Template struct {
	Part
	Image          Image
	Type           InstanceType
	Spot           bool
	Profile        Ref[Profile]
	SecurityGroups Refs[SecurityGroup]
	KeyPair        Ref[Part]
	PublicAddress  Value[bool] // not known where it is left to the subnet
	UserDataSize   Value[int]
	Disks          []Disk
	InstanceTags   map[string]string
	HasMetadata    bool // its instances can reach the metadata service
	TakesIMDSv1    bool
}

// Disk is an EBS volume that each instance gets.
type Disk struct {
	Device string
	GiB    Value[int] // not known where it is left to the image
}

// Image is a machine image. Only AWS tells more than its ID.
type Image struct {
	ID           string // empty if it is not set or not known
	IsUnset      bool
	Exists       Value[bool]
	Name         string
	Architecture string
	RootDevice   string
	RootGiB      int
}

func (i Image) String() string {
	switch {
	case i.IsUnset:
		return "none"
	case i.Name != "":
		return i.ID + " (" + i.Name + ")"
	default:
		return cmp.Or(i.ID, "(known after apply)")
	}
}

// InstanceType is one. Only AWS tells more than its name.
type InstanceType struct {
	Name          string // empty if it is not set or not known
	IsUnset       bool
	Architectures []string
	Zones         Value[[]string] // that offer it
}

// Profile is an instance profile.
type Profile struct {
	Part
	Role Ref[Role]
}

// Role is an IAM role.
type Role struct {
	Part
	Trust    Value[string]
	Policies []Policy
	Boundary *Policy
}

// OwnPolicy returns the inline policy that kOps writes, which has its role's name.
func (r *Role) OwnPolicy() (Policy, bool) {
	for _, policy := range r.Policies {
		if !policy.IsManaged && policy.Name == r.Name {
			return policy, true
		}
	}
	return Policy{}, false
}

// Policy is one that a role has.
type Policy struct {
	Part
	// DefinedBy is the resource of a managed policy, if Terraform has that too.
	DefinedBy addrs.Address
	IsManaged bool
	ARN       string // of a managed one that Terraform does not define
	Document  Value[string]
}

// NamesOf returns those of some groups.
func NamesOf(groups []*Group) []string {
	var names []string
	for _, group := range groups {
		names = append(names, group.Name)
	}
	return names
}
