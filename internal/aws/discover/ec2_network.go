package discover

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

var networkListers = map[string]lister{
	"aws_vpc":                             inCluster(fromVPCs(vpc)),
	"aws_vpc_dhcp_options_association":    filteredBy("vpc-id", parentOf, fromVPCs(dhcpAssociation)),
	"aws_vpc_ipv4_cidr_block_association": filteredBy("vpc-id", parentOf, fromVPCs(cidrAssociations)),
	"aws_vpc_dhcp_options":                inCluster((*clients).dhcpOptions),
	"aws_internet_gateway":                inCluster((*clients).internetGateways),
	"aws_egress_only_internet_gateway":    inCluster((*clients).egressGateways),
	"aws_subnet":                          inCluster((*clients).subnets),
	"aws_route_table":                     inOrOwnedByCluster(fromRouteTables(routeTable)),
	"aws_route":                           filteredBy("route-table-id", parentOf, fromRouteTables(routes)),
	"aws_route_table_association":         filteredBy("route-table-id", parentOf, fromRouteTables(subnetAssociations)),
	"aws_nat_gateway":                     filteredBy("subnet-id", parentOf, (*clients).natGateways),
	"aws_eip":                             inCluster((*clients).addresses),
	catalog.AddressByID:                   filteredBy("allocation-id", nameOf, (*clients).addresses),
	"aws_security_group":                  inOrOwnedByCluster(fromSecurityGroups(securityGroup)),
	catalog.RuleType:                      filteredBy("group-id", parentOf, fromSecurityGroups(rules)),
}

func fromVPCs(objectsOf func(types.Vpc) []cloud.Object) describer {
	return func(c *clients, ctx context.Context, filters []types.Filter) ([]cloud.Object, error) {
		vpcs, err := collect(ctx, ec2.NewDescribeVpcsPaginator(c.ec2, &ec2.DescribeVpcsInput{Filters: filters}),
			func(page *ec2.DescribeVpcsOutput) []types.Vpc { return page.Vpcs })
		return slices.Concat(mapped(vpcs, objectsOf)...), err
	}
}

func vpc(v types.Vpc) []cloud.Object {
	attributes := texts{"cidr_block": text(v.CidrBlock), "ipv6_cidr_block": ""}
	for _, block := range v.Ipv6CidrBlockAssociationSet {
		if associated(block.Ipv6CidrBlockState) {
			attributes["ipv6_cidr_block"] = text(block.Ipv6CidrBlock)
		}
	}
	return []cloud.Object{ec2Object(v.VpcId, v.Tags, attributes)}
}

func dhcpAssociation(v types.Vpc) []cloud.Object {
	return []cloud.Object{described(in(v.VpcId), texts{"vpc_id": text(v.VpcId)})}
}

func cidrAssociations(v types.Vpc) (objects []cloud.Object) {
	for _, block := range v.CidrBlockAssociationSet {
		if associated(block.CidrBlockState) {
			objects = append(objects, described(in(v.VpcId), texts{"id": text(block.AssociationId), "cidr_block": text(block.CidrBlock)}))
		}
	}
	return objects
}

func associated(state *types.VpcCidrBlockState) bool {
	return state != nil && (state.State == types.VpcCidrBlockStateCodeAssociated || state.State == types.VpcCidrBlockStateCodeAssociating)
}

func (c *clients) dhcpOptions(ctx context.Context, filters []types.Filter) ([]cloud.Object, error) {
	sets, err := collect(ctx, ec2.NewDescribeDhcpOptionsPaginator(c.ec2, &ec2.DescribeDhcpOptionsInput{Filters: filters}),
		func(page *ec2.DescribeDhcpOptionsOutput) []types.DhcpOptions { return page.DhcpOptions })
	return mapped(sets, func(set types.DhcpOptions) cloud.Object { return ec2Object(set.DhcpOptionsId, set.Tags, nil) }), err
}

func (c *clients) internetGateways(ctx context.Context, filters []types.Filter) ([]cloud.Object, error) {
	gateways, err := collect(ctx, ec2.NewDescribeInternetGatewaysPaginator(c.ec2, &ec2.DescribeInternetGatewaysInput{Filters: filters}),
		func(page *ec2.DescribeInternetGatewaysOutput) []types.InternetGateway { return page.InternetGateways })
	return mapped(gateways, func(g types.InternetGateway) cloud.Object { return gateway(g.InternetGatewayId, g.Tags, g.Attachments) }), err
}

