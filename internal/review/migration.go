package review

import (
	"cmp"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/gate/needs"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// moveTheAPI returns the steps of a move that are left.
func (r *reader) moveTheAPI(findings diag.Findings) way {
	pair := r.pair()
	if pair.StrandsTheWorkers() {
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
	case pair.IsFirstRound():
		if len(classic) > 0 {
			w.stage = shell.BalancerStage
		}
		w.after = append(r.secondRound(classic), r.rollOntoTheBalancer()...)
	case pair.IsSecondRound():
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
	if !pair.IsFirstRound() {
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
		return slices.Contains(r.outcome.Awaited, finding)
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
		return diag.Advise(gate.ReplaceOutdated, shell.RollingUpdate(name))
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
