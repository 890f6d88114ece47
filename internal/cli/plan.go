package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

func (a *app) planCommand() *cobra.Command {
	var out string
	var offline bool
	command := &cobra.Command{
		Use:   "plan",
		Short: "Preview which live object each resource would be bound to",
		Long: `Matches the configuration with AWS and the state, and reports the mapping.
It writes no state, and exits as import would on the same mapping.`,
		Example: `  kops-adopt plan
  kops-adopt plan --dir out/terraform --expect account=123456789012
  kops-adopt plan --out mapping.json   # for import --mapping, once approved
  kops-adopt plan --offline            # no AWS, no Terraform`,
		RunE: func(command *cobra.Command, _ []string) error {
			if !offline {
				return a.run(command, use{writes: true}, func(ctx context.Context, env adopt.Env, options workspace.Options) *report.Report {
					return adopt.Plan(ctx, env, options, a.flags.choices, out)
				})
			}
			if err := rejectTogether(command, "offline", "nothing is looked up", "out", "bind", "forget", "allow"); err != nil {
				return err
			}
			return a.run(command, use{offline: true}, adopt.PlanOffline)
		},
	}
	command.Flags().Var(outputFile(&out), "out", "save the mapping to this file, unless it is refused")
	command.Flags().BoolVar(&offline, "offline", false, "only read the configuration")
	a.flags.addChoices(command)
	a.withPolicy(command)
	a.withDirectories(command)
	a.flags.addCommon(command)
	return command
}
