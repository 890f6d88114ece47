package model

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

const (
	vpcType    = "aws_vpc"
	subnetType = "aws_subnet"
	tableType  = "aws_route_table"
	natType    = "aws_nat_gateway"
	aclType    = "aws_network_acl"

	defaultACLType = "aws_default_network_acl"
)

var gatewayTypes = []string{"aws_internet_gateway", "aws_egress_only_internet_gateway", natType}

// readNetwork makes the subnets first, since the way out of one leads through another.
func (s *side) readNetwork() {
	vpcs := makeAll(s.of(vpcType), s.vpc)
	s.subnets = makeAll(s.of(subnetType), func(r *resource) *cluster.Subnet {
		return &cluster.Subnet{
			Part: r.part(), Zone: r.text("availability_zone"), Range: prefixOf(r.text("cidr_block")),
			IsIPv6Only: r.is("ipv6_native"), PublicAddress: r.is("map_public_ip_on_launch"),
			VPC: refTo(s.target(r, "vpc_id", vpcType), vpcs),
		}
	})
	s.readRoutes()
	s.readACLs()
}

func prefixOf(text string) netip.Prefix {
	prefix, _ := netip.ParsePrefix(text)
	return prefix
}

func (s *side) vpc(r *resource) *cluster.VPC {
	support := r.value("enable_dns_support")
	vpc := &cluster.VPC{Part: r.part(), ResolvesNames: cluster.Value[bool]{Value: support.Value != "false", IsKnown: support.IsKnown}}
	for _, association := range s.children("vpc_id", vpcType, "aws_vpc_dhcp_options_association")[r] {
		vpc.DHCP = &cluster.DHCP{Addresses: []addrs.Address{association.Address}}
		if options := s.target(association, "dhcp_options_id", "aws_vpc_dhcp_options"); options.state == cluster.Found {
			vpc.DHCP.Addresses = append(vpc.DHCP.Addresses, options.resource.Address)
			vpc.DHCP.Servers = options.resource.texts("domain_name_servers")
		}
	}
	return vpc
}

func (s *side) gateway(r *resource) *cluster.Gateway {
	gateway := &cluster.Gateway{Part: r.part(), IsNAT: r.family() == natType, IsInternet: r.family() == "aws_internet_gateway"}
	connection := s.target(r, "vpc_id", vpcType)
	if gateway.IsNAT {
		connection = s.target(r, "allocation_id", "aws_eip")
		gateway.Subnet = refTo(s.target(r, "subnet_id", subnetType), s.subnets)
	}
	if connection.resource != nil {
		gateway.Uses = []addrs.Address{connection.resource.Address}
	}
	isAttachedApart := len(s.of("aws_internet_gateway_attachment")) > 0 && gateway.IsInternet
	gateway.IsConnected = connection.state != cluster.Unset && connection.state != cluster.Gone || isAttachedApart
	return gateway
}

// otherTargets are the ways out that a route may have and that are never the cluster's own.
var otherTargets = strings.Fields(`transit_gateway_id network_interface_id vpc_endpoint_id vpc_peering_connection_id
	core_network_arn carrier_gateway_id local_gateway_id instance_id`)

