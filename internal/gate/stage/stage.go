// Package stage splits a plan in two, where one apply would do things in a harmful order. It does no I/O.
//
// kOps writes no depends_on, so a -target on a group would leave out its node configuration. A first stage therefore
// targets every change but those that have to wait.
package stage

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/model"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// First is the first stage of a plan.
type First struct {
	Name  string
	Whole *tfplan.Plan
	// Held are the changes that wait for the next stage. If there are none, the stage is the whole plan.
	Held []addrs.Address
	// Targets make Terraform plan the stage.
	Targets []addrs.Address

	waiting map[addrs.Address]bool // changed or not
}

// waitingIn returns the resources of a cluster whose changes a stage leaves for the next.
func waitingIn(name string, pair cluster.Pair) []addrs.Address {
	var addresses []addrs.Address
	switch name {
	case shell.ControlPlaneStage:
		addresses = slices.Concat(ofWorkers(pair.Before), ofWorkers(pair.After), addonsOfWorkers(pair))
	case shell.BalancerStage:
		// Terraform would delete it first, and only then take the groups off it. They could launch nothing in between.
		for _, balancer := range pair.DeletedClassicBalancers() {
			addresses = append(addresses, balancer.Address)
		}
	}
	return addresses
}

// ofWorkers returns the workers' groups, and kOps's policy for a role that only they have. Their old nodeup may call
// what the new policy no longer allows.
func ofWorkers(c *cluster.Cluster) []addrs.Address {
	var addresses []addrs.Address
	isNoWorker := func(g *cluster.Group) bool { return g.Role != cluster.Worker }
	for _, g := range c.WithRole(cluster.Worker) {
		addresses = append(addresses, g.Addresses...)
		role := g.IAMRole().To
		if role == nil || slices.ContainsFunc(c.WithIAMRole(role.Address), isNoWorker) {
			continue
		}
		if policy, isThere := role.OwnPolicy(); isThere {
			addresses = append(addresses, policy.Address)
		}
	}
	return addresses
}

// addonsOfWorkers returns all add-ons and their channel, if Karpenter's names another node configuration.
// It cannot wait alone: kOps would take the channel's new hash for that of the old manifest, and never apply the new one.
func addonsOfWorkers(pair cluster.Pair) []addrs.Address {
	hashIn := func(c *cluster.Cluster, name string) string {
		if g := c.Group(name); g != nil {
			return g.NodeClass.Content.ConfigHash
		}
		return ""
	}
	namesAnother := func(g *cluster.Group) bool { return hashIn(pair.Before, g.Name) != hashIn(pair.After, g.Name) }
	if !slices.ContainsFunc(slices.Concat(pair.Before.Groups, pair.After.Groups), namesAnother) {
		return nil
	}
	addresses := []addrs.Address{pair.Before.Channel.Address, pair.After.Channel.Address}
	for _, addon := range slices.Concat(pair.Before.Addons, pair.After.Addons) {
		addresses = append(addresses, addon.Addresses...)
	}
	return addresses
}

// Of splits a plan.
func Of(whole *tfplan.Plan, name string) *First {
	first := &First{Name: name, Whole: whole, waiting: map[addrs.Address]bool{}}
	for _, pair := range model.Of(whole, cloud.Facts{}).Clusters {
		for _, address := range waitingIn(name, pair) {
			first.waiting[address] = true
		}
		// With no target at all, Terraform would plan everything. These never refer to what waits.
		for _, g := range pair.After.WithRole(cluster.ControlPlane) {
			first.Targets = append(first.Targets, g.Addresses...)
		}
	}

	for _, change := range whole.Changes {
		switch {
		case first.hasToWait(change):
			first.Held = append(first.Held, change.Address)
		case change.Action != tfplan.NoOp || change.Importing:
			first.Targets = append(first.Targets, change.Address)
		}
		// Terraform refuses targets that leave out either end of a move.
		if !change.MovedFrom.IsZero() {
			first.Targets = append(first.Targets, change.MovedFrom, change.Address)
		}
	}
	first.Held, first.Targets = sortedSet(first.Held), sortedSet(first.Targets)
	return first
}

func sortedSet(addresses []addrs.Address) []addrs.Address {
	return slices.Compact(slices.SortedFunc(slices.Values(addresses), addrs.Address.Compare))
}

func (f *First) hasToWait(change tfplan.Change) bool {
	return change.Action != tfplan.NoOp && f.waiting[change.Address]
}

// Holds reports whether a resource's change waits for the next stage.
func (f *First) Holds(address addrs.Address) bool { return slices.Contains(f.Held, address) }

// LaidOver returns the plan that Terraform made for the targets, with every other resource as it is now.
// A targeted plan alone lacks too much to tell what the cluster has.
func (f *First) LaidOver(targeted *tfplan.Plan) *tfplan.Plan {
	laid := *targeted
	laid.Incomplete = false
	laid.Changes = slices.Clone(targeted.Changes)
	isPlanned := map[addrs.Address]bool{}
	for _, change := range targeted.Changes {
		isPlanned[change.Address] = true
	}
	for _, change := range f.Whole.Changes {
		if !isPlanned[change.Address] && change.Exists() && !change.Deposed {
			laid.Changes = append(laid.Changes,
				tfplan.Change{Address: change.Address, Action: tfplan.NoOp, Before: change.Before, After: change.Before})
		}
	}
	slices.SortStableFunc(laid.Changes, func(a, b tfplan.Change) int { return a.Address.Compare(b.Address) })
	return &laid
}

// PulledIn refuses each change that has to wait, and that Terraform has put into the stage all the same.
func (f *First) PulledIn(staged *tfplan.Plan) diag.Findings {
	var findings diag.Findings
	for _, change := range staged.Changes {
		if !f.hasToWait(change) {
			continue
		}
		findings = append(findings,
			diag.Errorf(diag.CodePlanIncomplete, "This change has to wait, but Terraform has pulled it into the stage: "+
				"a resource that changes or moves depends on it.").At(change.Address).
				Fixf("Apply that other change by itself, before the two stages or after them."))
	}
	return findings
}