func (c *clients) egressGateways(ctx context.Context, filters []types.Filter) ([]cloud.Object, error) {
	gateways, err := collect(ctx, ec2.NewDescribeEgressOnlyInternetGatewaysPaginator(c.ec2, &ec2.DescribeEgressOnlyInternetGatewaysInput{Filters: filters}),
		func(page *ec2.DescribeEgressOnlyInternetGatewaysOutput) []types.EgressOnlyInternetGateway {
			return page.EgressOnlyInternetGateways
		})
	return mapped(gateways, func(g types.EgressOnlyInternetGateway) cloud.Object {
		return gateway(g.EgressOnlyInternetGatewayId, g.Tags, g.Attachments)
	}), err
}

func gateway(id *string, tags []types.Tag, attachments []types.InternetGatewayAttachment) cloud.Object {
	object := ec2Object(id, tags, texts{"vpc_id": ""})
	for _, attachment := range attachments {
		object.Attachment = text(attachment.VpcId)
		object.Attributes["vpc_id"] = cty.StringVal(object.Attachment)
	}
	return object
}

func (c *clients) subnets(ctx context.Context, filters []types.Filter) ([]cloud.Object, error) {
	subnets, err := collect(ctx, ec2.NewDescribeSubnetsPaginator(c.ec2, &ec2.DescribeSubnetsInput{Filters: filters}),
		func(page *ec2.DescribeSubnetsOutput) []types.Subnet { return page.Subnets })
	return mapped(subnets, func(s types.Subnet) cloud.Object {
		return ec2Object(s.SubnetId, s.Tags, texts{"vpc_id": text(s.VpcId), "availability_zone": text(s.AvailabilityZone)})
	}), err
}

func fromRouteTables(objectsOf func(types.RouteTable) []cloud.Object) describer {
	return func(c *clients, ctx context.Context, filters []types.Filter) ([]cloud.Object, error) {
		tables, err := collect(ctx, ec2.NewDescribeRouteTablesPaginator(c.ec2, &ec2.DescribeRouteTablesInput{Filters: filters}),
			func(page *ec2.DescribeRouteTablesOutput) []types.RouteTable { return page.RouteTables })
		return slices.Concat(mapped(tables, objectsOf)...), err
	}
}

func routeTable(t types.RouteTable) []cloud.Object {
	return []cloud.Object{ec2Object(t.RouteTableId, t.Tags, texts{"vpc_id": text(t.VpcId)})}
}

func routes(t types.RouteTable) (objects []cloud.Object) {
	for _, route := range t.Routes {
		if text(route.GatewayId) == "local" || route.Origin == types.RouteOriginEnableVgwRoutePropagation {
			continue
		}
		object := described(in(t.RouteTableId), texts{
			"route_table_id":              text(t.RouteTableId),
			"destination_cidr_block":      text(route.DestinationCidrBlock),
			"destination_ipv6_cidr_block": text(route.DestinationIpv6CidrBlock),
			"destination_prefix_list_id":  text(route.DestinationPrefixListId),
		})
		object.Attributes["destination"] = cty.StringVal(catalog.RouteDestination(object.Attributes))
		if route.State != types.RouteStateBlackhole {
			object.Attributes["nat_gateway_id"] = cty.StringVal(text(route.NatGatewayId))
		}
		objects = append(objects, object)
	}
	return objects
}

func subnetAssociations(t types.RouteTable) (objects []cloud.Object) {
	for _, association := range t.Associations {
		gone := association.AssociationState != nil && association.AssociationState.State == types.RouteTableAssociationStateCodeDisassociated
		if subnet := text(association.SubnetId); subnet != "" && !gone {
			objects = append(objects, described(in(t.RouteTableId), texts{"subnet_id": subnet, "route_table_id": text(t.RouteTableId)}))
		}
	}
	return objects
}

