package needs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/iampolicy"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// The links of the boot need by which an instance that runs becomes a node.

// The ports that kOps's programs listen on.
const (
	apiPort         = 443
	certificatePort = 8443 // of a load balancer that has a certificate
	controllerPort  = cluster.ControllerPort
	healthPort      = 3990
	kubeletPort     = 10250
)

func getsItsConfiguration(c *cluster.Cluster, g *cluster.Group) []Link {
	script, restsOn := g.Boot.Content, []addrs.Address{g.Boot.Address}
	links := []Link{readable(g.Boot.State, "boot script", restsOn...).named("boot script"), hasClusterTag(c, g).named("tag")}
	if len(script.ConfigServers) > 0 {
		links = append(links, hasGroupTag(g).named("tag of the group"))
	}
	if script.NodeConfig != nil {
		return links // it is in the boot script
	}

	config := readable(g.Config.State, "node configuration", g.Config.Address)
	if g.Config.State == kopsfile.Missing && script.ConfigHash != "" {
		config = broken("no node configuration", restsOn...).partial()
	}
	links = append(links, config.named("node configuration"))
	if g.Boot.State != kopsfile.Read {
		return links
	}
	// nodeup checks the bytes, so a file that cannot be read has its hash too.
	if g.ConfigHash != "" && script.ConfigHash != "" {
		isNamed := script.ConfigHash == g.ConfigHash
		links = append(links, require(isNamed, "a node configuration without the hash that the boot script names", g.Config.Address, g.Boot.Address).named("hash"))
	}

	switch {
	case len(script.ConfigServers) > 0:
		controller := hasAddon(c, cluster.Controller)
		return append(links, controller.named("source"))
	case script.ConfigBase == "":
		return append(links, broken("a boot script that names nowhere to boot from", restsOn...).named("source"))
	case !strings.HasPrefix(script.ConfigBase, "s3://") || g.ConfigIn == "":
		return append(links, unknown("the state store is not in S3", restsOn...).named("source"))
	}
	isThere := strings.TrimRight(script.ConfigBase, "/") == g.ConfigIn
	// A bucket's policy may grant the read too.
	mayRead := mayCall(g, iampolicy.Request{Action: "s3:GetObject", Resource: "arn:aws:s3:::" + g.ConfigKey})
	return append(links,
		require(isThere, "a boot script that names another place than that of the node configuration", g.Config.Address, g.Boot.Address).named("source"),
		mayRead[0].partial().named("may read"), mayRead[1].named("is not denied to read"),
	)
}

// karpenterNamesTheHash is the link that the boot script with which Karpenter launches fits the node configuration.
func karpenterNamesTheHash(was, c *cluster.Cluster, g *cluster.Group) []Link {
	if g.NodeClass.State == kopsfile.Missing || g.ConfigHash == "" {
		return nil
	}
	// kOps applies an add-on only if the channel has another hash for it.
	applied, folder := g.NodeClass, c.Addon("karpenter").Folder
	if before := was.Group(g.Name); before != nil && was.Channel.Content[folder].Hash == c.Channel.Content[folder].Hash {
		applied = before.NodeClass
	}
	restsOn := []addrs.Address{g.Config.Address, g.NodeClass.Address, c.Channel.Address}
	link := readable(applied.State, "boot script in Karpenter's add-on", restsOn...)
	if link.State == Holds {
		link = require(applied.Content.ConfigHash == g.ConfigHash, "a node configuration without the hash that Karpenter's add-on names", restsOn...)
	}
	return []Link{link.named("hash in Karpenter's add-on")}
}

// hasClusterTag is how the cloud controller and kops-controller know an instance for the cluster's.
func hasClusterTag(c *cluster.Cluster, g *cluster.Group) Link {
	if g.Scaling == nil {
		return holds()
	}
	tags := g.Scaling.Tags
	if !tags.IsKnown {
		return unknown("only the apply will tell a group's tags", g.Scaling.Address)
	}
	link := require(tags.Value[attrs.ClusterTag] == c.Name, "no tag "+attrs.ClusterTag+" for its instances", g.Scaling.Address)
	owner := attrs.OwnerTag(c.Name)
	return worst(link, require(tags.Value[owner] == "owned", "no tag "+owner+" for its instances", g.Scaling.Address).partial())
}

