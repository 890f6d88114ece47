package review

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/gate/needs"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// A cluster moves to another load balancer for its API in two rounds. kOps writes the balancer's name and addresses
// as it finds them in AWS, so the files that first declare it lack them.

// isMovingTheAPI reports whether the change itself moves the way to the API. Files that lack the balancer's addresses
// on both sides are at risk, but that is no move.
func isMovingTheAPI(pair cluster.Pair) bool {
	return isFirstRound(pair) || isSecondRound(pair) || leavesWorkersBehind(pair)
}

func replacesTheBalancer(pair cluster.Pair) bool {
	return len(pair.Before.APIBalancers()) > 0 && pair.After.NewAPIBalancer() != nil
}

// isFirstRound reports whether the change makes a balancer that the running cluster has to learn of.
func isFirstRound(pair cluster.Pair) bool {
	getsItsFirst := len(pair.Before.Groups) > 0 && pair.After.NewAPIBalancer() != nil && awaitsAddresses(pair.After)
	return replacesTheBalancer(pair) || getsItsFirst
}

func awaitsAddresses(c *cluster.Cluster) bool {
	return len(c.APIBalancers()) > 0 && slices.ContainsFunc(c.Groups, c.LacksAPIAddresses)
}

// isSecondRound reports whether the workers get the addresses of a balancer that the files knew nothing of.
func isSecondRound(pair cluster.Pair) bool {
	gainedNames, _ := words.Compare(hostNamesOfTheAPI(pair.Before), hostNamesOfTheAPI(pair.After))
	return slices.ContainsFunc(pair.Before.WithRole(cluster.Worker), func(before *cluster.Group) bool {
		after := pair.After.Group(before.Name)
		if after == nil || !after.HasAPIAddresses() {
			return false
		}
		old := before.Boot.Content.APIAddresses
		_, lost := words.Compare(old, after.Boot.Content.APIAddresses)
		losesAll := len(old) > 0 && len(lost) == len(old)
		return losesAll || pair.Before.LacksAPIAddresses(before) && len(gainedNames) > 0
	})
}

// hostNamesOfTheAPI returns those of its load balancer, which the control plane puts into its certificate.
func hostNamesOfTheAPI(c *cluster.Cluster) []string {
	isName := func(text string) bool {
		_, err := netip.ParseAddr(text)
		return err != nil
	}
	var names []string
	for _, g := range c.WithRole(cluster.ControlPlane) {
		config, _ := g.Runs()
		names = append(names, only(config.Settings.At("ApiserverAdditionalIPs").Texts(), isName)...)
	}
	return words.Union(names)
}

// leavesWorkersBehind reports whether the cluster gives up gossip or its hosted zone, while running workers know the
// API only by name. Nothing keeps that name up to date any more, so it ends with the old control plane's instances.
func leavesWorkersBehind(pair cluster.Pair) bool {
	knowsOnlyAName := func(g *cluster.Group) bool { return g.Boot.State == kopsfile.Read && !g.HasAPIAddresses() }
	turnsDNSOff := pair.Before.Spec.State == kopsfile.Read && !pair.Before.HasNoDNS() && pair.After.HasNoDNS()
	return turnsDNSOff && slices.ContainsFunc(pair.Before.WithRole(cluster.Worker), knowsOnlyAName)
}

// strandsTheWorkers reports whether a move needs addresses that this kOps will never write.
func strandsTheWorkers(pair cluster.Pair) bool {
	return isMovingTheAPI(pair) && awaitsAddresses(pair.After) && pair.After.NeverGetsAddresses()
}

// moveTheAPI returns the steps of a move that are left.
func (r *reader) moveTheAPI(findings diag.Findings) way {
	pair := r.pair()
	if strandsTheWorkers(pair) {
		return way{instead: needs.UseALaterKops(r.after)}
	}
	var w way
	for _, finding := range findings.Errors() {
		switch {
		case finding.Code == diag.CodeOutage && finding.HasCure && r.isOwn(finding.Address):
			w.cures = append(w.cures, finding.Fix.Commands()...)
		case r.comesWithTheMove(finding):
			w.allow = append(w.allow, finding.Allow)
		}
	}

	classic := cmp.Or(r.whole, r).pair().DeletedClassicBalancers()
	switch {
	case isFirstRound(pair):
		if len(classic) > 0 {
			w.stage = shell.BalancerStage
		}
		w.after = append(r.secondRound(classic), r.rollOntoTheBalancer()...)
	case isSecondRound(pair):
		w.after = r.rollOntoTheBalancer()
	default:
		w.after = r.rollWorkersFirst()
		if r.before.Kubernetes() != r.after.Kubernetes() {
			w.before = diag.Advise("Leave the new Kubernetes for a change of its own: it needs the control plane rolled first, and this the workers.")
		}
	}
	if len(classic) > 0 {
		w.after = w.after.Then("Drop the pins that took the groups off the old load balancer:", shell.Ours("pins tidy"))
	}
	if !isFirstRound(pair) {
		w.rolls = slices.DeleteFunc(w.after.Commands(), func(command shell.Command) bool { return !command.IsRollingUpdate() })
	}
	return w
}

