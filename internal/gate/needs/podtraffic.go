package needs

import (
	"net/netip"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/list"
)

// The links of the pods' need by which their traffic passes between nodes. kOps's rules open all of these ways, but a
// cluster may not use each.

// unwrapped stands for the traffic of pods that no tunnel carries, which may be for any port.
var unwrapped = []traffic{{"udp", 53}, {"tcp", 8080}}

// podTraffic is that by which a cluster's network plugin carries what pods send.
func podTraffic(c *cluster.Cluster) []traffic {
	network := c.Spec.Content.At("networking")
	switch cni := kopsfile.CNI(c.Spec.Content); {
	case cni == "cilium" && network.Get("cilium.tunnel").Text() == "geneve":
		return []traffic{{"udp", 6081}}
	case cni == "cilium" && network.Get("cilium.tunnel").Text() != "disabled", cni == "flannel", cni == "canal":
		return []traffic{{"udp", 8472}}
	case cni == "calico" && network.Get("calico.encapsulationMode").Text() == "vxlan":
		return []traffic{{"udp", 4789}}
	case cni == "calico" || cni == "kuberouter":
		return []traffic{{"tcp", 179}, {protocol: "4"}} // BGP, and IP in IP
	case cni == "weave":
		return []traffic{{"tcp", 6783}}
	case cni == "" || cni == "cni" || cni == "external":
		return nil
	default:
		return unwrapped
	}
}

func carriesPodTraffic(was, c *cluster.Cluster) []Link {
	workers := list.Where(c.WithRole(cluster.Worker), func(g *cluster.Group) bool { return g.Scaling != nil })
	controlPlane, ways := c.WithRole(cluster.ControlPlane), podTraffic(c)
	var links []Link
	for i, g := range workers {
		add := func(key string, link Link) {
			if link.State == Broken {
				link.Why += ", so traffic between them stops"
			}
			links = append(links, link.partial().atApply().about(g.Name).named(key))
		}
		add("between workers", connects(endOf(g), endOf(g), "tcp", kubeletPort))
		for _, server := range controlPlane[:min(1, len(controlPlane))] {
			add("to the kubelet", reachesAny(server, []*cluster.Group{g}, "tcp", kubeletPort))
		}

		// A ring of the groups finds one that is cut off, without trying each pair.
		next := workers[(i+1)%len(workers)]
		for _, way := range ways {
			add("to the control plane by "+way.String(), reachesAny(g, controlPlane, way.protocol, way.port))
			add("to other workers by "+way.String(), connects(endOf(g), endOf(next), way.protocol, way.port))
		}
		if before := was.Group(g.Name); before != nil && slices.Equal(ways, unwrapped) && admitsPods(was, before).State == Holds {
			add("from the range of pods", admitsPods(c, g))
		}
	}
	return links
}

// admitsPods is the link that a group lets in pods which have addresses of their own range, and so no security group.
func admitsPods(c *cluster.Cluster, g *cluster.Group) Link {
	pods, _ := netip.ParsePrefix(c.Spec.Content.At("podCIDR").Text())
	link := endOf(g).hasRule(false, unwrapped[0], func(rule cluster.Rule) State {
		if rule.Range.IsValid() && contains(rule.Range, pods) {
			return Holds
		}
		return Broken
	})
	if link.State == Broken {
		link.Why = "no way from the range of pods to the workers"
	}
	return link.on(g.Template.Address)
}
