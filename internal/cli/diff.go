package cli

import (
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/diff"
	"github.com/kops-adopt/kops-adopt/internal/history"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report/render"
)

func (a *app) diffCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff [OLD [NEW]]",
		Short: "Review a change from the files alone, with no AWS and no Terraform",
		Long: `Gives check's review and findings for the change from OLD to NEW. Each is a
directory, or a Git revision of --dir; the defaults are HEAD and the working
tree. A...B starts from the merge base, as in Git. It runs nothing of the
repository's and reads nothing outside it, so it is safe on a fork's pull
request. What only a plan or AWS can tell is listed as not checked.

Two different clusters, such as production and staging, are compared and not
judged. With --strict, any difference between them exits 2.`,
		Example: `  kops-adopt diff
  kops-adopt diff origin/main... --dir clusters/prod
  kops-adopt diff v41 --strict
  kops-adopt diff prod staging --since v41 --strict`,
		Args: atMostOperands(2),
		RunE: a.runDiff,
	}
	command.Flags().StringVar(&a.flags.since, "since", "", "of two clusters, leave out what differed already at this `REVISION`")
	a.flags.addPolicy(command)
	a.withPolicy(command)
	a.flags.addSources(command)
	a.flags.addOutput(command, render.JUnit, render.SARIF, render.GitHub)
	return command
}

func (a *app) runDiff(command *cobra.Command, operands []string) error {
	a.discardReports()
	debug.SetGCPercent(50) // the parser's tokens, of both sides at once, are most of the peak
	reader := history.NewReader(command.Context())
	defer reader.Close()
	before, after, err := reader.Sides(a.flags.dir, operands)
	if err != nil {
		return err
	}
	var since []port.Version
	if command.Flags().Changed("since") {
		if since, err = reader.At(a.flags.since, before, after); err != nil {
			return err
		}
	}
	a.sides = operands
	if after.Dir != a.flags.dir {
		a.flags.dir, a.newSide = after.Dir, after.Dir // findings point into it
	}

	policy := a.flags.policy
	policy.Now = time.Now()
	policy.Standing.FailOn = a.flags.policyFlags.failOn
	a.result = diff.Run(command.Context(), reader, diff.Options{
		Old: before, New: after, Since: since, Arguments: a.flags.arguments, Policy: policy, PolicyFiles: a.flags.policyFlags.files,
	})
	return nil
}

// readsHistory reports whether a command may be run on a stranger's files, and so reads only through package history.
func readsHistory(command *cobra.Command) bool {
	return command.Name() == "diff" || command.Name() == "log"
}

// atMostOperands does not repeat them, as one that is too many may be a secret.
func atMostOperands(most int) cobra.PositionalArgs {
	return func(command *cobra.Command, operands []string) error {
		if len(operands) > most {
			return diag.Errorf(diag.CodeUsage, "There are too many arguments for `%s`.", command.Use)
		}
		return nil
	}
}
