package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/cli/fleet"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

var (
	// Each of these names one cluster's file or objects.
	flagsForOne = []string{"out", "mapping", "backup", "bind", "plan-json", "save-plan"}
	// These are about the run as a whole.
	flagsForAll = []string{"format", "report", "markdown", "jobs"}
)

// memberFlag tells a process that it works for a fleet. Its value is where the fleet's pipes are kept, if it has any.
const memberFlag = "in-fleet"

// withDirectories lets a command take directories as arguments. One is the same as --dir; several are a fleet.
func (a *app) withDirectories(command *cobra.Command) {
	var jobs uint16
	command.Flags().Uint16Var(&jobs, "jobs", 0, "work in `N` directories at once (default 4, or the number of processors)")
	command.Flags().StringVar(&a.flags.fleetInputs, memberFlag, "", "")
	_ = command.Flags().MarkHidden(memberFlag)
	command.Use += " [DIR...]"
	command.Args = cobra.ArbitraryArgs
	command.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)

	inOne := command.RunE
	command.RunE = func(command *cobra.Command, dirs []string) error {
		if command.Flags().Changed(memberFlag) {
			ctx, stop := fleet.WhileParentLives(command.Context(), a.Out)
			defer stop()
			command.SetContext(ctx)
		}
		dirs = distinctDirs(dirs)
		switch {
		case len(dirs) > 0 && command.Flags().Changed("dir"):
			return diag.Errorf(diag.CodeUsage, "--dir cannot go with directories as arguments, such as %s.", dirs[0]).Fixf("Give them all as arguments.")
		case len(dirs) > 1:
			return a.runFleet(command, dirs, int(jobs))
		case len(dirs) == 1:
			a.flags.dir = dirs[0]
			a.dirArgument = []report.Flag{{Name: "dir", Value: dirs[0]}}
		}
		return inOne(command, nil)
	}
}

func takesDirectories(command *cobra.Command) bool { return command.Flags().Lookup("jobs") != nil }

// distinctDirs drops a directory that is named twice, in whatever way.
func distinctDirs(dirs []string) (distinct []string) {
	for _, dir := range dirs {
		isSame := func(other string) bool { return other == dir || isSameFile(other, dir) }
		if !slices.ContainsFunc(distinct, isSame) {
			distinct = append(distinct, dir)
		}
	}
	return distinct
}

func isSameFile(a, b string) bool {
	infoOfA, errA := os.Stat(a)
	infoOfB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoOfA, infoOfB)
}

func (a *app) runFleet(command *cobra.Command, dirs []string, jobs int) error {
	for _, name := range flagsForOne {
		if command.Flags().Changed(name) {
			return diag.Errorf(diag.CodeUsage, "--%s is for one cluster, and %d directories are given.", name, len(dirs)).
				Fixf("Run the command for each of them.")
		}
	}
	if filepath.IsAbs(os.Getenv("TF_DATA_DIR")) {
		return diag.Errorf(diag.CodeUsage, "TF_DATA_DIR would give all the directories the backend of the first.").
			Fixf("Unset it, or make it a relative path.")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}

	each := fleet.Command{Program: self, Name: command.Name(), Jobs: cmp.Or(jobs, min(4, runtime.NumCPU())), Progress: a.Err}
	for _, flag := range flagsIn(command, a.args) {
		if !slices.Contains(flagsForAll, flag.Name) {
			each.Flags = append(each.Flags, "--"+flag.Name+"="+flag.Value)
		}
	}
	copies, err := a.inputs.CopyAll()
	if err != nil {
		return cannotCopyPipe(err)
	}
	each.Flags = append(each.Flags, "--"+memberFlag+"="+copies)
	if command.Name() == "import" {
		if asks, err := a.willAsk(command); err != nil {
			return err
		} else if asks {
			each.Terminal = a.In
		}
	}
	a.discardReports()
	a.result = each.Run(command.Context(), dirs)
	return nil
}

// warnOfRepeatedDir is for somebody who has taken --dir for a list.
func (a *app) warnOfRepeatedDir(command *cobra.Command, given []report.Flag) {
	dirs := slices.DeleteFunc(slices.Clone(given), func(flag report.Flag) bool { return flag.Name != "dir" })
	if len(dirs) < 2 {
		return
	}
	warning := diag.Warnf(diag.CodeUsage, "--dir is given %d times, and only the last counts: %s.", len(dirs), a.flags.dir).Fixf("Give it once.")
	if takesDirectories(command) {
		var names []string
		for _, dir := range dirs {
			names = append(names, dir.Value)
		}
		warning.Fixf("To work in each, give them as arguments:").Run(commandIn(command, names))
	}
	a.result.Add(warning)
}

// pointBelow is for a directory that holds clusters only below it.
func (a *app) pointBelow(command *cobra.Command) {
	for _, finding := range a.result.Findings {
		// The terragrunt.hcl that units include is no unit itself.
		isEmptyUnit := finding.Code == diag.CodeTerragrunt && strings.Contains(finding.Message, "Did not find any")
		if finding.Code != diag.CodeNoCluster && !isEmptyUnit || finding.Severity != diag.SeverityError {
			continue
		}
		below := fleet.Below(a.flags.dir)
		if len(below) == 0 {
			continue
		}
		finding.Code, finding.Message = diag.CodeNoCluster, finding.Message+"\nThere may be clusters below it, in "+words.List(below, 5)+"."
		finding.Fixf("Point --dir at one of them.")
		if takesDirectories(command) {
			finding.Fixf("Name them:").Run(commandIn(command, below))
		}
	}
}

func commandIn(command *cobra.Command, dirs []string) shell.Command {
	line := shell.Ours(command.Name())
	for _, dir := range dirs {
		if strings.HasPrefix(dir, "-") {
			dir = "./" + dir
		}
		line = line.Operand(dir)
	}
	return line
}
