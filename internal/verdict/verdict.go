// Package verdict decides whether a plan is safe to apply. `import`, `emit`, `check` and `webhook` all ask it,
// so the etcd rule stands here and nowhere else.
package verdict

import (
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
)

// Policy is what is known and permitted beyond the plan itself.
type Policy struct {
	Existing map[model.Address]string // the IDs of the live objects that fit addresses
	Strict   bool
	Allow    []Allowance
}

// Judge returns what is wrong with a plan; it is safe if none of that is an error.
func Judge(plan *tfplan.Plan, policy Policy) model.Findings {
	var findings model.Findings
	for _, change := range plan.Changes {
		findings = append(findings, policy.judge(change)...)
	}
	switch {
	case plan.Errored:
		findings = append(findings, model.Errorf(model.CodePlanIncomplete, "Terraform stopped on an error, so the plan is only a part.").
			Fixf("Mend what `terraform plan` reports, and plan again."))
	case plan.Incomplete:
		findings = append(findings, model.Errorf(model.CodePlanIncomplete, "The plan covers only a part of the configuration.").
			Fixf("Plan again without -target, -exclude and deferred changes."))
	}
	return allow(findings, policy.Allow)
}

func (p Policy) judge(change tfplan.Change) model.Findings {
	var findings model.Findings
	if id, exists := p.Existing[change.Address]; exists && change.Action == tfplan.Create {
		findings = append(findings, model.Errorf(model.CodeDuplicate, "To be created, but it exists: %s", id).
			Fixf("Do not apply. Adopt what exists first:\n  kops-adopt import"))
	} else if finding := judgeAction(change); finding != nil {
		findings = append(findings, finding)
	} else if p.Strict && change.Action != tfplan.NoOp {
		findings = append(findings, model.Errorf(model.CodeChange, "The plan would %s it%s, and --strict permits no change.", change.Action, paths(change.Diffs)).
			Fixf("Apply the change, or keep the live values with `kops-adopt import --pin all`."))
	}
	if moving := trafficDiffs(change); len(moving) > 0 {
		findings = append(findings, model.Warnf(model.CodeTraffic, "Applying the plan moves traffic: %s.", describe(change, moving)).
			Fixf("Make sure that the new path serves before you apply."))
	}
	for _, finding := range findings {
		finding.Address = change.Address
	}
	return findings
}

// judgeAction works from an allow-list: what it does not recognise is an error.
func judgeAction(change tfplan.Change) *model.Finding {
	switch change.Action {
	case tfplan.NoOp:
		return nil
	case tfplan.Create, tfplan.Update, tfplan.Forget, tfplan.Delete, tfplan.Replace:
	default:
		return model.Errorf(model.CodeUnknownAction, "The plan's action %s is not one that kops-adopt can judge.", change.Action).
			Fixf("Upgrade kops-adopt, or review this plan by hand.")
	}

	switch {
	case change.IsEtcd():
		return judgeEtcd(change)
	case change.Action == tfplan.Delete:
		return model.Errorf(model.CodeDestroy, "The plan destroys it.").
			Fixf("If it was renamed, `kops-adopt import` rebinds it. If it should go, pass --allow destroy:ADDRESS to check.")
	case change.Action == tfplan.Replace:
		return model.Errorf(model.CodeReplace, "The plan replaces it%s.", replacementCause(change)).
			Fixf("Make the configuration agree with the live value. If it should be replaced, pass --allow replace:ADDRESS to check.")
	default:
		return nil
	}
}

func replacementCause(change tfplan.Change) string {
	var forcing []tfplan.Diff
	for _, diff := range change.Diffs {
		if diff.Replaces {
			forcing = append(forcing, diff)
		}
	}
	switch {
	case change.Tainted:
		return ", because it is tainted"
	case len(forcing) == 0:
		return ""
	default:
		return ": " + describe(change, forcing)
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
