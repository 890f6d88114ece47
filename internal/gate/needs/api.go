package needs

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/shell"
)

// The API can be reached: from inside, and from some client. The way of a client is a DNS record, a load balancer,
// its listener, a target group with a health check that passes, and the groups that are in it.
var api = &Need{
	ID:   "api",
	Name: "the API can be reached",
	Links: func(was, c *cluster.Cluster) []Link {
		servers := apiServers(c)
		if len(servers) == 0 {
			return nil // the quorum has that
		}
		ways := list.Map(append(fromInside(c, servers), fromOutside(was, c, servers)...), Link.atApply)
		return append(ways, listens(sourcesOf(was, c))...)
	},
	explain: func(_ []string, link Link, m mood) string {
		return fmt.Sprintf("The API %s %s, so it is cut off%s.", m.have(1), link.Why, m.when(link, "once the control plane is rolled"))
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
			links = append(links, reachesAny(g, servers, "tcp", apiPort).about(g.Name).named("from workers"))
		}
	}
	if record := c.InternalRecord(); record != nil {
		for _, g := range list.Where(c.Groups, func(g *cluster.Group) bool { return g.Scaling != nil && g.Role == cluster.Worker }) {
			links = append(links, admitsTheNodes(c, record.Alias.To, g).partial().about(g.Name).named("from workers through the balancer"))
		}
	}
	return links
}

// admitsTheNodes is for a cluster whose nodes call the API through its load balancer. They come to a public one from
// the internet, by addresses that only AWS knows.
func admitsTheNodes(c *cluster.Cluster, balancer *cluster.Balancer, g *cluster.Group) Link {
	if balancer.IsInternal {
		return throughBalancer(c, endOf(g), apiPort)
	}
	link := endOfBalancer(balancer).hasRule(false, traffic{"tcp", apiPort}, func(rule cluster.Rule) State {
		mayBeAGateway := rule.Range.IsSingleIP() && !rule.Range.Addr().IsPrivate() || !rule.Range.IsValid() && rule.Group == nil
		switch {
		case rule.Range == everywhere:
			return Holds
		case mayBeAGateway:
			return Unknown
		default:
			return Broken
		}
	})
	link.Why = map[State]string{
		Broken:  "a public load balancer that does not let in its own nodes, which call it from the internet",
		Unknown: "the nodes call the public load balancer, which may not let in their NAT gateways",
	}[link.State]
	return link.on(balancer.Address)
}

// listens has the links that the API server is where kOps's nodes and load balancers call it.
func listens(sources []source) []Link {
	port := onSettings(sources, "kubeAPIServer.securePort", func(s setting) (Link, bool) {
		if s.to == nil || s.to.Text() == strconv.Itoa(apiPort) {
			return holds(), s.to != nil
		}
		return s.broken("a securePort%s that is not the 443 on which its nodes and its load balancer call it"), true
	})
	address := onSettings(sources, "kubeAPIServer.bindAddress", func(s setting) (Link, bool) {
		parsed, _ := netip.ParseAddr(s.to.Text())
		if parsed.IsLoopback() {
			return broken("a bindAddress that only its own node can call (" + parsed.String() + ")"), true
		}
		return holds(), s.to == nil || parsed.IsUnspecified()
	})
	return []Link{port.named("port"), address.named("address")}
}

// keepsItsName is the link that the certificates of the running API servers have the name that clients will call.
func keepsItsName(was, c *cluster.Cluster) Link {
	link := onSettings(sourcesOf(was, c), "masterPublicName", func(s setting) (Link, bool) {
		if s.isChanged() && !slices.Contains(s.before.At("additionalSans").Texts(), s.to.Text()) {
			return s.broken("another public name%s, which the certificates of the running API servers lack"), true
		}
		return holds(), true
	})
	steps := diag.Advise("Keep the name, and add the new one to additionalSans in a change of its own. "+
		"Or take the outage: after the apply, roll the control plane, with --yes:", rollControlPlane(c)).
		Then("Then give every kubeconfig the new name:", shell.ExportKubeconfig(c.Name))
	return link.advising(steps)
}

func fromOutside(was, c *cluster.Cluster, servers []*cluster.Group) []Link {
	var links []Link
	if c.HasDNS() {
		links = append(links, resolves(c, publicLabel(c)).named("name"))
	}
	if c.HasDNS() && was.HasDNS() {
		links = append(links, keepsItsName(was, c).named("public name"))
	}
	balancers := c.APIBalancers()
	if len(balancers) == 0 {
		var ways []Link
		for _, g := range servers {
			ways = append(ways, admitsAClient(c, endOf(g), apiPort, true))
		}
		links = append(links, best(ways...).partial().named("client"))
		for _, gone := range was.APIBalancers() {
			return append(links, broken("no load balancer any more", gone.Address).named("balancer"))
		}
		return links
	}

	var ways, clients, passing []Link
	for _, balancer := range balancers {
		ways = append(ways, serves(c, balancer, apiPort, apiPort))
		entrance := endOfBalancer(balancer)
		if entrance.isUnfiltered {
			entrance = endOf(servers[0]) // which then sees the clients' own addresses
		}
		if !balancer.IsClassic && balancer.EndsTLS() {
			passing = append(passing, worst(serves(c, balancer, certificatePort, apiPort), admitsAClient(c, entrance, certificatePort, balancer.HasIPv6)))
		} else {
			passing = append(passing, holds())
		}
		client := admitsAClient(c, entrance, apiPort, balancer.HasIPv6)
		if !balancer.IsInternal {
			client = worst(client, isOnTheInternet(balancer))
		}
		clients = append(clients, client)
	}
	certificates := best(passing...)
	if certificates.State == Broken {
		certificates.Why += ", where client certificates have to go once port 443 has a certificate of its own"
	}
	return append(links, best(ways...).named("balancer"), best(clients...).partial().named("client"), certificates.partial().named("client certificates"))
}

// publicLabel is the API's public name as a record of the cluster has it.
func publicLabel(c *cluster.Cluster) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(c.PublicName()), c.Name), ".")
}

// admitsAClient takes any peer for one, but for the cluster's own instances and balancers.
func admitsAClient(c *cluster.Cluster, e end, port int, hasIPv6 bool) Link {
	own := c.Entrances()
	for _, g := range c.WithRole(cluster.Worker) {
		own = append(own, g.SecurityGroups().Found()...)
	}
	link := e.hasRule(false, traffic{"tcp", port}, func(rule cluster.Rule) State {
		isOwn := slices.Contains(own, rule.Group)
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
