package cli

// A usage error ends up in logs, reports and pull requests, and an argument that was not understood may be a secret.
// So this file words such errors anew, and names an argument by its position unless it is plainly a word.

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/shell"
)

var (
	shortWord  = regexp.MustCompile(`^[a-z]{1,7}$`) // shorter than a password may be
	flagName   = regexp.MustCompile(`^--?[a-z]{1,12}(-[a-z]{1,12}){0,3}$`)
	quotedText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// wantedByType replaces the errors of pflag's own types of value, which quote it in several ways.
var wantedByType = map[string]string{
	"bool":     "want true or false",
	"duration": "want a duration such as 30s",
	"uint16":   "want a whole number from 0 to 65535",
	"int64":    "want a whole number",
}

// commandLine is the arguments after the program's name.
type commandLine []string

// explain words an error of cobra's or pflag's. It returns any other as it is.
func (line commandLine) explain(command *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return invalidValue(invalid)
	}
	if syntax, ok := errors.AsType[*pflag.InvalidSyntaxError](err); ok {
		return line.unknownFlag(command, slices.Index(line, syntax.GetSpecifiedFlag()))
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		return line.unknownFlag(command, slices.IndexFunc(line, func(arg string) bool { return isMeantBy(unknown, arg) }))
	}
	// cobra has no type for this one.
	for i, arg := range line {
		if strings.HasPrefix(err.Error(), fmt.Sprintf("unknown command %q", arg)) {
			return line.unknownCommand(command, i)
		}
	}
	return err
}

func isMeantBy(unknown *pflag.NotExistError, arg string) bool {
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		return hasOneDash(arg) && strings.HasSuffix(arg, letters)
	}
	spelling, _, _ := strings.Cut(arg, "=")
	return spelling == "--"+unknown.GetSpecifiedName()
}

func hasOneDash(arg string) bool { return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") }

func invalidValue(invalid *pflag.InvalidValueError) *diag.Finding {
	flag := invalid.GetFlag()
	why, isOfPflag := wantedByType[flag.Value.Type()]
	if !isOfPflag {
		why = quotedText.ReplaceAllString(invalid.Unwrap().Error(), "that")
	}
	value := "value"
	if shortWord.MatchString(invalid.GetValue()) && !slices.Contains(flagsWithSecrets, flag.Name) {
		value = fmt.Sprintf("value %q", invalid.GetValue())
	}
	return diag.Errorf(diag.CodeUsage, "Invalid %s for --%s: %s.", value, flag.Name, why)
}

func (line commandLine) unknownFlag(command *cobra.Command, i int) *diag.Finding {
	if misspelt := line.misspeltFlag(command, i); misspelt != nil {
		return misspelt
	}
	spelling, _, hasValue := strings.Cut(line[i], "=")
	// After one dash, a value may follow the first letter.
	isOnlyAName := !hasOneDash(spelling) || hasValue || strings.Count(spelling, "-") > 1 || len(spelling) == 2
	if flagName.MatchString(spelling) && isOnlyAName {
		return diag.Errorf(diag.CodeUsage, "%s has no flag %s.", command.CommandPath(), spelling)
	}
	return diag.Errorf(diag.CodeUsage, "Argument %d is no flag of %s.", i+1, command.CommandPath())
}

// misspeltFlag is for one of the command's flags with other dashes, as in Terraform's -var, or with a value stuck to it.
func (line commandLine) misspeltFlag(command *cobra.Command, i int) *diag.Finding {
	name := strings.TrimLeft(line[i], "-")
	if end := strings.IndexAny(name, "=: "); end >= 0 {
		name = name[:end]
	}
	flag := command.Flags().Lookup(name)
	if flag == nil || !strings.HasPrefix(line[i], "-") {
		return nil
	}
	return diag.Errorf(diag.CodeUsage, "Argument %d is not how --%s is spelt.", i+1, flag.Name).
		Fixf("Write it with two dashes:").Run(spellingOf(flag))
}

func spellingOf(flag *pflag.Flag) shell.Command {
	placeholder, _ := pflag.UnquoteUsage(flag)
	return shell.Command{}.Flag("--"+flag.Name, placeholder)
}

func (line commandLine) unknownCommand(command *cobra.Command, i int) *diag.Finding {
	// In `-var token=X check`, the value is taken for the command.
	if meant, _, _ := command.Root().Find(line[i+1:]); i > 0 && hasOneDash(line[i-1]) {
		if misspelt := line.misspeltFlag(meant, i-1); misspelt != nil {
			return misspelt
		}
	}
	what := line.positionOf(line[i])
	if shortWord.MatchString(line[i]) && !line.mayBeValue(i) {
		what = fmt.Sprintf("%q", line[i])
	}
	if !command.HasAvailableSubCommands() {
		return diag.Errorf(diag.CodeUsage, "%s is one too many: %s takes only flags.", what, command.CommandPath())
	}
	finding := diag.Errorf(diag.CodeUsage, "%s is no command of %s.", what, command.CommandPath())
	if similar := command.SuggestionsFor(line[i]); len(similar) > 0 {
		finding.Message += " Did you mean " + strings.Join(similar, " or ") + "?"
	}
	return finding
}

// mayBeValue reports whether an argument could belong to a flag before it.
func (line commandLine) mayBeValue(i int) bool {
	return slices.ContainsFunc(line[:i], func(arg string) bool { return strings.HasPrefix(arg, "-") })
}
