package adopt

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/kops-adopt/kops-adopt/internal/adopt/propose"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/words"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// Plan previews the mapping, and saves it to out, if that is set and the mapping is sound.
func Plan(ctx context.Context, env Env, options workspace.Options, choices propose.Choices, out string) *report.Report {
	return run(ctx, env, "plan", func(r *recorder) error {
		w, err := workspace.Open(ctx, env.Ports, options, workspace.Needs{State: true, Push: true})
		r.Workspace(w)
		if err != nil {
			return err
		}
		proposal, err := propose.Adoption(ctx, w, choices, env.Progress)
		r.recordProposal(proposal)
		if err != nil {
			return err
		}
		r.recordPrediction(proposal)

		if out != "" {
			if err := env.Commit.Mapping(out, proposal); err != nil {
				return err
			}
			r.Written = []string{out}
		}
		r.Summary = "No state was written. " + proposal.Mapping.Operations() + "."
		r.Next = afterPlan(proposal.Mapping, out)
		return nil
	})
}

func afterPlan(mapping match.Mapping, out string) diag.Advice {
	switch {
	case out != "":
		return diag.Advise("Write exactly this mapping:", shell.Ours("import").Flag("--mapping", out))
	case mapping.Edits().IsEmpty():
		return diag.Advise("See what Terraform would change:", shell.Ours("check"))
	default:
		return diag.Advise("Rehearse, prove and write the state:", shell.Ours("import"))
	}
}

// PlanOffline says what is understood of the configuration, with neither AWS nor Terraform.
func PlanOffline(ctx context.Context, env Env, options workspace.Options) *report.Report {
	return run(ctx, env, "plan", func(r *recorder) error {
		sources, err := workspace.ReadSourcesAlone(ctx, env.Ports, options.Config)
		if err != nil {
			return err
		}
		r.Sources = sources
		if err := cmp.Or(sources.Config.RequireCluster(), sources.Config.RequireVariables()); err != nil {
			return err
		}
		r.Target = declaredTarget(sources)
		for _, expected := range options.Expect {
			if !expected.CanBeVerified(r.Target) {
				r.Skipped = append(r.Skipped, fmt.Sprintf("--expect %s: the configuration alone does not tell it", expected.Field))
			}
		}

		mapping := match.Offline(sources.Config.Configuration, sources.Config.Evaluator)
		r.Resources = mapping.Resources
		refusal := errors.Join(workspace.Verify(options.Expect, r.Target), sources.Config.AlteredFiles().Err(), mapping.Findings.Err())
		if err := cmp.Or(sources.Config.Err(), refusal); err != nil {
			return err
		}
		r.Summary = "Only the configuration was read."
		r.Next = diag.Advise("Look the resources up in AWS:", shell.Ours("plan"))
		return nil
	})
}

// declaredTarget is as much of the target as the configuration says.
func declaredTarget(sources workspace.Sources) report.Target {
	var regions []string
	for _, cluster := range sources.Config.Clusters() {
		provider, _ := sources.Config.Provider(cluster.Provider) // only the region matters, and only if it is there
		regions = append(regions, provider.Region)
	}
	layout := sources.Config.Layout
	return report.Target{
		Cluster:   sources.ClusterNames(),
		Region:    words.Distinct(regions),
		Backend:   cmp.Or(layout.Backend.Type, "local"),
		Workspace: layout.Workspace,
	}
}
