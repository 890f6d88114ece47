package facts

import (
	"context"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// couldShow has the findings that rest on each source. Those on the others are about what a cluster needs.
var couldShow = map[string][]diag.Code{
	instancesSource:           {diag.CodePendingRoll, diag.CodeVersionSkew},
	catalog.WarmPools:         {diag.CodePendingRoll},
	catalog.DetachedInstances: {diag.CodePendingRoll},
	catalog.TemplateUserData:  {diag.CodeVersionSkew},
}

// AddTo returns evidence with what Read gives, and with what it could not read. A read that AWS denies only leaves a
// check out, unless the gate cannot do without it. Any other failure may pass, and so is an error.
func AddTo(ctx context.Context, evidence gate.Evidence, w workspace.Workspace, plan *tfplan.Plan) gate.Evidence {
	var failures []Failure
	evidence.Facts, failures = Read(ctx, w, plan)
	for _, failure := range failures {
		codes, isListed := couldShow[failure.Source]
		if !isListed {
			codes = []diag.Code{diag.CodeAtRisk, diag.CodeOutage}
		}
		evidence.Unread = append(evidence.Unread, gate.Unread{Codes: codes, Why: failure.Why})
	}
	return evidence.WithFailures(w.AWS.Failures())
}