func (c *clients) natGateways(ctx context.Context, filters []types.Filter) ([]cloud.Object, error) {
	gateways, err := collect(ctx, ec2.NewDescribeNatGatewaysPaginator(c.ec2, &ec2.DescribeNatGatewaysInput{Filter: filters}),
		func(page *ec2.DescribeNatGatewaysOutput) []types.NatGateway { return page.NatGateways })
	gateways = slices.DeleteFunc(gateways, func(g types.NatGateway) bool {
		return g.State != types.NatGatewayStateAvailable && g.State != types.NatGatewayStatePending
	})
	return mapped(gateways, func(g types.NatGateway) cloud.Object {
		object := ec2Object(g.NatGatewayId, g.Tags, texts{})
		object.Scope, object.Created = cloud.Scope{Parent: text(g.SubnetId)}, aws.ToTime(g.CreateTime)
		for _, address := range g.NatGatewayAddresses {
			if aws.ToBool(address.IsPrimary) || len(g.NatGatewayAddresses) == 1 {
				object.Attributes["allocation_id"] = cty.StringVal(text(address.AllocationId))
			}
		}
		return object
	}), err
}

func (c *clients) addresses(ctx context.Context, filters []types.Filter) ([]cloud.Object, error) {
	answer, err := c.ec2.DescribeAddresses(ctx, &ec2.DescribeAddressesInput{Filters: filters})
	if err != nil {
		return nil, err
	}
	return mapped(answer.Addresses, func(a types.Address) cloud.Object {
		object := ec2Object(a.AllocationId, a.Tags, texts{"public_ip": text(a.PublicIp), "allocation_id": text(a.AllocationId)})
		object.Attachment = text(a.NetworkInterfaceId)
		return object
	}), nil
}

func fromSecurityGroups(objectsOf func(types.SecurityGroup) []cloud.Object) describer {
	return func(c *clients, ctx context.Context, filters []types.Filter) ([]cloud.Object, error) {
		groups, err := collect(ctx, ec2.NewDescribeSecurityGroupsPaginator(c.ec2, &ec2.DescribeSecurityGroupsInput{Filters: filters}),
			func(page *ec2.DescribeSecurityGroupsOutput) []types.SecurityGroup { return page.SecurityGroups })
		return slices.Concat(mapped(groups, objectsOf)...), err
	}
}

func securityGroup(g types.SecurityGroup) []cloud.Object {
	return []cloud.Object{ec2Object(g.GroupId, g.Tags, texts{"name": text(g.GroupName), "vpc_id": text(g.VpcId), "description": text(g.Description)})}
}

func rules(g types.SecurityGroup) (objects []cloud.Object) {
	for _, permission := range g.IpPermissions {
		objects = append(objects, rulesOf(g.GroupId, "ingress", permission)...)
	}
	for _, permission := range g.IpPermissionsEgress {
		objects = append(objects, rulesOf(g.GroupId, "egress", permission)...)
	}
	return objects
}

// rulesOf splits a permission into one rule for each peer, as kOps declares them.
func rulesOf(group *string, direction string, p types.IpPermission) (objects []cloud.Object) {
	add := func(peerAttribute string, peer cty.Value, description *string) {
		rule := described(in(group), texts{
			"security_group_id": text(group),
			"type":              direction,
			"protocol":          text(p.IpProtocol),
			"from_port":         cmp.Or(text(p.FromPort), "-1"),
			"to_port":           cmp.Or(text(p.ToPort), "-1"),
			"description":       text(description),
		})
		rule.Attributes[peerAttribute] = peer
		objects = append(objects, rule)
	}
	for _, peer := range p.IpRanges {
		add("cidr_blocks", attrs.ListOf(text(peer.CidrIp)), peer.Description)
	}
	for _, peer := range p.Ipv6Ranges {
		add("ipv6_cidr_blocks", attrs.ListOf(text(peer.CidrIpv6)), peer.Description)
	}
	for _, peer := range p.PrefixListIds {
		add("prefix_list_ids", attrs.ListOf(text(peer.PrefixListId)), peer.Description)
	}
	for _, peer := range p.UserIdGroupPairs {
		add("source_security_group_id", cty.StringVal(text(peer.GroupId)), peer.Description)
	}
	return objects
}
