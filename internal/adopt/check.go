package adopt

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/adopt/open"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/review"
	"github.com/kops-adopt/kops-adopt/internal/gate/verdict"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// Check has Terraform plan the directory, and judges that plan. If it passes, it is saved to planFile, if that is set.
func Check(ctx context.Context, ports port.Ports, options open.Options, policy verdict.Policy, planFile string) *report.Report {
	policy.Standing = options.Policy
	return run(ctx, ports, "check", func(r *recorder) error {
		workspace, err := open.Open(ctx, ports, options, open.Needs{Providers: true})
		if r.opened(workspace); err != nil {
			return err
		}
		ofSources := checkSources(workspace.Sources)
		if stopsTerraform := len(workspace.Pinner.Gone(workspace.Overrides.Blocks)) > 0; stopsTerraform {
			r.Skipped = []string{"the plan and its changes: Terraform cannot make one with these pins"}
			return ofSources.Err()
		}
		if err := workspace.Config.Err(); err != nil {
			return err
		}
		judged, err := judgeLivePlan(ctx, workspace, policy, planFile != "", ports.Progress)
		if r.Skipped = judged.skipped; err != nil {
			return errors.Join(ofSources.Err(), err)
		}
		judged.findings = append(ofSources, judged.findings...)
		if err := r.concludeCheck(judged); err != nil {
			return err
		}
		if planFile != "" {
			return r.savePlan(ports.Files, judged.file, planFile)
		}
		r.Next = afterCheck(judged.plan, r.Plan)
		return nil
	})
}

func (r *recorder) savePlan(files port.Files, plan []byte, path string) error {
	if plan == nil {
		return diag.Errorf(diag.CodeUsage, "The plan was made on a copy of the state, so it cannot be saved for an apply.").
			Fixf("Leave --save-plan out. In HCP Terraform, let a run make the plan; elsewhere, create the workspace first.")
	}
	if err := files.Export(path, plan, 0o600); err != nil {
		return err
	}
	r.Written = []string{path}
	r.Next = diag.Advise("Apply that very plan:", shell.Terraform("apply").Operand(path))
	return nil
}

// CheckPlan judges a plan that was made elsewhere. It reads the configuration only if that is at hand.
func CheckPlan(ctx context.Context, ports port.Ports, options open.Options, policy verdict.Policy, plan *tfplan.Plan) *report.Report {
	policy.Standing = options.Policy
	return run(ctx, ports, "check", func(r *recorder) error {
		r.Skipped = []string{
			"duplicate: AWS was not read, so what the plan creates may exist already",
			"unmanaged, kops-version, etcd-rival: AWS was not read, so what Terraform cannot see was not looked for",
		}
		sources, err := open.ReadSources(ctx, ports.Files, options.Config)
		r.opened(open.Workspace{Sources: sources, Target: report.Target{Cluster: review.Clusters(plan)}})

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
			r.Skipped = append(r.Skipped, "stale-pin, unguarded: the configuration cannot be read: "+err.Error())
		case !isConfigurationOf(plan, sources):
			r.Skipped = append(r.Skipped, "stale-pin, unguarded: the plan's configuration is not at hand; name it with --dir")
		default:
			ofSources = append(checkSources(sources), sources.Pinner.Unguarded(plan, sources.Etcd, sources.Overrides)...)
			if err := sources.Config.Err(); err != nil {
				return err
			}
		}
		policy.Etcd = sources.Etcd
		return r.concludeCheck(judgedPlan{plan: plan, etcd: policy.Etcd, findings: verdict.Judge(plan, policy, ofSources...)})
	})
}

// requireCluster also refuses a plan that names no cluster, if one is expected.
func requireCluster(expectations []open.Expectation, target report.Target) error {
	target.Cluster = cmp.Or(target.Cluster, "not named in the plan")
	return open.Verify(expectations, target)
}

// checkSources finds what is wrong with the files, whatever the plan says.
func checkSources(sources open.Sources) diag.Findings {
	return append(sources.Pinner.Stale(sources.Overrides.Blocks), sources.Config.AlteredFiles()...)
}

func isConfigurationOf(plan *tfplan.Plan, sources open.Sources) bool {
	isDeclared := func(change tfplan.Change) bool { return sources.Pinner.Declared(change.Address) != nil }
	return len(sources.Overrides.Blocks) > 0 || slices.ContainsFunc(plan.Changes, isDeclared)
}

// judgedPlan is a plan, with what is wrong with it and what could not be found out.
type judgedPlan struct {
	plan     *tfplan.Plan
	etcd     etcd.Known
	findings diag.Findings
	skipped  []string
	file     []byte // what Terraform saved, if that was asked for
}

func (r *recorder) concludeCheck(judged judgedPlan) error {
	r.Plan = verdict.Summarise(judged.plan)
	r.Review = review.Of(judged.plan, judged.etcd, judged.findings)
	r.SuggestedPolicy = verdict.Suggest(judged.plan, judged.findings)
	r.planSecrets = judged.plan.Secrets
	warnings, err := judged.findings.Split()
	if r.Add(warnings...); err != nil {
		return err
	}
	r.Summary = r.Plan.Passed(r.Findings, len(r.Skipped))
	return nil
}
