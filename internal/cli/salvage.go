package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// salvageOutputFlags finds the output flags of a command line that may not parse. On every exit, a pipeline expects
// this run's reports, and no older plan.
func (a *app) salvageOutputFlags(command *cobra.Command) {
	outputs := map[string]pflag.Value{
		"report":    outputFile(&a.flags.reportFile),
		"markdown":  outputFile(&a.flags.markdownFile),
		"save-plan": outputFile(&a.flags.savePlan),
	}
	if format := command.Flags().Lookup("format"); format != nil {
		outputs["format"] = format.Value
	}
	for name, output := range outputs {
		for _, value := range valuesOf(name, a.args) {
			_ = output.Set(value)
		}
	}
}

// valuesOf finds a flag's values, after one dash or two. Unlike a parser, it is not misled by a fault before them.
func valuesOf(flag string, args []string) []string {
	var values []string
	for i, arg := range args {
		spelling, value, hasValue := strings.Cut(arg, "=")
		switch {
		case arg == "--":
			return values
		case spelling != "--"+flag && spelling != "-"+flag:
		case hasValue:
			values = append(values, value)
		case i+1 < len(args) && !strings.HasPrefix(args[i+1], "--"):
			values = append(values, args[i+1])
		}
	}
	return values
}