// secondRound returns the steps between the first apply and the rolls.
func (r *reader) secondRound(classic []*cluster.Balancer) diag.Advice {
	var steps diag.Advice
	if r.after.HasDNS() {
		steps = exportKubeconfigs(r.after)
	}
	again := shell.SavePlan().OfLaterPlan()
	for _, balancer := range classic {
		again = again.Flag("--allow", allow.Of(diag.CodeDestroy, balancer.Address).String())
	}
	return steps.Then("Replace no node yet. Generate and apply again at once, as only now can kOps find the new load balancer:",
		shell.Generate(r.after.Name), again, shell.ApplyPlan())
}

// exportKubeconfigs is due whatever the DNS: kOps writes the balancer's own host name into a kubeconfig.
func exportKubeconfigs(c *cluster.Cluster) diag.Advice {
	return diag.Advise("Give every kubeconfig the new name:", shell.ExportKubeconfig(c.Name))
}

// rollWorkersFirst is not kOps's own order, which would cut the old workers off.
func (r *reader) rollWorkersFirst() diag.Advice {
	name := r.after.Name
	workers := shell.RollingUpdate(name, cluster.NamesOf(r.after.WithRole(cluster.Worker))...)
	steps := diag.Advise("Replace the workers first, with --yes, while the API's old name still leads to the control plane:", workers)
	if r.before.InternalRecord() != nil {
		steps = diag.Advise("Replace the workers, with --yes. They have lost the API, and cannot be drained:", workers.Flag("--cloudonly", ""))
	}
	return steps.Then("Then replace the control plane, with --yes:", shell.RollingUpdate(name))
}

// comesWithTheMove reports whether an error is one that the move cannot do without.
func (r *reader) comesWithTheMove(finding *diag.Finding) bool {
	if finding.Code == diag.CodeOutage {
		return slices.Contains(r.outcome.Awaited, finding.Address)
	}
	isOfOldBalancer := slices.ContainsFunc(r.before.APIBalancers(), func(old *cluster.Balancer) bool {
		isListener := func(listener cluster.Listener) bool { return listener.Address == finding.Address }
		return old.Address == finding.Address || slices.ContainsFunc(old.Listeners.Value, isListener)
	})
	return isOfOldBalancer && (finding.Code == diag.CodeDestroy || finding.Code == diag.CodeReplace)
}

// isOwn reports whether a resource is part of one of this cluster's groups.
func (r *reader) isOwn(address addrs.Address) bool {
	return slices.ContainsFunc(r.after.Groups, func(g *cluster.Group) bool { return slices.Contains(g.Addresses, address) })
}

func (r *reader) rollOntoTheBalancer() diag.Advice {
	name := r.after.Name
	if r.after.HasDNS() {
		return diag.Advise(replaceOutdated, shell.RollingUpdate(name))
	}
	servers := cluster.NamesOf(r.after.WithRole(cluster.ControlPlane, cluster.APIServer))
	steps := exportKubeconfigs(r.after).
		Then("Replace the control plane, whose certificate lacks that name, with --yes. If `kops validate cluster` passes, leave out --cloudonly:",
			shell.RollingUpdate(name, servers...).Flag("--cloudonly", ""))

	// kOps validates the cluster before each node, and never gets past workers that are cut off.
	if r.after.HasNoDNS() || slices.ContainsFunc(r.before.Groups, (*cluster.Group).HasAPIAddresses) {
		return steps.Then("Replace the workers, with --yes. Those that have lost the API cannot be drained, so the same goes for --cloudonly:",
			shell.RollingUpdate(name).Flag("--cloudonly", ""))
	}
	return steps.Then("Replace the workers, with --yes:", shell.RollingUpdate(name))
}
