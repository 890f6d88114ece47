package review

import (
	"cmp"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Findings returns what an operator has to know of a cluster's change, beyond what it breaks.
func Findings(pair cluster.Pair) diag.Findings {
	return slices.Concat(openings(pair), weakNewTemplates(pair), rollingUpdates(pair))
}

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

// rollingUpdate returns the one command for a cluster. It names groups only where others need no update.
func rollingUpdate(pair cluster.Pair) (command shell.Command, isDue bool) {
	var marked []cluster.GroupRole
	for _, addon := range pair.After.Addons {
		marked = append(marked, rolledBy(pair, addon.Folder)...)
	}
	var due, running []string
	for _, after := range pair.After.Groups {
		before := pair.Before.Group(after.Name)
		if before == nil || surviving(groupPair{before, after}) == 0 && !after.Karpenter {
			continue
		}
		running = append(running, after.Name)
		if after.Outdates || slices.Contains(marked, after.Role) {
			due = append(due, after.Name)
		}
	}
	if len(due) == len(running) {
		return RollingUpdate(pair.After.Name), len(due) > 0
	}
	return RollingUpdate(pair.After.Name, due...), len(due) > 0
}

// RollingUpdate is kOps's command that replaces the outdated nodes of some groups, or with none, of all.
func RollingUpdate(cluster string, groups ...string) shell.Command {
	command := shell.Other("kops", "rolling-update cluster").DataFlag("--name", cluster)
	for _, name := range groups {
		command = command.DataFlag("--instance-group", name)
	}
	return command
}

func rollingUpdates(pair cluster.Pair) diag.Findings {
	command, isDue := rollingUpdate(pair)
	var findings diag.Findings
	add := func(finding *diag.Finding, isOfControlPlane bool) {
		if isDue {
			finding.Fixf(AfterTheApply).Run(command)
		}
		if isOfControlPlane {
			finding = finding.Warning()
		}
		findings = append(findings, finding)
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

// behind names the group of the instances that each of kOps's load balancers leads to.
var behind = map[string]string{"api-elb": "masters", "bastion-elb": "bastion"}

// openings finds the ports that a group opens to the world. A port that only moves from instances to their load
// balancer was open already.
func openings(pair cluster.Pair) diag.Findings {
	type opening struct{ group, ports, peer string }
	wasOpen := map[opening]bool{}
	for _, group := range pair.Before.SecurityGroups {
		for _, rule := range group.Rules.Value {
			if rule.IsOpenToTheWorld() {
				wasOpen[opening{group.Name, rule.Ports, rule.Peer}] = true
			}
		}
	}
	var addresses []addrs.Address
	opened := map[addrs.Address][]string{}
	for _, group := range pair.After.SecurityGroups {
		for _, rule := range group.Rules.Value {
			isOld := wasOpen[opening{group.Name, rule.Ports, rule.Peer}] || wasOpen[opening{behind[group.Name], rule.Ports, rule.Peer}]
			if !rule.IsOpenToTheWorld() || isOld {
				continue
			}
			if opened[rule.Address] == nil {
				addresses = append(addresses, rule.Address)
			}
			opened[rule.Address] = append(opened[rule.Address], rule.Ports+" on "+group.Name)
		}
	}
	var findings diag.Findings
	for _, address := range addresses {
		findings = append(findings, diag.Warnf(diag.CodeExposure, "The plan opens %s to the world.", words.Distinct(opened[address])).
			At(address).Fixf("Name the addresses that need it."))
	}
	return findings
}

// weakNewTemplates finds the new groups that take IMDSv1 in a cluster whose others do not.
func weakNewTemplates(pair cluster.Pair) diag.Findings {
	isWeak := func(g *cluster.Group) bool { return g.Template.To != nil && g.Template.To.TakesIMDSv1 }
	if len(pair.Before.Groups) == 0 || slices.ContainsFunc(pair.Before.Groups, isWeak) {
		return nil
	}
	var findings diag.Findings
	for _, g := range pair.After.Groups {
		if isWeak(g) && pair.Before.Group(g.Name) == nil {
			findings = append(findings, catalog.OptionalIMDSv2().At(g.Template.Address))
		}
	}
	return findings
}
