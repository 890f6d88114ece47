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

// openings finds the ports that are opened to the world. One that is only moved to another group was open already.
func openings(plan *tfplan.Plan) diag.Findings {
	type opening struct{ ports, peer string }
	wasOpen := map[opening]bool{}
	for _, change := range plan.Changes {
		if before, _ := rulesOf(change); change.Action != tfplan.NoOp {
			for _, rule := range before {
				wasOpen[opening{rule.Ports(), rule.Peer}] = wasOpen[opening{rule.Ports(), rule.Peer}] || rule.IsOpenToTheWorld()
			}
		}
	}

	var findings diag.Findings
	for _, change := range plan.Changes {
		if change.Action == tfplan.NoOp {
			continue
		}
		var opened []string
		_, after := rulesOf(change)
		for _, rule := range after {
			if rule.IsOpenToTheWorld() && !rule.IsICMP() && !wasOpen[opening{rule.Ports(), rule.Peer}] {
				opened = append(opened, rule.Ports())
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