// hasGroupTag is how kops-controller picks the configuration of a node. The group's tags outweigh its template's.
func hasGroupTag(g *cluster.Group) Link {
	if g.Scaling == nil || g.Template.To == nil || !g.Scaling.Tags.IsKnown {
		return holds()
	}
	name := cmp.Or(g.Scaling.Tags.Value[attrs.GroupTag], g.Template.To.InstanceTags[attrs.GroupTag])
	return require(name == g.Name, "no tag "+attrs.GroupTag+" with its name", g.Scaling.Address, g.Template.Address).partial()
}

// admission is the IAM roles that kops-controller lets join.
type admission struct {
	roles   []string
	isKnown bool
	in      []addrs.Address
}

func admissionOf(c *cluster.Cluster) admission {
	addon := c.Addon(cluster.Controller)
	if addon == nil {
		return admission{}
	}
	roles, isKnown := addon.Read().Content.AdmittedRoles()
	return admission{roles, isKnown, addon.Addresses}
}

// admits has no link where the roles cannot be read, as kOps up to 1.18 has no such list.
func (a admission) admits(g *cluster.Group) []Link {
	role := g.IAMRole().To
	if !a.isKnown || role == nil || g.Role != cluster.Worker {
		return nil
	}
	link := require(slices.Contains(a.roles, role.Name), "a role that kops-controller does not admit ("+role.Name+")", roleLink(g).RestsOn...)
	return []Link{link.on(a.in...).named("admitted role")}
}

// hasAddon is the link that kOps goes on installing an add-on.
func hasAddon(c *cluster.Cluster, name string) Link {
	addon := c.Addon(name)
	switch {
	case addon == nil && len(c.Addons) == 0:
		return unknown("Terraform does not manage the add-ons")
	case addon == nil:
		return broken("no add-on " + name).partial()
	default:
		_, isListed := c.Channel.Content[addon.Folder]
		return worst(
			require(addon.State == kopsfile.Opaque, "no manifest of the add-on "+name, addon.Addresses...),
			require(isListed || c.Channel.State != kopsfile.Read, "no entry for the add-on "+name+" in the channel", c.Channel.Address),
		).partial()
	}
}

// findsTheControlPlane has the files that the control plane boots from, and for others, the way to it.
func findsTheControlPlane(c *cluster.Cluster, g *cluster.Group) []Link {
	if g.Role == cluster.ControlPlane {
		links := []Link{
			isThere(c.Spec.State, "cluster spec", c.Spec.Address).named("spec"),
			isThere(c.Channel.State, "list of add-ons", c.Channel.Address).named("channel"),
		}
		for _, pod := range c.StaticPods {
			links = append(links, require(pod.State != kopsfile.Empty, "an empty manifest of "+pod.Name, pod.Addresses...).named(pod.Name))
		}
		return links
	}

	links := []Link{knowsTheAPI(c, g).named("name of the API")}
	if g.Scaling == nil {
		return links
	}
	if g.HasAPIAddresses() {
		for _, port := range []int{apiPort, controllerPort} {
			links = append(links, throughBalancer(c, endOf(g), port).partial().named(fmt.Sprint("balancer ", port)))
		}
	}
	return append(links, reachesAny(g, c.WithRole(cluster.ControlPlane), "tcp", controllerPort).partial().named("kops-controller"))
}

// isThere is readable for a file whose content no need asks for.
func isThere(state kopsfile.State, what string, address addrs.Address) Link {
	if state == kopsfile.Missing {
		return holds()
	}
	return readable(state, what, address)
}

// knowsTheAPI is the link that a node finds the control plane at the name or the addresses that it is given.
func knowsTheAPI(c *cluster.Cluster, g *cluster.Group) Link {
	balancers := c.APIBalancers()
	switch {
	case g.HasAPIAddresses() && len(balancers) == 0:
		return broken("the addresses of a load balancer that is gone", g.Boot.Address).partial().atApply()
	case g.HasAPIAddresses():
		newest := cmp.Or(c.NewAPIBalancer(), balancers[0])
		link := require(!newest.Fresh, "the addresses of a load balancer that is replaced", newest.Address, g.Boot.Address)
		return awaitsAddresses(c, link).atApply()
	case c.LacksAPIAddresses(g):
		link := broken("a boot script with no address of the API's load balancer", g.Boot.Address)
		link.Blames = link.RestsOn
		return awaitsAddresses(c, link)
	case c.HasDNS():
		return resolves(c, "api.internal")
	default:
		return holds(g.Boot.Address)
	}
}

