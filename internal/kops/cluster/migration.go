package cluster

import (
	"net/netip"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// A cluster moves to another load balancer for its API in two rounds. kOps writes the balancer's name and addresses
// as it finds them in AWS, so the files that first declare it lack them.

// MovesTheAPI reports whether the change itself moves the way to the API. Files that lack the balancer's addresses
// on both sides are at risk, but that is no move.
func (p Pair) MovesTheAPI() bool {
	return p.IsFirstRound() || p.IsSecondRound() || p.LeavesWorkersBehind()
}

// ReplacesTheBalancer reports whether the API gets a new load balancer in place of one that it has.
func (p Pair) ReplacesTheBalancer() bool {
	return len(p.Before.APIBalancers()) > 0 && p.After.NewAPIBalancer() != nil
}

// IsFirstRound reports whether the change makes a balancer that the running cluster has to learn of.
func (p Pair) IsFirstRound() bool {
	getsItsFirst := len(p.Before.Groups) > 0 && p.After.NewAPIBalancer() != nil && p.After.AwaitsAddresses()
	return p.ReplacesTheBalancer() || getsItsFirst
}

// AwaitsAddresses reports whether a group lacks the addresses of a balancer that the files declare.
func (c *Cluster) AwaitsAddresses() bool {
	return len(c.APIBalancers()) > 0 && slices.ContainsFunc(c.Groups, c.LacksAPIAddresses)
}

// IsSecondRound reports whether the workers get the addresses of a balancer that the files knew nothing of.
func (p Pair) IsSecondRound() bool {
	gainedNames, _ := words.Compare(p.Before.hostNamesOfTheAPI(), p.After.hostNamesOfTheAPI())
	return slices.ContainsFunc(p.Before.WithRole(Worker), func(before *Group) bool {
		after := p.After.Group(before.Name)
		if after == nil || !after.HasAPIAddresses() {
			return false
		}
		old := before.Boot.Content.APIAddresses
		_, lost := words.Compare(old, after.Boot.Content.APIAddresses)
		losesAll := len(old) > 0 && len(lost) == len(old)
		return losesAll || p.Before.LacksAPIAddresses(before) && len(gainedNames) > 0
	})
}

// hostNamesOfTheAPI returns those of its load balancer, which the control plane puts into its certificate.
func (c *Cluster) hostNamesOfTheAPI() []string {
	isName := func(text string) bool {
		_, err := netip.ParseAddr(text)
		return err != nil
	}
	var names []string
	for _, g := range c.WithRole(ControlPlane) {
		config, _ := g.Runs()
		names = append(names, list.Where(config.Settings.At("ApiserverAdditionalIPs").Texts(), isName)...)
	}
	return words.Union(names)
}

// TurnsDNSOff reports whether the cluster gives up gossip or its hosted zone.
func (p Pair) TurnsDNSOff() bool {
	return p.Before.Spec.State == kopsfile.Read && !p.Before.HasNoDNS() && p.After.HasNoDNS()
}

// LeavesWorkersBehind reports whether DNS is turned off while running workers know the API only by name. Nothing
// keeps that name up to date any more, so it ends with the old control plane's instances.
func (p Pair) LeavesWorkersBehind() bool {
	knowsOnlyAName := func(g *Group) bool { return g.Boot.State == kopsfile.Read && !g.HasAPIAddresses() }
	return p.TurnsDNSOff() && slices.ContainsFunc(p.Before.WithRole(Worker), knowsOnlyAName)
}

// StrandsTheWorkers reports whether a move needs addresses that this kOps will never write.
func (p Pair) StrandsTheWorkers() bool {
	return p.MovesTheAPI() && p.After.AwaitsAddresses() && p.After.NeverGetsAddresses()
}
