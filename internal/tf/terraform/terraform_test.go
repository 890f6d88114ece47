package terraform

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// stub is a root module, and a shell script in place of Terraform. The end-to-end tests run the real one.
type stub struct {
	*Directory
	t   *testing.T
	log string
}

// newStub runs the cases of a shell `case` on the arguments, after it has logged them.
func newStub(t *testing.T, files Files, cases string) stub {
	t.Helper()
	files["main.tf"] += `resource "aws_vpc" "v" {}`
	script := filepath.Join(t.TempDir(), "terraform")
	code := "#!/bin/sh\necho \"$*\" >>\"$0.log\"\ncase \"$*\" in\n" + cases + `
version) echo 'Terraform v1.15.5' ;;
'version -json') echo '{"terraform_version": "1.15.5"}' ;;
esac`
	if err := os.WriteFile(script, []byte(code), 0o755); err != nil {
		t.Fatal(err)
	}
	program := New(script, "", func() int { return 1 })
	t.Cleanup(func() { _ = program.Close() })
	directory, err := program.Open(t.Context(), files.Load(t).Layout)
	if err != nil {
		t.Fatal(err)
	}
	return stub{directory.(*Directory), t, script + ".log"}
}

func (s stub) ran() string {
	log, _ := os.ReadFile(s.log)
	return string(log)
}

func (s stub) backend() port.Backend {
	s.t.Helper()
	backend, err := s.Backend(s.t.Context(), nil)
	if err != nil {
		s.t.Fatal(err)
	}
	return backend
}

func TestFind(t *testing.T) {
	for answer, want := range map[string]string{
		"Terraform v1.5.7\non linux": "Terraform 1.5.7", "OpenTofu v1.11.5": "OpenTofu 1.11.5", "Terraform v0.14.11": "needs 1.0", "something else": "does not answer",
	} {
		script := filepath.Join(t.TempDir(), "terraform")
		if err := os.WriteFile(script, []byte("#!/bin/sh\necho '"+answer+"'"), 0o755); err != nil {
			t.Fatal(err)
		}
		tool, err := New(script, "", nil).Find(t.Context())
		if got := fmt.Sprint(tool.Name(), " ", tool.Version, " ", err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", answer, got)
		}
	}
}

func TestCauses(t *testing.T) {
	for output, want := range map[string]port.Cause{
		"Error: Error acquiring the state lock":                                              port.LockHeld,
		"Failed to write state: cannot import state with serial 2 over newer state":          port.PushRejected,
		"Failed to write state: cannot overwrite existing state with serial 2":               port.PushRejected,
		`Failed to write state: cannot import state with lineage "a" over unrelated state`:   port.PushRejected,
		`unavailable provider "registry.terraform.io/-/aws"`:                                 port.LegacyProvider,
		`unavailable provider "registry.opentofu.org/-/aws"`:                                 port.LegacyProvider,
		"Error acquiring the state lock: could not write lock info: no space left on device": port.OtherCause,
		"Error: Instance cannot be destroyed":                                                port.DestroyPrevented,
		"GET https://git.example.com/team/infra/-/raw/main/ips: 404":                         port.OtherCause,
	} {
		if got := causeOf(output); got != want {
			t.Errorf("%s: got %v, want %v", output, got, want)
		}
	}
}

func TestEditsRunWhereThereIsNoConfiguration(t *testing.T) {
	s := newStub(t, Files{".terraform-version": "1.15.5", stateFile: "the real one"}, `state*) ls -A | tr '\n' ' ' >>"$0.log" ;;`)
	sandbox, old := s.Sandbox(), Address(`a.old["k"]`)
	_, moveErr := sandbox.Move(t.Context(), tfstate.Empty(), []tfstate.Move{{From: old, To: Address("a.new")}})
	_, removeErr := sandbox.Remove(t.Context(), tfstate.Empty(), []addrs.Address{old})
	if err := errors.Join(moveErr, removeErr); err != nil {
		t.Fatal(err)
	}
	ran := s.ran()
	for _, want := range []string{`(?m)^state mv .* a\.old\["k"\] a\.new$`, `state rm .* a\.old\["k"\]\n`, `\.terraform-version terraform\.tfstate`} {
		if !regexp.MustCompile(want).MatchString(ran) {
			t.Errorf("%s is not in:\n%s", want, ran)
		}
	}
	if real, _ := os.ReadFile(filepath.Join(s.layout.Root, stateFile)); strings.Contains(ran, "main.tf") || string(real) != "the real one" {
		t.Errorf("the state is %q after:\n%s", real, ran)
	}
}

