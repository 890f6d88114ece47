// Package check judges a plan: one that it has Terraform make, or one that was made elsewhere.
package check

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/model"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/record"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// Env is the surroundings of a check.
type Env struct {
	port.Ports
	Plans PlanWriter
}

// PlanWriter is the one thing that a check may write with. It saves a plan only if that has passed.
type PlanWriter interface {
	Plan(path string, file []byte, assessment gate.Assessment) error
}

// Options are those of a check that makes its own plan.
type Options struct {
	workspace.Options
	PlanFile string // where the plan is saved, if it passes
	Stage    string // judge and save only this first stage
}

// Run has Terraform plan the directory, and judges that plan.
func Run(ctx context.Context, env Env, options Options) *report.Report {
	return record.Run(ctx, "check", env.Terraform, func(r *record.Recorder) error {
		w, err := workspace.Open(ctx, env.Ports, options.Options, workspace.Needs{Providers: true})
		r.Workspace(w)
		if err != nil {
			return err
		}
		ofSources := w.Faults()
		if stopsTerraform := len(w.Pinner.Gone(w.Overrides.Blocks)) > 0; stopsTerraform {
			r.Skipped = []string{"the plan and its changes: Terraform cannot make one with these pins"}
			return ofSources.Err()
		}
		if err := w.Config.Err(); err != nil {
			return err
		}

		env.Progress("Planning, and reading the cluster meanwhile")
		planned, evidence, err := planWithEvidence(ctx, w, options.PlanFile != "")
		if err != nil {
			return errors.Join(ofSources.Err(), err)
		}
		evidence.Findings = append(ofSources, evidence.Findings...)
		evidence = w.WithSpecs(evidence, env.Files)
		if options.Stage != "" {
			if planned, err = planFirstStage(ctx, w.Backend, planned, options.Stage, env.Progress); err != nil {
				return errors.Join(ofSources.Err(), err)
			}
			r.Stage = planned.stageInReport(options.Stage)
		}
		assessment := gate.Assess(gate.Change{Plan: planned.Plan, Stopped: planned.Stopped, Stage: planned.Stage}, evidence, options.Policy)
		if err := r.Conclude(assessment); err != nil {
			return err
		}

		if options.PlanFile != "" {
			return savePlan(r, env.Plans, planned, assessment, options.PlanFile)
		}
		if len(assessment.Plan.Changes)+len(assessment.Held) > 0 {
			r.Next = howToApply(w.Backend.Info(), planned, r.Review)
		}
		return nil
	})
}

func savePlan(r *record.Recorder, writer PlanWriter, planned livePlan, assessment gate.Assessment, path string) error {
	if planned.File == nil {
		return diag.Errorf(diag.CodeUsage, "The plan was made on a copy of the state, so it cannot be saved for an apply.").
			Fixf("Leave --save-plan out. In HCP Terraform, let a run make the plan; elsewhere, create the workspace first.")
	}
	if err := writer.Plan(path, planned.File, assessment); err != nil {
		return err
	}
	r.Written = []string{path}
	r.Next = aroundTheApply(path, r.Review)
	return nil
}

// Plan judges a plan that was made elsewhere. It reads the configuration only if that is at hand.
func Plan(ctx context.Context, env Env, options workspace.Options, plan *tfplan.Plan) *report.Report {
	return record.Run(ctx, "check", env.Terraform, func(r *record.Recorder) error {
		sources, err := workspace.ReadSourcesAlone(ctx, env.Ports, options.Config)
		r.Workspace(workspace.Workspace{Sources: sources, Target: report.Target{Cluster: words.Distinct(model.ClusterNames(plan))}})
		if err := requireCluster(options.Expect, r.Target); err != nil {
			return err
		}

		evidence := gate.Evidence{Etcd: sources.Etcd, NotChecked: []string{
			"duplicate: " + diag.NoAWS + ", so what the plan creates may exist already",
			"unmanaged, kops-version, etcd-rival, pending-roll: " + diag.NoAWS + ", so what Terraform cannot see was not looked for",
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
			evidence.Findings = append(sources.Faults(), sources.Pinner.Unguarded(plan, sources.Etcd, sources.Overrides)...)
			evidence.Secrets = sources.Config.Secrets
			evidence = sources.WithSpecs(evidence, env.Files)
			if err := sources.Config.Err(); err != nil {
				return err
			}
		}
		return r.Conclude(gate.Assess(gate.Change{Plan: plan}, evidence, options.Policy))
	})
}

// requireCluster also refuses a plan that names no cluster, if one is expected.
func requireCluster(expectations []workspace.Expectation, target report.Target) error {
	target.Cluster = cmp.Or(target.Cluster, "not named in the plan")
	return workspace.Verify(expectations, target)
}

func isConfigurationOf(plan *tfplan.Plan, sources workspace.Sources) bool {
	isDeclared := func(change tfplan.Change) bool { return sources.Pinner.Declared(change.Address) != nil }
	return len(sources.Overrides.Blocks) > 0 || slices.ContainsFunc(plan.Changes, isDeclared)
}
