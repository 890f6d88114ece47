package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/testing/configtest"
)

const twoDeletions = `{"format_version": "1.2", "planned_values": {}, "resource_changes": [
	{"address": "aws_sqs_queue.a", "change": {"actions": ["delete"], "before": {}}},
	{"address": "aws_sqs_queue.b", "change": {"actions": ["delete"], "before": {}}}]}`

func allowing(queue string) string {
	return fmt.Sprintf("allow \"destroy\" {\n addresses = [\"aws_sqs_queue.%s\"]\n reason = \"meant\"\n}\n", queue)
}

func TestWhichPolicyCounts(t *testing.T) {
	const bothAllowed, oneAllowed = "ok, note destroy, note destroy", "refused, note destroy, error destroy"
	t.Chdir(configtest.Files{
		"plan.json": twoDeletions, "a.hcl": allowing("a"), "b.hcl": allowing("b"), ".kops-adopt.hcl": allowing("*"),

		"unit/terragrunt.hcl": "", "unit/.kops-adopt.hcl": allowing("*"),
		"unit/.terragrunt-cache/x/y/terragrunt.hcl": "",

		"bare/terragrunt.hcl": "", "bare/.terragrunt-cache/x/y/.kops-adopt.hcl": allowing("a"),

		"downloads/x/y/.terragrunt-module-manifest": "",
	}.Write(t))
	for flags, want := range map[string]string{
		"--policy a.hcl":                   oneAllowed,
		"--policy a.hcl --policy b.hcl":    bothAllowed,
		"--policy nowhere --policy b.hcl":  "error, error bad-policy",
		"--dir=":                           bothAllowed,
		"--dir mistyped":                   "error, error usage",
		"mistyped --policy a.hcl":          "error, error usage",
		"--dir a.hcl":                      "error, error usage",
		"--dir unit/.terragrunt-cache/x/y": bothAllowed,
		"--dir bare/.terragrunt-cache/x/y": oneAllowed,
		"--dir downloads/x/y":              "refused, error destroy, error destroy, warning terragrunt",
		"downloads/x/y --policy a.hcl":     oneAllowed,
	} {
		if got := outcomeOf(reportOf(t, strings.Fields("check --plan-json plan.json "+flags)...)); got != want {
			t.Errorf("%s: got %s, want %s", flags, got, want)
		}
	}
}

func TestCommandInTerragruntsCacheNamesTheUnitsPolicy(t *testing.T) {
	unit := configtest.Files{"terragrunt.hcl": "", ".kops-adopt.hcl": "format = 9", ".terragrunt-cache/x/y/main.tf": ""}.Write(t)
	t.Chdir(filepath.Join(unit, ".terragrunt-cache", "x", "y"))
	for _, line := range []string{"plan --offline", "check"} {
		r := reportOf(t, strings.Fields(line)...)
		if outcomeOf(r) != "error, error bad-policy" || r.Findings[0].File != "../../../.kops-adopt.hcl" {
			t.Errorf("%s: got %+v", line, *r.Findings[0])
		}
	}
}

// inTwoClusters goes to a directory with the clusters a and b, whose region is a variable.
func inTwoClusters(t *testing.T) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(fixtureDir, "kubernetes.tf"))
	if err != nil {
		t.Fatal(err)
	}
	source := strings.ReplaceAll(string(content), `region = "eu-west-1"`, "region = var.region") + `variable "region" {}`
	t.Chdir(configtest.Files{"a/kubernetes.tf": source, "b/kubernetes.tf": source}.Write(t))
}

func TestPipesHoldForEveryDirectory(t *testing.T) {
	inTwoClusters(t)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)

	withPolicy := reportOf(t, "plan", "--offline", "a", "b", "--policy", pipeWith(t, "\nformat = 9"))
	withVariables := reportOf(t, "plan", "--offline", "a", "b", "--var-file", pipeWith(t, `region = "eu-north-1"`))
	for i := range 2 {
		if r := withPolicy.Clusters[i].Report; r.Findings[0].Line != 2 || !strings.Contains(r.Findings[0].File, "dev/fd/") {
			t.Errorf("directory %d got %+v", i, *r.Findings[0])
		}
		if r := withVariables.Clusters[i].Report; r.Target.Region != "eu-north-1" {
			t.Errorf("directory %d got %s in %+v", i, outcomeOf(*r), r.Target)
		}
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("%s is left behind", left[0].Name())
	}
}

func TestPolicyOnStdinHoldsForEveryDirectory(t *testing.T) {
	inTwoClusters(t)
	self, _ := os.Executable()
	const check = `"$0" plan --offline a b --policy /dev/stdin --format json`
	for _, script := range []string{"echo format = 9 | " + check, "echo format = 9 >file; <file " + check} {
		output, _ := exec.Command("sh", "-c", script, self).Output()
		if strings.Count(string(output), "only reads format 1") != 2 {
			t.Errorf("%s:\n%.600s", script, output)
		}
	}
}
