package review

import (
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/shell"
)

func losesItsBastion(pair cluster.Pair) bool {
	return len(pair.Before.WithRole(cluster.Bastion)) > 0 && len(pair.After.WithRole(cluster.Bastion)) == 0 && len(pair.After.Groups) > 0
}

// retireTheBastion returns the steps before the apply.
func (r *reader) retireTheBastion() diag.Advice {
	steps := diag.Advise("Make sure of another way onto the nodes, such as Session Manager or a VPN.")
	opensSSH := func(group *cluster.SecurityGroup, rule cluster.Rule) bool {
		return (group.Name == "masters" || group.Name == "nodes") && rule.IsOpenToTheWorld() && rule.Covers("tcp", 22)
	}
	if len(rulesWhere(r.after, opensSSH)) > len(rulesWhere(r.before, opensSSH)) {
		steps = steps.Then("kOps gives sshAccess to the nodes themselves. Narrow it in the cluster spec, and generate again:", shell.Generate(r.after.Name))
	}
	return steps
}
