package adopt

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/adopt/open"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/verdict"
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
		judged, err := judgeLivePlan(ctx, workspace, policy, ports.Progress)
		if r.Skipped = judged.skipped; err != nil {
			return errors.Join(ofSources.Err(), err)
		}
		if err := r.concludeCheck(judged.plan, append(ofSources, judged.findings...)); err != nil {
			return err
		}
		r.Next = afterCheck(judged.plan, r.Plan)
		return nil
	})
}

// CheckPlan judges a plan that was made elsewhere. It reads the configuration only if that is at hand.
func CheckPlan(ctx context.Context, ports port.Ports, options open.Options, policy verdict.Policy, plan *tfplan.Plan) *report.Report {
	return run(ctx, ports, "check", func(r *recorder) error {
		r.Skipped = []string{"duplicate: AWS was not read, so what the plan creates may exist already"}
		sources, err := open.ReadSources(ctx, ports.Files, options.Config)
		r.opened(open.Workspace{Sources: sources, Target: report.Target{Cluster: verdict.Clusters(plan)}})

		if err := requireCluster(options.Expect, r.Target); err != nil {
			return err
		}
		if wrong := verdict.WrongState(plan); wrong != nil {
			return wrong
		}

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

// requireCluster also refuses a plan that names no cluster, if one is expected.
func requireCluster(expectations []open.Expectation, target report.Target) error {
	target.Cluster = cmp.Or(target.Cluster, "not named in the plan")
	return open.Verify(expectations, target)
}

// checkSources finds what is wrong with the files, whatever the plan says.
func checkSources(sources open.Sources) diag.Findings {
	return append(sources.Settler.Stale(sources.Overrides.Blocks), sources.Config.AlteredFiles()...)
}

func isConfigurationOf(plan *tfplan.Plan, sources open.Sources) bool {
	isDeclared := func(change tfplan.Change) bool { return sources.Settler.Declared(change.Address) != nil }
	return len(sources.Overrides.Blocks) > 0 || slices.ContainsFunc(plan.Changes, isDeclared)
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
