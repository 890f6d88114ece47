// Package verdict decides whether a plan is safe to apply. `import`, `emit`, `check` and `webhook` all ask it.
package verdict

import (
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/addrs"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/etcd"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
)

// Policy is what is known and permitted beyond the plan itself.
type Policy struct {
	Existing map[addrs.Address]string // the IDs of the live objects that fit addresses
	Strict   bool
	Allow    []Allowance
}

// Judge returns what is wrong with a plan; it is safe if none of that is an error.
func Judge(plan *tfplan.Plan, policy Policy) diag.Findings {
	var findings diag.Findings
	for _, change := range plan.Changes {
		findings = append(findings, policy.judge(change)...)
	}
	switch {
	case plan.Errored:
		findings = append(findings, diag.Errorf(diag.CodePlanIncomplete, "Terraform stopped on an error, so the plan is only a part.").
			Fixf("Mend what `terraform plan` reports, and plan again."))
	case plan.Incomplete:
		findings = append(findings, diag.Errorf(diag.CodePlanIncomplete, "The plan covers only a part of the configuration.").
			Fixf("Plan again without -target, -exclude and deferred changes."))
	}
	return allow(findings, policy.Allow)
}

// JudgeOurs is Judge for a plan that we had Terraform make. Where Terraform stopped on an error, that error is
// the outcome, unless the plan shows its reason, as it does for prevent_destroy.
func JudgeOurs(plan *tfplan.Plan, stopped error, policy Policy) (diag.Findings, error) {
	findings := Judge(plan, policy)
	if stopped == nil {
		return findings, nil
	}
	findings = findings.Where(func(f *diag.Finding) bool { return f.Code != diag.CodePlanIncomplete })
	if !findings.HasErrors() {
		return nil, stopped
	}
	return append(findings, diag.Warnf(diag.CodePlanIncomplete, "%v", stopped)), nil
}

func (p Policy) judge(change tfplan.Change) diag.Findings {
	var findings diag.Findings
	if id, exists := p.Existing[change.Address]; exists && change.Action == tfplan.Create {
		findings = append(findings, diag.Errorf(diag.CodeDuplicate, "To be created, but it exists: %s", id).
			Fixf("Do not apply. Adopt what exists first:\n  kops-adopt import"))
	} else if finding := judgeAction(change); finding != nil {
		findings = append(findings, finding)
	} else if p.Strict && change.Action != tfplan.NoOp {
		findings = append(findings, diag.Errorf(diag.CodeChange, "The plan would %s it%s, and --strict permits no change.", change.Action, paths(change.Diffs)).
			Fixf("Apply the change, or keep the live values with `kops-adopt import --pin all`."))
	}
	if moving := trafficDiffs(change); len(moving) > 0 {
		findings = append(findings, diag.Warnf(diag.CodeTraffic, "Applying the plan moves traffic: %s.", describe(change, moving)).
			Fixf("Make sure that the new path serves before you apply."))
	}
	for _, finding := range findings {
		finding.Address = change.Address
	}
	return findings
}

// judgeAction works from an allow-list: what it does not recognise is an error.
func judgeAction(change tfplan.Change) *diag.Finding {
	describeDiffs := func(diffs []tfplan.Diff) string { return describe(change, diffs) }
	switch {
	case !change.Action.IsKnown():
		return diag.Errorf(diag.CodeUnknownAction, "The plan's action %s is not one that kops-adopt can judge.", change.Action).
			Fixf("Upgrade kops-adopt, or review this plan by hand.")
	case etcd.IsChanged(change):
		return etcd.Judge(change, describeDiffs)
	case change.Action == tfplan.Delete:
		return diag.Errorf(diag.CodeDestroy, "The plan destroys it.").
			Fixf("If it was renamed, `kops-adopt import` rebinds it. If it should go, pass --allow destroy:ADDRESS to check.")
	case change.Action == tfplan.Replace:
		return diag.Errorf(diag.CodeReplace, "The plan replaces it%s.", change.WhyReplaced(describeDiffs)).
			Fixf("Make the configuration agree with the live value. " +
				"If it should be replaced, pass --allow replace:ADDRESS to check.")
	default:
		return nil
	}
}

func paths(diffs []tfplan.Diff) string {
	if len(diffs) == 0 {
		return ""
	}
	names := make([]string, len(diffs))
	for i, diff := range diffs {
		names[i] = string(diff.Path)
	}
	return " (" + strings.Join(names, ", ") + ")"
}
