package adopt

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/addrs"
	"github.com/kops-adopt/kops-adopt/internal/adopt/open"
	"github.com/kops-adopt/kops-adopt/internal/attrs"
	"github.com/kops-adopt/kops-adopt/internal/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/etcd"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tfstate"
	"github.com/kops-adopt/kops-adopt/internal/verdict"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Check has Terraform plan the directory, and judges that plan.
func Check(ctx context.Context, ports port.Ports, options open.Options, policy verdict.Policy) *report.Report {
	return run(ctx, ports, "check", func(r *recorder) error {
		workspace, err := open.Open(ctx, ports, options, open.Needs{Providers: true})
		if r.opened(workspace); err != nil {
			return err
		}
		ofSources := checkSources(workspace.Sources)
		if stopsTerraform := len(workspace.Settler.Gone(workspace.Overrides.Blocks)) > 0; stopsTerraform {
			return ofSources.Err()
		}
		if err := workspace.Config.Err(); err != nil {
			return err
		}
		plan, findings, err := judgeLivePlan(ctx, workspace, policy, ports.Progress)
		if err != nil {
			return errors.Join(ofSources.Err(), err)
		}
		return r.concludeCheck(plan, append(ofSources, findings...))
	})
}

// CheckPlan judges a plan that was made elsewhere. It reads the configuration only if that is at hand.
func CheckPlan(ctx context.Context, ports port.Ports, options open.Options, policy verdict.Policy, plan *tfplan.Plan) *report.Report {
	return run(ctx, ports, "check", func(r *recorder) error {
		r.Skipped = []string{"duplicate: AWS was not read, so what the plan creates may exist already"}
		sources, err := open.ReadSources(ctx, ports.Files, options.Config)
		r.opened(open.Workspace{Sources: sources, Target: report.Target{Cluster: verdict.Clusters(plan)}})

		var ofSources diag.Findings
		switch {
		case diag.HasCode(err, diag.CodeLimit) || ctx.Err() != nil:
			return cmp.Or(ctx.Err(), err)
		case err != nil:
			r.Skipped = append(r.Skipped, "stale-pin: the configuration cannot be read: "+err.Error())
		case !isConfigurationOf(plan, sources):
			r.Skipped = append(r.Skipped, "stale-pin: the plan's configuration is not at hand; name it with --dir")
		default:
			ofSources = checkSources(sources)
			if err := sources.Config.Err(); err != nil {
				return err
			}
		}
		policy.Etcd = sources.Etcd
		return r.concludeCheck(plan, append(ofSources, verdict.Judge(plan, policy)...))
	})
}

// checkSources finds what is wrong with the files, whatever the plan says.
func checkSources(sources open.Sources) diag.Findings {
	return append(sources.Settler.Stale(sources.Overrides.Blocks), sources.Config.AlteredFiles()...)
}

func isConfigurationOf(plan *tfplan.Plan, sources open.Sources) bool {
	isDeclared := func(change tfplan.Change) bool { return sources.Settler.Declared(change.Address) != nil }
	return len(sources.Overrides.Blocks) > 0 || slices.ContainsFunc(plan.Changes, isDeclared)
}

// judgeLivePlan plans against the real state, and judges that plan with what AWS says of the things it touches.
func judgeLivePlan(ctx context.Context, w open.Workspace, policy verdict.Policy, progress port.Progress) (*tfplan.Plan, diag.Findings, error) {
	progress("Planning")
	planned, err := w.Backend.Plan(ctx)
	if err != nil {
		return nil, nil, explainNoPlan(err)
	}
	existing, unknownCreates := lookUpCreates(ctx, w, planned.Plan, progress)
	liveTags, unknownVolumes := lookUpVolumes(ctx, w, planned.Plan)
	policy.Existing, policy.Etcd = existing, w.Etcd.With(liveTags)
	findings, err := verdict.JudgeOurs(planned.Plan, planned.Stopped, policy)
	if err != nil {
		return nil, nil, err
	}
	// A plan that is known to be unsafe stays a refusal, whatever else could not be found out.
	isUnsafe := findings.HasErrors()
	for _, finding := range append(unknownCreates, unknownVolumes...) {
		if isUnsafe {
			finding = finding.Warning()
		}
		findings = append(findings, finding)
	}
	return planned.Plan, findings, nil
}

// explainNoPlan tells the errors that are verdicts from those that are failures.
func explainNoPlan(err error) error {
	switch port.CauseOf(err) {
	case port.LegacyProvider:
		return diag.Errorf(diag.CodeLegacyState, "The state has provider addresses from before Terraform 0.13, "+
			"as Terraformer writes them, so it cannot be planned.").
			Fixf("Convert it:\n  kops-adopt import")
	case port.DestroyPrevented: // before Terraform 1.5, no plan is left to show which resource
		return diag.Errorf(diag.CodePlanIncomplete, "%v", err).Fixf("Do not lift prevent_destroy. Run `kops-adopt import`.")
	default:
		return err
	}
}

// lookUpCreates finds out which of the things that the plan creates exist already, and which look-ups failed.
func lookUpCreates(ctx context.Context, w open.Workspace, plan *tfplan.Plan, progress port.Progress) (map[addrs.Address]string, diag.Findings) {
	created := map[addrs.Address]bool{}
	var state []tfstate.Entry
	for _, change := range plan.Changes {
		if change.Action == tfplan.Create {
			created[change.Address] = true
		} else if !change.Deposed && w.Settler.Declared(change.Address) != nil {
			state = append(state, tfstate.Entry{Address: change.Address, Attributes: change.Before})
		}
	}
	if len(created) == 0 {
		return nil, nil
	}

	progress("Looking in AWS for " + words.Count(len(created), "resource") + " that the plan creates")
	mapping := w.Match(ctx, state, match.Choices{})
	isCreated := func(resource match.Resource) bool { return created[resource.Address] }
	if slices.ContainsFunc(mapping.WithStatus(match.StatusUnknown), isCreated) {
		return mapping.LiveIDs(), mapping.Findings.Failures()
	}
	return mapping.LiveIDs(), nil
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

func (r *recorder) concludeCheck(plan *tfplan.Plan, findings diag.Findings) error {
	r.Plan = verdict.Summarise(plan)
	r.planSecrets = plan.Secrets
	warnings, err := findings.Split()
	if r.Add(warnings...); err != nil {
		return err
	}
	r.Summary = "The plan is safe: " + r.Plan.Counts() + "."
	return nil
}
