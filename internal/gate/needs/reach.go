package needs

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// end is one end of a connection.
type end struct {
	name    string
	groups  cluster.Refs[cluster.SecurityGroup]
	subnets cluster.Refs[cluster.Subnet]
	// isUnfiltered is set for a network load balancer with no security group, and for the internet.
	isUnfiltered bool
	isInternet   bool
	restsOn      []addrs.Address
}

var internet = end{name: "the internet", isUnfiltered: true, isInternet: true}

var roleNames = map[cluster.GroupRole]string{
	cluster.ControlPlane: "the control plane", cluster.APIServer: "the API servers", cluster.Worker: "the workers", cluster.Bastion: "the bastion",
}

func endOf(g *cluster.Group) end {
	e := end{name: roleNames[g.Role], groups: g.SecurityGroups(), restsOn: []addrs.Address{g.Template.Address}}
	if g.Scaling != nil {
		e.subnets = g.Scaling.Subnets
	}
	return e
}

func endOfBalancer(b *cluster.Balancer) end {
	return end{
		name: "the load balancer", groups: b.SecurityGroups, subnets: b.Subnets,
		isUnfiltered: !b.IsClassic && len(b.SecurityGroups) == 0, restsOn: []addrs.Address{b.Address},
	}
}

// traffic is a connection to a port. That is 0 for a protocol with none.
type traffic struct {
	protocol string
	port     int
}

func (t traffic) String() string {
	if t.port == 0 {
		return "protocol " + t.protocol
	}
	return t.protocol + " " + strconv.Itoa(t.port)
}

// connects is the link that security groups and network ACLs let one end reach the other.
func connects(from, to end, protocol string, port int) Link {
	t := traffic{protocol, port}
	link := worst(to.admits(false, from, t), from.admits(true, to, t), passesACLs(from, to, t))
	if link.State == Broken {
		link.Why = fmt.Sprintf("no way from %s to %s on %s (%s)", from.name, to.name, t, link.Why)
	}
	return link.on(slices.Concat(from.restsOn, to.restsOn)...)
}

// admits asks the security groups of an end, in one direction.
func (e end) admits(isEgress bool, peer end, t traffic) Link {
	return e.hasRule(isEgress, t, peer.isMeantBy)
}

func (e end) hasRule(isEgress bool, t traffic, isPeer func(cluster.Rule) State) Link {
	direction := map[bool]string{false: "in", true: "out"}[isEgress]
	link := broken("no rule lets it "+direction, e.groups.Addresses()...)
	switch {
	case e.isUnfiltered:
		return holds()
	case len(e.groups) == 0 || e.groups.Any(cluster.Unknown):
		link = unknown("the security groups of "+e.name+" are not known", e.groups.Addresses()...)
	}
	var witnesses []addrs.Address
	for _, group := range e.groups.Found() {
		if !group.Rules.IsKnown {
			link.State, link.Why = Unknown, "the rules of a security group of "+e.name+" are not known"
		}
		rules := slices.DeleteFunc(slices.Clone(group.Rules.Value), func(rule cluster.Rule) bool { return rule.Egress != isEgress })
		if len(rules) == 0 && !group.Address.IsZero() {
			link.Blames = append(link.Blames, group.Address)
		}
		for _, rule := range rules {
			switch state := isPeer(rule); {
			case state == Broken || rule.Protocol != "" && !rule.Covers(t.protocol, t.port):
			case state == Holds && rule.Protocol != "":
				witnesses = append(witnesses, rule.Address)
			default:
				link.State, link.Why = Unknown, "it is not known whom a rule of "+group.Name+" is for"
				link.RestsOn = append(link.RestsOn, rule.Address)
			}
		}
	}
	if len(witnesses) > 0 {
		return provenBy(witnesses...).on(e.groups.Addresses()...)
	}
	return link
}

