package compare

import (
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Gaps says what Clusters does not compare, each as "WHAT: why".
func Gaps(first, second *cluster.Cluster) []string {
	gaps := []string{
		"the groups' tags, root volumes and warm pools, etcd-manager's manifests, " +
			"the resources and conditions of IAM policies, and resources of your own: they are not compared",
	}
	var opaque []string
	add := func(name string, state kopsfile.State) {
		if state == kopsfile.Opaque {
			opaque = append(opaque, name)
		}
	}
	for _, c := range []*cluster.Cluster{first, second} {
		add("the cluster spec", c.Spec.State)
		for _, g := range c.Groups {
			add("node configurations", g.Config.State)
			add("boot scripts", g.Boot.State)
		}
		for _, addon := range c.Addons {
			add("add-ons", addon.Read().State)
		}
	}
	if len(opaque) > 0 {
		gaps = append(gaps, words.List(words.Unique(opaque), 4)+": some cannot be read")
	}
	return gaps
}
