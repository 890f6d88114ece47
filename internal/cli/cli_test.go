package cli

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/report"
)

const fixtureDir = "../../testdata/cluster"

func run(t *testing.T, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errOut strings.Builder
	status = Run(t.Context(), "1.2.3", args, Streams{strings.NewReader(""), &out, &errOut})
	return status, out.String(), errOut.String()
}

func TestBadCommandLinesStillWriteTheReport(t *testing.T) {
	for line, mention := range map[string]string{
		"plna":                                   "plan",
		"plan --nonsense":                        "--nonsense",
		"plan extra":                             "extra",
		"plan --pin some":                        "needed, all, none",
		"plan --bind vol-1":                      "ADDRESS=ID",
		"plan --bind a.b=1 --bind a.b=2":         "already",
		"plan --expect colour=red":               "account, region",
		"plan --var novalue":                     "NAME=VALUE",
		"plan --offline --out x":                 "--out",
		"plan --offline --dir nowhere":           "nowhere",
		"import":                                 "--yes",
		"import --yes --lock-timeout soon":       "soon",
		"import --yes --mapping nowhere":         "plan --out",
		"import --yes --mapping cli_test.go":     "not a saved mapping",
		"check --allow nonsense:a.b":             "CODE:ADDRESS",
		"check --fail-on no-lock":                "cannot be made an error",
		"check --plan-json - --save-plan x":      "saved already",
		"check --plan-json nowhere":              "show -json",
		"check --plan-json -":                    "empty",
		"check --plan-json - --expect region=eu": "--expect",
		"emit":                                   "blocks or data",
		"webhook":                                "tls-cert",
	} {
		name := filepath.Join(t.TempDir(), "report.json")
		status, stdout, stderr := run(t, append(strings.Fields(line), "--report", name)...)
		content, _ := os.ReadFile(name)
		var report report.Report
		if err := json.Unmarshal(content, &report); err != nil || status != 1 || report.Result != diag.ResultError || stdout != "" {
			t.Errorf("%s: status %d, stdout %q, report %s", line, status, stdout, content)
		}
		if line != "emit" && !strings.Contains(strings.Join(strings.Fields(stderr), " "), mention) || !strings.Contains(stderr, "Fix:") {
			t.Errorf("%s: %q is not in:\n%s", line, mention, stderr)
		}
	}
}

func TestMistypedVariableIsNotRepeated(t *testing.T) {
	if _, stdout, stderr := run(t, "plan", "--var", "token:hunter2", "--format", "json"); strings.Contains(stdout+stderr, "hunter2") {
		t.Error(stdout, stderr)
	}
}

func TestJSONOnAnError(t *testing.T) {
	status, stdout, _ := run(t, "check", "--nonsense", "--format", "json")
	if status != 1 || !strings.Contains(stdout, `"result": "error"`) {
		t.Errorf("status %d:\n%s", status, stdout)
	}
}

func TestOutputFlagsSpareTerraformsFiles(t *testing.T) {
	for _, name := range []string{"terraform.tfstate", "kubernetes.tf", "kubernetes.tf.json"} {
		for _, flag := range []string{"--report", "--out"} {
			path := filepath.Join(t.TempDir(), name)
			status, _, stderr := run(t, "plan", "--offline", "--dir", fixtureDir, flag, path)
			if _, err := os.Stat(path); status != 1 || err == nil || !strings.Contains(stderr, "overwritten") {
				t.Errorf("%s %s: status %d:\n%s", flag, name, status, stderr)
			}
		}
	}
}

func TestUnwritableReportIsAnError(t *testing.T) {
	if status, _, stderr := run(t, "plan", "--offline", "--dir", fixtureDir, "--report", "nowhere/report.json"); status != 1 || !strings.Contains(stderr, "nowhere") {
		t.Errorf("status %d:\n%s", status, stderr)
	}
}

