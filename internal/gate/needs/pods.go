package needs

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Pods keep their network and their identity. Nodes are replaced one by one, so old and new ones have to agree on
// the network plugin, the address ranges and the domain, and accept each other's tokens and certificates.
var pods = &Need{
	ID:   "pods",
	Name: "pods keep their network and their identity",
	Links: func(was, c *cluster.Cluster) []Link {
		sources := sourcesOf(was, c)
		return slices.Concat(
			keepsSettings(sources),
			[]Link{keepsCNI(was, c).named("network plugin"), routesServices(sources, c).named("kube-proxy")},
			keepsTrust(was, c),
			carriesPodTraffic(was, c),
		)
	},
	explain: func(_ []string, link Link, m mood) string {
		return fmt.Sprintf("The cluster %s %s%s.", m.have(1), link.Why, m.when(link, "once the first node is replaced"))
	},
}

// fixed are the settings that cannot change under running pods, each by the places where kOps may have it, and with
// those that kOps derives from it.
var fixed = []struct{ name, harm, paths, derived string }{
	{
		"service range", "its Services lose their addresses", "serviceClusterIPRange kubeAPIServer.serviceClusterIPRange",
		"nonMasqueradeCIDR kubeDNS.serverIP kubelet.clusterDNS masterKubelet.clusterDNS",
	},
	{
		"pod range", "old and new pods cannot reach each other",
		"podCIDR kubeControllerManager.clusterCIDR kubeProxy.clusterCIDR", "nonMasqueradeCIDR cloudControllerManager.clusterCIDR",
	},
	{
		"cluster domain", "the names of its Services stop resolving",
		"clusterDNSDomain kubelet.clusterDomain masterKubelet.clusterDomain kubeDNS.domain", "",
	},
}

func keepsSettings(sources []source) []Link {
	var links []Link
	for _, f := range fixed {
		links = append(links, onSettings(sources, f.paths, staysAsItIs("another "+f.name+"%s, so "+f.harm)).explaining(f.derived).named(f.name))
	}
	issuer := onSettings(sources, "kubeAPIServer.serviceAccountIssuer kubeAPIServer.additionalServiceAccountIssuers", acceptsOldTokens)
	return append(links, issuer.explaining("kubeAPIServer.serviceAccountJWKSURI serviceAccountIssuerDiscovery").named("issuer"))
}

// acceptsOldTokens does not judge the end of an additional issuer: only the pods know whether they still use it.
func acceptsOldTokens(s setting) (Link, bool) {
	accepted := s.after.Get("kubeAPIServer.additionalServiceAccountIssuers").Texts()
	if s.path != "kubeAPIServer.serviceAccountIssuer" {
		added, removed := words.Compare(s.from.Texts(), accepted)
		others, _ := words.Compare([]string{s.before.Get("kubeAPIServer.serviceAccountIssuer").Text()}, added)
		return holds(), len(others)+len(removed) == 0
	}
	if s.isChanged() && !slices.Contains(accepted, s.from.Text()) {
		return s.broken("another service account issuer%s, and the old one not among additionalServiceAccountIssuers, " +
			"so the tokens of running pods are refused"), true
	}
	return holds(), s.isChanged() || s.from.Equal(s.to)
}

// routesServices is the link that kube-proxy runs, or that the network plugin does its work.
func routesServices(sources []source, c *cluster.Cluster) Link {
	network, cni := c.Spec.Content.At("networking"), kopsfile.CNI(c.Spec.Content)
	isReplaced := network.Get("cilium.enableNodePort").Text() == "true" || network.Get("calico.bpfEnabled").Text() == "true" ||
		slices.Contains([]string{"true", "strict"}, network.At("cilium", "extraConfig", "kube-proxy-replacement").Text()) || cni == "kuberouter"
	isOwnPlugin := cni == "" || cni == "cni" || cni == "external"

	link := onSettings(sources, "kubeProxy.enabled", func(s setting) (Link, bool) {
		if s.to.Text() != "false" || isReplaced {
			return holds(), true
		}
		return broken("no kube-proxy, and a network plugin that does not replace it, so Services stop working", c.Spec.Address).partial(), !isOwnPlugin
	})
	return link.explaining("kubeProxy networking.cilium.enableNodePort networking.calico.bpfEnabled")
}

func keepsCNI(was, c *cluster.Cluster) Link {
	from, to := kopsfile.CNI(was.Spec.Content), kopsfile.CNI(c.Spec.Content)
	if from != to && from != "" && to != "" {
		return broken("another network plugin ("+from+" -> "+to+"), so pods on old and new nodes cannot reach each other", c.Spec.Address).
			between(from, to).explaining("networking")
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
		} else if now.Distrusts(old) {
			dropped = append(dropped, name)
		}
	}
	link := holds(address)
	if len(untrusted) > 0 {
		link = broken("key pairs that sign before any node trusts them ("+words.List(untrusted, 3)+"), so old nodes refuse new ones", address).
			between("untrusted", "signing")
	} else if len(dropped) > 0 {
		link = broken("no trust in the key pairs that sign today ("+words.List(dropped, 3)+"), so new nodes refuse old ones", address).
			between("signing", "untrusted")
	}
	return []Link{link.named("trust")}
}
