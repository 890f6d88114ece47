package terragrunt

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2/gohcl"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
)

func settingsOf(t *testing.T, blocks string) (read settings) {
	t.Helper()
	body, err := hclfile.Parse("terragrunt.hcl", []byte("terraform {\n"+blocks+"\n}"))
	if err != nil || gohcl.DecodeBody(body, nil, &read).HasErrors() {
		t.Fatal(err, blocks)
	}
	return read
}

func codes(findings diag.Findings) string {
	var all []string
	for _, finding := range findings {
		all = append(all, fmt.Sprint(finding.Severity, " ", finding.Code))
	}
	return strings.Join(all, ", ")
}

func TestVariablesAreThoseOfAPlan(t *testing.T) {
	dir := Files{"there.tfvars": ""}.Write(t)
	s := settingsOf(t, `
extra_arguments "first" {
  commands           = ["plan", "apply"]
  arguments          = ["-var", "a=b=c", "-lock-timeout=5m", "-var-file=/abs.tfvars"]
  optional_var_files = ["missing.tfvars", "there.tfvars"]
  env_vars           = { AWS_PROFILE = "prod" }
}
extra_arguments "other" {
  commands  = ["destroy"]
  arguments = ["-var=x=y", "-state=x"]
}`)
	variables, findings := s.variables(dir)
	want := []config.Argument{{Name: "a", Value: "b=c"}, {File: "/abs.tfvars"}, {File: filepath.Join(dir, "there.tfvars")}}
	if diff := cmp.Diff(want, variables) + codes(findings) + cmp.Diff([]string{"AWS_PROFILE=prod"}, s.environment()); diff != "" {
		t.Error(diff)
	}
}

func TestWhatMayLeadToAnotherState(t *testing.T) {
	extra := func(argument string) string {
		return fmt.Sprintf("extra_arguments \"x\" {\ncommands = [\"plan\"]\narguments = [%q]\n}", argument)
	}
	hook := func(command, script string) string {
		return fmt.Sprintf("before_hook \"x\" {\ncommands = [%q]\nexecute = [\"sh\", \"-c\", %q]\n}", command, script)
	}
	for blocks, want := range map[string]string{
		extra("-state=other.tfstate"):                      "error unsafe-backend",
		extra("-target=a.b"):                               "warning ignored-arguments",
		hook("plan", "terraform workspace select prod"):    "error unsafe-backend",
		hook("plan", "tflint"):                             "warning ignored-arguments",
		hook("destroy", "terraform workspace select prod"): "",
	} {
		s := settingsOf(t, blocks)
		_, findings := s.variables(".")
		if got := codes(append(findings, s.unrunHooks(false)...)); got != want {
			t.Errorf("%s: got %q, want %q", blocks, got, want)
		}
	}
}

func TestUnitsAndTheirCopies(t *testing.T) {
	const copied = "unit/.terragrunt-cache/a/b/kops"
	top := Files{
		"unit/terragrunt.hcl": "", copied + "/terragrunt.hcl": "", "cache/a/b/terragrunt.hcl": "", "cache/a/b/" + copyMark: "", "plain/main.tf": "",
	}.Write(t)
	for dir, want := range map[string]string{"unit": "true false .", copied: "false true unit", "cache/a/b": "false true .", "plain": "false false ."} {
		dir := filepath.Join(top, dir)
		if got := fmt.Sprint(IsUnit(dir), " ", IsCopy(dir), " ", filepath.Base(UnitOfCopy(dir))); got != want {
			t.Errorf("%s: got %s, want %s", dir, got, want)
		}
	}
}

func TestUnitOfAStackIsNotWrittenTo(t *testing.T) {
	_, err := Enter(t.Context(), Options{Dir: filepath.Join(t.TempDir(), stackName, "prod"), Writes: true})
	if !diag.HasCode(err, diag.CodeTerragrunt) || !strings.Contains(err.Error(), "stack") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAHookThatMaySelectAWorkspaceIsRefused(t *testing.T) {
	dir := Files{
		"workspace/lint.sh": "# not: terraform workspace select\ntflint",
		"prepare.sh":        "terraform workspace \\\n select -or-create prod",
	}.Write(t)
	for execute, isRefused := range map[string]bool{
		`"/home/ci/workspace/bin/lint"`:                     false,
		`"sh", "workspace/lint.sh"`:                         false,
		`"./check-workspace.sh"`:                            false,
		`"tflint", "--chdir", "/workspace", "new"`:          false,
		`"terraform", "workspace", "show"`:                  false,
		`"tofu", "-chdir=.", "workspace", "new", "prod"`:    true,
		`"sh", "-c", "terraform workspace $VERB prod"`:      true,
		`"sh", "-c", "echo prod >.terraform/environment"`:   true,
		`"make", "select-workspace"`:                        true,
		`"sh", "-c", "./prepare.sh prod"`:                   true,
		fmt.Sprintf("%q", filepath.Join(dir, "prepare.sh")): true,
	} {
		s := settingsOf(t, "before_hook \"x\" {\ncommands = [\"plan\"]\nexecute = ["+execute+"]\n}")
		if findings := s.unrunHooks(false, dir); findings.HasErrors() != isRefused || len(findings) != 1 {
			t.Errorf("%s: got %s", execute, codes(findings))
		}
	}
}
