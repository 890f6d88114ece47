package adopt

import (
	"context"
	"fmt"

	"github.com/kops-adopt/kops-adopt/internal/adopt/commit"
	"github.com/kops-adopt/kops-adopt/internal/adopt/propose"
	"github.com/kops-adopt/kops-adopt/internal/adopt/prove"
	"github.com/kops-adopt/kops-adopt/internal/adopt/rehearse"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// EmitBlocks writes the adoption as HCL, once a real plan with it has passed check.
func EmitBlocks(ctx context.Context, env Env, options workspace.Options, choices propose.Choices) *report.Report {
	options.Config.Without = []string{tfconfig.BlocksFile}
	return run(ctx, env, "emit blocks", func(r *recorder) error {
		w, err := workspace.Open(ctx, env.Ports, options, workspace.Needs{Providers: true, State: true})
		r.Workspace(w)
		if err != nil {
			return err
		}
		sandbox := w.Directory.Sandbox()

		proposal, err := propose.Adoption(ctx, w, choices, env.Progress)
		r.recordProposal(proposal)
		if err != nil {
			return err
		}
		rehearsal, err := rehearse.AsBlocks(proposal)
		if err != nil {
			return err
		}
		if err := commit.RequireOurs(env.Files, rehearsal.Files); err != nil {
			return err // before the plan's time is spent
		}
		proof, verdict, err := prove.Rehearsed(ctx, rehearsal, sandbox, env.Progress)
		r.recordVerdict(verdict)
		if err != nil {
			return err
		}
		receipt, err := env.Commit.Proved(ctx, proof, commit.Options{})
		r.recordReceipt(receipt)
		if err != nil {
			return err
		}

		r.Summary = "There is nothing to import, move or forget."
		if rehearsal.Files[tfconfig.BlocksFile] != nil {
			r.Summary = fmt.Sprintf("The blocks are proved: %d to import, %s. Applying them also applies the updates listed above.",
				verdict.Plan.Import, verdict.Plan.Counts())
			r.Next = diag.Advise("Commit the files, and let your pipeline plan and apply. Then delete " + tfconfig.BlocksFile + ".")
		}
		return nil
	})
}
