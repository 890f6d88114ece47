package review

import (
	"cmp"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/needs"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// AfterTheApply introduces the command that replaces nodes.
const AfterTheApply = "After the apply:"

// controller is the add-on that admits new nodes.
const controller = "kops-controller"

// isAppliedAgain reports whether kOps applies an add-on that it has installed before.
func isAppliedAgain(pair cluster.Pair, folder string) bool {
	before, wasListed := pair.Before.Channel.Content[folder]
	after, isListed := pair.After.Channel.Content[folder]
	return wasListed && isListed && before.Hash != after.Hash
}

// rolledBy returns the roles whose nodes kOps marks for replacement as it applies an add-on's new manifest.
// Where an add-on asks for the control plane, kOps marks none: it looks for a label that it no longer sets.
func rolledBy(pair cluster.Pair, folder string) []cluster.GroupRole {
	if !isAppliedAgain(pair, folder) {
		return nil
	}
	switch pair.After.Channel.Content[folder].Rolls {
	case "all":
		return []cluster.GroupRole{cluster.ControlPlane, cluster.APIServer, cluster.Worker}
	case "worker", "workers":
		return []cluster.GroupRole{cluster.Worker}
	default:
		return nil
	}
}

func nodesOf(roles []cluster.GroupRole) string {
	if len(roles) > 1 {
		return "every node"
	}
	return "every worker"
}

// needsARestart reports whether kops-controller changes, and no roll replaces its pods. They read their configuration
// once, and their DaemonSet replaces none by itself.
func needsARestart(pair cluster.Pair) bool {
	addon := pair.After.Addon(controller)
	if addon == nil || !isAppliedAgain(pair, addon.Folder) {
		return false
	}
	due := groupsToRoll(pair)
	return slices.ContainsFunc(pair.After.WithRole(cluster.ControlPlane), func(g *cluster.Group) bool { return !slices.Contains(due, g) })
}

func restartTheController(pair cluster.Pair) diag.Advice {
	return diag.Advise("Once kOps has applied the new kops-controller, which takes a minute or two, restart its pods:",
		shell.RestartController(pair.After.Name))
}

// keepsInstances reports whether a group may have an instance from before the apply.
func keepsInstances(pair groupPair) bool {
	before, after := pair.before, pair.after
	switch {
	case after.Karpenter || surviving(pair) > 0:
		return true
	case before.Scaling == nil || after.Scaling == nil || after.Scaling.Fresh || after.Scaling.Max == cluster.Known(0):
		return false
	case before.Nodes.IsKnown:
		return len(before.Nodes.Value) > 0 || before.Scaling.HasWarmPool
	default:
		return true // an autoscaler may have raised it from none
	}
}

func groupsWithInstances(pair cluster.Pair) []*cluster.Group {
	return only(pair.After.Groups, func(after *cluster.Group) bool {
		before := pair.Before.Group(after.Name)
		return before != nil && keepsInstances(groupPair{before, after})
	})
}

// groupsToRoll returns those whose nodes kOps will want to replace.
func groupsToRoll(pair cluster.Pair) []*cluster.Group {
	var marked []cluster.GroupRole
	for _, addon := range pair.After.Addons {
		marked = append(marked, rolledBy(pair, addon.Folder)...)
	}
	return only(groupsWithInstances(pair), func(g *cluster.Group) bool { return g.Outdates || slices.Contains(marked, g.Role) })
}

// rollingUpdate returns the one command for a cluster, or none, less the groups that wait for a later stage.
// It names groups only where others need no update.
func rollingUpdate(pair cluster.Pair, held ...string) []shell.Command {
	due := only(groupsToRoll(pair), func(g *cluster.Group) bool { return !slices.Contains(held, g.Name) })
	switch len(due) {
	case 0:
		return nil
	case len(groupsWithInstances(pair)):
		return []shell.Command{shell.RollingUpdate(pair.After.Name)}
	default:
		return []shell.Command{shell.RollingUpdate(pair.After.Name, cluster.NamesOf(due)...)}
	}
}

const (
	replaceOutdated     = "Replace the outdated nodes, with --yes:"
	notBeforeTheSteps   = "Replace no node before the review's steps say so."
	notWithoutAddresses = "Replace no worker while its boot script lacks the API's addresses: the new one could not join."
)

// rollingUpdates finds the nodes that the change outdates.
func rollingUpdates(pair cluster.Pair) diag.Findings {
	var fix diag.Advice
	switch commands := rollingUpdate(pair); {
	case isMovingTheAPI(pair):
		fix = diag.Advise(notBeforeTheSteps)
	case rollsWorkersWithoutAddresses(pair):
		fix = diag.Advise(notWithoutAddresses)
	case len(commands) > 0:
		fix = diag.Advise(AfterTheApply, commands...)
	}
	var findings diag.Findings
	add := func(finding *diag.Finding, isOfControlPlane bool) {
		if isOfControlPlane {
			finding = finding.Warning()
		}
		findings = append(findings, finding.Advising(fix))
	}
	for _, after := range pair.After.Groups {
		if after.Outdates {
			add(diag.Notef(diag.CodeRollingUpdate, "The group gets a new launch template version, so kOps will want to replace its nodes.").
				At(cmp.Or(after.Template.Address, after.Scaling.Address)), after.Role == cluster.ControlPlane)
		}
	}
	for _, addon := range pair.After.Addons {
		address := addon.Addresses[len(addon.Addresses)-1]
		if roles := rolledBy(pair, addon.Folder); len(roles) > 0 {
			add(diag.Notef(diag.CodeRollingUpdate, "Once kOps has applied add-on %s, it will want %s replaced.", addon.Name, nodesOf(roles)).
				At(address), slices.Contains(roles, cluster.ControlPlane))
		}
		if addon.Name == controller && needsARestart(pair) {
			findings = append(findings,
				diag.Notef(diag.CodeRollingUpdate, "kops-controller reads its configuration only as it starts, and no rolling update restarts it.").
					At(address).Advising(restartTheController(pair)))
		}
	}
	return findings
}

func rollsWorkersWithoutAddresses(pair cluster.Pair) bool {
	return awaitsAddresses(pair.After) && slices.ContainsFunc(groupsToRoll(pair), pair.After.LacksAPIAddresses)
}

// pendingRolls finds the nodes that an earlier apply has outdated, and that nobody has replaced.
func pendingRolls(pair cluster.Pair, outcome needs.Outcome) diag.Findings {
	var findings diag.Findings
	var pending []string
	for _, before := range pair.Before.Groups {
		outdated := len(only(before.Nodes.Value, func(node cluster.Node) bool { return node.IsOutdated }))
		after := pair.After.Group(before.Name)
		if outdated == 0 || after == nil || after.Scaling == nil || after.Scaling.Fresh {
			continue
		}
		pending = append(pending, before.Name)
		findings = append(findings,
			diag.Notef(diag.CodePendingRoll, "It has %s that kOps wants to replace, so a rolling update is due.",
				words.Count(outdated, "instance")).At(before.Scaling.Address))
	}

	command := shell.RollingUpdate(pair.After.Name, pending...)
	fix := diag.Advise(replaceOutdated, command)
	switch {
	case isMovingTheAPI(pair):
		fix = diag.Advise(notBeforeTheSteps)
	case awaitsAddresses(pair.After):
		fix = diag.Advise(notWithoutAddresses)
	case outcome.Boot.IsLost || outcome.Boot.IsInDoubt:
		fix = diag.Advise("First make sure that new nodes can boot, which another finding puts in doubt. Then run this, with --yes:", command)
	}
	for _, finding := range findings {
		finding.Fix, finding.HasCure = fix, true
	}
	return findings
}
