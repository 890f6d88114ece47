package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/testing/configtest"
)

func TestUsageErrorsRepeatNoSecret(t *testing.T) {
	t.Chdir(configtest.Files{"a/main.tf": ""}.Write(t))
	for line, want := range map[string]string{
		"check -var=token=@":                    "two dashes: --var K=V",
		"check -var token=@":                    "two dashes: --var K=V",
		"import -yvar=token=@":                  "no flag -yvar",
		"check -backend-config=password=@":      "two dashes: --backend-config K=V",
		"pins drop x -backend-config token=@":   "two dashes: --backend-config K=V",
		"-var token=@ check":                    "two dashes: --var K=V",
		"-var=token=@ check":                    "two dashes: --var K=V",
		"check ---var=token=@":                  "two dashes: --var K=V",
		"check --var:token:@":                   "two dashes: --var K=V",
		"check --password=@":                    "has no flag --password",
		"check -password=@":                     "has no flag -password",
		"check -p@":                             "Argument 2 is no flag",
		"check --=@":                            "Argument 2 is no flag",
		"token=@":                               "Argument 1 is no command",
		"-password @ check":                     "Argument 2 is no command",
		"pins token=@":                          "Argument 2 is no command of kops-adopt pins",
		"emit data --var token= @":              "Argument 5 is one too many",
		"pins drop token=@":                     "Argument 3 names nothing",
		"check token=@":                         "Argument 2 names nothing",
		"check a token=@":                       "Argument 3 names nothing",
		"check --dir a token=@":                 "Argument 4 names nothing",
		"check --var token= @":                  "Argument 4 names nothing",
		"check --backend-config password @":     "Argument 4 names nothing",
		"check --dir a --dir token=@":           "The value of --dir names nothing",
		"check --dir token=@ --format sarif":    "The value of --dir names nothing",
		"check --backend-config password:@":     "The value of --backend-config names nothing",
		"check --var-file token=@":              "The value of --var-file names nothing",
		"check --dir -var=token=@":              "--dir has no value",
		"plan --forget --var=token=@":           "--forget has no value",
		"check --save-plan --var=token=@":       "that is a flag",
		"check --var @":                         "Invalid value for --var: want NAME=VALUE",
		"check -v=token=@":                      "want true or false",
		"check --lock-timeout token=@":          "want a duration",
		"check --parallelism token=@":           "want a whole number",
		"check --allow destroy:@":               "that is not a resource address",
		"check --fail-on drift,@":               "that is no finding code",
		"check --format token=@":                "want one of text",
		"check --expect token=@":                "want cluster, account",
		"webhook --max-body-mib 1 -var=token=@": "has no flag -var",
	} {
		for _, secret := range []string{"Hunter2Hunter2", "sesame"} {
			args := strings.Fields(strings.ReplaceAll(line, "@", secret) + " --report report.json --markdown report.md")
			status, stdout, stderr := run(t, args...)
			asJSON, _ := os.ReadFile("report.json")
			asMarkdown, _ := os.ReadFile("report.md")
			if all := stdout + stderr + string(asJSON) + string(asMarkdown); strings.Contains(all, secret[1:]) {
				t.Errorf("%s repeats %s:\n%s", line, secret, all)
			}
			if status != 1 || !strings.Contains(strings.Join(strings.Fields(stderr), " "), want) {
				t.Errorf("%s: status %d, and %q is not in:\n%s", line, status, want, stderr)
			}
		}
	}
}

func TestPathThatLooksLikeASettingStillWorks(t *testing.T) {
	t.Chdir(configtest.Files{"env=prod/x=1.tfvars": "", "env=prod/.kops-adopt.hcl": allowing("*"), "plan.json": twoDeletions}.Write(t))
	if r := reportOf(t, "check", "--var", "a=b", "env=prod", "--var-file", "x=1.tfvars", "--plan-json", "plan.json"); !r.OK() {
		t.Error(outcomeOf(r))
	}
}

func FuzzUsageErrorsDoNotPanic(f *testing.F) {
	for _, seed := range []string{"-", "-=", "-vv=", "--=", "-v-", "-é", "--- x", "-x -- y", `"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		line := commandLine(strings.Fields(text))
		command, _, _ := Command().Find([]string{"check"})
		if err := command.ParseFlags(line); err != nil && line.explain(command, err) == nil {
			t.Errorf("%q has no error", text)
		}
	})
}