func TestPushTakesTheLockAndNeverForces(t *testing.T) {
	s := newStub(t, Files{}, `'state push'*) echo 'Error acquiring the state lock: ID 0b6c. Terraform acquires a state lock; use -lock=false'; exit 1 ;;`)
	err := Pusher{}.Push(s.backend(), tfstate.Empty())
	if port.CauseOf(err) != port.LockHeld || !strings.Contains(err.Error(), "0b6c") || strings.Contains(err.Error(), "-lock=false") {
		t.Errorf("got %v", err)
	}
	if ran := s.ran(); !strings.Contains(ran, "state push -lock=true ") || strings.Contains(ran, "-force") {
		t.Error(ran)
	}
}

func TestInstallStaysUnfinishedAfterAFailure(t *testing.T) {
	const lock = `provider "registry.terraform.io/hashicorp/aws" { version = "6.0.0" }`
	installed := ".terraform/providers/registry.terraform.io/hashicorp/aws/6.0.0/" + runtime.GOOS + "_" + runtime.GOARCH + "/provider"
	for cases, isFinished := range map[string]bool{
		"":                 true,
		"init*) exit 1 ;;": false,
		"init*) echo broken >.terraform/modules/modules.json ;;": false,
	} {
		s := newStub(t, Files{lockFile: lock, installed: ""}, cases)
		if s.NeedsInstall() {
			t.Fatal("the provider is not found")
		}
		if err := s.Install(t.Context()); (err == nil) != isFinished || s.NeedsInstall() == isFinished {
			t.Errorf("%q: got %v, and needs an install: %v", cases, err, s.NeedsInstall())
		}
	}
}

func TestPlanThatStoppedIsStillRead(t *testing.T) {
	const save = `for arg; do case $arg in -out=*) echo saved >"${arg#-out=}" ;; esac; done`
	const show = "\n" + `show*) echo '{"format_version": "1.2", "planned_values": {}}' ;;`
	s := newStub(t, Files{}, `plan*) `+save+`; echo 'Instance cannot be destroyed' >&2; exit 1 ;;`+show)
	planned, err := s.backend().Plan(t.Context(), port.PlanOptions{})
	if err != nil || !planned.Plan.Errored || port.CauseOf(planned.Stopped) != port.DestroyPrevented || !strings.Contains(s.ran(), "-lock=false") {
		t.Errorf("got %+v, %v", planned, err)
	}
}

