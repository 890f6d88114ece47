package catalog

import (
	"cmp"
	"net/netip"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

const tagIdentity = "Name and cluster tags"

var network = []*Kind{
	{
		Type: "aws_vpc", Identity: tagIdentity, ImportID: "vpc-…",
		Find:  findByTags(),
		Lists: of("ec2", "DescribeVpcs"),
		Reads: of("ec2", "DescribeVpcAttribute", "DescribeNetworkAcls", "DescribeRouteTables", "DescribeSecurityGroups"),
	},
	{
		Type: "aws_vpc_dhcp_options", Identity: tagIdentity, ImportID: "dopt-…",
		Find:  findByTags(),
		Lists: of("ec2", "DescribeDhcpOptions"),
	},
	{
		Type: "aws_vpc_dhcp_options_association", Identity: "its VPC", ImportID: "vpc-…",
		Find:    findInParent("vpc_id"),
		StateID: joined("", "vpc_id"),
		Traffic: []model.Path{"dhcp_options_id"},
		Lists:   of("ec2", "DescribeVpcs"),
	},
	{
		Type: "aws_vpc_ipv4_cidr_block_association", Identity: "its VPC and CIDR", ImportID: "vpc-cidr-assoc-…",
		Find:  findInParent("vpc_id", "cidr_block"),
		Lists: of("ec2", "DescribeVpcs"),
	},
	{
		Type: "aws_internet_gateway", Identity: tagIdentity + ", in its VPC or detached", ImportID: "igw-…",
		Find:    findGateway,
		Traffic: []model.Path{"vpc_id"},
		Lists:   of("ec2", "DescribeInternetGateways"),
	},
	{
		Type: "aws_egress_only_internet_gateway", Identity: tagIdentity + ", in its VPC or detached", ImportID: "eigw-…",
		Find:  findGateway,
		Lists: of("ec2", "DescribeEgressOnlyInternetGateways"),
	},
	{
		Type: "aws_subnet", Identity: tagIdentity + ", in its VPC", ImportID: "subnet-…",
		Find: findByTags("vpc_id"),
		Pins: []Pinnable{{
			Path: model.TagPath("AssociatedNatgateway"), Known: true,
			Reason: "only kOps's direct mode tags a subnet with its NAT gateway",
		}},
		Lists: of("ec2", "DescribeSubnets"),
	},
	{
		Type: "aws_route_table", Identity: tagIdentity + ", else the role tag, in its VPC", ImportID: "rtb-…",
		Find: findRouteTable,
		Pins: []Pinnable{{
			Path: model.TagPath("AssociatedNatgateway"), Known: true,
			Reason: "only kOps's direct mode tags a route table with its shared NAT gateway",
		}},
		Lists: of("ec2", "DescribeRouteTables"),
	},
	{
		Type: "aws_route", Identity: "its table and destination", ImportID: "TABLE_DESTINATION",
		Find: findRoute,
		StateID: func(held model.Attributes) string {
			return RouteID(held["route_table_id"], cmp.Or(held["destination_cidr_block"], held["destination_ipv6_cidr_block"], held["destination_prefix_list_id"]))
		},
		Nested: true,
		Traffic: []model.Path{
			"gateway_id", "nat_gateway_id", "egress_only_gateway_id", "transit_gateway_id", "network_interface_id",
			"instance_id", "vpc_peering_connection_id", "vpc_endpoint_id", "carrier_gateway_id", "local_gateway_id", "core_network_arn",
		},
		Lists: of("ec2", "DescribeRouteTables"),
	},
	{
		Type: "aws_route_table_association", Identity: "its table and subnet", ImportID: "SUBNET/TABLE",
		Find:    findInParent("route_table_id", "subnet_id"),
		StateID: joined("/", "subnet_id", "route_table_id"),
		Traffic: []model.Path{"route_table_id"},
		Lists:   of("ec2", "DescribeRouteTables"),
	},
	{
		Type: "aws_nat_gateway", Identity: "the target of its routes, else " + tagIdentity + ", in its subnet", ImportID: "nat-…",
		Find:  findNATGateway,
		Lists: of("ec2", "DescribeNatGateways"),
	},
	{
		Type: "aws_eip", Identity: "the address of its NAT gateway, else " + tagIdentity, ImportID: "eipalloc-…",
		Find:  findAddress,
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
	unnamed := Search{Scope: named.Scope, Wants: append([]Want{is("tag:"+roleTag, role)}, named.Wants[2:]...)}
	return []Search{named, unnamed}
}

func findRoute(s Subject) []Search {
	path := model.Path("destination_cidr_block")
	for _, other := range []model.Path{"destination_ipv6_cidr_block", "destination_prefix_list_id"} {
		if s.Has(other) {
			path = other
		}
	}
	return []Search{{
		Scope: model.Scope{Parent: s.Text("route_table_id")},
		Wants: []Want{is("destination", CanonicalCIDR(s.Text(path)))},
	}}
}

func findNATGateway(s Subject) []Search {
	tagged := byTags(s)
	tagged.Scope = model.Scope{Parent: s.Text("subnet_id")}
	routed := s.ViaReferrers("aws_route", "nat_gateway_id", "nat_gateway_id")
	if len(routed) == 0 {
		return []Search{tagged}
	}
	return []Search{{Scope: tagged.Scope, Wants: []Want{is("id", routed...)}}, tagged}
}

func findAddress(s Subject) []Search {
	var searches []Search
	for _, id := range s.ViaReferrers("aws_nat_gateway", "allocation_id", "allocation_id") {
		searches = append(searches, Search{Source: AddressByID, Scope: model.Scope{Name: id}})
	}
	return append(searches, byTags(s))
}

// RouteID is the Object.ID of a route.
func RouteID(table, destination string) string { return table + "_" + CanonicalCIDR(destination) }

// CanonicalCIDR spells a CIDR as AWS stores it, and leaves any other text alone.
func CanonicalCIDR(text string) string {
	if prefix, err := netip.ParsePrefix(text); err == nil {
		return prefix.Masked().String()
	}
	return text
}
