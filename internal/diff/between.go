package diff

import (
	"cmp"
	"context"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/fileplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// fileChange is what leads from one version of the files to another, and all that the files tell beside it.
type fileChange struct {
	plan      *tfplan.Plan
	lacksData bool
	evidence  gate.Evidence
}

// beyondFiles is what no two sets of files can tell.
var beyondFiles = []string{
	"drift: " + diag.NoPlan + ", so the old side is taken to be what runs",
	"duplicate, unmanaged, kops-version, etcd-rival, pending-roll: " + diag.NoAWS,
}

func between(before, after *workspace.Loaded) (fileChange, error) {
	earlier, later := before.AsFiles(), after.AsFiles()
	plan := fileplan.Between(fileplan.Comparable(earlier, later))
	if !before.HasCluster() || !after.HasCluster() {
		plan.Edits = nil // all of them would only say so again
	}
	gaps := fileplan.Gaps(plan)
	if after.LacksData {
		gaps = []string{"outage, version-skew: they rest on the files under data/"}
	}
	evidence := gate.Evidence{
		IsOnlyFiles: true,
		Etcd:        after.Etcd,
		NotChecked:  slices.Concat(beyondFiles, before.NotChecked, after.NotChecked, gaps),
	}
	// A volume stays etcd's though the change takes its guard away.
	evidence.Etcd.Guarded = slices.Concat(before.Etcd.Guarded, after.Etcd.Guarded)
	if after.Config != nil {
		evidence.Findings = after.Faults()
	}
	if isAdopted := len(before.Overrides.Blocks)+len(after.Overrides.Blocks) > 0; isAdopted && after.Config != nil {
		evidence.Findings = append(evidence.Findings, after.Pinner.Unguarded(plan, after.Etcd, after.Overrides)...)
	}
	if after.LacksData {
		evidence.Findings = append(evidence.Findings,
			diag.Warnf(diag.CodeUnreviewed, "Git does not have data/, so only the Terraform files were compared. "+
				"A change of Kubernetes, of a setting, of an add-on or of an IAM policy would not show.").
				Fixf("Take data/ out of .gitignore, and commit it."))
	}
	for _, part := range fileplan.LostSightOf(earlier, later) {
		evidence.Doubts = append(evidence.Doubts,
			diag.Errorf(diag.CodeUnknown, "The new files do not tell what becomes of the resources of %s.", part.Prefix).
				Fixf("Have Terraform plan it:").Run(shell.Ours("check")))
	}
	for _, side := range []*workspace.Loaded{before, after} {
		if side.Config != nil {
			evidence.Secrets.AddAll(side.Config.Secrets)
		}
	}
	return fileChange{plan, after.LacksData, evidence}, cmp.Or(before.Err(), after.Err())
}

func (c fileChange) differs() bool {
	return len(c.evidence.Doubts)+len(c.plan.Edits)+len(c.plan.ChangedOutputs) > 0 || slices.ContainsFunc(c.plan.Changes, func(change tfplan.Change) bool {
		return change.Action != tfplan.NoOp && !catalog.OnlyCountsAnEdit(change) || !change.MovedFrom.IsZero()
	})
}

func (c fileChange) assess(policy gate.Policy) gate.Assessment {
	if c.lacksData && policy.Strict {
		c.evidence.Doubts = append(c.evidence.Doubts, diag.Errorf(diag.CodeMissingFile, "Without data/, --strict cannot show that nothing differs.").
			Fixf("Take data/ out of .gitignore, and commit it."))
	}
	assessment := gate.Assess(gate.Change{Plan: c.plan}, c.evidence, policy)
	if c.lacksData { // each need would only say so again
		assessment.NotChecked = gate.NotChecked(c.evidence)
	}
	return assessment
}

// withoutAssurances takes out of a review that anything is as before, where the files that would tell are missing.
func (c fileChange) withoutAssurances(reviewed *review.Review) {
	if c.lacksData && reviewed != nil {
		reviewed.DropAssurances()
	}
}

// alike returns two versions that can be compared: where the earlier lacks data/, the later is read without it too.
// A version that loses data/ cannot be applied, and is an error.
func alike(ctx context.Context, before, after *workspace.Loaded) (*workspace.Loaded, error) {
	switch {
	case !before.HasCluster() || !after.HasCluster() || before.LacksData == after.LacksData:
		return after, nil
	case after.LacksData:
		return after, after.RequireData()
	default:
		return after.WithoutData(ctx)
	}
}
