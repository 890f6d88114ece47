package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// site is a user's directory, with the environment that leads to a lab.
type site struct {
	t       *testing.T
	lab     *lab.Lab
	dir     string
	temp    string // its TMPDIR
	env     []string
	program string // terraform or tofu
	binary  string

	// runLine runs a command of the manual or of a report. A site with the real kOps has one that watches each apply.
	runLine func(s *site, status int, line string) outcome
}

// newSite copies a configuration into a directory that is not initialised.
func newSite(t *testing.T, l *lab.Lab, config string) *site {
	t.Helper()
	s := &site{t: t, lab: l, dir: filepath.Join(t.TempDir(), "tf"), program: "terraform", binary: binary, runLine: (*site).runWithReport}
	s.temp = shortTempDir(t)
	s.env = append(environ(t, l, "current"), "TMPDIR="+s.temp)
	// Much of these tests' time is Terraform and the provider collecting garbage, and writing logs that nobody reads.
	s.setenv("GOGC=400", "GOMEMLIMIT=1GiB", "TF_LOG_SDK=off", "TF_LOG_PROVIDER_AWS=off")
	noError(t, os.CopyFS(s.dir, os.DirFS(config)))
	return s
}

// shortTempDir leaves room for the providers' sockets, whose paths are limited to about a hundred bytes.
func shortTempDir(t *testing.T) string {
	t.Helper()
	dir := must(os.MkdirTemp("", "t"))(t)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// initialised gives the site the provider and a lock file, as `terraform init` would, whatever else it declares.
func (s *site) initialised() *site {
	s.t.Helper()
	template := once(s.t, "an initialised directory", func() string {
		first := *s
		first.dir = filepath.Join(suiteDir, "initialised")
		first.write("main.tf", `provider "aws" {}`)
		first.terraform("init")
		return first.dir
	})
	s.write(".terraform.lock.hcl", string(must(os.ReadFile(filepath.Join(template, ".terraform.lock.hcl")))(s.t)))
	noError(s.t, os.CopyFS(s.path(".terraform"), os.DirFS(filepath.Join(template, ".terraform"))))
	return s
}

func fixture(t *testing.T) *site {
	t.Helper()
	l := commonLab(t, lab.Cluster{})
	return newSite(t, l, l.Config).initialised()
}

// ownFixture is for tests that change AWS or inject faults.
func ownFixture(t *testing.T) *site {
	t.Helper()
	l := ownLab(t, lab.Cluster{})
	return newSite(t, l, l.Config).initialised()
}

// adoptedFixture is the fixture after `import --pin all`, whose plan has no changes.
func adoptedFixture(t *testing.T) *site {
	t.Helper()
	return adoptedOnce(t, "the adopted fixture", func() *site { return fixture(t) })
}

// adoptedOnce returns a fresh site with the state and the pins of the one `import --pin all` that goes by a key.
func adoptedOnce(t *testing.T, key string, fresh func() *site) *site {
	t.Helper()
	files := once(t, key, func() map[string]string {
		first := fresh()
		first.ok("import", "--yes", "--pin", "all")
		return map[string]string{stateFile: first.read(stateFile), tfconfig.OverrideFile: first.read(tfconfig.OverrideFile)}
	})
	s := fresh()
	for name, content := range files {
		s.write(name, content)
	}
	return s
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) setenv(pairs ...string) { s.env = append(slices.Clone(s.env), pairs...) }

func (s *site) exists(name string) bool {
	_, err := os.Stat(s.path(name))
	return err == nil
}

func (s *site) read(name string) string {
	s.t.Helper()
	return string(must(os.ReadFile(s.path(name)))(s.t))
}

func (s *site) write(name, content string) {
	s.t.Helper()
	noError(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	noError(s.t, os.WriteFile(s.path(name), []byte(content), 0o755))
}

func (s *site) remove(name string) {
	s.t.Helper()
	noError(s.t, os.RemoveAll(s.path(name)))
}

// replace edits a file by regular expression, which must match.
func (s *site) replace(name, pattern, replacement string) {
	s.t.Helper()
	content, expression := s.read(name), regexp.MustCompile(pattern)
	if !expression.MatchString(content) {
		s.t.Fatalf("%s has no %s", name, pattern)
	}
	s.write(name, expression.ReplaceAllString(content, replacement))
}

func blockPattern(address string) string {
	resourceType, name, _ := strings.Cut(address, ".")
	return fmt.Sprintf(`resource "%s" "%s" \{\n(?:  .*\n|\n)*?`, resourceType, name)
}

// set changes the first attribute of a name inside a block of kubernetes.tf.
func (s *site) set(address, attribute, value string) {
	s.t.Helper()
	s.replace("kubernetes.tf", "("+blockPattern(address)+" +"+regexp.QuoteMeta(attribute)+` +=) .*`, "${1} "+strings.ReplaceAll(value, "$", "$$"))
}

func (s *site) undeclare(addresses ...string) {
	s.t.Helper()
	for _, address := range addresses {
		s.replace("kubernetes.tf", blockPattern(address)+`\}\n`, "")
	}
}

// aws runs Python with boto3 clients for the fixture's region, and returns what it prints.
func (s *site) aws(code string) string {
	s.t.Helper()
	const prelude = `import boto3
client = lambda name, region="eu-west-1": boto3.client(name, region_name=region)
ec2 = client("ec2")
def volume(name): return ec2.describe_volumes(Filters=[{"Name": "tag:Name", "Values": [name + ".demo.example.com"]}])["Volumes"][0]
`
	output := must(s.lab.Python("-c", prelude+code))(s.t)
	noError(s.t, s.lab.ResetCalls())
	return output
}

func (s *site) command(program string, args ...string) *exec.Cmd {
	// The shell finds the program on the site's PATH, not on ours.
	command := exec.Command("/bin/sh", append([]string{"-c", `exec "$0" "$@"`, program}, args...)...)
	command.Dir, command.Env = s.dir, s.env
	return command
}

// outcome is how a command ended.
type outcome struct {
	t              *testing.T
	status         int
	stdout, stderr string
	report.Report
}

func (s *site) finish(command *exec.Cmd) outcome {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		s.t.Fatal(err)
	}
	return outcome{t: s.t, status: command.ProcessState.ExitCode(), stdout: stdout.String(), stderr: stderr.String()}
}

// run runs kops-adopt, and requires an exit status and a report that agrees with it.
func (s *site) run(status int, args ...string) outcome {
	s.t.Helper()
	reportFile := filepath.Join(s.t.TempDir(), "report.json")
	o := s.finish(s.command(s.binary, append(args, "--report", reportFile)...))
	if o.status != status {
		s.t.Fatalf("kops-adopt %s exited with %d, want %d\n%s\n%s", strings.Join(args, " "), o.status, status, o.stdout, o.stderr)
	}
	noError(s.t, json.Unmarshal(must(os.ReadFile(reportFile))(s.t), &o.Report))
	if o.Result.ExitStatus() != status {
		s.t.Errorf("the report says %s, and the exit status %d", o.Result, status)
	}
	return o
}

func (s *site) ok(args ...string) outcome {
	s.t.Helper()
	return s.run(0, args...)
}

// stops requires that a command ends with a status and a finding, and leaves the state and the pins as they were.
func (s *site) stops(status int, code diag.Code, args ...string) outcome {
	s.t.Helper()
	snapshot := func() string {
		state, stateErr := os.ReadFile(s.path(stateFile))
		pins, pinsErr := os.ReadFile(s.path(tfconfig.OverrideFile))
		return fmt.Sprint(string(state), stateErr, string(pins), pinsErr)
	}
	before := snapshot()
	o := s.run(status, args...)
	o.finding(code)
	if snapshot() != before || o.StateWritten {
		s.t.Fatalf("kops-adopt %s wrote the state or the pins", strings.Join(args, " "))
	}
	return o
}

// finding returns the first with a code, errors first. Its message and fix must mention each of some texts.
func (o outcome) finding(code diag.Code, mentions ...string) diag.Finding {
	o.t.Helper()
	o.Findings = append(o.Findings.Errors(), o.Findings...)
	i := slices.IndexFunc(o.Findings, func(f *diag.Finding) bool { return f.Code == code })
	if i < 0 {
		o.t.Fatalf("there is no %s finding\n%s\n%s", code, o.stdout, o.stderr)
	}
	contains(o.t, o.Findings[i].Message+"\n"+o.Findings[i].Fix.String(), mentions...)
	return *o.Findings[i]
}

// said lists the findings with a code, each as its severity, its address and its message.
func (o outcome) said(code diag.Code) string {
	var lines []string
	for _, finding := range o.Findings {
		if finding.Code == code {
			lines = append(lines, fmt.Sprint(finding.Severity, " ", finding.Address, ": ", finding.Message))
		}
	}
	return strings.Join(lines, "\n")
}

func (o outcome) resource(address string) match.Resource {
	o.t.Helper()
	i := slices.IndexFunc(o.Resources, func(r match.Resource) bool { return r.Address.String() == address })
	if i < 0 {
		o.t.Fatalf("the report lacks %s\n%s", address, o.stdout)
	}
	return o.Resources[i]
}

func (o outcome) count(status match.Status) int {
	return len(slices.DeleteFunc(slices.Clone(o.Resources), func(r match.Resource) bool { return r.Status != status }))
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// intercept returns a --terraform that runs shell code before the nth real command that starts with some words.
func (s *site) intercept(start string, nth int, code string) string {
	s.t.Helper()
	script := filepath.Join(s.t.TempDir(), "terraform")
	noError(s.t, os.WriteFile(script, fmt.Appendf(nil, `#!/bin/sh
case "$*" in "%s"*)
	echo >>"$0.count"
	if [ "$(wc -l <"$0.count")" -eq %d ]; then (unset TF_DATA_DIR; cd %s && %s) >&2 || exit 1; fi
esac
exec terraform "$@"
`, start, nth, shell.Quote(s.dir), code), 0o755))
	return script
}

// interceptAfter returns a --terraform that runs shell code after each real command that starts with some words.
func (s *site) interceptAfter(start, code string) string {
	s.t.Helper()
	script := filepath.Join(s.t.TempDir(), "terraform")
	noError(s.t, os.WriteFile(script, fmt.Appendf(nil, `#!/bin/sh
case "$*" in "%s"*) terraform "$@" && (cd %s && %s) >&2; exit ;; esac
exec terraform "$@"
`, start, shell.Quote(s.dir), code), 0o755))
	return script
}

func (s *site) requireNoWorkingCopies() {
	s.t.Helper()
	equal(s.t, "working copies left behind", len(must(filepath.Glob(filepath.Join(s.temp, "kops-adopt*")))(s.t)), 0)
}

// addToPath puts a directory first on the site's PATH.
func (s *site) addToPath(dir string) {
	for _, pair := range slices.Backward(s.env) {
		if rest, isPath := strings.CutPrefix(pair, "PATH="); isPath {
			s.setenv("PATH=" + dir + string(os.PathListSeparator) + rest)
			return
		}
	}
}

// sh runs a script as a user's shell would, with kops-adopt on its PATH.
func (s *site) sh(status int, script string) outcome {
	s.t.Helper()
	user := *s
	user.addToPath(filepath.Dir(s.binary))
	o := s.finish(user.command("bash", "-eo", "pipefail", "-c", script))
	if o.status != status {
		s.t.Fatalf("%s\nexited with %d, want %d\n%s\n%s", script, o.status, status, o.stdout, o.stderr)
	}
	return o
}