func (s *side) readRoutes() {
	gateways := makeAll(s.of(gatewayTypes...), s.gateway)
	route := func(r *resource) cluster.Route {
		paths := append([]string{"gateway_id", "nat_gateway_id", "egress_only_gateway_id"}, otherTargets...)
		return cluster.Route{
			Address: r.Address,
			Destination: cmp.Or(r.text("destination_cidr_block"), r.text("destination_ipv6_cidr_block"),
				r.text("destination_prefix_list_id"), r.text("cidr_block"), r.text("ipv6_cidr_block")),
			Gateway: refTo(s.firstTarget(r, paths, gatewayTypes...), gateways),
		}
	}
	routes := s.family("route_table_id", tableType, "aws_route")
	tables := makeAll(s.of(tableType), func(r *resource) *cluster.RouteTable {
		destination := func(route cluster.Route) string { return route.Destination }
		table := container[cluster.Route]{r, "route", each("route", route), each("", route), destination}
		return &cluster.RouteTable{Part: r.part(), Routes: table.entries(s, routes.now[r], routes.before[r])}
	})

	associations := s.family("subnet_id", subnetType, "aws_route_table_association")
	for r, subnet := range s.subnets {
		subnet.JoinedBy = addressesOf(slices.Concat(associations.now[r], associations.before[r]))
		for _, association := range associations.now[r] {
			subnet.Table = refTo(s.target(association, "route_table_id", tableType), tables)
		}
	}
}

func (s *side) readACLs() {
	rules := s.family("network_acl_id", aclType, "aws_network_acl_rule")
	acls := makeAll(s.of(aclType, defaultACLType), func(r *resource) *cluster.ACL { return s.acl(r, rules) })
	join := func(to target, acl cluster.Ref[cluster.ACL], by *resource) {
		if subnet := refTo(to, s.subnets).To; subnet != nil {
			subnet.ACL, subnet.JoinedBy = acl, append(subnet.JoinedBy, by.Address)
		}
	}

	for _, r := range s.of(defaultACLType) {
		for _, subnet := range s.of(subnetType) {
			if s.isDefaultFor(r, s.target(subnet, "vpc_id", vpcType).resource) {
				join(target{state: cluster.Found, resource: subnet}, refTo(target{state: cluster.Found, resource: r}, acls), r)
			}
		}
	}
	for _, r := range s.of(aclType) {
		for _, subnet := range s.targets(r, "subnet_ids", subnetType) {
			join(subnet, refTo(target{state: cluster.Found, resource: r}, acls), r)
		}
	}
	for _, r := range s.of("aws_network_acl_association") {
		join(s.target(r, "subnet_id", subnetType), refTo(s.target(r, "network_acl_id", aclType, defaultACLType), acls), r)
	}
}

func (s *side) isDefaultFor(acl, vpc *resource) bool {
	if vpc == nil {
		return false
	}
	id := acl.text("default_network_acl_id")
	return id != "" && id == vpc.text("default_network_acl_id") || slices.Contains(acl.References["default_network_acl_id"], vpc.Address)
}

func (s *side) acl(r *resource, rules family) *cluster.ACL {
	acl := &cluster.ACL{Part: r.part(), Entries: cluster.Known[[]cluster.ACLEntry](nil)}
	for _, direction := range directions {
		isEgress := direction == "egress"
		entry := func(r *resource) cluster.ACLEntry {
			return cluster.ACLEntry{
				Address: r.Address, Number: r.number("rule_no").Value + r.number("rule_number").Value,
				Traffic: trafficOf(isEgress, r.text("protocol"), r.text("from_port"), r.text("to_port")),
				Allows:  strings.EqualFold(r.text("action")+r.text("rule_action"), "allow"),
				Range:   prefixOf(cmp.Or(r.text("cidr_block"), r.text("ipv6_cidr_block"))),
			}
		}
		alone := func(r *resource) []cluster.ACLEntry {
			if r.is("egress") != isEgress {
				return nil
			}
			return []cluster.ACLEntry{entry(r)}
		}
		number := func(entry cluster.ACLEntry) string { return strconv.Itoa(entry.Number) }
		entries := container[cluster.ACLEntry]{r, direction, each(direction, entry), alone, number}.entries(s, rules.now[r], rules.before[r])
		acl.Entries.Value = append(acl.Entries.Value, entries.Value...)
		acl.Entries.IsKnown = acl.Entries.IsKnown && entries.IsKnown
	}
	slices.SortStableFunc(acl.Entries.Value, func(a, b cluster.ACLEntry) int { return a.Number - b.Number })
	return acl
}
