package adopt

import (
	"context"
	"errors"
	"fmt"

	"github.com/kops-adopt/kops-adopt/internal/adopt/commit"
	"github.com/kops-adopt/kops-adopt/internal/adopt/mappingfile"
	"github.com/kops-adopt/kops-adopt/internal/adopt/propose"
	"github.com/kops-adopt/kops-adopt/internal/adopt/prove"
	"github.com/kops-adopt/kops-adopt/internal/adopt/rehearse"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/plansummary"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/words"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// ImportOptions are those of import.
type ImportOptions struct {
	workspace.Options
	Choices  propose.Choices
	Approved *mappingfile.Mapping // if set, its choices count, and any other outcome is refused
	DryRun   bool
	Write    commit.Options
	Ask      Ask
}

// Import rehearses the adoption on a copy, proves it, and then writes the state once.
func Import(ctx context.Context, env Env, options ImportOptions) *report.Report {
	return run(ctx, env, "import", func(r *recorder) error {
		w, err := workspace.Open(ctx, env.Ports, options.Options, workspace.Needs{Providers: true, State: true, Push: true})
		r.Workspace(w)
		if err != nil {
			return err
		}
		sandbox := w.Directory.Sandbox()

		proposal, err := proposeToUser(ctx, r, w, options, env.Progress)
		r.recordProposal(proposal)
		if err != nil {
			return err
		}
		rehearsal, err := rehearse.OnCopy(ctx, proposal, sandbox, env.Progress)
		r.recordRehearsal(rehearsal)
		if err != nil {
			return err
		}
		if err := options.Approved.RequireRehearsal(rehearsal); err != nil {
			return err
		}
		proof, verdict, err := prove.Rehearsed(ctx, rehearsal, sandbox, env.Progress)
		r.recordVerdict(verdict)
		if err != nil {
			return err
		}

		if pending := verdict.Plan.Import; pending > 0 {
			r.Add(diag.Warnf(diag.CodeUnsupported, "The configuration's `import` blocks name %s whose address only Terraform can tell.",
				words.Count(pending, "object")).Fixf("The next apply imports them. To adopt them now, give for_each as a literal, a local or a variable."))
		}

		if proof.ChangesAnything() && !options.DryRun {
			if err := options.Ask.confirm(ctx, r, proposal); err != nil {
				return err
			}
			receipt, err := env.Commit.Proved(ctx, proof, options.Write)
			r.recordReceipt(receipt)
			if err != nil {
				return err
			}
		}
		if proof.ChangesState() {
			r.tellOfMigrations(verdict.Clusters)
		}
		r.Summary, r.Next = concludeImport(proof, planLine(w.Tool, verdict.Plan), options.DryRun)
		if verdict.Plan.Destroy > 0 && !options.DryRun {
			r.Next = diag.Advise("Commit the configuration. The next apply destroys what was allowed; gate it with:", shell.Ours("check"))
		}
		return nil
	})
}

// proposeToUser proposes with the choices of the approved mapping, or of the flags and the user's answer.
func proposeToUser(ctx context.Context, r *recorder, w workspace.Workspace, options ImportOptions, progress port.Progress) (propose.Proposal, error) {
	if options.Approved == nil {
		choices, err := options.Ask.aboutOrphans(ctx, r, w, options.Choices, progress)
		if err != nil {
			return propose.Proposal{}, err
		}
		return propose.Adoption(ctx, w, choices, progress)
	}
	proposal, err := propose.Adoption(ctx, w, options.Approved.Choices, progress)
	if len(diag.Of(err).Failures()) > 0 {
		return proposal, err // an incomplete proposal differs for no other reason
	}
	return proposal, errors.Join(err, options.Approved.Require(proposal))
}

// tellOfMigrations is left to the import that adopts, so that no later command repeats it.
func (r *recorder) tellOfMigrations(clusters []cluster.Pair) {
	for _, pair := range clusters {
		if due := gate.MigrationDue(pair.After); due != nil {
			r.Add(due)
		}
	}
}

func planLine(tool port.Tool, plan *plansummary.Summary) string {
	return fmt.Sprintf("%s's plan: %s.", tool.Name(), plan.Counts())
}

func concludeImport(proof prove.Proof, plan string, dryRun bool) (summary string, next diag.Advice) {
	afterAdoption := diag.Advise("Commit the configuration, with data/, the lock file and any "+tfconfig.OverrideFile+". "+
		"From now on, never run `kops update cluster --yes`. Change the spec, generate the files again, and gate each apply with:", shell.Ours("check"))
	switch {
	case !proof.ChangesAnything():
		return "Already adopted; nothing was written. " + plan, nil
	case dryRun:
		return "Dry run; nothing was written. " + plan, diag.Advise("Write the state:", shell.Ours("import"))
	case proof.ChangesState():
		return "Adopted. " + plan, afterAdoption
	default:
		return "The state was right already; only the pins were written. " + plan, afterAdoption
	}
}
