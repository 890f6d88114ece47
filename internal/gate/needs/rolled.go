package needs

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// The links of the versions need that rest on what the control plane's instances run, and not on its files.

// isRolled is the link that each API server has booted with its group's present node configuration. One that has not
// may run an older Kubernetes: its user data names that configuration only by a hash.
func isRolled(c *cluster.Cluster) Link {
	links := []Link{holds()}
	for _, g := range apiServers(c) {
		if !g.Nodes.IsKnown {
			links = append(links, unasked("the control plane's instances, which may not have been rolled"))
		}
		for _, node := range g.Nodes.Value {
			if !node.HasPresentConfig.IsKnown {
				links = append(links, unasked("the user data of the control plane's outdated instances"))
			} else if !node.HasPresentConfig.Value {
				links = append(links, broken(""))
			}
		}
	}
	return worst(links...)
}

const notRolled = "the control plane has not been rolled since its node configuration changed, and may still run an older Kubernetes"

// kubeletBefore is the minor version that a group of workers had. For a new group it is the highest of the others'.
func kubeletBefore(was *cluster.Cluster, g *cluster.Group) int {
	groups := was.WithRole(cluster.Worker)
	if own := was.Group(g.Name); own != nil {
		groups = []*cluster.Group{own}
	}
	highest := 0
	for _, group := range groups {
		minor, _ := minorOf(group.Kubernetes())
		highest = max(highest, minor)
	}
	if highest == 0 {
		highest, _ = minorOf(g.Kubernetes()) // nothing shows that it rises
	}
	return highest
}

// RaisesWorkers reports whether a change gives any of them a later minor version, for which the control plane has to
// have been rolled.
func RaisesWorkers(pair cluster.Pair) bool {
	return slices.ContainsFunc(pair.After.WithRole(cluster.Worker), func(g *cluster.Group) bool {
		minor, _ := minorOf(g.Kubernetes())
		return minor > kubeletBefore(pair.Before, g)
	})
}

// waitsForTheRoll is the link of a group of workers whose minor version rises.
func waitsForTheRoll(was *cluster.Cluster, has string, restsOn []addrs.Address) Link {
	link := isRolled(was).on(restsOn...)
	link.isStaged = true
	if link.State == Broken {
		link.values = "+before-the-roll"
		link.Why, link.fix, link.hasCure = has+", but "+notRolled, rollFirst(was), true
	}
	return link
}

// startsFromWhatRuns is the link that the control plane does not rise again before its last change has reached it.
func startsFromWhatRuns(was, c *cluster.Cluster) Link {
	from, wasKnown := minorOf(was.Kubernetes())
	to, isKnown := minorOf(c.Kubernetes())
	if !wasKnown || !isKnown || to <= from || isRolled(was).State != Broken {
		return holds()
	}
	link := broken("The plan raises Kubernetes to "+c.Kubernetes()+", but "+notRolled+". Its roll would then skip a minor version", c.Spec.Address)
	link.fix, link.hasCure = rollFirst(was), true
	return link.between(was.Kubernetes(), c.Kubernetes())
}

func rollFirst(c *cluster.Cluster) diag.Advice {
	return diag.Advise("Roll the control plane, with --yes, and check again:", rollControlPlane(c))
}

// ApplyTheRest introduces the second stage of an upgrade.
const ApplyTheRest = "Apply the rest, and roll the workers:"

// RollTheControlPlane is the step between the two stages of an upgrade.
func RollTheControlPlane(c *cluster.Cluster) diag.Advice {
	return diag.Advise("Roll the control plane, with --yes:", rollControlPlane(c))
}

func inStages(c *cluster.Cluster) diag.Advice {
	first := diag.Advise("Apply all but the workers' part:", shell.SaveStage(shell.ControlPlaneStage), shell.ApplyPlan())
	return append(first, RollTheControlPlane(c)...).Then(ApplyTheRest, shell.SavePlan(), shell.ApplyPlan(), shell.RollingUpdate(c.Name))
}

func rollControlPlane(c *cluster.Cluster) shell.Command {
	return shell.RollingUpdate(c.Name, cluster.NamesOf(apiServers(c))...)
}
