package check

import (
	"context"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/stage"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// planFirstStage plans again, for all of a whole plan but the changes that wait. A plan that has none is its own first
// stage, and one that is not whole is returned as it is, to be refused.
func planFirstStage(ctx context.Context, backend port.Backend, whole livePlan, name string, progress port.Progress) (livePlan, error) {
	first := stage.Of(whole.Plan, name)
	if len(first.Held) == 0 || whole.Plan.Errored || whole.Plan.Incomplete {
		return whole, nil
	}
	if len(first.Targets) == 0 {
		return livePlan{}, diag.Errorf(diag.CodePlanIncomplete, "The configuration has no control plane, so there is no first stage.").
			Fixf("Leave --stage out.")
	}

	progress("Planning the first stage")
	replaced := slices.DeleteFunc(slices.Clone(whole.Replaced), first.Holds)
	planned, err := backend.Plan(ctx, port.PlanOptions{Keep: whole.File != nil, Replace: replaced, Targets: first.Targets})
	if err != nil {
		return livePlan{}, err
	}
	planned.Plan = first.LaidOver(planned.Plan)
	return livePlan{Planned: planned, Replaced: replaced, Stage: first}, nil
}

func (p livePlan) stageInReport(name string) *report.Stage {
	inReport := &report.Stage{Name: name, HeldBack: []addrs.Address{}}
	if p.Stage != nil {
		inReport.HeldBack = p.Stage.Held
	}
	return inReport
}
