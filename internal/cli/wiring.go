package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/adopt/commit"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/files"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/terraform"
	"github.com/kops-adopt/kops-adopt/internal/tf/terragrunt"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// use says what a command does in its directory, which decides how a Terragrunt unit is entered.
type use struct {
	offline  bool // it needs neither providers nor the state
	writes   bool // it writes files of ours, or has to end as a command that does
	optional bool // it can do without the configuration
}

// useCase is one of package adopt or check, with its command's own flags bound.
type useCase func(context.Context, adopt.Env, workspace.Options) *report.Report

// run wires the real ports, and runs a use case on them.
func (a *app) run(command *cobra.Command, how use, run useCase) error {
	ctx := command.Context()
	a.discardReports()
	if err := requireDirectory(a.flags.dir); err != nil {
		return err
	}
	ports := port.Ports{Cloud: a.cloud, Files: files.Dir(a.flags.dir), Clock: clock{}, Progress: a.progress.step}
	options := a.flags.options()
	options.Policy.Now = time.Now()
	if err := a.replacePipes(&options); err != nil {
		return err
	}
	var writer port.FileWriter = files.Dir(a.flags.dir)
	program, root := a.flags.terraform, a.flags.dir

	unit, err := a.enterUnit(ctx, how, options.Config)
	switch {
	case ctx.Err() != nil:
		return diag.Errorf(diag.CodeInterrupted, "Interrupted. The state is as it was.").Fixf("Run the command again.")
	case err != nil && how.optional:
		ports.Files = unreadable{ports.Files, err}
	case err != nil:
		return err
	case unit != nil:
		// The AWS SDK and Terraform take the unit's role and variables from here.
		for _, pair := range unit.Environ {
			name, value, _ := strings.Cut(pair, "=")
			_ = os.Setenv(name, value)
		}
		options.Config.Environ = unit.Environ
		options.Wrapper = workspace.Wrapper{Warnings: unit.Warnings, NoBackend: unit.NoBackend}
		ports.Files, writer = unit, unit
		program, root = unit.Terraform, unit.Copy
		a.unit = string(unit.Dir)
	}

	var warnings diag.Findings
	if takesPolicy(command) {
		if options.Policy.Standing, warnings, err = a.policyFor(a.flags.dir); err != nil {
			return err
		}
	}
	a.terraform = terraform.New(program, root, a.parallelism)
	ports.Terraform = a.terraform
	a.result = run(ctx, adopt.Env{Ports: ports, Commit: commit.NewWriter(ports, writer, terraform.Pusher{})}, options)
	a.result.Add(warnings...)
	return nil
}

// requireDirectory is also for a command that can do without the configuration, which would miss the policy there.
func requireDirectory(dir string) error {
	if info, err := os.Stat(filepath.Clean(dir)); err == nil && info.IsDir() {
		return nil
	}
	return diag.Errorf(diag.CodeUsage, "%s is not a directory.", dir).
		Fixf("Point --dir at the directory that kOps wrote its Terraform to, or at the root module that calls it.")
}

// unreadable are files whose configuration cannot be had.
type unreadable struct {
	port.Files
	why error
}

func (u unreadable) Configuration(context.Context, config.Options) (*config.Config, error) {
	return nil, u.why
}

// enterUnit returns nil for a directory that is taken as it is.
func (a *app) enterUnit(ctx context.Context, how use, sources config.Options) (*terragrunt.Unit, error) {
	dir := a.flags.dir
	options := terragrunt.Options{Dir: dir, Program: a.flags.terragrunt, Terraform: a.flags.terraform, Initialise: !how.offline, Writes: how.writes}
	isCopy := terragrunt.IsCopy(dir)
	switch {
	case isCopy && how.writes:
		options.Dir = terragrunt.UnitOfCopy(dir)
	case !terragrunt.IsUnit(dir) || a.flags.terragrunt == "none" || how.offline && declaresCluster(ctx, sources):
		return nil, nil
	}

	inCache := diag.Errorf(diag.CodeTerragrunt, "%s is a copy in Terragrunt's cache, where the pins and the backup would be lost.", dir).
		Fixf("Run kops-adopt in the unit's directory, beside terragrunt.hcl, and not through Terragrunt.")
	if isCopy && (options.Dir == "" || a.flags.terragrunt == "none") {
		return nil, inCache
	}
	a.progress.step("Having Terragrunt prepare the unit")
	unit, err := terragrunt.Enter(ctx, options)
	if isCopy && (err != nil || !unit.IsCopiedTo(dir)) {
		return nil, inCache // in the unit's directory, any other error shows by itself
	}
	if err == nil && isCopy {
		a.flags.dir = options.Dir
	}
	return unit, err
}

// declaresCluster reports whether a unit's own files do, with no source to be copied in.
func declaresCluster(ctx context.Context, sources config.Options) bool {
	loaded, err := config.Load(ctx, sources)
	return err == nil && loaded.RequireCluster() == nil
}

func tellCommand() *cobra.Command {
	return &cobra.Command{
		Use:    terragrunt.TellCommand,
		Hidden: true,
		RunE:   func(command *cobra.Command, _ []string) error { return terragrunt.Tell(command.OutOrStdout()) },
	}
}

// parallelism is three times Terraform's default, as a plan only reads and mostly waits for AWS. In an account that
// throttles, more calls at once only make the provider back off for longer, and take the cluster's own share.
func (a *app) parallelism() int {
	switch {
	case a.flags.parallelism > 0:
		return int(a.flags.parallelism)
	case a.cloud.WasThrottled():
		return 10
	default:
		return 30
	}
}

type clock struct{}

func (clock) Now() time.Time { return time.Now() }

func (clock) Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
