// Package cli is the command line: flags, wiring, and the one way out, through a report.
package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/aws/discover"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/files"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/report/render"
	"github.com/kops-adopt/kops-adopt/internal/tf/terraform"
)

// Streams are the standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// app is one run of the program.
type app struct {
	Streams
	version string
	args    []string
	flags   flags
	inputs  files.Inputs

	isUnderstood bool          // the command line has passed every check of its form, so its values may be repeated
	dirArgument  []report.Flag // the one directory that is given as an argument, as if by --dir
	unit         string        // the Terragrunt unit, if the command runs in one
	sides        []string      // the operands of diff
	newSide      string        // the directory that diff judges, if that is not --dir

	log       *render.Log // which has written its entries already
	progress  *progress
	cloud     *discover.Cloud
	terraform *terraform.Program // nil until a use case runs
	result    *report.Report     // nil for help and the like
}

// Run runs a command line and returns its exit status.
func Run(ctx context.Context, version string, args []string, streams Streams) int {
	a := &app{Streams: streams, version: version, args: args, cloud: discover.New(), progress: newProgress(streams.Err)}
	if bug := a.execute(ctx); bug != nil {
		a.fail("", diag.AsFinding(bug, diag.CodeSystem))
	}
	if a.result == nil {
		return 0
	}
	if bug := a.deliver(); bug != nil {
		_, _ = fmt.Fprintf(a.Err, "%v\n%s", bug, diag.AsFinding(bug, diag.CodeSystem).Trace)
		return diag.ResultError.ExitStatus()
	}
	return a.result.Result.ExitStatus()
}

// Command returns the command tree, for generating its documentation.
func Command() *cobra.Command { return (&app{}).rootCommand() }

// execute leaves the outcome in a.result. It returns an error only for a panic.
func (a *app) execute(ctx context.Context) (bug error) {
	defer diag.Recover(&bug)
	defer a.inputs.Close()
	root := a.rootCommand()
	root.SetArgs(a.args)
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	command, err := root.ExecuteContextC(ctx)
	if err != nil {
		a.salvageOutputFlags(command)
		a.discardOlderPlan()
		a.failCommand(command, err)
	}
	if !a.isUnderstood {
		a.flags.dir, a.flags.verbose = ".", false // some formats name the directory, and -var starts like -v
	} else if a.result != nil {
		given := slices.Concat(a.dirArgument, givenFlags(command, a.args), a.result.Answers)
		a.warnOfRepeatedDir(command, given)
		a.pointBelow(command)
		invocation{
			root: root, given: given, terraform: a.terraformCommand(), unit: a.unit, result: a.result,
			sides: a.sides, newSide: a.newSide,
		}.completeReport()
	}
	return nil
}

// prepare runs before every command.
func (a *app) prepare(command *cobra.Command, operands []string) error {
	if command.DisableFlagParsing {
		return nil // a shell is completing a line that is not whole yet
	}
	a.discardOlderPlan()
	if err := commandLine(a.args).refuseStrays(command, operands); err != nil {
		return err
	}
	a.isUnderstood = true
	if readsHistory(command) {
		return nil
	}
	return a.readStreams(command.Context())
}

func (a *app) terraformCommand() string {
	if a.terraform == nil {
		return cmp.Or(a.flags.terraform, "terraform")
	}
	return a.terraform.Command()
}

func (a *app) failCommand(command *cobra.Command, err error) {
	finding := diag.AsFinding(commandLine(a.args).explain(command, err), diag.CodeUsage)
	if finding.Fix == nil {
		finding.Fixf("See `%s --help`.", command.CommandPath())
	}
	a.fail(strings.TrimSpace(strings.TrimPrefix(command.CommandPath(), command.Root().Name())), finding)
}

func (a *app) fail(command string, finding *diag.Finding) {
	a.result = report.New(command)
	a.result.Add(finding)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "kops-adopt",
		Short: "Bring a running kOps cluster on AWS under Terraform without destroying anything",
		Long: `kops-adopt has kOps write a cluster as Terraform files, finds the live
resources, and builds a Terraform state whose plan destroys nothing. From then
on it reviews each change, and refuses one that does harm. It only reads AWS,
and writes the state once, after Terraform's own plan on a copy has proved it.

Exit status: 0 done, or passed; 1 could not run; 2 refused.`,
		Example: `  kops-adopt generate --name my.example.com
  kops-adopt plan
  kops-adopt import
  kops-adopt check`,
		Version:           a.version,
		SilenceErrors:     true,
		SilenceUsage:      true,
		DisableAutoGenTag: true,
		PersistentPreRunE: a.prepare,
	}
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 80 "))
	root.AddCommand(a.generateCommand(), a.promoteCommand(), a.planCommand(), a.importCommand(), a.checkCommand(), a.diffCommand(), a.logCommand(),
		a.pinsCommand(), a.emitCommand(), a.webhookCommand(), tellCommand())
	return root
}
