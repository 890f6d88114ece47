// Package cliargs reads the flags that a user has Terraform run with, in TF_CLI_ARGS or through Terragrunt.
package cliargs

import (
	"slices"
	"strings"
)

// Flag is one flag, with no dashes in its name. Its value may be a secret.
type Flag struct{ Name, Value string }

// harmless flags change neither what a plan holds nor which state it reads.
var harmless = strings.Fields(`auto-approve compact-warnings concise detailed-exitcode input json lock lock-timeout
	no-color out parallelism`)

// needValue are the flags whose value, if no = gives it, is the next argument, even one that starts with a dash.
var needValue = strings.Fields(`backend-config backup exclude exclude-file from-module generate-config-out
	lock-timeout lockfile out parallelism plugin-dir replace state state-out target target-file var var-file`)

// IsHarmless reports whether a plan is the same without the flag. One that we do not know is not harmless.
func (f Flag) IsHarmless() bool { return slices.Contains(harmless, f.Name) }

// Parse takes both -name=value and -name value.
func Parse(arguments []string) []Flag {
	var flags []Flag
	isValueDue := false
	for _, argument := range arguments {
		if isValueDue {
			flags[len(flags)-1].Value = argument
			isValueDue = false
		} else if strings.HasPrefix(argument, "-") {
			flag := strings.TrimLeft(argument, "-")
			name, value := flag, ""
			// A space too: "-var a=b" as one argument must not pass for a name.
			end := strings.IndexAny(flag, "= \t\n")
			if end >= 0 {
				name, value = flag[:end], flag[end+1:]
			}
			flags = append(flags, Flag{Name: name, Value: value})
			isValueDue = end < 0 && slices.Contains(needValue, name)
		}
	}
	return flags
}
