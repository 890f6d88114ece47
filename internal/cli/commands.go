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

	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// invocation is what the user ran. It completes the commands that a report advises, so that they work as printed.
type invocation struct {
	root      *cobra.Command
	given     []report.Flag
	terraform string // the program, as the user would type it
	unit      string // its directory, under Terragrunt
	result    *report.Report
}

// carried are the flags that say what to act on and how. Those that only shape the output are left behind.
var carried = strings.Fields(`dir terraform terragrunt var var-file backend-config expect lock-timeout parallelism
	bind forget pin allow policy fail-on strict plan-json save-plan out mapping backup dry-run yes`)

var choiceFlags = []string{"bind", "forget", "pin", "allow"}

// givenFlags parses the arguments again, since a flag keeps only what it made of its values.
func givenFlags(command *cobra.Command, args []string) []report.Flag {
	var given []report.Flag
	_ = command.Flags().ParseAll(args, func(flag *pflag.Flag, value string) error {
		if slices.Contains(carried, flag.Name) {
			given = append(given, report.Flag{Name: flag.Name, Value: value})
		}
		return nil
	})
	return given
}

// advisedCommand is a command on an indented line of its own, or one in backticks.
var advisedCommand = regexp.MustCompile("(?m)^  (?:kops-adopt|terraform) .*$|`(?:kops-adopt|terraform) [^`\n]*")

func (in invocation) completeReport() {
	complete := func(text string) string {
		return advisedCommand.ReplaceAllStringFunc(text, func(found string) string {
			line := strings.TrimLeft(found, " `")
			if rest, isTerraform := strings.CutPrefix(line, "terraform "); isTerraform {
				return strings.TrimSuffix(found, line) + in.completeTerraform(rest)
			}
			return strings.TrimSuffix(found, line) + in.completeOurs(line)
		})
	}
	in.result.Next = complete(in.result.Next)
	for _, finding := range in.result.Findings {
		finding.Fix = complete(finding.Fix)
	}
}

func (in invocation) completeOurs(line string) string {
	command, _, _ := in.root.Find(strings.Fields(line)[1:])
	own, isThatCommand := strings.CutPrefix(line, command.CommandPath())
	if !isThatCommand || own == " --help" {
		return line
	}
	completed := command.CommandPath()
	for _, given := range in.given {
		flag := command.Flags().Lookup(given.Name)
		hasOwnDirs := takesDirectories(command) && own != "" && !strings.HasPrefix(own, " -")
		if flag == nil || flag.Hidden || given.Name == "dir" && hasOwnDirs || !in.stillApplies(given, own) {
			continue
		}
		switch {
		case flag.NoOptDefVal == "":
			completed += " --" + given.Name + " " + in.spell(given)
		case given.Value == flag.NoOptDefVal:
			completed += " --" + given.Name
		}
	}
	return completed + own
}

// stillApplies reports whether a flag goes with the advised command's own.
func (in invocation) stillApplies(given report.Flag, own string) bool {
	hasOwn := func(name string) bool { return strings.Contains(own, " --"+name) }
	switch given.Name {
	case "allow", "forget":
		return !hasOwn("mapping") && !strings.Contains(own+" ", " --"+given.Name+" "+words.ShellQuote(given.Value)+" ")
	case "bind":
		address := given.Value[:max(0, strings.LastIndex(given.Value, "="))]
		isBoundAnew := hasOwn("bind") && strings.Contains(own, address+"=")
		return !hasOwn("mapping") && !isBoundAnew
	case "pin":
		return !hasOwn("mapping") && !hasOwn("pin")
	case "mapping", "yes":
		// Other choices than the approved ones must be approved again.
		return in.value("mapping") == "" || !slices.ContainsFunc(choiceFlags, hasOwn)
	case "dry-run":
		return !in.result.OK()
	case "backend-config":
		// One setting alone would name another backend. `init` has recorded them all anyway.
		return !slices.ContainsFunc(in.given, mayHoldCredential)
	default:
		return !hasOwn(given.Name + " ")
	}
}

var plainBackendSettings = strings.Fields(`bucket key region path prefix profile encrypt use_lockfile dynamodb_table
	workspace_key_prefix namespace secret_suffix`)

func mayHoldCredential(given report.Flag) bool {
	setting, _, isSetting := strings.Cut(given.Value, "=")
	return given.Name == "backend-config" && isSetting && !slices.Contains(plainBackendSettings, setting)
}

// spell takes a variable that may be sensitive from the environment.
func (in invocation) spell(given report.Flag) string {
	name, _, _ := strings.Cut(given.Value, "=")
	if given.Name != "var" || slices.Contains(in.result.PlainVariables, name) {
		return words.ShellQuote(given.Value)
	}
	return words.ShellQuote(name+"=") + `"${TF_VAR_` + notInShellNames.ReplaceAllString(name, "_") + `:?}"`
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

func (in invocation) completeTerraform(arguments string) string {
	line, isElsewhere := in.terraformLine()
	if saved := in.value("save-plan"); saved != "" && arguments == "apply "+words.ShellQuote(saved) {
		if isElsewhere {
			saved, _ = filepath.Abs(saved)
		}
		return line + " apply " + words.ShellQuote(saved) // the plan holds its variables
	}
	line += " " + arguments
	if !strings.HasPrefix(arguments, "apply") && !strings.HasPrefix(arguments, "plan") {
		return line
	}
	for _, given := range in.given {
		if _, err := os.Stat(given.Value); given.Name == "var-file" && isElsewhere && err == nil {
			given.Value, _ = filepath.Abs(given.Value)
		}
		if given.Name == "var" || given.Name == "var-file" {
			line += " -" + given.Name + " " + in.spell(given)
		}
	}
	return line
}

// terraformLine starts a command for Terraform, and reports whether that looks for files in another directory than ours.
func (in invocation) terraformLine() (line string, isElsewhere bool) {
	if in.unit != "" {
		line = words.ShellQuote(cmp.Or(in.value("terragrunt"), "terragrunt")) + " run"
		if dir := filepath.Clean(in.unit); dir != "." {
			line += " --working-dir " + words.ShellQuote(dir)
		}
		if named := in.value("terraform"); named != "" {
			line += " --tf-path " + words.ShellQuote(named)
		}
		return line + " --", true
	}
	if dir := filepath.Clean(in.value("dir")); dir != "." {
		return words.ShellQuote(in.terraform) + " " + words.ShellQuote("-chdir="+dir), true
	}
	return words.ShellQuote(in.terraform), false
}
