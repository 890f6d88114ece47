package adopt

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/adopt/match"
	"github.com/kops-adopt/kops-adopt/internal/adopt/open"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/verdict"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/parallel"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// judgeLivePlan plans against the real state, and judges that plan with what AWS says of the cluster.
func judgeLivePlan(ctx context.Context, w open.Workspace, policy verdict.Policy, toApply bool, progress port.Progress) (judgedPlan, error) {
	progress("Planning, and reading the cluster meanwhile")
	// With no state, matching asks nearly all that it will with one, and AWS's answers are kept.
	reading := parallel.Start(func() (cloud.Inventory, error) {
		return w.AWS.List(ctx, w.Pinner.StoreEvidence(w.Match(ctx, nil, match.Choices{}))), nil
	})
	planned, err := planLive(ctx, w.Backend, toApply)
	bodies, _ := reading.Wait()
	if err != nil {
		return judgedPlan{}, cmp.Or(wrongState(ctx, w), explainNoPlan(err))
	}
	plan := planned.Plan
	if wrong := verdict.WrongState(plan); wrong != nil {
		return judgedPlan{}, wrong
	}

	mapping := w.Match(ctx, entriesOf(plan), match.Choices{})
	liveTags, unknownVolumes := lookUpVolumes(ctx, w, plan)
	policy.Existing, policy.Etcd = mapping.LiveIDs(), w.Etcd.With(liveTags)
	unseen := slices.Concat(
		mapping.Findings.Where(isUnseenByTerraform),
		w.Pinner.CheckStore(mapping, bodies),
		w.Pinner.Unguarded(plan, policy.Etcd, w.Overrides),
	)
	findings, err := verdict.JudgeOurs(plan, planned.Stopped, policy, unseen...)
	if err != nil {
		return judgedPlan{}, err
	}
	deferToRebinding(findings)

	// A plan that is known to be unsafe stays a refusal, whatever else could not be found out.
	isUnsafe := findings.HasErrors()
	for _, finding := range append(unknownCreates(plan, mapping), unknownVolumes...) {
		if isUnsafe {
			finding = finding.Warning()
		}
		findings = append(findings, finding)
	}
	skipped := skippedReads(mapping, bodies)
	if w.Backend.Info().Hosted {
		skipped = append(skipped, "the workspace's own variables and credentials: the plan was made here, on a copy of the state")
	}
	return judgedPlan{plan, policy.Etcd, findings, skipped, planned.File}, nil
}

// planLive plans again where a plan that is to be applied would fail half-way without -replace.
func planLive(ctx context.Context, backend port.Backend, toApply bool) (port.Planned, error) {
	planned, err := backend.Plan(ctx, port.PlanOptions{Keep: toApply})
	if err != nil || !toApply || len(verdict.ReplacedAtApply(planned.Plan)) == 0 {
		return planned, err
	}
	return backend.Plan(ctx, port.PlanOptions{Keep: true, Replace: verdict.ReplacedAtApply(planned.Plan)})
}

// wrongState is for when there is no plan to tell: another cluster's state may well be why.
func wrongState(ctx context.Context, w open.Workspace) error {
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

// deferToRebinding takes back the advice about a volume that etcd does not run on.
func deferToRebinding(findings diag.Findings) {
	for _, rival := range findings.Where(func(f *diag.Finding) bool { return f.Code == diag.CodeEtcdRival }) {
		for _, other := range findings {
			if other != rival && other.Address == rival.Address {
				other.Fix, other.Allow = diag.Advise("Bind the volume in use first."), ""
			}
		}
	}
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

// skippedReads words what could not be read of that which Terraform cannot see. None of it changes the verdict.
func skippedReads(mapping match.Mapping, bodies cloud.Inventory) []string {
	var skipped []string
	for _, finding := range mapping.Findings {
		if finding.Code.Result() == diag.ResultError || finding.Code == diag.CodeLeftOutIncomplete {
			skipped = append(skipped, "unmanaged: "+finding.Message)
		}
	}
	for _, body := range bodies {
		if body.Err != nil {
			skipped = append(skipped, "kops-version, and the bytes in the state store: "+body.Err.Error())
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(skipped)))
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
func lookUpVolumes(ctx context.Context, w open.Workspace, plan *tfplan.Plan) (map[addrs.Address]attrs.Tags, diag.Findings) {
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
