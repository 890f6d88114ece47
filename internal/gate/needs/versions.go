package needs

import (
	"fmt"
	"slices"

	"github.com/hashicorp/go-version"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// Versions can work together. The control plane and etcd move one minor version at a time, and never back.
// No kubelet is newer than the API server that is running, or more than three minor versions older.
var versions = &Need{
	ID:   "versions",
	Name: "versions can work together",
	code: diag.CodeVersionSkew,
	Links: func(was, c *cluster.Cluster) []Link {
		links := []Link{movesByOne(was, c).named("control plane"), startsFromWhatRuns(was, c).named("last roll")}
		for _, e := range c.Etcd {
			if before := was.EtcdCluster(e.Name); before != nil {
				link := step("etcd", before.Version, e.Version, c.Spec.Address, e.Spec.Address)
				links = append(links, link.named("etcd "+e.Name))
			}
		}
		for _, g := range c.WithRole(cluster.Worker) {
			links = append(links, fitsTheAPI(was, c, g).about(g.Name))
		}
		return links
	},
	explain: func(groups []string, link Link, m mood) string {
		if link.Subject == "" {
			return link.Why + "."
		}
		return fmt.Sprintf("%s %s %s.", several("Group", groups), m.have(len(groups)), link.Why)
	},
}

// mostMinorsBehind is how far a kubelet may lag, by Kubernetes's policy on version skew.
const mostMinorsBehind = 3

// minorOf counts minor versions through the major ones, so that two can be subtracted.
func minorOf(text string) (int, bool) {
	parsed, err := version.NewVersion(text)
	if err != nil {
		return 0, false
	}
	return parsed.Segments()[0]*1000 + parsed.Segments()[1], true
}

func step(what, from, to string, restsOn ...addrs.Address) Link {
	before, wasKnown := minorOf(from)
	after, isKnown := minorOf(to)
	switch {
	case !wasKnown || !isKnown:
		return unknown("the version of "+what+" cannot be read", restsOn...)
	case after < before:
		return broken(fmt.Sprintf("The plan takes %s back from %s to %s, and the older one may not read what the newer has stored", what, from, to), restsOn...).
			between(from, to)
	case after > before+1:
		return broken(fmt.Sprintf("The plan takes %s from %s to %s, and it can only move one minor version at a time", what, from, to), restsOn...).
			between(from, to)
	default:
		return holds(restsOn...)
	}
}

func movesByOne(was, c *cluster.Cluster) Link {
	links := []Link{step("Kubernetes", was.Kubernetes(), c.Kubernetes(), c.Spec.Address)}
	for _, g := range c.WithRole(cluster.ControlPlane, cluster.APIServer) {
		if oldest, _ := serverVersions(was); g.Kubernetes() != "" {
			links = append(links, step("Kubernetes", oldest, g.Kubernetes(), c.Spec.Address, g.Config.Address, g.Boot.Address))
		}
	}
	// What the control plane runs counts, where that can be read.
	if len(links) > 1 {
		links = links[1:]
	}
	return worst(links...)
}

// serverVersions returns the oldest and the newest that an API server is meant to run.
func serverVersions(c *cluster.Cluster) (oldest, newest string) {
	var all []string
	for _, g := range c.WithRole(cluster.ControlPlane, cluster.APIServer) {
		if g.Kubernetes() != "" {
			all = append(all, g.Kubernetes())
		}
	}
	if len(all) == 0 {
		return c.Kubernetes(), c.Kubernetes()
	}
	byMinor := func(a, b string) int {
		first, _ := minorOf(a)
		second, _ := minorOf(b)
		return first - second
	}
	return slices.MinFunc(all, byMinor), slices.MaxFunc(all, byMinor)
}

// fitsTheAPI names its harm by both ends of the change, and by the way in which the kubelet does not fit.
func fitsTheAPI(was, c *cluster.Cluster, g *cluster.Group) Link {
	link := kubeletFits(was, c, g).named("kubelet")
	link.values = fmt.Sprintf("%s..%s%s", was.Kubernetes(), g.Kubernetes(), link.values)
	return link
}

func kubeletFits(was, c *cluster.Cluster, g *cluster.Group) Link {
	running, _ := serverVersions(was)
	oldest, newest := serverVersions(c)
	restsOn := []addrs.Address{c.Spec.Address, g.Config.Address, g.Boot.Address}
	kubelet, isKnown := minorOf(g.Kubernetes())
	now, isRunningKnown := minorOf(running)
	lowest, isPlanKnown := minorOf(oldest)
	highest, _ := minorOf(newest)
	has := "Kubernetes " + g.Kubernetes()

	switch {
	case !isKnown || !isRunningKnown || !isPlanKnown:
		return unknown("the version of Kubernetes cannot be read", restsOn...)
	case kubelet > lowest:
		link := broken(has+", which is newer than the API server's "+oldest, restsOn[1:]...).on(c.Spec.Address)
		link.values = "+ahead-of-" + oldest
		return link
	case kubelet < highest-mostMinorsBehind:
		link := broken(has+", which is more than three minor versions behind the API server's "+newest, restsOn...)
		link.values = "+behind-" + newest
		return link
	case kubelet > now+1:
		return holds(restsOn...) // the control plane's own step is refused
	case kubelet > kubeletBefore(was, g) && (kubelet <= now || isRolled(was).State == Broken):
		return waitsForTheRoll(was, has, restsOn[1:])
	case kubelet > now:
		link := broken(has+" while the control plane still runs "+running+". A worker that starts before the control plane "+
			"is rolled, as by an autoscaler, is then newer than its API server", restsOn...)
		link.isMild, link.isStaged = true, true
		link.fix = inStages(c)
		return link
	default:
		return holds(restsOn...)
	}
}
