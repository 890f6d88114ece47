package cluster

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// VPC is one.
type VPC struct {
	Part
	ResolvesNames Value[bool]
	DHCP          *DHCP // nil if Terraform does not say which options it has
}

// DHCP is the options of a VPC.
type DHCP struct {
	Addresses []addrs.Address // of the options, and of what gives them to the VPC
	Servers   Value[[]string]
}

// Subnet is one.
type Subnet struct {
	Part
	Zone          string
	Range         netip.Prefix // of IPv4; not valid if it has none, or that is not known
	IsIPv6Only    bool
	PublicAddress bool // its instances get one by default
	VPC           Ref[VPC]
	Table         Ref[RouteTable] // Unset for the VPC's main one
	ACL           Ref[ACL]        // Unset for the VPC's default one, as AWS makes that
	// JoinedBy are the resources that give it its table and its ACL.
	JoinedBy []addrs.Address
}

// RouteTable is one.
type RouteTable struct {
	Part
	Routes Value[[]Route]
}

// Route is an entry of a table.
type Route struct {
	Address     addrs.Address // its table's, if it has no resource of its own
	Destination string
	Gateway     Ref[Gateway]
}

// Gateway is a way out of a VPC.
type Gateway struct {
	Part
	IsNAT      bool
	IsInternet bool // both ways, and so only for instances with a public address
	// IsConnected is unset for an internet gateway with no VPC, and a NAT gateway with no public address.
	IsConnected bool
	Subnet      Ref[Subnet] // of a NAT gateway
	Uses        []addrs.Address
}

// Traffic is what a rule is about.
type Traffic struct {
	Egress   bool
	Protocol string // "all", "tcp", "udp", "icmp", "icmpv6" or a number; empty if the traffic is not known
	From, To int
}

// Covers reports whether the rule is about a port of a protocol. That is 0 for a protocol with none.
func (t Traffic) Covers(protocol string, port int) bool {
	return t.Protocol == "all" || t.Protocol == protocol && (port == 0 || t.From <= port && port <= t.To)
}

// IsICMP reports whether the rule is for control messages, which reach no port.
func (t Traffic) IsICMP() bool { return strings.HasPrefix(t.Protocol, "icmp") }

// SecurityGroup is one. It may be a foreign one, of which only the rules that Terraform manages are known.
type SecurityGroup struct {
	Part
	Rules Value[[]Rule]
}

// Rule lets one peer in or out.
type Rule struct {
	Address addrs.Address // its group's, if it has no resource of its own
	Traffic
	Ports string // words the traffic
	Peer  string // words the peer, which is a range, a group, or neither: a prefix list, or not known
	Range netip.Prefix
	Group *SecurityGroup
}

// IsOpenToTheWorld reports whether the rule admits any address to a port.
func (r Rule) IsOpenToTheWorld() bool { return !r.Egress && r.Range.Bits() == 0 && !r.IsICMP() }

// ACL is a network ACL.
type ACL struct {
	Part
	Entries Value[[]ACLEntry] // in the order in which they count
}

// ACLEntry is one of its rules.
type ACLEntry struct {
	Address addrs.Address
	Number  int
	Traffic
	Allows bool
	Range  netip.Prefix
}

// Balancer is a load balancer. Its Name is what kOps makes it for: api or bastion.
type Balancer struct {
	Part
	IsClassic      bool
	IsInternal     bool
	HasIPv6        bool
	Subnets        Refs[Subnet]
	SecurityGroups Refs[SecurityGroup] // a network load balancer may have none
	Listeners      Value[[]Listener]
}

// EndsTLS reports whether the balancer has a certificate of its own on port 443, which no client certificate gets past.
func (b *Balancer) EndsTLS() bool {
	return slices.ContainsFunc(b.Listeners.Value, func(listener Listener) bool { return listener.Port == 443 && listener.Protocol == "tls" })
}

// ControllerPort is that of kops-controller, which nodes may reach through the API's load balancer.
const ControllerPort = 3988

// Listener is one port of a balancer.
type Listener struct {
	Address  addrs.Address // its balancer's, if it has no resource of its own
	Fresh    bool
	Port     int
	Protocol string // in lower case, as are those below; empty if it is not known
	Targets  Ref[TargetGroup]
}

// TargetGroup is where a listener sends to. Each listener of a classic balancer has one of its own.
type TargetGroup struct {
	Part
	Port     Value[int]
	Protocol string
	Health   HealthCheck
}

// HealthCheck is that of a target group.
type HealthCheck struct {
	Protocol string
	Port     Value[int]
}

// Record is a DNS record. Its Name is without the cluster's.
type Record struct {
	Part
	Type  string
	Zone  string
	Alias Ref[Balancer] // Unset if it has values of its own
}
