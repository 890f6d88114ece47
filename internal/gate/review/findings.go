package review

import (
	"cmp"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Findings returns what an operator has to know of a plan, beyond what it creates and destroys.
func Findings(plan *tfplan.Plan) diag.Findings {
	groups := groupsOf(plan)
	findings := slices.Concat(outages(plan, groups), openings(plan), weakNewTemplates(groups))
	for _, change := range plan.Changes {
		findings = append(findings, catalog.Judge(change)...)
	}
	for _, g := range groups {
		if g.rolls() {
			findings = append(findings, g.rollingUpdate())
		}
	}
	return findings
}

func (g group) rollingUpdate() *diag.Finding {
	finding := diag.Notef(diag.CodeRollingUpdate, "Instance group %s gets a new launch template version, so kOps will want to replace its %s.",
		g.name, words.Count(g.surviving(), "node")).
		At(cmp.Or(g.template.Address, g.scaling.Address)).Fixf("After the apply:").Run(rollingUpdate(g.cluster, g.name))
	if g.role == controlPlane {
		return finding.Warning()
	}
	return finding
}

// behind names the group of the instances that each of kOps's load balancers leads to.
var behind = map[string]string{"api-elb": "masters", "bastion-elb": "bastion"}

// openings finds the ports that a group opens to the world. A port that only moves from instances to their load
// balancer was open already.
func openings(plan *tfplan.Plan) diag.Findings {
	type opening struct{ group, ports, peer string }
	names := securityGroupNames(plan.Changes)
	groupOf := func(rule catalog.Rule) string { return cmp.Or(names[rule.Group], rule.Group) }
	wasOpen := map[opening]bool{}
	for _, change := range plan.Changes {
		before, _ := rulesOf(change)
		for _, rule := range before {
			if rule.IsOpenToTheWorld() {
				wasOpen[opening{groupOf(rule), rule.Ports(), rule.Peer}] = true
			}
		}
	}
	isNews := func(rule catalog.Rule) bool {
		groups := []string{groupOf(rule)}
		if rule.Group == "" {
			groups = unbornGroups(plan.Changes)
		}
		return !slices.ContainsFunc(groups, func(group string) bool {
			return wasOpen[opening{group, rule.Ports(), rule.Peer}] || wasOpen[opening{behind[group], rule.Ports(), rule.Peer}]
		})
	}

	var findings diag.Findings
	for _, change := range plan.Changes {
		var opened []string
		_, after := rulesOf(change)
		for _, rule := range after {
			if rule.IsOpenToTheWorld() && !rule.IsICMP() && isNews(rule) {
				opened = append(opened, rule.Ports()+" on "+groupOf(rule))
			}
		}
		if len(opened) > 0 {
			findings = append(findings, diag.Warnf(diag.CodeExposure, "The plan opens %s to the world.", words.Distinct(opened)).
				At(change.Address).Fixf("Name the addresses that need it."))
		}
	}
	return findings
}

// weakNewTemplates finds the new groups that take IMDSv1 in a cluster whose others do not.
func weakNewTemplates(groups []group) diag.Findings {
	existing := slices.DeleteFunc(slices.Clone(groups), func(g group) bool { return !g.template.Exists() })
	if len(existing) == 0 || slices.ContainsFunc(existing, func(g group) bool { return catalog.TakesIMDSv1(g.template.Before) }) {
		return nil
	}
	var findings diag.Findings
	for _, g := range groups {
		if g.template.Action == tfplan.Create && catalog.TakesIMDSv1(g.template.After) {
			findings = append(findings, catalog.OptionalIMDSv2().At(g.template.Address))
		}
	}
	return findings
}
