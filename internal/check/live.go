package check

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/stage"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/parallel"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
	"github.com/kops-adopt/kops-adopt/internal/workspace/facts"
)

// livePlan is a plan against the real state.
type livePlan struct {
	port.Planned
	Replaced []addrs.Address // it was made with -replace for these
	Stage    *stage.First    // set if it is only the first stage of a plan
}

// planWithEvidence plans against the real state, and gathers what AWS says of the cluster.
func planWithEvidence(ctx context.Context, w workspace.Workspace, keepFile bool) (livePlan, gate.Evidence, error) {
	// With no state, matching asks nearly all that it will with one, and AWS's answers are kept.
	reading := parallel.Start(func() (cloud.Inventory, error) {
		bodies := w.AWS.List(ctx, w.Pinner.StoreEvidence(w.Match(ctx, nil, match.Choices{})))
		facts.Prefetch(ctx, w, facts.Expected(w))
		return bodies, nil
	})
	planned, err := planForApply(ctx, w.Backend, keepFile)
	bodies, readErr := reading.Wait()
	if err != nil {
		return livePlan{}, gate.Evidence{}, cmp.Or(wrongState(ctx, w), explainNoPlan(err))
	}

	plan := planned.Plan
	mapping := w.Match(ctx, entriesOf(plan), match.Choices{})
	liveTags, unknownVolumes := lookUpVolumes(ctx, w, plan)
	disks := w.Etcd.With(liveTags)
	evidence := gate.Evidence{
		Existing: mapping.LiveIDs(),
		Etcd:     disks,
		Secrets:  w.Config.Secrets,
		Findings: slices.Concat(
			mapping.Findings.Where(isUnseenByTerraform),
			w.Pinner.CheckStore(mapping, bodies),
			w.Pinner.Unguarded(plan, disks, w.Overrides),
		),
		Unread: append(workspace.UnreadOf(mapping), unreadBodies(bodies)...),
		Doubts: append(unknownCreates(plan, mapping), unknownVolumes...),
	}
	evidence = facts.AddTo(ctx, evidence, w, plan)
	if w.Backend.Info().Hosted {
		evidence.NotChecked = append(evidence.NotChecked,
			"the workspace's own variables and credentials: the plan was made here, on a copy of the state")
	}
	return planned, evidence, readErr
}

// planForApply plans again where an apply would fail half-way without -replace, so that the plan which is judged is
// the one to apply, whether or not it is kept.
func planForApply(ctx context.Context, backend port.Backend, keepFile bool) (livePlan, error) {
	planned, err := backend.Plan(ctx, port.PlanOptions{Keep: keepFile})
	if err != nil {
		return livePlan{}, err
	}
	due := gate.ReplacedAtApply(planned.Plan)
	if len(due) > 0 {
		planned, err = backend.Plan(ctx, port.PlanOptions{Keep: keepFile, Replace: due})
	}
	return livePlan{Planned: planned, Replaced: due}, err
}

// wrongState is for when there is no plan to tell: another cluster's state may well be why.
func wrongState(ctx context.Context, w workspace.Workspace) error {
	if w.Config.Layout.Encrypted {
		return nil
	}
	pulled, err := w.Backend.Pull(ctx)
	if err != nil {
		return nil //nolint:nilerr // the plan's own error says more
	}
	findings := w.Match(ctx, pulled.State.Entries(), match.Choices{}).Findings
	return findings.Where(func(f *diag.Finding) bool { return f.Code == diag.CodeWrongState }).Err()
}

// entriesOf returns the state as the plan has refreshed it.
func entriesOf(plan *tfplan.Plan) []tfstate.Entry {
	var entries []tfstate.Entry
	for _, change := range plan.Changes {
		if change.Exists() && !change.Deposed {
			entries = append(entries, tfstate.Entry{Address: change.Address, Attributes: change.Before})
		}
	}
	return entries
}

// isUnseenByTerraform picks from what matching finds. The rest is about adopting, or is in the plan too.
func isUnseenByTerraform(finding *diag.Finding) bool {
	return finding.Code == diag.CodeUnmanaged || finding.Code == diag.CodeEtcdRival && finding.Severity == diag.SeverityError
}

// unknownCreates returns the failures that leave it open whether something that the plan creates exists already.
func unknownCreates(plan *tfplan.Plan, mapping match.Mapping) diag.Findings {
	isUnknown := map[addrs.Address]bool{}
	for _, resource := range mapping.WithStatus(match.StatusUnknown) {
		isUnknown[resource.Address] = true
	}
	if slices.ContainsFunc(plan.Changes, func(change tfplan.Change) bool { return change.Action == tfplan.Create && isUnknown[change.Address] }) {
		return mapping.Findings.Failures()
	}
	return nil
}

// unreadBodies returns the objects of the state store that could not be read.
func unreadBodies(bodies cloud.Inventory) []gate.Unread {
	var unread []gate.Unread
	for _, listing := range slices.SortedFunc(maps.Keys(bodies), cloud.Listing.Compare) {
		if err := bodies[listing].Err; err != nil {
			codes := []diag.Code{diag.CodeKopsVersion, diag.CodeUnmanaged, diag.CodeDrift}
			unread = append(unread, gate.Unread{Codes: codes, Why: err.Error()})
		}
	}
	return unread
}

// explainNoPlan tells the errors that are verdicts from those that are failures.
func explainNoPlan(err error) error {
	switch port.CauseOf(err) {
	case port.LegacyProvider:
		return diag.Errorf(diag.CodeLegacyState, "The state has provider addresses from before Terraform 0.13, "+
			"as Terraformer writes them, so it cannot be planned.").
			Fixf("Convert it:").Run(shell.Ours("import"))
	case port.DestroyPrevented: // before Terraform 1.5, no plan is left to show which resource
		return diag.Errorf(diag.CodePlanIncomplete, "%v", err).Fixf("Do not lift prevent_destroy. Rebind what was renamed:").Run(shell.Ours("import"))
	default:
		return err
	}
}

// lookUpVolumes reads the live tags of the volumes that the plan touches and that nothing else calls etcd's.
func lookUpVolumes(ctx context.Context, w workspace.Workspace, plan *tfplan.Plan) (map[addrs.Address]attrs.Tags, diag.Findings) {
	listings := map[addrs.Address]cloud.Listing{}
	for _, change := range plan.Changes {
		id := change.Before.Text("id")
		isTouched := change.Address.Type == etcd.VolumeType && change.Action != tfplan.NoOp && id != ""
		if isTouched && !w.Etcd.IsChanged(change) {
			listings[change.Address] = match.VolumeListing(w.Config.Configuration, change.Address, id)
		}
	}
	answers, err := w.AWS.ListAll(ctx, slices.SortedFunc(maps.Values(listings), cloud.Listing.Compare))
	tags := map[addrs.Address]attrs.Tags{}
	for address, listing := range listings {
		for _, volume := range answers[listing].Objects {
			tags[address] = volume.Tags
		}
	}
	return tags, diag.Of(err)
}
