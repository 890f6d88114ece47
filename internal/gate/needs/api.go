package needs

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
)

// The API can be reached: from inside, and from some client. The way of a client is a DNS record, a load balancer,
// its listener, a target group with a health check that passes, and the groups that are in it.
var api = &Need{
	Name: "the API can be reached",
	Links: func(was, c *cluster.Cluster) []Link {
		servers := apiServers(c)
		if len(servers) == 0 {
			return nil // the quorum has that
		}
		links := append(fromInside(c, servers), fromOutside(was, c, servers)...)
		for i := range links {
			links[i] = links[i].atApply()
		}
		return links
	},
	explain: func(_ []string, link Link, m mood) string {
		return fmt.Sprintf("The API %s %s, so it is cut off%s.", m.have(1), link.Why, m.when(link, ""))
	},
}

func apiServers(c *cluster.Cluster) []*cluster.Group {
	return slices.DeleteFunc(c.WithRole(cluster.ControlPlane, cluster.APIServer), func(g *cluster.Group) bool { return g.Scaling == nil })
}

// fromInside is the direct way, which pods take whatever name their node uses.
func fromInside(c *cluster.Cluster, servers []*cluster.Group) []Link {
	link := holds()
	for _, g := range servers {
		link = link.on(g.Scaling.Address, g.Config.Address)
	}
	links := []Link{link.named("servers")}
	for _, g := range c.WithRole(cluster.Worker) {
		if g.Scaling != nil {
			links = append(links, reachesAny(g, servers, "tcp", apiPort).named("from "+g.Name))
		}
	}
	return links
}

func fromOutside(was, c *cluster.Cluster, servers []*cluster.Group) []Link {
	var links []Link
	if c.HasDNS() {
		links = append(links, resolves(c, "api").named("name"))
	}
	balancers := c.APIBalancers()
	if len(balancers) == 0 {
		var ways []Link
		for _, g := range servers {
			ways = append(ways, admitsAClient(endOf(g), apiPort, true))
		}
		links = append(links, best(ways...).partial().named("client"))
		for _, gone := range was.APIBalancers() {
			return append(links, broken("no load balancer any more", gone.Address).named("balancer"))
		}
		return links
	}

	var ways, clients []Link
	for _, balancer := range balancers {
		ways = append(ways, serves(c, balancer, apiPort))
		entrance := endOfBalancer(balancer)
		if entrance.isUnfiltered {
			entrance = endOf(servers[0]) // which then sees the clients' own addresses
		}
		client := admitsAClient(entrance, apiPort, balancer.HasIPv6)
		if !balancer.IsInternal {
			client = worst(client, isOnTheInternet(balancer))
		}
		clients = append(clients, client)
	}
	return append(links, best(ways...).named("balancer"), best(clients...).partial().named("client"))
}

// admitsAClient takes any peer for one, but for the cluster's own instances and balancers.
func admitsAClient(e end, port int, hasIPv6 bool) Link {
	link := e.hasRule(false, traffic{"tcp", port}, func(rule cluster.Rule) State {
		isOwn := rule.Group != nil && slices.Contains([]string{"nodes", "masters", "api-elb"}, rule.Group.Name)
		if isOwn || rule.Range.Addr().Is6() && !hasIPv6 {
			return Broken
		}
		return Holds
	})
	if link.State == Broken {
		link.Why = "no rule that lets any client in on tcp " + strconv.Itoa(port)
	}
	return link.on(e.restsOn...)
}

func isOnTheInternet(balancer *cluster.Balancer) Link {
	acls := passesACLs(internet, endOfBalancer(balancer), traffic{"tcp", apiPort})
	if acls.State == Broken {
		acls.Why = "no way in from the internet (" + acls.Why + ")"
	}
	var ways []Link
	for _, subnet := range balancer.Subnets.Found() {
		ways = append(ways, facesInternet(subnet))
	}
	if len(ways) == 0 {
		return unknown("Terraform does not manage the subnets of the load balancer", balancer.Address)
	}
	return worst(best(ways...), acls)
}

// throughBalancer is the link from an end to a port of the control plane, by way of the API's load balancer.
func throughBalancer(c *cluster.Cluster, from end, port int) Link {
	ways := []Link{broken("no load balancer for the API")}
	for _, balancer := range c.APIBalancers() {
		ways = slices.Insert(ways, 0, worst(serves(c, balancer, port), connects(from, endOfBalancer(balancer), "tcp", port)))
	}
	return best(ways...)
}

// serves is the link from a port of a balancer to a healthy instance.
func serves(c *cluster.Cluster, balancer *cluster.Balancer, port int) Link {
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
			ways = append(ways, answers(g, balancer, listener.Targets.To, port))
		}
	}
	if len(ways) > 0 {
		return worst(best(ways...), hasTargets)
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
