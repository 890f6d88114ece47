package diff

import (
	"cmp"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/fileplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// fileChange is what leads from one version of the files to another, and all that the files tell beside it.
type fileChange struct {
	plan     *tfplan.Plan
	evidence gate.Evidence
}

// beyondFiles is what no two sets of files can tell.
var beyondFiles = []string{
	"drift: no plan was made, so the old side is taken to be what runs",
	"duplicate, unmanaged, kops-version, etcd-rival, pending-roll: AWS was not read",
}

func between(before, after *workspace.Loaded) (fileChange, error) {
	earlier, later := before.AsFiles(), after.AsFiles()
	plan := fileplan.Between(fileplan.Comparable(earlier, later))
	if !before.HasCluster() || !after.HasCluster() {
		plan.Edits = nil // all of them would only say so again
	}
	evidence := gate.Evidence{
		IsOnlyFiles: true,
		Etcd:        after.Etcd,
		NotChecked:  slices.Concat(beyondFiles, before.NotChecked, after.NotChecked, fileplan.Gaps(plan)),
	}
	// A volume stays etcd's though the change takes its guard away.
	evidence.Etcd.Guarded = slices.Concat(before.Etcd.Guarded, after.Etcd.Guarded)
	if after.Config != nil {
		evidence.Findings = append(after.Sources.Faults(), after.Pinner.Unguarded(plan, after.Etcd, after.Overrides)...)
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
	return fileChange{plan, evidence}, cmp.Or(before.Err(), after.Err())
}

func (c fileChange) differs() bool {
	return len(c.evidence.Doubts)+len(c.plan.Edits)+len(c.plan.ChangedOutputs) > 0 || slices.ContainsFunc(c.plan.Changes, func(change tfplan.Change) bool {
		return change.Action != tfplan.NoOp && !catalog.OnlyCountsAnEdit(change) || !change.MovedFrom.IsZero()
	})
}

func (c fileChange) assess(policy gate.Policy) gate.Assessment {
	return gate.Assess(gate.Change{Plan: c.plan}, c.evidence, policy)
}
