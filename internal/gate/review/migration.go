package review

import (
	"cmp"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// A cluster moves to another load balancer for its API in two rounds. kOps writes the balancer's name and addresses
// as it finds them in AWS, so the files that first declare it lack them.

// isMovingTheAPI reports whether a change is a part of such a move.
func isMovingTheAPI(pair cluster.Pair) bool {
	return replacesTheBalancer(pair) || awaitsAddresses(pair.After) || getsAddresses(pair)
}

// replacesTheBalancer is the first round.
func replacesTheBalancer(pair cluster.Pair) bool {
	return len(pair.Before.APIBalancers()) > 0 && pair.After.NewAPIBalancer() != nil
}

// awaitsAddresses holds from the first round until the files are generated again.
func awaitsAddresses(c *cluster.Cluster) bool {
	return len(c.APIBalancers()) > 0 && slices.ContainsFunc(c.Groups, c.LacksAPIAddresses)
}

// getsAddresses is the second round: workers that had no address of the balancer get some.
func getsAddresses(pair cluster.Pair) bool {
	return slices.ContainsFunc(pair.Before.WithRole(cluster.Worker), func(before *cluster.Group) bool {
		after := pair.After.Group(before.Name)
		if after == nil || !after.HasAPIAddresses() {
			return false
		}
		old := before.Boot.Content.APIAddresses
		_, lost := words.Compare(old, after.Boot.Content.APIAddresses)
		return pair.Before.LacksAPIAddresses(before) || len(old) > 0 && len(lost) == len(old)
	})
}

// moveTheAPI returns the steps of a move that are left.
func (r *reader) moveTheAPI(findings diag.Findings) way {
	var w way
	for _, finding := range findings.Errors() {
		switch {
		case finding.Code == diag.CodeOutage && finding.HasCure && r.isOwn(finding.Address):
			w.cures = append(w.cures, finding.Fix.Commands()...)
		case r.comesWithTheMove(finding):
			w.allow = append(w.allow, finding.Allow)
		}
	}

	name := r.after.Name
	classic := cmp.Or(r.whole, r).pair().DeletedClassicBalancers()
	switch generate := shell.Generate(name); {
	case replacesTheBalancer(r.pair()):
		again := shell.SavePlan().OfLaterPlan()
		for _, balancer := range classic {
			w.stage = shell.BalancerStage
			again = again.Flag("--allow", allow.Of(diag.CodeDestroy, balancer.Address).String())
		}
		w.after = diag.Advise("Replace no node yet. Generate and apply again at once, as only now can kOps find the new load balancer:",
			generate, again, shell.ApplyPlan())
	case awaitsAddresses(r.after):
		w.before = diag.Advise("Replace no node yet. Generate again, so that kOps writes the load balancer's addresses:", generate)
	}
	w.after = append(w.after, r.rollOntoTheBalancer()...)
	if len(classic) > 0 {
		w.after = w.after.Then("Drop the pins that took the groups off the old load balancer:", shell.Ours("pins tidy"))
	}
	if getsAddresses(r.pair()) {
		w.rolls = slices.DeleteFunc(w.after.Commands(), func(command shell.Command) bool { return !command.IsRollingUpdate() })
	}
	return w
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
	steps := diag.Advise("Give every kubeconfig the new name:", shell.ExportKubeconfig(name)).
		Then("Replace the control plane, whose certificate lacks that name, with --yes. If `kops validate cluster` passes, leave out --cloudonly:",
			shell.RollingUpdate(name, servers...).Flag("--cloudonly", ""))

	// kOps validates the cluster before each node, and never gets past workers that are cut off.
	if r.after.HasNoDNS() || slices.ContainsFunc(r.before.Groups, (*cluster.Group).HasAPIAddresses) {
		return steps.Then("Replace the workers, with --yes. Those that have lost the API cannot be drained, so the same goes for --cloudonly:",
			shell.RollingUpdate(name).Flag("--cloudonly", ""))
	}
	return steps.Then("Replace the workers, with --yes:", shell.RollingUpdate(name))
}
