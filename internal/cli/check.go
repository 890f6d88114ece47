package cli

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/check"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/parallel"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/report/render"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

func (a *app) checkCommand() *cobra.Command {
	var planFile, stage string
	command := &cobra.Command{
		Use:   "check",
		Short: "Review the plan, and refuse one that harms the cluster, for CI",
		Long: `Has Terraform plan the directory, or reads a plan's JSON, and says what that
plan does to the cluster. It exits 2 if the plan destroys, replaces or
duplicates anything, touches an etcd volume or causes an outage, unless a rule
allows that. With --plan-json it needs neither AWS nor Terraform.`,
		Example: `  kops-adopt check
  kops-adopt check clusters/* --fail-on drift --format github
  kops-adopt check --save-plan tfplan && terraform apply tfplan
  kops-adopt check --stage control-plane --save-plan tfplan
  terraform show -json tfplan | kops-adopt check --plan-json -
  kops-adopt check --allow destroy:aws_autoscaling_group.old-example-com`,
		RunE: func(command *cobra.Command, _ []string) error {
			if !command.Flags().Changed("plan-json") {
				// Terraform needs the processors more than we need the memory.
				debug.SetGCPercent(200)
				return a.run(command, use{}, func(ctx context.Context, env adopt.Env, options workspace.Options) *report.Report {
					return check.Run(ctx, check.Env{Ports: env.Ports, Plans: env.Commit}, check.Options{Options: options, PlanFile: a.flags.savePlan, Stage: stage})
				})
			}
			if err := rejectTogether(command, "plan-json", "that plan is saved already", "save-plan", "stage"); err != nil {
				return err
			}
			if slices.ContainsFunc(a.flags.expect, func(e workspace.Expectation) bool { return e.Field != "cluster" }) {
				return diag.Errorf(diag.CodeUsage, "--expect cannot go with --plan-json, but for the cluster: "+
					"a plan does not say what else it was made against.").Fixf("Leave one of them out.")
			}
			plan, err := a.readPlan(command.Context(), planFile)
			if err != nil {
				return err
			}
			return a.run(command, use{offline: true, optional: true}, func(ctx context.Context, env adopt.Env, options workspace.Options) *report.Report {
				return check.Plan(ctx, check.Env{Ports: env.Ports}, options, plan)
			})
		},
	}
	command.Flags().StringVar(&planFile, "plan-json", "", "judge the output of terraform show -json in `FILE`, or - for stdin")
	command.Flags().Var(outputFile(&a.flags.savePlan), "save-plan", "save the plan to this file, for terraform apply, if it passes")
	addStage(command, &stage)
	a.flags.addPolicy(command)
	a.withPolicy(command)
	a.withDirectories(command)
	a.flags.addCommon(command, render.JUnit, render.SARIF, render.GitHub)
	return command
}

func addStage(command *cobra.Command, stage *string) {
	names := []string{shell.ControlPlaneStage, shell.BalancerStage}
	command.Flags().Var(parsed{"NAME", func(name string) error {
		if !slices.Contains(names, name) {
			return errors.New("want " + strings.Join(names, " or ") + "; a check without --stage gives the rest")
		}
		*stage = name
		return nil
	}}, "stage", "only a first stage: control-plane holds the workers back, load-balancer a classic one's deletion")
	_ = command.RegisterFlagCompletionFunc("stage", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
}

// discardOlderPlan keeps an older plan from being applied in place of one that is refused, or never made.
func (a *app) discardOlderPlan() {
	isInput := func(name string) bool { return isSameFile(name, a.flags.savePlan) }
	if !slices.ContainsFunc(valuesOf("plan-json", a.args), isInput) {
		discardOutput(a.flags.savePlan)
	}
}

// readPlan reads beside the wait for a signal, since a pipe may never end.
func (a *app) readPlan(ctx context.Context, name string) (*tfplan.Plan, error) {
	// Nearly all that is allocated for a large plan is garbage at once.
	debug.SetGCPercent(50)
	reading := parallel.Start(func() (*tfplan.Plan, error) {
		if name == "-" {
			return tfplan.Read(a.In)
		}
		file, err := os.Open(name)
		if err != nil {
			return nil, diag.Errorf(diag.CodeBadPlan, "Cannot read the plan: %v.", err).
				Advising(tfplan.HowToMake())
		}
		defer file.Close()
		return tfplan.Read(file)
	})
	plan, err := reading.WaitOrAbandon(ctx)
	if ctx.Err() != nil {
		return nil, diag.Errorf(diag.CodeInterrupted, "Interrupted while waiting for the plan.").Fixf("Run the command again.")
	}
	return plan, err
}