func TestOfflineNeedsNothingButTheConfiguration(t *testing.T) {
	dir := t.TempDir()
	content, _ := os.ReadFile(filepath.Join(fixtureDir, "kubernetes.tf"))
	if err := os.WriteFile(filepath.Join(dir, "kubernetes.tf"), content, 0o644); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", "")
	status, stdout, _ := run(t, "plan", "--offline", "--dir", dir, "--format", "json")
	if entries, _ := os.ReadDir(dir); status != 0 || strings.Count(stdout, `"status": "declared"`) != strings.Count(string(content), "\nresource ") || len(entries) != 1 {
		t.Errorf("status %d:\n%s", status, stdout)
	}
}

func TestHelpVersionAndCompletions(t *testing.T) {
	for line, want := range map[string]string{"--version": "1.2.3", "completion bash": "kops-adopt", "__complete check --format s": "sarif"} {
		if status, stdout, _ := run(t, strings.Fields(line)...); status != 0 || !strings.Contains(stdout, want) {
			t.Errorf("%s: status %d:\n%s", line, status, stdout)
		}
	}
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		_, help, _ := run(t, append(strings.Fields(command.CommandPath())[1:], "--help")...)
		for line := range strings.Lines(help) {
			if len(line) > 81 {
				t.Errorf("the help of %s is wider than 80 columns: %s", command.CommandPath(), line)
			}
		}
		if !command.HasSubCommands() && !command.Hidden && !strings.Contains(help, "Examples:") {
			t.Errorf("%s has no example", command.CommandPath())
		}
		for _, child := range command.Commands() {
			visit(child)
		}
	}
	visit(Command())
}

func FuzzFlagValues(f *testing.F) {
	for _, seed := range []string{`a.b["k=v"]=id=x`, `destroy:module.m["a:b"].a.b`, "region=eu", "=", "a.b=", ":"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var parsed flags
		if parsed.addBind(text) == nil {
			for _, id := range parsed.choices.Binds {
				if id == "" || !strings.HasSuffix(text, "="+id) {
					t.Errorf("%q binds %q", text, id)
				}
			}
		}
		if rule, err := allow.Parse(text); err == nil && !strings.HasPrefix(text, string(rule.Code)+":") && !strings.HasPrefix(text, "orphan:") {
			t.Errorf("%q allows %s", text, rule)
		}
		if parsed.addExpectation(text) == nil && parsed.expect[0].Field+"="+parsed.expect[0].Value != text {
			t.Errorf("%q expects %v", text, parsed.expect[0])
		}
		if parsed.addVariable(text) == nil && parsed.arguments[0].Name+"="+parsed.arguments[0].Value != text {
			t.Errorf("%q sets %v", text, parsed.arguments[0])
		}
	})
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("while reading") }

// The plan is read in a goroutine of its own.
func TestPanicStillWritesTheReport(t *testing.T) {
	name := filepath.Join(t.TempDir(), "report.json")
	var stderr strings.Builder
	status := Run(t.Context(), "", []string{"check", "--plan-json", "-", "--report", name}, Streams{panicking{}, io.Discard, &stderr})
	content, _ := os.ReadFile(name)
	if status != 1 || !strings.Contains(string(content), "has a bug: while reading") || !strings.Contains(stderr.String(), "panicking.Read") {
		t.Errorf("status %d:\n%s\n%s", status, content, &stderr)
	}
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestReportAgreesWithTheStatusWhenStdoutFails(t *testing.T) {
	for cause, want := range map[error]diag.Result{syscall.EPIPE: diag.ResultOK, syscall.ENOSPC: diag.ResultError} {
		name := filepath.Join(t.TempDir(), "report.json")
		status := Run(t.Context(), "", []string{"plan", "--offline", "--dir", fixtureDir, "--report", name}, Streams{nil, failingWriter{cause}, io.Discard})
		if content, _ := os.ReadFile(name); status != want.ExitStatus() || !strings.Contains(string(content), `"result": "`+string(want)) {
			t.Errorf("%v: status %d:\n%.200s", cause, status, content)
		}
	}
}