func TestLocations(t *testing.T) {
	for record, want := range map[string]string{
		`"s3", "config": {"bucket": "b", "key": "k", "use_lockfile": true}`:      "s3://b/k true",
		`"s3", "config": {"bucket": "b", "key": "k", "dynamodb_table": null}`:    "s3://b/k false",
		`"http", "config": {"address": "https://u:p@example.com/state?token=t"}`: "example.com/state false",
		`"gcs", "config": {"bucket": "b", "prefix": "p"}`:                        "b/p true",
		`"local", "config": {"path": "../other.tfstate"}`:                        "../other.tfstate true",
	} {
		kind, _, _ := strings.Cut(record, ",")
		info := newStub(t, Files{
			"backend.tf":                   "terraform {\n backend " + kind + " {}\n}",
			".terraform/terraform.tfstate": `{"backend": {"type": ` + record + `}}`,
		}, "").backend().Info()
		if got := fmt.Sprint(info.Location, " ", info.Locks); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCloseRemovesEveryCopy(t *testing.T) {
	s := newStub(t, Files{}, "")
	if _, err := s.Sandbox().Remove(t.Context(), tfstate.Empty(), nil); err != nil {
		t.Fatal(err)
	}
	if err := s.program.Close(); err != nil || exists(s.temp) {
		t.Errorf("%s is left behind: %v", s.temp, err)
	}
}

func TestLocalStateStaysWholeWhenTheDiskFills(t *testing.T) {
	const whole = `{"version": 4, "serial": 1}`
	for name, before := range map[string]Files{"a state": {stateFile: whole}, "none": {}} {
		s := newStub(t, before, `'state push'*) printf '{"vers' >"$STATE"; echo 'write: no space left on device'; exit 1 ;;`)
		state := filepath.Join(s.layout.Root, stateFile)
		t.Setenv("STATE", state)
		err := Pusher{}.Push(s.backend(), tfstate.Empty())
		after, _ := os.ReadFile(state)
		left, _ := filepath.Glob(state + ".*")
		if string(after) != before[stateFile] || len(left) > 0 || !strings.Contains(diag.AsFinding(err, "").Fix.String(), "disk is full") {
			t.Errorf("%s: the state is %q beside %v, after %v", name, after, left, err)
		}
	}
}

func TestCutOffStateNamesTheNewestWholeBackup(t *testing.T) {
	backup := port.BackupPrefix("default") + "1.backup"
	s := newStub(t, Files{stateFile: `{"vers`, backup: `{"version": 4}`, stateFile + ".backup": `{"resources": [{"type"`}, "")
	if _, err := s.backend().Pull(t.Context()); err == nil || !regexp.MustCompile(`cp .*`+backup).MatchString(diag.AsFinding(err, "").Fix.String()) {
		t.Errorf("got %+v", diag.Of(err))
	}
}

func TestCutOffPlanIsAFullDisk(t *testing.T) {
	for _, saved := range []string{"", "PK\\003\\004 and no more"} {
		s := newStub(t, Files{}, `plan*) for arg; do case $arg in -out=*) printf '`+saved+`' >"${arg#-out=}" ;; esac; done ;;`)
		_, importErr := s.Sandbox().ImportBlocks(t.Context(), tfstate.Empty(), nil)
		_, planErr := s.backend().Plan(t.Context(), port.PlanOptions{})
		for _, err := range []error{importErr, planErr} {
			if err == nil || !strings.Contains(err.Error(), "disk is full") || port.CauseOf(err) == port.PlanStateUnreadable {
				t.Errorf("%q: got %v", saved, err)
			}
		}
	}
}

func TestOutputLosesItsColoursAndSecrets(t *testing.T) {
	const output = "\x1b[31m╷\x1b[0m\n\x1b[31m│\x1b[0m \x1b[1mError: \x1b[0mInvalid value\n│\n" +
		"│   on /tmp/x/arguments.tfvars line 1:\n│    1: token = <<EOT\n│    2: SECRET\n│    3:\n" +
		"│ GET http://me:SECRET@host/state?token=SECRET giving up: Get \"https://host/lock?a=b&token=SECRET\": refused\n╵\n"
	const want = "  Error: Invalid value\n    in a value from --var or TF_VAR_*\n" +
		"  GET http://host/state giving up: Get \"https://host/lock\": refused"
	if got := new(Program).failure("planning", output).Error(); !strings.HasSuffix(got, ":\n"+want) {
		t.Errorf("got:\n%s", got)
	}
}

func TestConsulLocksUnlessToldNotTo(t *testing.T) {
	for lock, want := range map[string]bool{"null": true, "true": true, "false": false} {
		info := newStub(t, Files{
			"main.tf":                      "terraform {\n backend \"consul\" {}\n}\n",
			".terraform/terraform.tfstate": `{"backend": {"type": "consul", "config": {"path": "prod", "lock": ` + lock + `}}}`,
		}, "").backend().Info()
		if info.Locks != want || info.Location != "prod" {
			t.Errorf("with lock = %s: %+v", lock, info)
		}
	}
}
