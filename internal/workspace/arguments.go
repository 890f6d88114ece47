package workspace

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/cliargs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// argumentsVariable matches the variables that give flags to all commands, or to one that plans or picks the state.
var argumentsVariable = regexp.MustCompile(`^TF_CLI_ARGS(_(init|plan|apply|destroy|refresh|import|state.*|workspace.*))?$`)

// ourOwnFlags are those of Terraform that kops-adopt has too.
var ourOwnFlags = []string{"-var", "-var-file", "-backend-config"}

// ignoredArguments warns of each TF_CLI_ARGS variable with which the user's own runs would differ from ours.
func ignoredArguments(environ []string, tool port.Tool) diag.Findings {
	values := map[string]string{}
	for _, pair := range environ {
		if name, value, _ := strings.Cut(pair, "="); argumentsVariable.MatchString(name) {
			values[name] = value // the last one counts
		}
	}
	var warnings diag.Findings
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if flags := flagsThatMatter(values[name]); len(flags) > 0 {
			warning := diag.Warnf(diag.CodeIgnoredArguments, "%s is not passed on to %s: %s in it could weaken the proof.",
				name, tool.Name(), strings.Join(flags, ", "))
			warnings = append(warnings, warning.Advising(adviceOnFlags(flags)))
		}
	}
	return warnings
}

// flagsThatMatter returns names only, since a value may be a secret.
func flagsThatMatter(commandLine string) []string {
	arguments, err := shellwords.Parse(commandLine) // as Terraform splits it
	if err != nil {
		return []string{"a flag"}
	}
	var names []string
	for _, flag := range cliargs.Parse(arguments) {
		if !flag.IsHarmless() {
			names = append(names, "-"+flag.Name)
		}
	}
	return words.Unique(names)
}

func adviceOnFlags(flags []string) diag.Advice {
	isOurs := func(flag string) bool { return slices.Contains(ourOwnFlags, flag) }
	var advice diag.Advice
	if slices.ContainsFunc(flags, isOurs) {
		advice = advice.Then("Give its values with --var, --var-file and --backend-config.")
	}
	if others := slices.DeleteFunc(slices.Clone(flags), isOurs); len(others) > 0 {
		advice = advice.Then("To judge the plan that your own flags make, check its JSON:",
			shell.Ours("check").Flag("--plan-json", "plan.json"))
	}
	return advice
}
