package gate

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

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
