package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/adopt/propose"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/pinning"
	"github.com/kops-adopt/kops-adopt/internal/report/render"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// flags are those that several commands share.
type flags struct {
	since         string
	dir           string
	terraform     string
	terragrunt    string
	arguments     []config.Argument
	backendConfig []string
	lockTimeout   time.Duration
	parallelism   uint16
	expect        []workspace.Expectation
	choices       propose.Choices
	policy        gate.Policy // without its standing part
	policyFlags   policyFlags
	format        render.Format
	reportFile    string
	markdownFile  string
	savePlan      string
	verbose       bool
	fleetInputs   string // where the process that runs the fleet keeps the pipes that it has read
}

func (f *flags) options() workspace.Options {
	return workspace.Options{
		Config:        config.Options{Dir: f.dir, Arguments: f.arguments, Environ: os.Environ()},
		BackendConfig: f.backendConfig,
		Expect:        f.expect,
		Policy:        f.policy,
	}
}

// parsed is a flag whose values a function takes one by one.
type parsed struct {
	placeholder string
	set         func(string) error
}

func (p parsed) Set(text string) error { return p.set(text) }
func (p parsed) String() string        { return "" }
func (p parsed) Type() string          { return p.placeholder }

// oneOf adds a flag that takes one of some words, the first by default.
func oneOf[T ~string](command *cobra.Command, into *T, name, usage string, words ...T) {
	*into = words[0]
	var texts []string
	for _, word := range words {
		texts = append(texts, string(word))
	}
	list := strings.Join(texts, ", ")
	command.Flags().Var(parsed{"WORD", func(text string) error {
		if !slices.Contains(texts, text) {
			return fmt.Errorf("want one of %s", list)
		}
		*into = T(text)
		return nil
	}}, name, fmt.Sprintf("%s: %s (default %s)", usage, list, words[0]))
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(texts, cobra.ShellCompDirectiveNoFileComp))
}

var commonFormats = []render.Format{render.Text, render.JSON, render.Markdown}

func (f *flags) addCommon(command *cobra.Command, formats ...render.Format) {
	f.addSources(command)
	f.addOutput(command, formats...)
	set := command.Flags()
	set.StringVar(&f.terraform, "terraform", "", "`PATH` of Terraform or OpenTofu (default terraform, else tofu)")
	set.StringVar(&f.terragrunt, "terragrunt", "terragrunt", "`PATH` of Terragrunt, for a unit; none ignores terragrunt.hcl")
	set.StringArrayVar(&f.backendConfig, "backend-config", nil, "a `K=V` or a file for init, as in Terraform; repeatable")
	set.DurationVar(&f.lockTimeout, "lock-timeout", 0, "wait this `DURATION` for the state lock, which only import takes")
	set.Uint16Var(&f.parallelism, "parallelism", 0, "have Terraform read `N` resources at once (default 30, or 10 once AWS throttles)")
	set.Var(parsed{"K=V", f.addExpectation}, "expect", "refuse any other cluster, account, region, backend or workspace; repeatable")
}

// addSources adds the flags that say which configuration is meant.
func (f *flags) addSources(command *cobra.Command) {
	set := command.Flags()
	set.StringVar(&f.dir, "dir", ".", "the root module's `DIR`")
	_ = command.MarkFlagDirname("dir")
	set.Var(parsed{"K=V", f.addVariable}, "var", "set a variable; repeatable")
	set.Var(parsed{"FILE", f.addVarFile}, "var-file", "set variables from a file; repeatable")
}

// addOutput adds the flags that shape the report.
func (f *flags) addOutput(command *cobra.Command, formats ...render.Format) {
	set := command.Flags()
	oneOf(command, &f.format, "format", "the report's format", slices.Concat(commonFormats, formats)...)
	f.addReport(command)
	set.Var(outputFile(&f.markdownFile), "markdown", "write the Markdown report to this file too, on every exit")
	set.BoolVarP(&f.verbose, "verbose", "v", false, "list every resource and every skipped check, and time each phase")
}