// isMeantBy says whether a rule is for all of an end.
func (e end) isMeantBy(rule cluster.Rule) State {
	subnets := e.subnets.Found()
	isIPv6 := slices.ContainsFunc(subnets, func(subnet *cluster.Subnet) bool { return subnet.IsIPv6Only })
	switch {
	case rule.Group != nil && slices.Contains(e.groups.Found(), rule.Group):
		return Holds
	case rule.Group != nil && !e.isUnfiltered && (len(e.groups) == 0 || e.groups.Any(cluster.Unknown)):
		return Unknown
	case rule.Group != nil:
		return Broken
	case !rule.Range.IsValid():
		return Unknown
	case rule.Range.Addr().Is6() && !isIPv6:
		return Broken
	case rule.Range.Bits() == 0:
		return Holds
	case e.isInternet && rule.Range.Addr().IsPrivate():
		return Broken
	case e.isInternet || len(subnets) == 0 || len(subnets) < len(e.subnets):
		return Unknown
	}
	inside, overlaps := true, false
	for _, subnet := range subnets {
		inside = inside && contains(rule.Range, subnet.Range)
		overlaps = overlaps || !subnet.Range.IsValid() || rule.Range.Overlaps(subnet.Range)
	}
	switch {
	case inside:
		return Holds
	case overlaps:
		return Unknown
	default:
		return Broken
	}
}

func contains(outer, inner netip.Prefix) bool {
	return inner.IsValid() && outer.Bits() <= inner.Bits() && outer.Contains(inner.Addr())
}

// replyPort stands for the ports that clients call from. An ACL keeps no state, so replies need a rule too.
const replyPort = 40000

var everywhere = netip.MustParsePrefix("0.0.0.0/0")

// passesACLs requires that each subnet of one end reaches some subnet of the other. nil stands for the internet.
func passesACLs(from, to end, t traffic) Link {
	subnetsOf := func(e end) []*cluster.Subnet {
		if found := e.subnets.Found(); len(found) > 0 {
			return found
		}
		return []*cluster.Subnet{nil}
	}
	reply := traffic{t.protocol, min(t.port, 1) * replyPort}
	var links []Link
	for _, source := range subnetsOf(from) {
		var ways []Link
		for _, destination := range subnetsOf(to) {
			if source == destination {
				ways = append(ways, holds())
				continue
			}
			ways = append(ways, worst(
				passesACL(source, true, destination, t), passesACL(destination, false, source, t),
				passesACL(destination, true, source, reply), passesACL(source, false, destination, reply),
			))
		}
		links = append(links, best(ways...))
	}
	return worst(links...)
}

// passesACL lets the internet pass if any of it may.
func passesACL(subnet *cluster.Subnet, isEgress bool, peer *cluster.Subnet, t traffic) Link {
	if subnet == nil || subnet.ACL.State == cluster.Unset || subnet.ACL.State == cluster.Gone {
		return holds()
	}
	acl, restsOn := subnet.ACL.To, append([]addrs.Address{subnet.ACL.Address}, subnet.JoinedBy...)
	if acl == nil || !acl.Entries.IsKnown || subnet.IsIPv6Only || peer != nil && !peer.Range.IsValid() {
		return unknown("a network ACL is not known, or is for IPv6", restsOn...)
	}
	peerRange := everywhere
	if peer != nil {
		peerRange = peer.Range
	}
	isSplit := false
	for _, entry := range acl.Entries.Value {
		isAbout := entry.Covers(t.protocol, t.port) && entry.Range.Overlaps(peerRange)
		isOfVPC := peer == nil && entry.Range.Addr().IsPrivate()
		switch {
		case entry.Egress != isEgress:
		case entry.Protocol == "" || !entry.Range.IsValid():
			return unknown("only the apply will tell a rule of a network ACL", entry.Address).on(restsOn...)
		case !isAbout || isOfVPC:
		case peer == nil && entry.Allows:
			return provenBy(entry.Address).on(restsOn...)
		case !contains(entry.Range, peerRange):
			isSplit = isSplit || peer != nil
		case isSplit:
			return unknown("a network ACL treats parts of a subnet differently", restsOn...)
		default:
			return require(entry.Allows, "network ACL "+acl.Name+" denies it", entry.Address).witnessedBy(entry.Address).on(restsOn...)
		}
	}
	if isSplit {
		return unknown("a network ACL treats parts of a subnet differently", restsOn...)
	}
	return broken("network ACL "+acl.Name+" denies it", restsOn...)
}
