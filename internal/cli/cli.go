// Package cli is the command line: flags, wiring, and the one way out, through a report.
package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/discover"
	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/terraform"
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
	flags   flags

	progress *progress
	cloud    *discover.Cloud
	binary   *terraform.Binary
	result   *model.Report // nil for help and the like
}

// Run runs a command line and returns its exit status.
func Run(ctx context.Context, version string, args []string, streams Streams) int {
	a := &app{Streams: streams, version: version, cloud: discover.New()}
	a.progress = newProgress(streams.Err)
	a.execute(ctx, args)
	a.progress.pause()
	if a.flags.verbose {
		a.printTimings()
	}
	if a.result == nil {
		return 0
	}
	a.deliver()
	return a.result.Result.ExitStatus()
}

// Command returns the command tree, for generating its documentation.
func Command() *cobra.Command { return (&app{}).rootCommand() }

func (a *app) execute(ctx context.Context, args []string) {
	// An unhandled panic exits with 2, which a pipeline would take for a verdict.
	defer func() {
		if cause := recover(); cause != nil {
			a.fail("", model.Errorf(model.CodeSystem, "kops-adopt has a bug: %v", cause).Fixf("Please report it, with the trace above."))
			_, _ = a.Err.Write(debug.Stack())
		}
	}()

	root := a.rootCommand()
	root.SetArgs(args)
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return
	}
	a.salvageOutputFlags(command, args)
	finding := model.AsFinding(err, model.CodeUsage)
	if finding.Fix == "" {
		finding.Fix = "See `" + command.CommandPath() + " --help`."
	}
	a.fail(strings.TrimSpace(strings.TrimPrefix(command.CommandPath(), root.Name())), finding)
}

func (a *app) fail(command string, finding *model.Finding) {
	a.result = model.NewReport(command)
	a.result.Add(finding)
}

// salvageOutputFlags finds --report and --format behind a flag that could not be parsed: a pipeline expects its file on every exit.
func (a *app) salvageOutputFlags(command *cobra.Command, args []string) {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.ParseErrorsAllowlist.UnknownFlags = true
	set.Var(outputFile(&a.flags.reportFile), "report", "")
	format := set.String("format", "", "")
	_ = set.Parse(args)
	if flag := command.Flags().Lookup("format"); flag != nil {
		_ = flag.Value.Set(*format)
	}
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "kops-adopt",
		Short: "Bring a running kOps cluster on AWS under Terraform without destroying anything",
		Long: `kops-adopt reads what "kops update cluster --target=terraform" wrote, finds the
live resources, and builds a Terraform state whose plan destroys nothing. It
only reads AWS, and writes the state once, after Terraform's own plan on a copy
has proved it.

Exit status: 0 done, or safe; 1 could not run; 2 refused, or unsafe.`,
		Example: `  kops update cluster --name my.example.com --target=terraform --out=.
  kops-adopt plan
  kops-adopt import
  kops-adopt check`,
		Version:           a.version,
		SilenceErrors:     true,
		SilenceUsage:      true,
		DisableAutoGenTag: true,
	}
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 80 "))
	root.AddCommand(a.planCommand(), a.importCommand(), a.checkCommand(), a.emitCommand(), a.webhookCommand())
	return root
}

func (a *app) world() adopt.World {
	return adopt.World{
		Cloud: a.cloud, Step: a.progress.step, Now: time.Now,
		FindTerraform: func(ctx context.Context) (adopt.Terraform, error) {
			binary, err := terraform.Find(ctx, a.flags.terraform, a.flags.dir)
			if err != nil {
				return adopt.Terraform{}, err
			}
			a.binary = binary
			return adopt.Terraform{Tool: binary.Tool, Open: func(layout model.Layout) (adopt.Directory, error) {
				dir, err := binary.Open(layout)
				if err != nil {
					return nil, err
				}
				return dir, nil
			}}, nil
		},
	}
}

// deliver writes the report to its file and to stdout, and says on stderr why a command could not run.
func (a *app) deliver() {
	r, format := a.result, cmp.Or(a.flags.format, report.Text)
	if name := a.flags.reportFile; name != "" {
		var document bytes.Buffer
		err := report.Write(&document, r, report.JSON, report.Style{})
		if err = cmp.Or(err, adopt.WriteFile(name, document.Bytes(), 0o644)); err != nil {
			r.Add(model.Errorf(model.CodeSystem, "Cannot write the report: %v.", err).Fixf("Name a writable place with --report."))
		}
	}

	failed := r.Result == model.ResultError
	onlyErrors := failed && len(r.Resources) == 0 && r.Plan == nil && len(r.Findings.Errors()) == len(r.Findings)
	if r.Command != "webhook" && (format != report.Text || !onlyErrors) {
		if err := report.Write(a.Out, r, format, a.style(a.Out)); err != nil {
			r.Add(model.Errorf(model.CodeSystem, "Cannot write to standard output: %v.", err))
			failed = true
		}
	}
	// Where both streams are one terminal, a text report has just said it.
	if failed && (onlyErrors || format != report.Text || !isTerminal(a.Out)) {
		_, _ = io.WriteString(a.Err, report.Errors(r, a.style(a.Err)))
	}
}

func (a *app) style(stream io.Writer) report.Style {
	return report.Style{
		Color: wantsColor(stream), Width: widthOf(stream), Verbose: a.flags.verbose,
		Now: time.Now(), Dir: dirInRepository(a.flags.dir), Version: a.version,
	}
}

// dirInRepository is the root module as annotations must name it: from GitHub's checkout, else from the working directory.
func dirInRepository(dir string) string {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return filepath.ToSlash(dir)
	}
	for _, top := range []string{os.Getenv("GITHUB_WORKSPACE"), "."} {
		base, _ := filepath.Abs(top)
		if relative, err := filepath.Rel(base, absolute); top != "" && err == nil && filepath.IsLocal(relative) {
			return filepath.ToSlash(relative)
		}
	}
	return filepath.ToSlash(dir)
}

func (a *app) printTimings() {
	processes := 0
	if a.binary != nil {
		processes = a.binary.Processes()
	}
	var out strings.Builder
	var total time.Duration
	for _, phase := range a.progress.phases {
		total += phase.took
		fmt.Fprintf(&out, "%7.2fs  %s\n", phase.took.Seconds(), phase.label)
	}
	fmt.Fprintf(&out, "%7.2fs  in all; AWS calls of our own: %d; Terraform processes: %d\n", total.Seconds(), a.cloud.Calls(), processes)
	_, _ = io.WriteString(a.Err, out.String())
}
