package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/shell"
)

// invocation is what the user ran. It completes the commands that a report advises, so that they work as printed.
type invocation struct {
	root      *cobra.Command
	given     []report.Flag
	terraform string // the program, as the user would type it
	unit      string // its directory, under Terragrunt
	result    *report.Report
	sides     []string // the operands of diff
	newSide   string   // the directory that diff judges, if that is not --dir
}

// carried are the flags that say what to act on and how. Those that only shape the output are left behind.
var carried = strings.Fields(`dir terraform terragrunt var var-file backend-config expect lock-timeout parallelism
	bind forget pin allow policy fail-on strict plan-json save-plan out mapping backup dry-run yes
	kops name upgrade-kops since take leave`)

var choiceFlags = []string{"bind", "forget", "pin", "allow"}

// flagsIn parses the arguments again, since a flag keeps only what it made of its values.
func flagsIn(command *cobra.Command, args []string) []report.Flag {
	var given []report.Flag
	_ = command.Flags().ParseAll(args, func(flag *pflag.Flag, value string) error {
		given = append(given, report.Flag{Name: flag.Name, Value: value})
		return nil
	})
	return given
}

// givenFlags returns those that are carried.
func givenFlags(command *cobra.Command, args []string) []report.Flag {
	isLeftBehind := func(flag report.Flag) bool { return !slices.Contains(carried, flag.Name) }
	return slices.DeleteFunc(flagsIn(command, args), isLeftBehind)
}

func (in invocation) completeReport() {
	in.result.Next = in.complete(in.result.Next)
	if reviewed := in.result.Review; reviewed != nil {
		reviewed.Steps = in.complete(reviewed.Steps)
	}
	for _, finding := range in.result.Findings {
		finding.Fix = in.complete(finding.Fix)
	}
}

// complete returns a copy, since findings may share their advice.
func (in invocation) complete(advice diag.Advice) diag.Advice {
	completed := slices.Clone(advice)
	for i, step := range completed {
		completed[i].Commands = nil
		for _, command := range step.Commands {
			in := in.forAdvised(command)
			switch {
			case command.Verb == "generate" && command.Has("--dir") && in.result.Command != "promote":
				command = in.generateIn(command.Values("--dir")[0])
			case command.Program == shell.KopsAdopt:
				command = in.completeOurs(command)
			case command.Program == shell.TerraformProgram:
				command = in.completeTerraform(command)
			case command.IsGenerate():
				command = in.completeGenerate(command)
			}
			completed[i].Commands = append(completed[i].Commands, command)
		}
	}
	return completed
}

// forAdvised has the other commands act on the directory that diff has judged.
func (in invocation) forAdvised(advised shell.Command) invocation {
	if in.newSide != "" && advised.Verb != "diff" {
		others := slices.DeleteFunc(slices.Clone(in.given), func(flag report.Flag) bool { return flag.Name == "dir" })
		in.given = append(others, report.Flag{Name: "dir", Value: in.newSide})
	}
	return in
}

func (in invocation) completeOurs(advised shell.Command) shell.Command {
	command, _, _ := in.root.Find(strings.Fields(string(advised.Verb)))
	hasOwnDirs := takesDirectories(command) && advised.Has("")
	completed := shell.Ours(string(advised.Verb))
	if string(advised.Verb) == in.result.Command && !advised.Has("") {
		for _, side := range in.sides {
			completed = completed.Operand(side)
		}
	}
	for _, given := range in.given {
		flag := command.Flags().Lookup(given.Name)
		if flag == nil || flag.Hidden || given.Name == "dir" && hasOwnDirs || !in.stillApplies(given, advised) {
			continue
		}
		switch {
		case flag.NoOptDefVal == "":
			completed = completed.With(in.argument("--", given))
		case given.Value == flag.NoOptDefVal:
			completed = completed.Flag("--"+given.Name, "")
		}
	}
	return completed.With(advised.Args...)
}

