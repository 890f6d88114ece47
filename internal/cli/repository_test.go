package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// fixturePath is found before any test leaves the package's directory.
var fixturePath, _ = filepath.Abs(fixtureDir)

// inRepository moves a test into a repository whose one commit has the fixture in prod. Its parent is the test's too.
func inRepository(t *testing.T) {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_SYSTEM", os.DevNull)
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		t.Setenv("GIT_"+role+"_NAME", "Ana")
		t.Setenv("GIT_"+role+"_EMAIL", "ana@example.com")
	}
	top := filepath.Join(t.TempDir(), "repository")
	if err := os.CopyFS(filepath.Join(top, "prod"), os.DirFS(fixturePath)); err != nil {
		t.Fatal(err)
	}
	t.Chdir(top)
	sh(t, "git init -q -b main; commit Adopt")
}

// shellFunctions are for the scripts of sh.
const shellFunctions = `
commit() { git add -A; git commit -qm "$1"; }
image() { sed -i "s/ami-[0-9a-f]*/$1/" "${2:-prod}/kubernetes.tf"; }
tag() { printf 'resource "aws_sqs_queue" "own" {\n  tags = { own = %s }\n}\n' "$1" >prod/own.tf; }
`

func sh(t *testing.T, script string) string {
	t.Helper()
	output, err := exec.Command("bash", "-ec", shellFunctions+script).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// expect runs a command line, and returns all that it prints. A text that starts with ! must not be in that.
func expect(t *testing.T, line string, wantStatus int, texts ...string) string {
	t.Helper()
	status, stdout, stderr := run(t, strings.Fields(line)...)
	unwrapped := strings.Join(strings.Fields(stdout+stderr), " ")
	if status != wantStatus {
		t.Errorf("%s exits %d, want %d:\n%s%s", line, status, wantStatus, stdout, stderr)
	}
	for _, text := range texts {
		if bare, isUnwanted := strings.CutPrefix(text, "!"); strings.Contains(unwrapped, bare) == isUnwanted {
			t.Errorf("%s: want %q:\n%s%s", line, text, stdout, stderr)
		}
	}
	return stdout + stderr
}
