package cli

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/diff"
	"github.com/kops-adopt/kops-adopt/internal/files"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/generate"
	"github.com/kops-adopt/kops-adopt/internal/history"
	"github.com/kops-adopt/kops-adopt/internal/kopsrun"
	"github.com/kops-adopt/kops-adopt/internal/report"
)

func (a *app) generateCommand() *cobra.Command {
	var options generate.Options
	var kops string
	command := &cobra.Command{
		Use:   "generate",
		Short: "Have kOps render the spec in Git, with no write to AWS",
		Long: `Has your kOps write the Terraform files for the spec in --dir, and shows the
review of what changed since HEAD. It writes nothing to AWS: the spec reaches
kOps's state store when the plan is applied. It replaces all files or none.

The first time, --name fetches the spec into cluster.yaml.`,
		Example: `  kops-adopt generate --name my.example.com
  kops-adopt generate
  kops-adopt generate --check
  kops-adopt generate --upgrade-kops --kops ~/bin/kops-1.37`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			a.discardReports()
			if err := requireDirectory(a.flags.dir); err != nil {
				return err
			}
			reader := history.NewReader(command.Context())
			defer reader.Close()

			review := func() *report.Report {
				before, after, err := reader.Sides(a.flags.dir, nil)
				if err != nil {
					return nil
				}
				return diff.Run(command.Context(), reader, diff.Options{Old: before, New: after, Policy: gate.Policy{Now: time.Now()}})
			}
			env := generate.Env{Kops: kopsrun.Program(kops), Checkout: files.Dir(a.flags.dir), History: reader, Progress: a.progress.step, Review: review}
			options.Dir, options.StateStore = a.flags.dir, os.Getenv("KOPS_STATE_STORE")
			a.result = generate.Run(command.Context(), env, options)
			return nil
		},
	}
	set := command.Flags()
	set.StringVar(&a.flags.dir, "dir", ".", "the `DIR` of the spec and its output")
	_ = command.MarkFlagDirname("dir")
	set.StringVar(&options.Name, "name", "", "fetch the spec of the cluster with this `NAME`, if the directory has none")
	set.StringVar(&kops, "kops", "kops", "`PATH` of kOps")
	set.BoolVar(&options.Check, "check", false, "write nothing, and exit 2 if the files are not what kOps gives")
	set.BoolVar(&options.UpgradeKops, "upgrade-kops", false, "accept a newer or an older kOps than the one that wrote the files")
	a.flags.addOutput(command)
	return command
}