// awaitsAddresses gives a link the fix for files that lack the addresses of the API's load balancer.
func awaitsAddresses(c *cluster.Cluster, link Link) Link {
	switch {
	case len(c.APIBalancers()) == 0:
	case c.NeverGetsAddresses():
		link.fix, link.hasCure = UseALaterKops(c), true
	case c.NewAPIBalancer() != nil:
		link.isAwaited = true
		link.fix = diag.Advise("This cannot be avoided: kOps finds the addresses only once the new load balancer exists. " +
			"Keep it short by generating and applying again at once, as the review's steps say.")
	default:
		link.fix = diag.Advise("The load balancer exists by now, so have kOps write its addresses:", shell.Generate(c.Name))
	}
	return link
}

// UseALaterKops is the advice for a cluster whose kOps never finds the load balancer's addresses.
func UseALaterKops(c *cluster.Cluster) diag.Advice {
	cause := "kOps " + c.Kops.Content + " leaves the load balancer's addresses out of its Terraform files, unless the cluster is in an existing VPC. "
	cure := "Generate them with kOps " + cluster.KopsThatFindsAddresses + " or later, such as 1.37:"
	if c.UsesGossip() {
		cure = "Generate them with a later kOps 1.36. Or set topology.dns.type to None as well, and use kOps 1.37:"
	}
	return diag.Advise(cause+cure, shell.Generate(c.Name))
}

// keepsTheNameOfTheAPI is the link that running nodes, which have no address of the API, can go on looking it up.
func keepsTheNameOfTheAPI(was, c *cluster.Cluster, g *cluster.Group) []Link {
	before, record := was.Group(g.Name), was.InternalRecord()
	if g.Role != cluster.Worker || before == nil || before.HasAPIAddresses() || record == nil {
		return nil
	}
	link := require(!c.HasNoDNS(), "nodes that look the API up by a DNS record which is deleted", record.Address)
	link.fix = diag.Advise("First set api.loadBalancer.useForInternalApi to false, in a change of its own, and roll. " +
		"dns-controller then keeps the record, which outlasts this change.")
	return []Link{link.atApply().named("record of the API")}
}

// resolves is the link that a name below the cluster's leads to the control plane.
func resolves(c *cluster.Cluster, name string) Link {
	var ways []Link
	for _, record := range c.Records {
		if record.Name != name || record.Type == "AAAA" && !usesIPv6(c) {
			continue
		}
		link := exists(record.Alias, "load balancer behind the DNS name "+name, record.Address)
		switch alias := record.Alias; {
		case alias.State == cluster.Unset || alias.State == cluster.Foreign:
			link = unknown("the DNS name "+name+" leads to something that Terraform does not manage", record.Address)
		case alias.To != nil && alias.To.Name != "api":
			link = broken("a DNS name "+name+" that leads to another load balancer", record.Address)
		}
		ways = append(ways, link.witnessedBy(record.Address).atApply())
	}
	if len(ways) > 0 {
		return best(ways...)
	}
	if name == publicLabel(c) && len(c.APIBalancers()) > 0 {
		return broken("no DNS record for its load balancer").partial().atApply()
	}
	return best(hasAddon(c, "dns-controller"), hasAddon(c, "external-dns"))
}

func usesIPv6(c *cluster.Cluster) bool {
	return slices.ContainsFunc(c.APIBalancers(), func(balancer *cluster.Balancer) bool { return balancer.HasIPv6 })
}

// reachesAny is the link from a group to one of some others.
func reachesAny(from *cluster.Group, to []*cluster.Group, protocol string, port int) Link {
	var ways []Link
	for _, peer := range to {
		if peer.Scaling != nil {
			ways = append(ways, connects(endOf(from), endOf(peer), protocol, port))
		}
	}
	if len(ways) == 0 {
		return holds() // that there is none is another link's to say
	}
	return best(ways...)
}
