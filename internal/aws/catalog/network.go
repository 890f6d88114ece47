package catalog

import (
	"cmp"
	"net/netip"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

const tagIdentity = "Name and cluster tags"

var network = []*Kind{
	{
		Type: "aws_vpc", Identity: tagIdentity, ImportID: "vpc-…",
		Replacing:  "cidr_block",
		ReplacesIf: becomesDedicated,
		KeptUnset:  "enable_dns_hostnames",
		Find:       findByTags(),
		Shown: strings.Fields(`cidr_block ipv6_cidr_block ipv6_association_id assign_generated_ipv6_cidr_block
			instance_tenancy enable_dns_hostnames enable_dns_support
			enable_network_address_usage_metrics`),
		Lists: of("ec2", "DescribeVpcs"),
		Reads: of("ec2", "DescribeVpcAttribute", "DescribeNetworkAcls", "DescribeRouteTables", "DescribeSecurityGroups"),
	},
	{
		Type: "aws_vpc_dhcp_options", Identity: tagIdentity, ImportID: "dopt-…",
		Replacing: "domain_name domain_name_servers ntp_servers netbios_name_servers netbios_node_type",
		Find:      findByTags(),
		Shown:     strings.Fields("domain_name domain_name_servers ntp_servers netbios_name_servers netbios_node_type"),
		Lists:     of("ec2", "DescribeDhcpOptions"),
	},
	{
		Type: "aws_vpc_dhcp_options_association", Identity: "its VPC", ImportID: "vpc-…",
		Replacing: "vpc_id",
		Find:      findInParent("vpc_id"),
		ID:        joined("", "vpc_id"),
		Traffic:   []addrs.Path{"dhcp_options_id"},
		Shown:     strings.Fields("dhcp_options_id"),
		Lists:     of("ec2", "DescribeVpcs"),
	},
	{
		Type: "aws_vpc_ipv4_cidr_block_association", Identity: "its VPC and CIDR", ImportID: "vpc-cidr-assoc-…",
		Replacing: "vpc_id cidr_block",
		Find:      findInParent("vpc_id", "cidr_block"),
		Shown:     strings.Fields("cidr_block"),
		Lists:     of("ec2", "DescribeVpcs"),
	},
	{
		Type: "aws_internet_gateway", Identity: tagIdentity + ", in its VPC or detached", ImportID: "igw-…",
		Find:    findGateway,
		Traffic: []addrs.Path{"vpc_id"},
		Lists:   of("ec2", "DescribeInternetGateways"),
	},
	{
		Type: "aws_egress_only_internet_gateway", Identity: tagIdentity + ", in its VPC or detached", ImportID: "eigw-…",
		Replacing: "vpc_id",
		Find:      findGateway,
		Lists:     of("ec2", "DescribeEgressOnlyInternetGateways"),
	},
	{
		Type: "aws_subnet", Identity: tagIdentity + ", in its VPC", ImportID: "subnet-…",
		Replacing:  "vpc_id availability_zone cidr_block ipv6_native",
		ReplacesIf: losesItsIPv6Range,
		KeptUnset:  "private_dns_hostname_type_on_launch",
		Find:       findByTags("vpc_id"),
		Harmless:   []Harmless{directModeTag("AssociatedNatgateway", "only kOps's direct mode tags a subnet with its NAT gateway")},
		Shown: strings.Fields(`availability_zone availability_zone_id cidr_block ipv6_cidr_block ipv6_native
			assign_ipv6_address_on_creation map_public_ip_on_launch enable_dns64
			private_dns_hostname_type_on_launch enable_resource_name_dns_a_record_on_launch
			enable_resource_name_dns_aaaa_record_on_launch`),
		Lists: of("ec2", "DescribeSubnets"),
	},
	{
		Type: "aws_route_table", Identity: tagIdentity + ", else the role tag, in its VPC", ImportID: "rtb-…",
		Replacing: "vpc_id",
		KeptUnset: "route",
		Find:      findRouteTable,
		Harmless: []Harmless{
			directModeTag("AssociatedNatgateway", "only kOps's direct mode tags a route table with its shared NAT gateway"),
		},
		SetBlocks: []addrs.Path{"route"},
		Shown:     strings.Fields("route propagating_vgws"),
		Lists:     of("ec2", "DescribeRouteTables"),
	},
	{
		Type: "aws_route", Identity: "its table and destination", ImportID: "TABLE_DESTINATION",
		Replacing: "route_table_id destination_cidr_block destination_ipv6_cidr_block destination_prefix_list_id",
		Find:      findRoute,
		ID: func(held attrs.Attributes) string {
			return held.Text("route_table_id") + "_" + RouteDestination(held)
		},
		ListedInside: "aws_route_table",
		Traffic: []addrs.Path{
			"gateway_id", "nat_gateway_id", "egress_only_gateway_id", "transit_gateway_id", "network_interface_id",
			"instance_id", "vpc_peering_connection_id", "vpc_endpoint_id", "carrier_gateway_id", "local_gateway_id", "core_network_arn",
		},
		Shown: strings.Fields(`route_table_id destination_cidr_block destination_ipv6_cidr_block
			destination_prefix_list_id gateway_id nat_gateway_id egress_only_gateway_id
			transit_gateway_id network_interface_id instance_id vpc_peering_connection_id
			vpc_endpoint_id carrier_gateway_id local_gateway_id core_network_arn`),
		Lists: of("ec2", "DescribeRouteTables"),
	},
	{
		Type: "aws_route_table_association", Identity: "its table and subnet", ImportID: "SUBNET/TABLE",
		Replacing: "subnet_id gateway_id",
		Find:      findInParent("route_table_id", "subnet_id"),
		ID:        joined("/", "subnet_id", "route_table_id"),
		Traffic:   []addrs.Path{"route_table_id"},
		Shown:     strings.Fields("route_table_id subnet_id gateway_id"),
		Lists:     of("ec2", "DescribeRouteTables"),
	},
	{
		Type: "aws_nat_gateway", Identity: "the target of its routes, else " + tagIdentity + ", in its subnet", ImportID: "nat-…",
		Replacing: "allocation_id subnet_id connectivity_type",
		Find:      findNATGateway,
		SetBlocks: []addrs.Path{"availability_zone_address"},
		Shown: strings.Fields(`subnet_id allocation_id connectivity_type private_ip public_ip
			secondary_allocation_ids`),
		Lists: of("ec2", "DescribeNatGateways"),
	},
	{
		Type: "aws_eip", Identity: "the address of its NAT gateway, else " + tagIdentity, ImportID: "eipalloc-…",
		Replacing:  "public_ipv4_pool network_border_group",
		ReplacesIf: changesDomain,
		KeptUnset:  "domain vpc",
		Find:       findAddress,
		Retired:    []RetiredArgument{{Path: "vpc", Since: 6, LastKops: "1.28", Instead: `domain = "vpc"`}},
		Shown: strings.Fields(`domain vpc public_ip public_ipv4_pool network_border_group network_interface
			instance`),
		Lists: of("ec2", "DescribeAddresses"),
		Reads: of("ec2", "DescribeAddressesAttribute"),
	},
}

func findGateway(s Subject) []Search {
	search := byTags(s)
	if vpc, known := s.Known("vpc_id"); known {
		search.Wants = append(search.Wants, is("vpc_id", vpc, ""))
	}
	return []Search{search}
}

func findRouteTable(s Subject) []Search {
	const roleTag = "kubernetes.io/kops/role"
	named := byTags(s, "vpc_id")
	role, hasRole := s.Tags()[roleTag]
	if !hasRole {
		return []Search{named}
	}
	// Early kOps versions left the Name tag off.
	unnamed := Search{Scope: named.Scope, Wants: append([]Want{is(addrs.TagPath(roleTag), role)}, named.Wants[2:]...)}
	return []Search{named, unnamed}
}

func findRoute(s Subject) []Search {
	path := addrs.Path("destination_cidr_block")
	for _, other := range []addrs.Path{"destination_ipv6_cidr_block", "destination_prefix_list_id"} {
		if s.Has(other) {
			path = other
		}
	}
	return []Search{{
		Scope: cloud.Scope{Parent: s.Text("route_table_id")},
		Wants: []Want{is("destination", canonicalCIDR(s.Text(path)))},
	}}
}

func findNATGateway(s Subject) []Search {
	tagged := byTags(s)
	tagged.Scope = cloud.Scope{Parent: s.Text("subnet_id")}
	routed := s.ViaReferrers("aws_route", "nat_gateway_id", "nat_gateway_id")
	if len(routed) == 0 {
		return []Search{tagged}
	}
	return []Search{{Scope: tagged.Scope, Wants: []Want{is("id", routed...)}}, tagged}
}

func findAddress(s Subject) []Search {
	var searches []Search
	for _, id := range s.ViaReferrers("aws_nat_gateway", "allocation_id", "allocation_id") {
		searches = append(searches, Search{Source: AddressByID, Scope: cloud.Scope{Name: id}})
	}
	return append(searches, byTags(s))
}

// RouteDestination returns whichever destination a route has, as AWS stores it.
func RouteDestination(route attrs.Attributes) string {
	return canonicalCIDR(cmp.Or(
		route.Text("destination_cidr_block"),
		route.Text("destination_ipv6_cidr_block"),
		route.Text("destination_prefix_list_id"),
	))
}

// canonicalCIDR spells a CIDR as AWS stores it, and leaves any other text alone.
func canonicalCIDR(text string) string {
	if prefix, err := netip.ParsePrefix(text); err == nil {
		return prefix.Masked().String()
	}
	return text
}
