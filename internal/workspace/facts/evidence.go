package facts

import (
	"context"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// AddTo returns evidence with what Read gives. A read that fails only leaves a check out, since a role with an earlier
// version's IAM policy is denied some of them. But a policy that fails on pending-roll has to see the instances.
func AddTo(ctx context.Context, evidence gate.Evidence, w workspace.Workspace, plan *tfplan.Plan) gate.Evidence {
	var failures []Failure
	evidence.Facts, failures = Read(ctx, w, plan)
	for _, failure := range failures {
		if failure.Source == instancesSource {
			evidence.Unread = append(evidence.Unread, gate.Unread{Codes: []diag.Code{diag.CodePendingRoll}, Why: failure.Why})
		} else {
			evidence.NotChecked = append(evidence.NotChecked, failure.Source+": "+failure.Why)
		}
	}
	return evidence
}
