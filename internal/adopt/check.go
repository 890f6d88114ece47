package adopt

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/adopt/commit"
	"github.com/kops-adopt/kops-adopt/internal/adopt/open"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/review"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// CheckOptions are those of a check that makes its own plan.
type CheckOptions struct {
	open.Options
	PlanFile string // where the plan is saved, if it passes
	Stage    string // judge and save only this first stage
}

// Check has Terraform plan the directory, and judges that plan.
func Check(ctx context.Context, env Env, options CheckOptions) *report.Report {
	return run(ctx, env, "check", func(r *recorder) error {
		workspace, err := open.Open(ctx, env.Ports, options.Options, open.Needs{Providers: true})
		r.recordWorkspace(workspace)
		if err != nil {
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

		env.Progress("Planning, and reading the cluster meanwhile")
		planned, evidence, err := planWithEvidence(ctx, workspace, options.PlanFile != "")
		if err != nil {
			return errors.Join(ofSources.Err(), err)
		}
		evidence.Findings = append(ofSources, evidence.Findings...)
		evidence = withSpecs(evidence, env.Files, workspace.Sources)
		if options.Stage != "" {
			if planned, err = planFirstStage(ctx, workspace.Backend, planned, options.Stage, env.Progress); err != nil {
				return errors.Join(ofSources.Err(), err)
			}
			r.Stage = planned.stageInReport(options.Stage)
		}
		assessment := gate.Assess(gate.Change{Plan: planned.Plan, Stopped: planned.Stopped, Stage: planned.Stage}, evidence, options.Policy)
		if err := r.concludeCheck(assessment); err != nil {
			return err
		}

		if options.PlanFile != "" {
			return r.savePlan(env.Commit, planned.File, assessment, options.PlanFile)
		}
		if len(assessment.Plan.Changes)+len(assessment.Held) > 0 {
			r.Next = howToApply(workspace.Backend.Info(), planned, assessment.Review)
		}
		return nil
	})
}

func (r *recorder) savePlan(writer commit.Writer, plan []byte, assessment gate.Assessment, path string) error {
	if plan == nil {
		return diag.Errorf(diag.CodeUsage, "The plan was made on a copy of the state, so it cannot be saved for an apply.").
			Fixf("Leave --save-plan out. In HCP Terraform, let a run make the plan; elsewhere, create the workspace first.")
	}
	if err := writer.Plan(path, plan, assessment); err != nil {
		return err
	}
	r.Written = []string{path}
	r.Next = diag.Advise("Apply that very plan:", shell.Terraform("apply").Operand(path))
	r.Next = append(r.Next, assessment.Review.StepsAfterTheApply()...)
	return nil
}

// CheckPlan judges a plan that was made elsewhere. It reads the configuration only if that is at hand.
func CheckPlan(ctx context.Context, env Env, options open.Options, plan *tfplan.Plan) *report.Report {
	return run(ctx, env, "check", func(r *recorder) error {
		sources, err := open.ReadSourcesAlone(ctx, env.Ports, options.Config)
		r.recordWorkspace(open.Workspace{Sources: sources, Target: report.Target{Cluster: review.Clusters(plan)}})
		if err := requireCluster(options.Expect, r.Target); err != nil {
			return err
		}

		evidence := gate.Evidence{Etcd: sources.Etcd, NotChecked: []string{
			"duplicate: AWS was not read, so what the plan creates may exist already",
			"unmanaged, kops-version, etcd-rival, pending-roll: AWS was not read, so what Terraform cannot see was not looked for",
		}}
		switch {
		case diag.HasCode(err, diag.CodeLimit) || ctx.Err() != nil:
			return cmp.Or(ctx.Err(), err)
		case err != nil:
			evidence.NotChecked = append(evidence.NotChecked, "stale-pin, unguarded: the configuration cannot be read: "+err.Error())
		case !isConfigurationOf(plan, sources):
			evidence.NotChecked = append(evidence.NotChecked,
				"stale-pin, unguarded: the plan's configuration is not at hand; name it with --dir")
		default:
			evidence.Findings = append(checkSources(sources), sources.Pinner.Unguarded(plan, sources.Etcd, sources.Overrides)...)
			evidence.Secrets = sources.Config.Secrets
			evidence = withSpecs(evidence, env.Files, sources)
			if err := sources.Config.Err(); err != nil {
				return err
			}
		}
		return r.concludeCheck(gate.Assess(gate.Change{Plan: plan}, evidence, options.Policy))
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

func (r *recorder) concludeCheck(assessment gate.Assessment) error {
	aboutTheRun := len(r.Findings.Warnings())
	r.recordAssessment(assessment)
	if !assessment.Passed() {
		return assessment.Findings.Err()
	}
	r.Summary = assessment.Conclusion(aboutTheRun)
	return nil
}
