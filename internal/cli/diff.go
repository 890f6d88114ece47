package cli

import (
	"runtime/debug"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/diff"
	"github.com/kops-adopt/kops-adopt/internal/history"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report"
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
request. With --verbose, it lists what only a plan or AWS can tell. Above
several clusters, as at a repository's root, it reviews each of them.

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
	collectSeldom()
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
	options := diff.Options{
		Old: before, New: after, Since: since, Arguments: a.flags.arguments, Policy: policy, PolicyFiles: a.flags.policyFlags.files,
	}
	a.result = diff.Run(command.Context(), reader, options)
	if before.Dir != after.Dir || !diag.HasCode(a.result.Findings.Err(), diag.CodeNoCluster) {
		return nil
	}
	dirs, err := diff.ClustersBelow(command.Context(), reader, a.flags.arguments, before, after)
	if len(dirs) > 0 {
		a.result = a.diffEach(command, reader, options, dirs)
	}
	return err
}

// diffEach judges the clusters below a directory, each as if --dir had named it.
func (a *app) diffEach(command *cobra.Command, history port.History, options diff.Options, dirs []string) *report.Report {
	var clusters []report.Cluster
	given := slices.DeleteFunc(givenFlags(command, a.args), func(flag report.Flag) bool { return flag.Name == "dir" })
	for _, dir := range dirs {
		options.Old.Dir, options.New.Dir = dir, dir
		result := diff.Run(command.Context(), history, options)
		if sides := result.Compared; sides != nil && sides.New.Dir != dir {
			continue // it has moved, and is judged where it is now
		}
		own := append(slices.Clone(given), report.Flag{Name: "dir", Value: dir})
		invocation{root: command.Root(), given: own, terraform: a.terraformCommand(), result: result, sides: a.sides}.completeReport()
		clusters = append(clusters, report.Cluster{Dir: dir, Report: result})
	}
	return report.OfFleet("diff", clusters)
}

// collectSeldom trades memory for time, up to a bound. What diff and log allocate is mostly soon garbage.
func collectSeldom() {
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(256 << 20)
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
