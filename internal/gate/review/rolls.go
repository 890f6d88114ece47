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

// rolledBy returns the roles whose nodes kOps marks for replacement as it applies an add-on's new manifest.
func rolledBy(pair cluster.Pair, folder string) []cluster.GroupRole {
	before, wasListed := pair.Before.Channel.Content[folder]
	after := pair.After.Channel.Content[folder]
	if !wasListed || before.Hash == after.Hash {
		return nil
	}
	return map[string][]cluster.GroupRole{
		"all":           {cluster.ControlPlane, cluster.APIServer, cluster.Worker},
		"control-plane": {cluster.ControlPlane},
		"worker":        {cluster.Worker},
		"workers":       {cluster.Worker},
	}[after.Rolls]
}

func nodesOf(roles []cluster.GroupRole) string {
	switch {
	case len(roles) > 1:
		return "every node"
	case roles[0] == cluster.ControlPlane:
		return "the control plane's nodes"
	default:
		return "every worker"
	}
}

// rollingUpdate returns the one command for a cluster, or none, less the groups that wait for a later stage.
// It names groups only where others need no update.
func rollingUpdate(pair cluster.Pair, held ...string) []shell.Command {
	var marked []cluster.GroupRole
	for _, addon := range pair.After.Addons {
		marked = append(marked, rolledBy(pair, addon.Folder)...)
	}
	running := only(pair.After.Groups, func(after *cluster.Group) bool {
		before := pair.Before.Group(after.Name)
		return before != nil && (surviving(groupPair{before, after}) > 0 || after.Karpenter)
	})
	due := only(running, func(g *cluster.Group) bool {
		return (g.Outdates || slices.Contains(marked, g.Role)) && !slices.Contains(held, g.Name)
	})

	switch len(due) {
	case 0:
		return nil
	case len(running):
		return []shell.Command{shell.RollingUpdate(pair.After.Name)}
	default:
		return []shell.Command{shell.RollingUpdate(pair.After.Name, cluster.NamesOf(due)...)}
	}
}

const (
	replaceOutdated   = "Replace the outdated nodes, with --yes:"
	notBeforeTheSteps = "Replace no node before the review's steps say so."
)

// rollingUpdates finds the nodes that the change outdates.
func rollingUpdates(pair cluster.Pair) diag.Findings {
	var fix diag.Advice
	if isMovingTheAPI(pair) {
		fix = diag.Advise(notBeforeTheSteps)
	} else if commands := rollingUpdate(pair); len(commands) > 0 {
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
		if roles := rolledBy(pair, addon.Folder); len(roles) > 0 {
			add(diag.Notef(diag.CodeRollingUpdate, "Once kOps has applied add-on %s, it will want %s replaced.", addon.Name, nodesOf(roles)).
				At(addon.Addresses[len(addon.Addresses)-1]), slices.Contains(roles, cluster.ControlPlane))
		}
	}
	return findings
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
			diag.Notef(diag.CodePendingRoll, "It runs %s of another launch template version than its own, so a rolling update is due.",
				words.Count(outdated, "instance")).At(before.Scaling.Address))
	}

	command := shell.RollingUpdate(pair.After.Name, pending...)
	fix := diag.Advise(replaceOutdated, command)
	switch {
	case isMovingTheAPI(pair):
		fix = diag.Advise(notBeforeTheSteps)
	case outcome.Boot.IsLost || outcome.Boot.IsInDoubt:
		fix = diag.Advise("First make sure that new nodes can boot, which another finding puts in doubt. Then run this, with --yes:", command)
	}
	for _, finding := range findings {
		finding.Fix, finding.HasCure = fix, true
	}
	return findings
}
