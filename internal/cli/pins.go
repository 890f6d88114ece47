package cli

import (
	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/tfconfig"
)

func (a *app) pinsCommand() *cobra.Command {
	var offline bool
	options := func() adopt.PinsOptions { return adopt.PinsOptions{Options: a.flags.options(), Offline: offline} }
	pins := &cobra.Command{
		Use:   "pins",
		Short: "List the pins, why each was made, and whether it is still needed",
		Long: `Lists the pins of ` + tfconfig.OverrideFile + `. To tell which are still needed, it
has Terraform plan a copy without them. If Terraform cannot, it says so, and
judges by the configuration alone.`,
		Example: `  kops-adopt pins
  kops-adopt pins --offline   # no AWS, no Terraform`,
		Args: cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			a.result = adopt.Pins(command.Context(), a.ports(), options())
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
		Run: func(command *cobra.Command, _ []string) {
			a.result = adopt.TidyPins(command.Context(), a.ports(), options())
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
		Run: func(command *cobra.Command, patterns []string) {
			a.result = adopt.DropPins(command.Context(), a.ports(), a.flags.options(), patterns)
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
