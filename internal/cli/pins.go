package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/adopt/open"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

func (a *app) pinsCommand() *cobra.Command {
	var offline bool
	pins := &cobra.Command{
		Use:   "pins",
		Short: "List the pins, why each was made, and whether it is still needed",
		Long: `Lists the pins of ` + tfconfig.OverrideFile + `. To tell which are still needed, it
has Terraform plan a copy without them. If Terraform cannot, it says so, and
judges by the configuration alone.`,
		Example: `  kops-adopt pins
  kops-adopt pins --offline   # no AWS, no Terraform`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.run(command, use{offline: offline}, func(ctx context.Context, env adopt.Env, options open.Options) *report.Report {
				return adopt.Pins(ctx, env, adopt.PinsOptions{Options: options, Offline: offline})
			})
		},
	}
	tidy := &cobra.Command{
		Use:   "tidy",
		Short: "Drop the pins that are no longer needed",
		Long: `Drops the pins that "kops-adopt pins" lists as gone or unneeded. It works while
such a pin stops every Terraform command, and never drops an etcd volume's
guard.`,
		Example: "  kops-adopt pins tidy",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.run(command, use{offline: offline, writes: true}, func(ctx context.Context, env adopt.Env, options open.Options) *report.Report {
				return adopt.TidyPins(ctx, env, adopt.PinsOptions{Options: options, Offline: offline})
			})
		},
	}
	drop := &cobra.Command{
		Use:   "drop PATTERN...",
		Short: "Drop pins by name, so that the generated values count again",
		Long: `Drops each pin whose name, or whose resource's address, matches a pattern; * is
a wildcard. It needs neither AWS nor Terraform, and never drops an etcd volume's
guard.`,
		Example: `  kops-adopt pins drop aws_ebs_volume.a-etcd-main-example-com.size
  kops-adopt pins drop '*.health_check_grace_period'`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, patterns []string) error {
			return a.run(command, use{offline: true, writes: true}, func(ctx context.Context, env adopt.Env, options open.Options) *report.Report {
				return adopt.DropPins(ctx, env, options, patterns)
			})
		},
	}
	for _, command := range []*cobra.Command{pins, tidy} {
		command.Flags().BoolVar(&offline, "offline", false, "judge by the configuration alone")
	}
	for _, command := range []*cobra.Command{pins, tidy, drop} {
		a.flags.addCommon(command)
	}
	pins.AddCommand(tidy, drop)
	return pins
}
