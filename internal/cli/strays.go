package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/shell"
)

var (
	flagsWithSecrets = []string{"var", "backend-config"}

	setting              = regexp.MustCompile(`^-*[\w.-]+=`)    // token=X
	settingWithoutEquals = regexp.MustCompile(`^\w+[: ][^=]*$`) // token:X
	flagWithValue        = regexp.MustCompile(`^-+[\w-]+=`)     // -var=token=X
)

// refuseStrays is for a command line that parses, but with a setting where a name belongs. Reports repeat names.
func (line commandLine) refuseStrays(command *cobra.Command, operands []string) error {
	dir, _ := command.Flags().GetString("dir")
	for _, given := range flagsIn(command, line) {
		flag := command.Flags().Lookup(given.Name)
		if flagWithValue.MatchString(given.Value) {
			return diag.Errorf(diag.CodeUsage, "--%s has no value, and would take the flag after it for one.", flag.Name).
				Fixf("Give it one:").Run(spellingOf(flag))
		}
		if isSettingForPath(given) && !existsIn(given.Value, append([]string{dir}, operands...)) {
			return straySetting("The value of --" + flag.Name)
		}
	}
	for _, operand := range operands {
		if existsIn(operand, nil) {
			continue
		}
		repeatsOperands := takesDirectories(command) || readsHistory(command)
		if setting.MatchString(operand) || repeatsOperands && line.followsSecret(operand) {
			return straySetting(line.positionOf(operand))
		}
	}
	return nil
}

// isSettingForPath reports whether a flag's value will be taken for a path, and looks like a setting.
func isSettingForPath(given report.Flag) bool {
	switch given.Name {
	case "dir", "var-file", "policy", "plan-json", "mapping":
		return setting.MatchString(given.Value)
	case "backend-config":
		return settingWithoutEquals.MatchString(given.Value)
	default:
		return false
	}
}

// existsIn looks for a path from the working directory, and from some others.
func existsIn(path string, dirs []string) bool {
	return slices.ContainsFunc(append([]string{"."}, dirs...), func(dir string) bool {
		if filepath.IsAbs(path) {
			dir = ""
		}
		_, err := os.Lstat(filepath.Join(dir, path))
		return err == nil
	})
}

// followsSecret reports whether an operand may be the rest of a value, as in `--var token= X`.
func (line commandLine) followsSecret(operand string) bool {
	i := slices.Index(line, operand)
	return slices.ContainsFunc(flagsWithSecrets, func(name string) bool {
		return i >= 1 && strings.HasPrefix(line[i-1], "--"+name+"=") || i >= 2 && line[i-2] == "--"+name
	})
}

func (line commandLine) positionOf(arg string) string {
	return fmt.Sprint("Argument ", slices.Index(line, arg)+1)
}

func straySetting(what string) *diag.Finding {
	return diag.Errorf(diag.CodeUsage, "%s names nothing that exists. It is not repeated, as it may hold a secret.", what).
		Fixf("Correct the path. Or if it is a setting, give it as one word after its flag:").
		Run(shell.Command{}.Flag("--var", "K=V"), shell.Command{}.Flag("--backend-config", "K=V"))
}
