package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
)

func (a *app) checkCommand() *cobra.Command {
	var planFile string
	command := &cobra.Command{
		Use:   "check",
		Short: "Assert that the plan destroys nothing, for CI",
		Long: `Has Terraform plan the directory, or reads a plan's JSON, and exits 2 if that
plan destroys, replaces or duplicates anything, or touches an etcd volume.
With --plan-json it needs neither AWS nor Terraform.`,
		Example: `  kops-adopt check
  kops-adopt check --strict --format github
  terraform show -json tfplan | kops-adopt check --plan-json -
  kops-adopt check --allow destroy:aws_autoscaling_group.old-example-com`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if !command.Flags().Changed("plan-json") {
				a.result = a.world().Check(command.Context(), a.flags.options(), a.flags.policy)
				return nil
			}
			if err := rejectTogether(command, "plan-json", "a plan does not say what it was made against", "expect"); err != nil {
				return err
			}
			plan, err := a.readPlan(command, planFile)
			if err == nil {
				a.result = a.world().CheckPlan(command.Context(), a.flags.options(), a.flags.policy, plan)
			}
			return err
		},
	}
	command.Flags().StringVar(&planFile, "plan-json", "", "judge the output of terraform show -json in `FILE`, or - for stdin")
	a.flags.addPolicy(command)
	a.flags.addCommon(command, report.JUnit, report.SARIF, report.GitHub)
	return command
}

// readPlan reads beside the wait for a signal, since a pipe may never end.
func (a *app) readPlan(command *cobra.Command, name string) (*tfplan.Plan, error) {
	var plan *tfplan.Plan
	done := make(chan error, 1)
	go func() {
		input := a.In
		if name != "-" {
			file, err := os.Open(name)
			if err != nil {
				done <- model.Errorf(model.CodeBadPlan, "Cannot read the plan: %v.", err).Fixf("Make it with:\n  terraform show -json tfplan > plan.json")
				return
			}
			defer file.Close()
			input = file
		}
		var err error
		plan, err = tfplan.Read(input)
		done <- err
	}()
	select {
	case err := <-done:
		return plan, err
	case <-command.Context().Done():
		return nil, model.Errorf(model.CodeInterrupted, "Interrupted while waiting for the plan.").Fixf("Run the command again.")
	}
}
