package needs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Pods keep their network and their identity. Nodes are replaced one by one, so old and new ones have to agree on
// the network plugin, the address ranges and the domain, and accept each other's tokens and certificates.
var pods = &Need{
	Name: "pods keep their network and their identity",
	Links: func(was, c *cluster.Cluster) []Link {
		return slices.Concat(keepsSettings(was, c), keepsTrust(was, c), carriesPodTraffic(c))
	},
	explain: func(_ []string, link Link, m mood) string {
		return fmt.Sprintf("The cluster %s %s%s.", m.have(1), link.Why, m.when(link, "once the first node is replaced"))
	},
}

// fixed are the settings that cannot change under running pods, each by the places where kOps may have it.
var fixed = []struct {
	name, harm string
	paths      []string
}{
	{"service range", "its Services lose their addresses", []string{"serviceClusterIPRange", "kubeAPIServer.serviceClusterIPRange"}},
	{"pod range", "old and new pods cannot reach each other", []string{"podCIDR", "kubeControllerManager.clusterCIDR", "kubeProxy.clusterCIDR"}},
	{"cluster domain", "the names of its Services stop resolving", []string{"clusterDNSDomain", "kubelet.clusterDomain"}},
}

// source is a file that tells settings, on both sides.
type source struct {
	address       addrs.Address
	before, after *settings.Tree
}

// sourcesOf returns the spec, and what each group is told: either may have been edited without the other.
func sourcesOf(was, c *cluster.Cluster) []source {
	var sources []source
	if was.Spec.State == kopsfile.Read && c.Spec.State == kopsfile.Read {
		sources = append(sources, source{c.Spec.Address, was.Spec.Content, c.Spec.Content})
	}
	for _, g := range c.Groups {
		before := was.Group(g.Name)
		if before != nil && before.Kubernetes() != "" && g.Kubernetes() != "" {
			sources = append(sources, source{cmp.Or(g.Config.Address, g.Boot.Address), was.Settings(before), c.Settings(g)})
		}
	}
	return sources
}

func keepsSettings(was, c *cluster.Cluster) []Link {
	sources := sourcesOf(was, c)
	if len(sources) == 0 {
		return []Link{unknown("neither the cluster spec nor a node configuration can be read", c.Spec.Address).named("settings")}
	}
	links := []Link{holds(c.Spec.Address).named("settings"), keepsCNI(was, c).named("network plugin")}
	for _, setting := range fixed {
		link := holds()
		for _, s := range sources {
			for _, path := range setting.paths {
				keys := strings.Split(path, ".")
				if from, to := s.before.At(keys...).Text(), s.after.At(keys...).Text(); from != to && from != "" && to != "" {
					link = worst(link, broken("another "+setting.name+shown(from, to, keys)+", so "+setting.harm, s.address))
				}
			}
		}
		links = append(links, link.named(setting.name))
	}

	issuer := holds()
	for _, s := range sources {
		keys := []string{"kubeAPIServer", "serviceAccountIssuer"}
		from, to := s.before.At(keys...).Text(), s.after.At(keys...).Text()
		isAccepted := slices.Contains(s.after.At("kubeAPIServer", "additionalServiceAccountIssuers").Texts(), from)
		if from != to && from != "" && to != "" && !isAccepted {
			issuer = worst(issuer, broken("another service account issuer"+shown(from, to, keys)+
				", and the old one not among additionalServiceAccountIssuers, so the tokens of running pods are refused", s.address))
		}
	}
	return append(links, issuer.named("issuer"))
}

func shown(from, to string, path []string) string {
	from, mayShowFrom := settings.Show(from, path...)
	to, mayShowTo := settings.Show(to, path...)
	if !mayShowFrom || !mayShowTo {
		return ""
	}
	return " (" + from + " -> " + to + ")"
}

func keepsCNI(was, c *cluster.Cluster) Link {
	from, to := kopsfile.CNI(was.Spec.Content), kopsfile.CNI(c.Spec.Content)
	if from != to && from != "" && to != "" {
		return broken("another network plugin ("+from+" -> "+to+"), so pods on old and new nodes cannot reach each other", c.Spec.Address)
	}
	for _, addon := range c.Addons {
		if strings.HasPrefix(addon.Folder, "networking.") && !addon.State.Exists() || addon.State == kopsfile.Empty && addon.Name == to {
			return broken("no manifest of its network plugin "+addon.Name+", so pods get no network", addon.Addresses...).partial()
		}
	}
	return holds(c.Spec.Address)
}

func keepsTrust(was, c *cluster.Cluster) []Link {
	before, _ := was.Keysets()
	after, address := c.Keysets()
	if len(before) == 0 || len(after) == 0 {
		return []Link{unknown("the control plane's key pairs are not known", address).named("trust")}
	}
	var untrusted, dropped []string
	for _, name := range slices.Sorted(maps.Keys(after)) {
		old, now := before[name], after[name]
		if now.WasUnknownTo(old) {
			untrusted = append(untrusted, name)
		} else if slices.Contains(old.Trusted, old.Primary) && !slices.Contains(now.Trusted, old.Primary) {
			dropped = append(dropped, name)
		}
	}
	link := holds(address)
	if len(untrusted) > 0 {
		link = broken("key pairs that sign before any node trusts them ("+words.List(untrusted, 3)+"), so old nodes refuse new ones", address)
	} else if len(dropped) > 0 {
		link = broken("no trust in the key pairs that sign today ("+words.List(dropped, 3)+"), so new nodes refuse old ones", address)
	}
	return []Link{link.named("trust")}
}

// tunnels are the traffic by which each network plugin carries that of pods between nodes.
var tunnels = map[string]traffic{
	"cilium": {"udp", 8472}, "flannel": {"udp", 8472}, "canal": {"udp", 8472}, "calico": {"tcp", 179},
	"kuberouter": {"tcp", 179}, "weave": {"tcp", 6783},
}

// carriesPodTraffic has the ways between nodes. kOps's rules open all of them, but a cluster may not use each.
func carriesPodTraffic(c *cluster.Cluster) []Link {
	workers, controlPlane := c.WithRole(cluster.Worker), c.WithRole(cluster.ControlPlane)
	tunnel, hasTunnel := tunnels[kopsfile.CNI(c.Spec.Content)]
	var links []Link
	add := func(key string, link Link) {
		if link.State == Broken {
			link.Why += ", so traffic between them stops"
		}
		links = append(links, link.partial().atApply().named(key))
	}
	for _, g := range workers {
		if g.Scaling == nil {
			continue
		}
		add(g.Name+" to itself", connects(endOf(g), endOf(g), "tcp", kubeletPort))
		for _, server := range controlPlane[:min(1, len(controlPlane))] {
			add("to "+g.Name, reachesAny(server, []*cluster.Group{g}, "tcp", kubeletPort))
		}
		if hasTunnel {
			add(g.Name+" by "+tunnel.String(), reachesAny(g, controlPlane, tunnel.protocol, tunnel.port))
		}
	}
	return links
}
