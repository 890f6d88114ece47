package cli

import (
	"context"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/adopt/mappingfile"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

func (a *app) importCommand() *cobra.Command {
	var options adopt.ImportOptions
	var mappingFile string
	command := &cobra.Command{
		Use:   "import",
		Short: "Rehearse the adoption, prove it, and write the state once",
		Long: `Imports into a copy of the state, fills in and pins what import leaves behind,
and has Terraform plan the result. Only if that plan passes check does it back
the state up and push the new one, with the lock. A second run changes nothing.`,
		Example: `  kops-adopt import
  kops-adopt import --dry-run
  kops-adopt import --pin all                # keep the harmless differences too
  kops-adopt import --forget '*.tfer--*'     # from Terraformer's state
  kops-adopt import --yes --mapping mapping.json --backup before.tfstate`,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if asks, err := a.willAsk(command); err != nil {
				return err
			} else if asks {
				options.Ask = a.asker()
			}
			if mappingFile != "" {
				if options.Approved, err = a.readMapping(command, mappingFile); err != nil {
					return err
				}
			}
			options.Choices = a.flags.choices
			options.Write.LockTimeout = a.flags.lockTimeout
			return a.run(command, use{writes: true}, func(ctx context.Context, env adopt.Env, shared workspace.Options) *report.Report {
				options.Options = shared
				return adopt.Import(ctx, env, options)
			})
		},
	}
	command.Flags().BoolP("yes", "y", false, "write without asking")
	command.Flags().BoolVar(&options.DryRun, "dry-run", false, "rehearse and prove, but write nothing")
	command.Flags().StringVar(&mappingFile, "mapping", "", "refuse unless the outcome is the one that plan --out saved to `FILE`")
	command.Flags().StringVar(&options.Write.Backup, "backup", "", "back the state up to `FILE` (default a new file in the root module)")
	a.flags.addChoices(command)
	a.withPolicy(command)
	a.withDirectories(command)
	a.flags.addCommon(command)
	return command
}

// willAsk reports whether import will, and refuses one that would have to and cannot.
func (a *app) willAsk(command *cobra.Command) (bool, error) {
	yes, _ := command.Flags().GetBool("yes")
	dryRun, _ := command.Flags().GetBool("dry-run")
	if !yes && !dryRun && !isTerminal(a.In) {
		return false, diag.Errorf(diag.CodeUsage, "import asks before it writes, and there is no terminal to ask on.").
			Fixf("Pass --yes, best with --mapping or --expect; or rehearse with --dry-run.")
	}
	return !yes && isTerminal(a.In), nil
}

// readMapping also refuses flags that would make other choices than the saved ones.
func (a *app) readMapping(command *cobra.Command, name string) (*mappingfile.Mapping, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, diag.Errorf(diag.CodeBadMapping, "Cannot read the mapping: %v.", err).
			Fixf("Make one with:").Run(shell.Ours("plan").Flag("--out", "mapping.json"))
	}
	defer file.Close()
	approved, err := mappingfile.Read(file)
	if err != nil {
		return nil, err
	}
	given := a.flags.choices
	for flag, same := range map[string]bool{
		"bind":   maps.Equal(given.Binds, approved.Binds),
		"forget": slices.Equal(given.Forget, approved.Forget),
		"allow":  slices.Equal(given.Allow, approved.Allow),
		"pin":    given.Pin == approved.Pin,
	} {
		if command.Flags().Changed(flag) && !same {
			return nil, diag.Errorf(diag.CodeMappingOutdated, "--%s differs from what the mapping was saved with.", flag).
				Fixf("Leave --bind, --forget, --allow and --pin out: the mapping holds them.")
		}
	}
	return approved, nil
}
