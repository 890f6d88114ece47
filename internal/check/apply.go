package check

import (
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// howToApply never advises a bare `terraform apply`, which would make another plan than the one that was checked.
func howToApply(backend port.BackendInfo, planned livePlan, reviewed *review.Review) diag.Advice {
	switch {
	case backend.Hosted:
		return howToRun(planned, reviewed)
	case reviewed.FirstStage != "" && planned.Stage == nil:
		return reviewed.BeginInStages()
	default:
		return diag.Advise("To apply just what is checked, save the plan:", shell.SaveStage(reviewed.FirstStage))
	}
}

// aroundTheApply is all that is left to do once a plan is saved.
func aroundTheApply(path string, reviewed *review.Review) diag.Advice {
	apply := shell.Terraform("apply").Operand(path)
	if reviewed.AwaitsStages() {
		return reviewed.BeginInStages().
			Then("Only if no worker can start until the control plane is rolled, apply it whole and roll:", append([]shell.Command{apply}, reviewed.RollingUpdate...)...)
	}
	return append(reviewed.StepsBeforeTheApply().Then("Apply that very plan:", apply), reviewed.StepsAfterTheApply()...)
}

// howToRun is for HCP Terraform, which takes no saved plan.
func howToRun(planned livePlan, reviewed *review.Review) diag.Advice {
	if reviewed.FirstStage != "" && planned.Stage == nil {
		return diag.Advise("Apply it in stages. This lists what the first run has to target:", shell.Ours("check").Flag("--stage", reviewed.FirstStage))
	}
	listing := func(advice diag.Advice, addresses []addrs.Address) diag.Advice {
		for _, address := range addresses {
			advice = advice.Quoting(address.String())
		}
		return advice
	}
	advice := diag.Advise("Let a run of the workspace plan and apply it.")
	if len(planned.Replaced) > 0 {
		advice = listing(diag.Advise("Let a run of the workspace plan and apply it, and have that run replace:"), planned.Replaced)
	}
	if planned.Stage != nil {
		advice = listing(advice.Then("Have it target these, and nothing else:"), planned.Stage.Targets)
	}
	return advice
}
