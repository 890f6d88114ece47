package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/testing/configtest"
)

func TestNoFailureLeavesAnOlderPlanOrReport(t *testing.T) {
	for _, line := range []string{
		"check --save-plan tfplan --nonsense",
		"check --nonsense --save-plan=tfplan",
		"check ---nonsense --save-plan tfplan",
		"check -refresh=false --save-plan tfplan", // its h asks a parser for help
		"check --format yaml --save-plan tfplan",
		"check --markdown main.tf --save-plan tfplan",
		"check --policy --save-plan tfplan",
		"check -save-plan=tfplan",
		"chekc --save-plan tfplan",
		"check a b --save-plan tfplan",
		"check a --dir b --save-plan tfplan",
		"check --plan-json - --save-plan tfplan",
	} {
		t.Chdir(configtest.Files{"tfplan": "older", "report.json": "older"}.Write(t))
		status, _, _ := run(t, strings.Fields(line+" --report report.json")...)
		_, err := os.Stat("tfplan")
		if content, _ := os.ReadFile("report.json"); status != 1 || err == nil || !strings.Contains(string(content), `"error"`) {
			t.Errorf("%s: status %d, the plan is there: %t, the report is %.20q", line, status, err == nil, content)
		}
	}
}

func TestWhatIsNoOlderPlanStays(t *testing.T) {
	for _, line := range []string{
		"check --save-plan tfplan --help",
		"__complete check --save-plan tfplan",
		"check --plan-json ./tfplan --save-plan tfplan",
		"check --nonsense --save-plan terraform.tfstate",
		"check --nonsense -- --save-plan tfplan",
	} {
		t.Chdir(configtest.Files{"tfplan": "", "terraform.tfstate": ""}.Write(t))
		run(t, strings.Fields(line)...)
		if left, _ := os.ReadDir("."); len(left) != 2 {
			t.Errorf("%s leaves only %v", line, left)
		}
	}
}
