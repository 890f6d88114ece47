package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/files"
	"github.com/kops-adopt/kops-adopt/internal/history"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/promote"
)

func (a *app) promoteCommand() *cobra.Command {
	var options promote.Options
	command := &cobra.Command{
		Use:   "promote SOURCE TARGET",
		Short: "Carry what changed in one cluster's spec into another's",
		Long: `Carries what changed in the spec in SOURCE into the spec in TARGET, and keeps
the target's comments and layout. Sizes, ranges, zones, names, IDs and secrets
are copied only with --take. If the target has a third value for a setting, it
exits 2 and writes nothing. It needs only Git.

The first time, --since says up to where the target has the source's changes.`,
		Example: `  kops-adopt promote staging prod --since v41
  kops-adopt promote staging prod --dry-run
  kops-adopt promote staging prod --take kubelet.maxPods --leave nodes:image`,
		Args: func(_ *cobra.Command, operands []string) error {
			if len(operands) != 2 {
				return diag.Errorf(diag.CodeUsage, "promote takes two directories: the source, and the target.")
			}
			return nil
		},
		RunE: func(command *cobra.Command, dirs []string) error {
			a.discardReports()
			if err := cmp.Or(requireDirectory(dirs[0]), requireDirectory(dirs[1])); err != nil {
				return err
			}
			reader := history.NewReader(command.Context())
			defer reader.Close()

			at := func(revision string) (port.Version, error) {
				versions, err := reader.At(revision, port.Version{Dir: dirs[0]})
				return cmp.Or(versions...), err
			}
			a.sides, options.Source, options.Target = dirs, dirs[0], dirs[1]
			env := promote.Env{History: reader, Source: files.Dir(dirs[0]), Target: files.Dir(dirs[1]), At: at}
			a.result = promote.Run(command.Context(), env, options)
			return nil
		},
	}
	set := command.Flags()
	set.StringVar(&options.Since, "since", "", "carry what changed after this `REVISION` (default: after the last promotion)")
	set.StringArrayVar(&options.Take, "take", nil, "carry the source's value at this `PATH`, whatever the target has; repeatable")
	set.StringArrayVar(&options.Leave, "leave", nil, "keep the target's value at this `PATH`; repeatable")
	set.BoolVar(&options.DryRun, "dry-run", false, "only show what would be carried over")
	a.flags.addOutput(command)
	return command
}
