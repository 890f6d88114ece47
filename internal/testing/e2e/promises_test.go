package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// volumesOnly cuts the fixture down to its providers and two etcd volumes, which is all that most promises are about.
func (s *site) volumesOnly() *site {
	s.t.Helper()
	kept := "provider \"aws\" {\n  #provider\n  region = \"eu-west-1\"\n}\n"
	for _, address := range []string{etcdMain, etcdEvents} {
		kept += regexp.MustCompile(blockPattern(address) + `\}\n`).FindString(s.read("kubernetes.tf"))
	}
	s.write("kubernetes.tf", kept)
	return s
}

// Neither import goes past its proof until both have got there.
func TestTwoImportsInOneDirectory(t *testing.T) {
	t.Parallel()
	s := fixture(t).volumesOnly()
	s.set(etcdMain, "encrypted", "false")

	var outputs [2][]byte
	var group sync.WaitGroup
	for i := range outputs {
		meet := fmt.Sprintf(`touch ../at%d && timeout 300 sh -c 'until [ -e ../at%d ]; do sleep 0.01; done'`, i, 1-i)
		command := s.command(binary, "import", "--yes", "--lock-timeout", "1m", "--format", "json",
			"--terraform", s.interceptAfter("show", meet))
		group.Go(func() { outputs[i], _ = command.Output() })
	}
	group.Wait()
	both := string(slices.Concat(outputs[:]...))
	if strings.Count(both, `"state_written": true`) != 1 || strings.Count(both, `"result": "refused"`) != 1 {
		t.Errorf("want one write and one refusal:\n%s", both)
	}
	s.requireNoChanges()
}

func TestLongTwoCheckoutsOnOneBackend(t *testing.T) {
	t.Parallel()
	a := ownFixture(t).volumesOnly()
	a.aws(`client("s3", "us-east-1").create_bucket(Bucket="states")`)
	a.set(etcdMain, "encrypted", "false")
	// With no lock, the second push meets the first one's state, and not its lock.
	a.write("backend.tf", strings.Replace(s3Backend, "use_lockfile = true", "", 1))
	b := newSite(t, a.lab, a.dir)

	adopt := fmt.Sprintf("cd %s && %s import --yes", shell.Quote(b.dir), binary)
	o := a.run(2, "import", "--yes", "--terraform", a.intercept("state push", 1, adopt))
	o.finding(diag.CodeStateChanged)
	equal(t, "the loser's state_written", o.StateWritten, false)
	a.requireNoChanges()
}

func TestLocalStateSurvivesAFullDisk(t *testing.T) {
	t.Parallel()
	s := fixture(t).volumesOnly()
	s.write(stateFile, `{"version": 4, "terraform_version": "1.5.7", "serial": 3, "lineage": "kept", "resources": []}`)
	// Past this limit a write fails, as on a full disk. The old state fits, and the new one does not.
	s.write("../limited", "#!/bin/sh\ncase \"$*\" in 'state push'*) ulimit -f 2 ;; esac\nexec terraform \"$@\"\n")
	s.stops(1, diag.CodeTerraform, "import", "--yes", "--terraform", s.path("../limited")).finding(diag.CodeTerraform, "disk is full")

	s.write(stateFile, `{"version": 4, "terraf`)
	restore := commandsIn(s.stops(1, diag.CodeTerraform, "plan").finding(diag.CodeTerraform, ".backup").Fix)[0]
	equal(t, "the status of "+restore, s.finish(s.command("sh", "-c", restore)).status, 0)
	equal(t, "the lineage", s.state().Lineage, "kept")
}

func TestOlderReportDoesNotOutliveOneThatCannotBeWritten(t *testing.T) {
	t.Parallel()
	s := offline(t)
	s.write("report.json", `{"result": "ok"}`)
	o := s.finish(s.command("/bin/sh", "-c", `ulimit -f 0 && "$0" plan --offline --report report.json`, binary))
	equal(t, "the status", o.status, 1)
	contains(t, o.stderr, "disk is full")
	equal(t, "the report exists", s.exists("report.json"), false)
}

func TestReaderThatLeaves(t *testing.T) {
	t.Parallel()
	s := fixture(t).volumesOnly()
	s.finish(s.command("sh", "-c", `"$0" import --yes --report report.json 2>&1 | head -4`, binary))
	contains(t, s.read("report.json"), `"state_written": true`, `"result": "ok"`)
	s.requireNoWorkingCopies()
}

