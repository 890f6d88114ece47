package needs

import (
	"fmt"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
)

// There is a worker: an autoscaling group that can have a node, or a group of Karpenter's.
var worker = &Need{
	ID:   "worker",
	Name: "there is a worker",
	Links: func(was, c *cluster.Cluster) []Link {
		link := broken("no group that can have a worker").partial().atApply()
		link.blamesAll = true
		for _, g := range was.WithRole(cluster.Worker) {
			if g.Scaling != nil {
				link = link.on(g.Scaling.Address)
			} else {
				link = link.on(g.Boot.Address)
			}
		}
		for _, g := range c.WithRole(cluster.Worker) {
			switch {
			case g.Karpenter:
				link = best(link, hasAddon(c, "karpenter"))
			case g.Scaling != nil:
				link = best(link, mayRun(g.Scaling))
			}
		}
		if link.State == Broken && hasAddon(c, "karpenter").State == Holds {
			link = unknown("Karpenter may run workers from node pools that kOps does not know", link.RestsOn...)
			link.IsAWS = true
		}
		return []Link{link.named("worker")}
	},
	explain: func(_ []string, link Link, m mood) string {
		return fmt.Sprintf("The cluster %s %s, so its pods stop%s.", m.have(1), link.Why, m.when(link, ""))
	},
}

// mayRun goes by the maximum: an autoscaler may well keep a group at no instance.
func mayRun(scaling *cluster.Scaling) Link {
	for _, schedule := range scaling.Schedules {
		if schedule.Max == cluster.Known(0) {
			return broken("", schedule.Address)
		}
	}
	return require(scaling.Max != cluster.Known(0), "")
}
