package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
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
			return a.run(command, use{offline: offline}, func(ctx context.Context, env adopt.Env, options workspace.Options) *report.Report {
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
			return a.run(command, use{offline: offline, writes: true}, func(ctx context.Context, env adopt.Env, options workspace.Options) *report.Report {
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
			return a.run(command, use{offline: true, writes: true}, func(ctx context.Context, env adopt.Env, options workspace.Options) *report.Report {
				return adopt.DropPins(ctx, env, options, patterns)
			})
		},
	}
	detach := &cobra.Command{
		Use:   "detach ADDRESS.ARGUMENT...",
		Short: "Have the next apply take a group off its load balancers",
		Long: `Pins an autoscaling group's load_balancers or target_group_arns to none. kOps
leaves an empty list out, and Terraform then keeps the old one, so the group
would go on naming a deleted load balancer. check prints this command where it
is due. After the apply, "kops-adopt pins tidy" drops the pin.`,
		Example: "  kops-adopt pins detach aws_autoscaling_group.a-example-com.load_balancers",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, lists []string) error {
			return a.run(command, use{offline: true, writes: true}, func(ctx context.Context, env adopt.Env, options workspace.Options) *report.Report {
				return adopt.Detach(ctx, env, options, lists)
			})
		},
	}
	for _, command := range []*cobra.Command{pins, tidy} {
		command.Flags().BoolVar(&offline, "offline", false, "judge by the configuration alone")
	}
	for _, command := range []*cobra.Command{pins, tidy, drop, detach} {
		a.flags.addCommon(command)
	}
	pins.AddCommand(tidy, drop, detach)
	return pins
}
