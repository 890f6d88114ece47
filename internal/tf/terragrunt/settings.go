package terragrunt

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/cliargs"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
)

// settings are those of a unit that `terragrunt exec` passes over, though `terragrunt plan` heeds them.
type settings struct {
	Binary    string `hcl:"terraform_binary,optional"`
	Terraform []struct {
		Extras []extraArguments `hcl:"extra_arguments,block"`
		Hooks  []hook           `hcl:"before_hook,block"`
		Rest   hcl.Body         `hcl:",remain"`
	} `hcl:"terraform,block"`
	Dependencies []dependency `hcl:"dependency,block"`
	Rest         hcl.Body     `hcl:",remain"`
}

type extraArguments struct {
	Name          string            `hcl:"name,label"`
	Commands      []string          `hcl:"commands,optional"`
	Arguments     []string          `hcl:"arguments,optional"`
	RequiredFiles []string          `hcl:"required_var_files,optional"`
	OptionalFiles []string          `hcl:"optional_var_files,optional"`
	Environment   map[string]string `hcl:"env_vars,optional"`
	Rest          hcl.Body          `hcl:",remain"`
}

// settings reads the unit as HCL, since its JSON loses the order of the blocks, and so which variable wins.
func (p program) settings(ctx context.Context) (settings, error) {
	rendered, err := p.run(ctx, "reading the unit", "render")
	if err != nil {
		return settings{}, err
	}
	var read settings
	body, err := hclfile.Parse("terragrunt.hcl", rendered)
	if err != nil || gohcl.DecodeBody(body, nil, &read).HasErrors() {
		// The parser's own message might quote an input.
		return settings{}, diag.Errorf(diag.CodeTerragrunt, "What `terragrunt render` prints of the unit cannot be read as HCL.").
			Fixf("Look in it for the output of a run_cmd or a hook, and silence that.")
	}
	return read, nil
}

// isBackendInFiles reports whether the copy's files say all of the backend, with no argument to `init`.
func (p program) isBackendInFiles(ctx context.Context, s settings) bool {
	for _, extra := range s.extrasFor("init") {
		if strings.Contains(strings.Join(extra.Arguments, " "), "-backend-config") {
			return false
		}
	}
	var unit struct {
		RemoteState *struct{ Generate *struct{} } `json:"remote_state"` // which the HCL leaves out
	}
	rendered, err := p.run(ctx, "reading the unit", "render", "--json")
	return err == nil && json.Unmarshal(rendered, &unit) == nil && (unit.RemoteState == nil || unit.RemoteState.Generate != nil)
}

// terraform picks the program as Terragrunt does.
func (s settings) terraform(named, fromEnvironment string) string {
	fallback := "terraform"
	if _, err := exec.LookPath("tofu"); err == nil {
		fallback = "tofu"
	}
	return cmp.Or(named, fromEnvironment, s.Binary, fallback)
}

func (s settings) extrasFor(command string) []extraArguments {
	var extras []extraArguments
	for _, block := range s.Terraform {
		extras = append(extras, block.Extras...)
	}
	return slices.DeleteFunc(extras, func(extra extraArguments) bool { return !slices.Contains(extra.Commands, command) })
}

func (s settings) environment() []string {
	var pairs []string
	for _, extra := range s.extrasFor("plan") {
		for _, name := range slices.Sorted(maps.Keys(extra.Environment)) {
			pairs = append(pairs, name+"="+extra.Environment[name])
		}
	}
	return pairs
}

// variables returns those that `terragrunt plan` would pass in dir, and what is wrong with its other flags.
func (s settings) variables(dir string) (variables []config.Argument, findings diag.Findings) {
	addFile := func(name string) {
		variables = append(variables, config.Argument{File: pathFrom(dir, name)})
	}
	for _, extra := range s.extrasFor("plan") {
		for _, flag := range cliargs.Parse(extra.Arguments) {
			switch {
			case flag.Name == "var":
				name, value, _ := strings.Cut(flag.Value, "=")
				variables = append(variables, config.Argument{Name: name, Value: value})
			case flag.Name == "var-file":
				addFile(flag.Value)
			case flag.Name == "state":
				findings = append(findings, cannotTellState("extra_arguments %q passes -state", extra.Name).Fixf("Set the path in a remote_state block."))
			case !flag.IsHarmless():
				findings = append(findings, diag.Warnf(diag.CodeIgnoredArguments, "extra_arguments %q passes -%s, which is not passed on: it could weaken the proof.",
					extra.Name, flag.Name).
					Fixf("To judge the plan that Terragrunt makes, check its JSON:").Run(shell.Ours("check").Flag("--plan-json", "plan.json")))
			}
		}
		for _, name := range extra.RequiredFiles {
			addFile(name)
		}
		for _, name := range extra.OptionalFiles {
			if filepath.IsAbs(name) && exists(name) || exists(dir, name) {
				addFile(name)
			}
		}
	}
	return variables, findings
}

func cannotTellState(format string, args ...any) *diag.Finding {
	return diag.Errorf(diag.CodeUnsafeBackend, "Cannot tell which state Terragrunt uses: "+format+".", args...)
}