func (f *flags) addReport(command *cobra.Command) {
	command.Flags().Var(outputFile(&f.reportFile), "report", "write the JSON report to this file, on every exit")
}

// outputFile is a flag for a file to write, which a slip of tab completion must not turn on a state or a configuration.
func outputFile(into *string) parsed {
	return parsed{"FILE", func(name string) error {
		if slices.Contains([]string{".tf", ".tofu", ".tfvars", ".tfstate", ".backup", ".hcl"}, filepath.Ext(strings.TrimSuffix(name, ".json"))) {
			return errors.New("that is the name of a Terraform file, which would be overwritten")
		}
		if flagWithValue.MatchString(name) {
			return errors.New("want a file, and that is a flag")
		}
		*into = name
		return nil
	}}
}

func (f *flags) addChoices(command *cobra.Command) {
	command.Flags().Var(parsed{"ADDR=ID", f.addBind}, "bind", "pick one of an address's candidates; repeatable")
	command.Flags().StringArrayVar(&f.choices.Forget, "forget", nil, "drop the orphans that match `PATTERN` from the state and leave them running; * is a wildcard; repeatable")
	oneOf(command, &f.choices.Pin, "pin", "which live values to pin", pinning.PinNeeded, pinning.PinAll, pinning.PinNone)
	addAllow(command, &f.choices.Allow)
}

func (f *flags) addPolicy(command *cobra.Command) {
	command.Flags().BoolVar(&f.policy.Strict, "strict", false, "refuse any change to a resource")
	addAllow(command, &f.policy.Allow)
}

func addAllow(command *cobra.Command, rules *allow.Rules) {
	command.Flags().Var(parsed{"CODE:ADDR", func(text string) error {
		rule, err := allow.Parse(text)
		*rules = append(*rules, rule)
		return err
	}}, "allow", "accept a finding about a resource, as CODE:ADDRESS or CODE:ADDRESS@HARM; * is a wildcard; repeatable")
}

func (f *flags) addVariable(text string) error {
	name, value, found := strings.Cut(text, "=")
	if !found || name == "" {
		return errors.New("want NAME=VALUE")
	}
	f.arguments = append(f.arguments, config.Argument{Name: name, Value: value})
	return nil
}

func (f *flags) addVarFile(name string) error {
	if name == "" {
		return errors.New("want a file")
	}
	f.arguments = append(f.arguments, config.Argument{File: name})
	return nil
}

func (f *flags) addExpectation(text string) error {
	expectation, err := workspace.ParseExpectation(text)
	f.expect = append(f.expect, expectation)
	return err
}

// addBind tries each = in turn, since both an instance key and an ID may hold one.
func (f *flags) addBind(text string) error {
	for i, c := range text {
		if c != '=' || i == len(text)-1 {
			continue
		}
		address, err := addrs.Parse(text[:i])
		if err != nil {
			continue
		}
		if old, bound := f.choices.Binds[address]; bound && old != text[i+1:] {
			return fmt.Errorf("%s is bound to %s already", address, old)
		}
		if f.choices.Binds == nil {
			f.choices.Binds = map[addrs.Address]string{}
		}
		f.choices.Binds[address] = text[i+1:]
		return nil
	}
	return errors.New("want ADDRESS=ID, such as aws_ebs_volume.a-etcd-main-example-com=vol-0123")
}

// rejectTogether is an error if any of the others is set along with a flag.
func rejectTogether(command *cobra.Command, flag, why string, others ...string) error {
	for _, other := range others {
		if command.Flags().Changed(flag) && command.Flags().Changed(other) {
			return diag.Errorf(diag.CodeUsage, "--%s cannot go with --%s: %s.", other, flag, why).Fixf("Leave one of them out.")
		}
	}
	return nil
}
