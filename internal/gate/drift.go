package gate

import (
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/plansummary"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// drift finds what a change undoes of somebody's work outside Terraform. It is nil if nothing.
func drift(change tfplan.Change) *diag.Finding {
	const fix = "If that change is to stay, make it in the cluster spec too, and generate again."
	if change.Action == tfplan.Create && len(change.Stored) > 0 {
		return diag.Warnf(diag.CodeDrift, "It was deleted outside Terraform, and the plan creates it again.").Fixf(fix)
	}

	var outside, undoing []tfplan.Diff
	for _, diff := range plansummary.Readable(change) {
		if stored, undoes := change.Undoes(diff); undoes {
			undoing = append(undoing, diff)
			// The state may mark what the plan's own values no longer do.
			isSensitive := diff.Sensitive || change.Stored.IsSensitive(string(diff.Path.Root()))
			outside = append(outside, tfplan.Diff{Path: diff.Path, Before: stored, After: diff.Before, Sensitive: isSensitive})
		}
	}
	if len(outside) == 0 {
		return nil
	}
	return diag.Warnf(diag.CodeDrift, "It was changed outside Terraform: %s. The plan overrides that: %s.",
		plansummary.Describe(change, outside), plansummary.Describe(change, undoing)).Fixf(fix)
}
