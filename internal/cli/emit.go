package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

func (a *app) emitCommand() *cobra.Command {
	emit := &cobra.Command{
		Use:   "emit",
		Short: "Write HCL instead of state",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return diag.Errorf(diag.CodeUsage, "Say what to emit: blocks or data.")
		},
	}
	blocks := &cobra.Command{
		Use:   "blocks",
		Short: "Write import, moved and removed blocks in place of a state",
		Long: `Writes the adoption to ` + tfconfig.BlocksFile + `, and the pins that it needs to
` + tfconfig.OverrideFile + `, once a real plan with both has passed check.
Applying the blocks also applies the updates that the report lists.`,
		Example: `  kops-adopt emit blocks
  kops-adopt emit blocks --pin all --format markdown`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.run(command, use{writes: true}, func(ctx context.Context, env adopt.Env, options workspace.Options) *report.Report {
				return adopt.EmitBlocks(ctx, env, options, a.flags.choices)
			})
		},
	}
	data := &cobra.Command{
		Use:   "data",
		Short: "Write data sources for the load balancers of Kubernetes Services",
		Long: `Writes a data source to ` + tfconfig.DataFile + ` for each load balancer that
Kubernetes made for a Service, named after that Service, so that Terraform can
refer to it without owning it.`,
		Example: "  kops-adopt emit data",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.run(command, use{writes: true}, adopt.EmitData)
		},
	}
	a.flags.addChoices(blocks)
	a.flags.addCommon(blocks)
	a.withPolicy(blocks)
	a.flags.addCommon(data)
	emit.AddCommand(blocks, data)
	return emit
}
