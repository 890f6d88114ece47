package needs

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// The links from a port of the API's load balancer to an instance behind it.

// throughBalancer is the link from an end to a port of the control plane, by way of the API's load balancer.
func throughBalancer(c *cluster.Cluster, from end, port int) Link {
	ways := []Link{broken("no load balancer for the API")}
	for _, balancer := range c.APIBalancers() {
		ways = slices.Insert(ways, 0, worst(serves(c, balancer, port, port), connects(from, endOfBalancer(balancer), "tcp", port)))
	}
	return best(ways...)
}

// serves is the link from a port of a balancer to a port of a healthy instance.
func serves(c *cluster.Cluster, balancer *cluster.Balancer, port, servedOn int) Link {
	i := slices.IndexFunc(balancer.Listeners.Value, func(listener cluster.Listener) bool { return listener.Port == port })
	switch {
	case i < 0 && !balancer.Listeners.IsKnown:
		return unknown("only the apply will tell the load balancer's listeners", balancer.Address)
	case i < 0:
		return broken("no listener on port "+strconv.Itoa(port), balancer.Address)
	}
	listener := balancer.Listeners.Value[i]
	hasTargets := exists(listener.Targets, "target group behind port "+strconv.Itoa(port), listener.Address).
		witnessedBy(listener.Address).on(balancer.Address)
	if listener.Targets.To == nil {
		return hasTargets
	}

	var ways []Link
	for _, g := range apiServers(c) {
		if isBehind(g, balancer, listener.Targets.To) {
			ways = append(ways, answers(g, balancer, listener.Targets.To, servedOn))
		}
	}
	if len(ways) > 0 {
		return worst(passesTLS(listener), best(ways...), hasTargets)
	}

	link := broken("no control-plane group behind its load balancer", listener.Address)
	for _, g := range apiServers(c) {
		link = link.on(g.Scaling.Address)
		if g.Scaling.Targets.Any(cluster.Unknown) || g.Scaling.Balancers.Any(cluster.Unknown) {
			link.State, link.Why = Unknown, "only the apply will tell the control plane's load balancers"
		}
	}
	// Unless the listener has turned away, each group has left by itself.
	link.blamesAll = true
	return link
}

// passesTLS is the link that a listener either passes TCP on as it is, or ends TLS and starts it again.
func passesTLS(listener cluster.Listener) Link {
	restsOn, outer, inner := []addrs.Address{listener.Address, listener.Targets.Address}, listener.Protocol, listener.Targets.To.Protocol
	switch known := []string{"tcp", "tcp_udp", "tls", "udp"}; {
	case outer == "" || inner == "":
		return unknown("the protocol of a listener is not known", restsOn...)
	case outer != inner || outer == "udp":
		why := fmt.Sprintf("a listener on port %d that takes %s and sends %s, where it speaks TLS over TCP", listener.Port, strings.ToUpper(outer), strings.ToUpper(inner))
		return broken(why, restsOn...)
	case !slices.Contains(known, outer):
		return unknown("it is not known whether a listener for "+strings.ToUpper(outer)+" carries the API's traffic", restsOn...)
	default:
		return holds(restsOn...)
	}
}

func isBehind(g *cluster.Group, balancer *cluster.Balancer, targets *cluster.TargetGroup) bool {
	if balancer.IsClassic {
		return slices.Contains(g.Scaling.Balancers.Found(), balancer)
	}
	return slices.Contains(g.Scaling.Targets.Found(), targets)
}

// answers is the link that a group's instances pass the health check, and get the traffic.
func answers(g *cluster.Group, balancer *cluster.Balancer, targets *cluster.TargetGroup, port int) Link {
	health, from := targets.Health, endOfBalancer(balancer)
	if !targets.Port.IsKnown || !health.Port.IsKnown {
		return unknown("only the apply will tell a target group's ports", targets.Address)
	}
	checkPort := strconv.Itoa(health.Port.Value)
	check := connects(from, endOf(g), "tcp", health.Port.Value)
	isListenedOn := slices.Contains([]int{apiPort, controllerPort, healthPort}, health.Port.Value)
	switch {
	case check.State == Broken && health.Port.Value != port:
		check = broken("a health check on port "+checkPort+", which is closed to the load balancer", check.RestsOn...)
	case check.State == Broken:
	case health.Protocol == "http" && isListenedOn && health.Port.Value != healthPort:
		check = broken("a health check that speaks plain HTTP to port " + checkPort)
	case !isListenedOn || health.Protocol == "https" && health.Port.Value == apiPort:
		check = unknown("it is not known whether the health check on port " + checkPort + " passes")
	}
	check.RestsOn = slices.Insert(check.RestsOn, 0, targets.Address)

	return worst(
		require(targets.Port.Value == port, fmt.Sprintf("a target group for port %d, where it does not listen", targets.Port.Value), targets.Address),
		connects(from, endOf(g), "tcp", port),
		check,
		isInZonesOf(g, balancer),
		require(g.Scaling.Registers, "groups that add no new instance to the load balancer", g.Scaling.Address).partial(),
	)
}

// isInZonesOf is needed since a network load balancer sends nothing to a zone that it has no subnet in.
func isInZonesOf(g *cluster.Group, balancer *cluster.Balancer) Link {
	zones := g.Zones()
	if !zones.IsKnown || balancer.Subnets.Any(cluster.Foreign, cluster.Unknown) {
		return holds(balancer.Address)
	}
	isShared := slices.ContainsFunc(balancer.Subnets.Found(), func(subnet *cluster.Subnet) bool { return slices.Contains(zones.Value, subnet.Zone) })
	return require(isShared, "a load balancer with no subnet in the control plane's zones", balancer.Address, g.Scaling.Address).
		on(balancer.Subnets.Addresses()...)
}
