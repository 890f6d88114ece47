package workspace

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/files"
	"github.com/kops-adopt/kops-adopt/internal/port"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
)

func TestIgnoredArgumentsAreNamedWithoutTheirValues(t *testing.T) {
	for pair, want := range map[string]string{
		"TF_CLI_ARGS_plan=-target=SECRET":                        "-target",
		"TF_CLI_ARGS_plan=--replace SECRET -refresh=false":       "-replace, -refresh",
		"TF_CLI_ARGS=-no-color -var 'a=b -SECRET' -var -SECRET":  "-var",
		"TF_CLI_ARGS_init='-backend-config SECRET'":              "-backend-config",
		"TF_CLI_ARGS_apply=-auto-approve -new-flag":              "-new-flag",
		"TF_CLI_ARGS_plan=-var 'SECRET":                          "a flag",
		"TF_CLI_ARGS_plan=-lock-timeout 5m -out=my-state-var.tf": "",
		"TF_CLI_ARGS_fmt=-recursive":                             "",
	} {
		got := ""
		for _, warning := range ignoredArguments([]string{pair}, port.Tool{}) {
			_, got, _ = strings.Cut(strings.TrimSuffix(warning.Message, " in it could weaken the proof."), ": ")
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", pair, got, want)
		}
	}
}

// installed is a Terraform that can only be found.
type installed struct {
	port.Terraform
	tool port.Tool
	err  error
}

func (i installed) Find(context.Context) (port.Tool, error) { return i.tool, i.err }

func TestTofuFilesCountWithoutRunningTheProgram(t *testing.T) {
	for name, c := range map[string]struct {
		program  installed
		registry string
		want     int
	}{
		"OpenTofu":                       {installed{tool: port.Tool{OpenTofu: true}}, "registry.terraform.io", 1},
		"neither":                        {installed{err: errors.New("not found")}, "registry.terraform.io", 1},
		"Terraform, and OpenTofu's lock": {installed{}, "registry.opentofu.org", 1},
		"Terraform":                      {installed{}, "registry.terraform.io", 0},
	} {
		dir := Files{
			"a.tofu":              `resource "aws_vpc" "v" {}`,
			".terraform.lock.hcl": `provider "` + c.registry + `/hashicorp/aws" {}`,
		}.Write(t)
		ports := port.Ports{Terraform: c.program, Files: files.Dir(dir)}
		sources, err := ReadSourcesAlone(t.Context(), ports, config.Options{Dir: dir})
		if err != nil {
			t.Fatal(err)
		}
		if got := len(sources.Config.Resources); got != c.want {
			t.Errorf("%s: got %d resources, want %d", name, got, c.want)
		}
	}
}

// obedient is a Cloud that names the account unless it is told to skip that.
type obedient struct{ port.Cloud }

func (obedient) Identify(_ context.Context, provider cloud.Provider) (cloud.Identity, error) {
	if provider.SkipValidation {
		return cloud.Identity{}, nil
	}
	return cloud.Identity{Account: "1"}, nil
}

func TestExpectedAccountIsAlwaysAskedFor(t *testing.T) {
	skipping := cloud.Provider{SkipValidation: true, SkipAccount: true}
	for field, want := range map[string]string{"account": "1", "region": ""} {
		identity, _ := cloudFor([]Expectation{{field, "x"}}, obedient{}).Identify(t.Context(), skipping)
		if identity.Account != want {
			t.Errorf("with --expect %s: got %q", field, identity.Account)
		}
	}
}