func TestLongVolumesWhoseTagsAreIgnored(t *testing.T) {
	t.Parallel()
	s := fixture(t).volumesOnly()
	s.replace("kubernetes.tf", "#provider", `ignore_tags { key_prefixes = ["k8s.io/"] }`)
	s.replace("kubernetes.tf", `(availability_zone .*)`, "$1\n  lifecycle { ignore_changes = [tags] }")
	s.ok("import", "--yes")
	equal(t, "the state has an etcd tag", strings.Contains(s.read(stateFile), "k8s.io/etcd"), false)

	s.remove(tfconfig.OverrideFile)
	s.set(etcdMain, "size", "30")
	s.undeclare(etcdEvents)
	s.stops(2, diag.CodeEtcdUpdate, "check", "--allow", "destroy:"+etcdEvents).finding(diag.CodeEtcdDestroy)

	s.set(etcdMain, "size", "10")
	s.write("own.tf", "removed {\n from = "+etcdEvents+"\n lifecycle { destroy = false }\n}\n"+`
resource "terraform_data" "later" {}
resource "aws_ebs_volume" "new" {
  availability_zone = "eu-west-1a"
  size              = 20
  tags              = { "k8s.io/etcd/main" = "c/a,b,c", Owner = terraform_data.later.id }
}
action "aws_ec2_stop_instance" "stop" {
  config { instance_id = "i-0123456789abcdef0" }
}
resource "terraform_data" "trigger" {
  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.aws_ec2_stop_instance.stop]
    }
  }
}`)
	s.terraform("plan", "-out=tfplan")
	elsewhere := offline(t)
	elsewhere.remove("kubernetes.tf")
	elsewhere.judge(2, s.terraform("show", "-json", "tfplan"), "--allow", "etcd-update:"+etcdMain).requireFindings(
		"error etcd-shrink "+etcdMain, "error etcd-forget "+etcdEvents, "error etcd-create aws_ebs_volume.new",
		"error action action.aws_ec2_stop_instance.stop", "warning unused-allow")
}

func TestTerraformsErrorsHoldNoSecret(t *testing.T) {
	t.Parallel()
	const secret = "hunter2-hunter2"
	requireHidden := func(s *site, status int, code diag.Code, args ...string) {
		t.Helper()
		o := s.stops(status, code, args...)
		text := o.stdout + o.stderr + string(must(json.Marshal(o.Report))(t))
		if strings.Contains(text, secret) || strings.Contains(text, `\x1b`) {
			t.Errorf("%v:\n%s", args, text)
		}
		s.requireNoWorkingCopies()
	}

	s := fixture(t).volumesOnly()
	s.write("own.tf", `variable "token" {
  sensitive = true
  validation {
    condition     = length(var.token) < 4
    error_message = "It is too long."
  }
}`)
	s.setenv("TF_VAR_token=" + secret)
	requireHidden(s, 1, diag.CodeTerraform, "check")

	broken := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer broken.Close()
	s = fixture(t).volumesOnly()
	s.write("backend.tf", "terraform {\n  backend \"http\" {}\n}\n")
	settings := fmt.Sprintf(`{"address": "%s/state?token=%s", "retry_max": 0}`, broken.URL, secret)
	requireHidden(s, 1, diag.CodeTerraform, "plan", "--backend-config", "address="+broken.URL+"/state?token="+secret, "--backend-config", "retry_max=0")
	s.write(".terraform/terraform.tfstate", `{"version": 3, "backend": {"type": "http", "config": `+settings+`}}`)
	requireHidden(s, 1, diag.CodeTerraform, "plan")
}

func TestCheckoutWithCRLF(t *testing.T) {
	t.Parallel()
	s := fixture(t)
	git := func(script string) {
		t.Helper()
		if o := s.finish(s.command("sh", "-ec", script)); o.status != 0 {
			t.Fatal(o.stderr)
		}
	}
	const checkOut = "rm -r data && git -c core.autocrlf=true checkout -q data"
	git("git init -q && git add data && " + checkOut)
	fix := s.stops(2, diag.CodeAlteredData, "import", "--yes").finding(diag.CodeAlteredData, "CRLF", ".gitattributes").Fix

	s.write(".gitattributes", fix[0].Verbatim()[0])
	git(checkOut)
	s.ok("plan")
}