// stillApplies reports whether a flag goes with the advised command's own.
func (in invocation) stillApplies(given report.Flag, advised shell.Command) bool {
	hasOwn := func(name string) bool { return advised.Has("--" + name) }
	ownValues := advised.Values("--" + given.Name)
	switch given.Name {
	case "take", "leave":
		return true
	case "since":
		return string(advised.Verb) == in.result.Command && !hasOwn("since")
	case "name", "upgrade-kops":
		return !in.result.OK()
	case "allow", "forget":
		return !hasOwn("mapping") && !advised.IsOfLaterPlan && !slices.Contains(ownValues, given.Value)
	case "bind":
		address := given.Value[:max(0, strings.LastIndex(given.Value, "="))]
		bindsItAnew := func(own string) bool { return strings.HasPrefix(own, address+"=") }
		return !hasOwn("mapping") && !slices.ContainsFunc(ownValues, bindsItAnew)
	case "pin":
		return !hasOwn("mapping") && !hasOwn("pin")
	case "mapping", "yes":
		// Other choices than the approved ones must be approved again.
		return in.value("mapping") == "" || !slices.ContainsFunc(choiceFlags, hasOwn)
	case "strict":
		// It would refuse the plan that is to be applied, as it has refused this one.
		return !advised.IsOfLaterPlan && (in.result.OK() || !hasOwn("save-plan"))
	case "dry-run":
		return !in.result.OK()
	case "save-plan", "plan-json":
		return !hasOwn("save-plan") && !hasOwn("plan-json")
	case "backend-config":
		// One setting alone would name another backend. `init` has recorded them all anyway.
		return !slices.ContainsFunc(in.given, mayHoldCredential)
	default:
		return !hasOwn(given.Name)
	}
}

var plainBackendSettings = strings.Fields(`bucket key region path prefix profile encrypt use_lockfile dynamodb_table
	workspace_key_prefix namespace secret_suffix`)

func mayHoldCredential(given report.Flag) bool {
	setting, _, isSetting := strings.Cut(given.Value, "=")
	return given.Name == "backend-config" && isSetting && !slices.Contains(plainBackendSettings, setting)
}

// argument repeats a flag. It takes a variable that may be sensitive from the environment.
func (in invocation) argument(dashes string, given report.Flag) shell.Arg {
	argument := shell.Arg{Flag: shell.Name(dashes + given.Name), Name: shell.Name(given.Value)}
	if name, _, _ := strings.Cut(given.Value, "="); given.Name == "var" && !slices.Contains(in.result.PlainVariables, name) {
		argument.Name = shell.Name(name + "=")
		argument.Variable = shell.Name("TF_VAR_" + notInShellNames.ReplaceAllString(name, "_"))
	}
	return argument
}

var notInShellNames = regexp.MustCompile(`\W`)

// value returns the last that a flag was given.
func (in invocation) value(name string) string {
	for _, given := range slices.Backward(in.given) {
		if given.Name == name {
			return given.Value
		}
	}
	return ""
}

// completeGenerate never guesses the directory, where kOps would overwrite another cluster's files.
func (in invocation) completeGenerate(advised shell.Command) shell.Command {
	dir, isKnown := in.result.OutputDirs[advised.Values("--name")[0]]
	if isKnown && in.result.UsesGenerate {
		return in.generateIn(dir)
	}
	if !isKnown || in.unit != "" {
		return advised.With(shell.Arg{Name: "--out=", Variable: "KOPS_OUTPUT_DIR"})
	}
	return advised.Operand("--out=" + filepath.Join(in.value("dir"), dir))
}

// generateIn takes a directory from the root module.
func (in invocation) generateIn(dir string) shell.Command {
	if dir = filepath.Join(in.value("dir"), dir); dir == "." {
		return shell.Ours("generate")
	}
	return shell.GenerateIn(dir)
}

func (in invocation) completeTerraform(advised shell.Command) shell.Command {
	completed, isElsewhere := in.terraformCommand()
	completed = completed.With(shell.Arg{Flag: advised.Verb})
	// A path is the user's, from our working directory.
	located := func(path string) string {
		if absolute, err := filepath.Abs(path); isElsewhere && err == nil {
			return absolute
		}
		return path
	}
	if savedPlan := advised.Values(""); advised.Verb == "apply" && len(savedPlan) == 1 {
		return completed.Operand(located(savedPlan[0])) // the plan holds its variables
	}
	completed = completed.With(advised.Args...)
	if verb := strings.Fields(string(advised.Verb))[0]; verb != "apply" && verb != "plan" {
		return completed
	}
	for _, given := range in.given {
		if _, err := os.Stat(given.Value); given.Name == "var-file" && err == nil {
			given.Value = located(given.Value)
		}
		if given.Name == "var" || given.Name == "var-file" {
			completed = completed.With(in.argument("-", given))
		}
	}
	return completed
}

// terraformCommand starts a command for Terraform, and reports whether that looks for files in another directory than ours.
func (in invocation) terraformCommand() (command shell.Command, isElsewhere bool) {
	if in.unit != "" {
		command = shell.Other(cmp.Or(in.value("terragrunt"), "terragrunt"), "run")
		if dir := filepath.Clean(in.unit); dir != "." {
			command = command.Flag("--working-dir", dir)
		}
		if named := in.value("terraform"); named != "" {
			command = command.Flag("--tf-path", named)
		}
		return command.Flag("--", ""), true
	}
	command = shell.Other(in.terraform, "")
	if dir := filepath.Clean(in.value("dir")); dir != "." {
		return command.Operand("-chdir=" + dir), true
	}
	return command, false
}
