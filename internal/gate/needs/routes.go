package needs

import (
	"net/netip"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// wayOut is the link from a subnet to the internet.
func wayOut(subnet *cluster.Subnet) Link {
	gateway, link := defaultRoute(subnet)
	switch {
	case gateway == nil || !gateway.IsNAT:
		return link
	case gateway.Subnet.To == nil:
		return worst(exists(gateway.Subnet, "subnet of the NAT gateway", gateway.Address), link)
	}
	return worst(facesInternet(gateway.Subnet.To).on(link.RestsOn...), passesTheGateway(subnet, gateway.Subnet.To), link)
}

// passesTheGateway is the link that the network ACL of a NAT gateway's subnet lets a request out, and its reply back.
func passesTheGateway(from, subnet *cluster.Subnet) Link {
	request, reply := traffic{"tcp", 443}, traffic{"tcp", replyPort}
	link := worst(
		passesACL(subnet, false, from, request), passesACL(subnet, true, nil, request),
		passesACL(subnet, false, nil, reply), passesACL(subnet, true, from, reply),
	)
	if link.State == Broken {
		link.Why = "no way through the NAT gateway in subnet " + subnet.Name + " (" + link.Why + ")"
	}
	return link
}

// hasAnAddress is the link that an instance behind an internet gateway has a public address. One that runs keeps its own.
func hasAnAddress(subnet *cluster.Subnet, isPublic bool) Link {
	gateway, route := defaultRoute(subnet)
	if gateway == nil || !gateway.IsInternet || isPublic || subnet.IsIPv6Only {
		return holds()
	}
	return broken("no public address, and only an internet gateway in subnet "+subnet.Name, route.RestsOn...).partial()
}

// facesInternet is the link that a subnet's default route is an internet gateway.
func facesInternet(subnet *cluster.Subnet) Link {
	gateway, link := defaultRoute(subnet)
	if gateway != nil && !gateway.IsInternet {
		return broken("no internet gateway for subnet "+subnet.Name, link.RestsOn...)
	}
	return link
}

// defaultRoute returns the gateway of a subnet, if the link to it holds.
func defaultRoute(subnet *cluster.Subnet) (*cluster.Gateway, Link) {
	noWay := "no way out of subnet " + subnet.Name
	restsOn := slices.Concat([]addrs.Address{subnet.Table.Address}, subnet.JoinedBy, []addrs.Address{subnet.Address})
	table := subnet.Table.To
	switch {
	case subnet.Table.State == cluster.Unset || subnet.Table.State == cluster.Gone:
		return nil, broken(noWay+", which has no route table", restsOn...).partial()
	case table == nil || !table.Routes.IsKnown:
		return nil, unknown("the routes of a subnet are not known", restsOn...)
	}

	wanted := map[bool]string{false: "0.0.0.0/0", true: "::/0"}[subnet.IsIPv6Only]
	var gateway *cluster.Gateway
	link := broken(noWay+", which has no default route", restsOn...)
	if len(table.Routes.Value) == 0 {
		link.Blames = []addrs.Address{table.Address}
	}
	for _, route := range table.Routes.Value {
		destination, _ := netip.ParsePrefix(route.Destination)
		isWide := destination.Addr().Is4() && destination.Bits() > 0 && destination.Bits() < 8
		switch {
		case route.Destination == "" || isWide:
			return nil, unknown("a route may take the place of the default one", route.Address).on(restsOn...)
		case route.Destination != wanted:
		case route.Gateway.To == nil:
			link = exists(route.Gateway, "gateway of subnet "+subnet.Name, route.Address).on(restsOn...)
			if link.State == Unknown {
				link.Why = "a default route leads to something that Terraform does not manage"
			}
		default:
			gateway = route.Gateway.To
			link = require(gateway.IsConnected, noWay+", whose gateway is not connected", route.Address, gateway.Address).
				witnessedBy(route.Address).on(gateway.Uses...).on(restsOn...)
		}
	}
	if link.State != Holds {
		return nil, link
	}
	return gateway, link
}

// resolvesNames is the link that a subnet's VPC has DNS.
func resolvesNames(subnet *cluster.Subnet) Link {
	vpc := subnet.VPC.To
	switch {
	case vpc == nil:
		return exists(subnet.VPC, "VPC", subnet.Address)
	case vpc.DHCP == nil:
		return require(vpc.ResolvesNames.Value, "no DNS in the VPC", vpc.Address)
	}
	servers, restsOn := vpc.DHCP.Servers, append([]addrs.Address{vpc.Address}, vpc.DHCP.Addresses...)
	switch {
	case !vpc.ResolvesNames.IsKnown || !servers.IsKnown:
		return unknown("the VPC's DNS settings are not known", restsOn...)
	case len(servers.Value) > 0 && !slices.Contains(servers.Value, "AmazonProvidedDNS"):
		return unknown("the VPC has DNS servers of its own", restsOn...)
	default:
		return require(vpc.ResolvesNames.Value, "no DNS in the VPC", restsOn...)
	}
}
