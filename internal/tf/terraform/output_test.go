package terraform

import (
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

func TestExcerptKeepsThePlaceAndTheCause(t *testing.T) {
	for name, c := range map[string]struct{ output, want string }{
		"Terraform": {`
Error: Error in function call

  on v.tf line 5, in resource "aws_launch_template" "nodes":
   5:  y = base64decode("SECRET${local.script}")
    ├────────────────
    │ local.script is "#!/bin/bash\nexport PW=SECRET"

Call to function "base64decode" failed: failed to decode "#!/bin/bash\nexport
PW=SECRET".
`, `
  Error: Error in function call
    on v.tf line 5, in resource "aws_launch_template" "nodes":
  Call to function "base64decode" failed: failed to decode (not shown).`},

		"a provider": {`
Error: expected length of user_data to be in the range (0 - 16384), got #!/bin/sh
PW=SECRET

  with aws_instance.a["one"],
  on v.tf line 2, in resource "aws_instance" "a":

Error: Unable to access object "prod/state" in S3
`, `
  Error: expected length of user_data to be in the range (0 - 16384), got (not shown)
    with aws_instance.a["one"],
    on v.tf line 2, in resource "aws_instance" "a":
  Error: Unable to access object "prod/state" in S3`},

		"Terragrunt": {`
ERRO[0000] Error: Invalid operand
ERRO[0000]   on terragrunt.hcl line 8:
ERRO[0000]    8: inputs = { x = local.p + 1, y = "SECRET" }
ERRO[0000] with` + " " + `
ERRO[0000] local.p as "SECRET"
ERRO[0000] .
ERRO[0000] A number is required.
* terragrunt.hcl:7,16-24: Invalid argument; cannot convert "SECRET" to number
* Failed to execute "sh -c login "SECRET"" in /unit
  │ Error: Invalid value
  │    1: password = "SECRET"
`, `
  Error: Invalid operand
    on terragrunt.hcl line 8:
  A number is required.
  * terragrunt.hcl:7,16-24: Invalid argument; cannot convert (not shown) to number
  * Failed to execute "sh" in /unit
  Error: Invalid value`},
	} {
		if got := "\n" + Excerpt(c.output); got != c.want {
			t.Errorf("%s: got:%s", name, got)
		}
	}
}

func TestEndWithoutAnErrorIsExplained(t *testing.T) {
	for code, want := range map[string]string{
		"kill -KILL $$":                   "Terraform was ended by signal 9 (killed) while",
		"echo Working >&2; kill -TERM $$": "Terraform was ended by signal 15 (terminated) while",
		"exit 137":                        "Terraform was ended by signal 9 (killed) while",
		"exit 3":                          "Terraform exited with status 3 while",
	} {
		s := newStub(t, Files{}, `plan*|init*|'state push'*) `+code+` ;;`)
		_, planErr := s.backend().Plan(t.Context(), port.PlanOptions{})
		for _, err := range []error{planErr, Pusher{}.Push(s.backend(), tfstate.Empty()), s.Install(t.Context())} {
			finding := diag.AsFinding(err, "")
			if !strings.HasPrefix(finding.Message, want) || !strings.Contains(finding.Fix.String(), "run the command again") {
				t.Errorf("%s: got %+v", code, finding)
			}
		}
	}
}

func TestPlanWithABadVariableIsNotJudged(t *testing.T) {
	const save = `for arg; do case $arg in -out=*) echo saved >"${arg#-out=}" ;; esac; done`
	const show = "\n" + `show*) echo '{"format_version": "1.2", "planned_values": {}}' ;;`
	for _, summary := range []string{"Invalid value for input variable", "Invalid value for variable"} {
		s := newStub(t, Files{}, `plan*) `+save+`; echo 'Error: `+summary+`' >&2; exit 1 ;;`+show)
		planned, err := s.backend().Plan(t.Context(), port.PlanOptions{})
		if planned.Plan != nil || !diag.HasCode(err, diag.CodeTerraform) {
			t.Errorf("%s: got %+v, %v", summary, planned, err)
		}
	}
}
