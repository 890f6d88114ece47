package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// adoptedVolumes is the fixture's two etcd volumes after `import`.
func adoptedVolumes(t *testing.T) *site {
	t.Helper()
	return adoptedOnce(t, "the adopted volumes", func() *site { return fixture(t).volumesOnly() })
}

// serveHCP answers as HCP Terraform does for a workspace with remote runs. It fails the test on any write.
func serveHCP(t *testing.T, state string) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		const workspace = `{"id": "ws-1", "type": "workspaces", "attributes": {"name": "prod", "operations": true,
			"execution-mode": "remote", "terraform-version": "latest", "tag-names": ["kops"]}}`
		answers := map[string]string{
			"/api/v2/ping": "",
			"/api/v2/organizations/example/entitlement-set": `{"data": {"id": "1", "type": "entitlement-sets", "attributes": {"operations": true}}}`,
			"/api/v2/organizations/example/workspaces/prod": `{"data": ` + workspace + `}`,
			"/api/v2/organizations/example/workspaces":      `{"data": [` + workspace + `], "meta": {"pagination": {"current-page": 1, "total-pages": 1}}}`,
			"/api/v2/workspaces/ws-1/current-state-version": `{"data": {"id": "sv-1", "type": "state-versions", "attributes": {"hosted-state-download-url": "http://` + r.Host + `/state"}}}`,
			"/state": state,
		}
		w.Header().Set("Tfp-Api-Version", "2.6")
		answer, isKnown := answers[r.URL.Path]
		if r.Method != http.MethodGet {
			t.Errorf("HCP Terraform got %s %s", r.Method, r.URL)
		}
		if !isKnown {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, answer)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestHCPTerraformInAFreshCheckout(t *testing.T) {
	t.Parallel()
	s := adoptedVolumes(t)
	s.write("../terraformrc", installFrom(mirror(t, "current"))+fmt.Sprintf(`host "localhost" { services = { "tfe.v2" = "%s/api/v2/" } }`, serveHCP(t, s.read(stateFile))))
	s.setenv("TF_CLI_CONFIG_FILE="+s.path("../terraformrc"), "TF_TOKEN_localhost=test")
	s.write("cloud.tf", `terraform {
  cloud {
    hostname     = "localhost"
    organization = "example"
    workspaces { name = "prod" }
  }
}`)
	s.remove(stateFile)
	s.remove(".terraform")

	quiet := s.ok("check")
	equal(t, "the workspace", quiet.Target.Workspace, "prod")
	equal(t, "to add", quiet.Plan.Add, 0)
	contains(t, strings.Join(quiet.Skipped, ""), "the workspace's own variables")
	s.stops(2, diag.CodeUnsafeBackend, "import", "--yes").finding(diag.CodeUnsafeBackend, "emit blocks")

	s.remove(".terraform/terraform.tfstate")
	s.remove(".terraform/environment")
	s.replace("kubernetes.tf", `"a-etcd-main-demo`, `"ebs-a-etcd-main-demo`)
	s.ok("emit", "blocks")
	contains(t, s.read(tfconfig.BlocksFile), "moved {", etcdMain)
}

func TestLongWhatOnlyOpenTofuTakes(t *testing.T) {
	t.Parallel()
	s := fixture(t).volumesOnly()
	s.replace("kubernetes.tf", `provider "aws" \{[^}]*\}\n`, "")
	s.write("kops/kubernetes.tf", s.read("kubernetes.tf"))
	s.remove("kubernetes.tf")
	s.remove(".terraform.lock.hcl")
	s.write("main.tf", `
variable "stage" {}
variable "module" { default = "./kops" }
variable "regions" { type = map(string) }
locals { state = "../${var.stage}.tfstate" }
terraform {
  backend "local" { path = local.state }
}
provider "aws" {
  alias    = "in"
  for_each = var.regions
  region   = each.value
}
module "kops" {
  source    = var.module
  providers = { aws = aws.in["main"] }
}
resource "aws_vpc" "off" {
  provider = aws.in["main"]
  lifecycle { enabled = false }
}`)
	s.program = "tofu"
	s.setenv(`TF_VAR_regions={ away = "us-west-2", main = "eu-west-1" }`)
	flags := []string{"--terraform", "tofu", "--var", "stage=prod"}

	o := s.ok(append([]string{"import", "--yes"}, flags...)...)
	equal(t, "resources", len(o.Resources), 2)
	equal(t, "the state's place", o.Target.State, "../prod.tfstate")
	s.setenv("TF_VAR_stage=prod")
	s.requireNoChanges()

	s.write("encryption.tf", `terraform {
  encryption {
    key_provider "pbkdf2" "key" { passphrase = "the passphrase of ${var.stage}" }
    method "aes_gcm" "new" { keys = key_provider.pbkdf2.key }
    method "unencrypted" "old" {}
    state {
      method = method.aes_gcm.new
      fallback { method = method.unencrypted.old }
    }
    plan { method = method.aes_gcm.new }
  }
}`)
	s.terraform("apply", "-refresh-only", "-auto-approve")
	contains(t, s.read("../prod.tfstate"), "encrypted_data")
	s.stops(2, diag.CodeUnsafeBackend, append([]string{"import", "--yes"}, flags...)...).finding(diag.CodeUnsafeBackend, "encrypted")
	s.replace("kops/kubernetes.tf", `(size +=) 20`, "$1 30")
	s.stops(2, diag.CodeEtcdUpdate, append([]string{"check"}, flags...)...)
}

func TestLongProviderThatOnlyTheStateNames(t *testing.T) {
	t.Parallel()
	s := adoptedVolumes(t)
	// The lab has one provider, which here goes by a second name too.
	installed := must(filepath.Glob(filepath.Join(mirror(t, "current"), "*terraform*/hashicorp/aws")))(t)[0]
	registry := filepath.Base(filepath.Dir(filepath.Dir(installed)))
	for _, namespace := range []string{"hashicorp", "example"} {
		noError(t, os.MkdirAll(s.path(filepath.Join("../mirror", registry, namespace)), 0o755))
		s.sh(0, fmt.Sprintf("cp -Rs %s ../mirror/%s/%s/", installed, registry, namespace))
	}
	s.write("../terraformrc", installFrom(s.path("../mirror")))
	s.setenv("TF_CLI_CONFIG_FILE="+s.path("../terraformrc"), "AWS_REGION=eu-west-1")
	s.editState(func(st *state) {
		events := st.resource(etcdEvents)
		st.Resources = append(st.Resources, stateResource{
			Mode: "managed", Type: "aws_ebs_encryption_by_default", Name: "old", Provider: strings.Replace(events.Provider, "hashicorp", "example", 1),
			Instances: instanceOf(`{"id": "1", "enabled": false}`),
		})
	})

	equal(t, "what is destroyed", s.stops(2, diag.CodeDestroy, "check").finding(diag.CodeDestroy).Address.Name, "old")
	s.remove(".terraform")
	s.ok("plan", "--forget", "*")
	contains(t, s.read(".terraform.lock.hcl"), "example/aws", "hashicorp/aws")
}

func TestLongVersionManagerPicksOneVersionThroughout(t *testing.T) {
	t.Parallel()
	s := fixture(t).volumesOnly()
	s.write("versions.tf", `terraform { required_version = "1.15.5" }`)
	s.write(".terraform-version", "1.15.5")
	s.write("../manager", "#!/bin/sh\ngrep -qs required_version *.tf *.tf.json && test -f .terraform-version && exec terraform \"$@\"\necho \"no version in $PWD\" >&2; exit 1")
	s.write("../by-path", "#!/bin/sh\ncase \"$* $PWD\" in 'version '*mirror-*) echo 'Terraform v1.99.0'; exit ;; esac\nexec terraform \"$@\"")

	s.stops(1, diag.CodeNoTerraform, "import", "--yes", "--terraform", "../by-path").finding(diag.CodeNoTerraform, "1.99.0 in the working copy")
	equal(t, "state_written", s.ok("import", "--yes", "--terraform", "../manager").StateWritten, true)
}

func TestLongOwnImportBlocksGoIntoTheSameWrite(t *testing.T) {
	t.Parallel()
	s := ownFixture(t).volumesOnly()
	s.aws(`for name in "ab": client("logs").create_log_group(logGroupName="/demo/" + name)`)
	s.write("own.tf", `
locals { groups = toset(["a", "b"]) }
resource "aws_cloudwatch_log_group" "own" {
  for_each = local.groups
  name     = "/demo/${each.key}"
}
import {
  for_each = local.groups
  to       = aws_cloudwatch_log_group.own[each.key]
  id       = "/demo/${each.key}"
}`)
	program, runs := s.logged()

	o := s.ok("import", "--yes", "--terraform", program)
	equal(t, "status", o.resource(`aws_cloudwatch_log_group.own["b"]`).Status, match.StatusImport)
	equal(t, "pushes", len(runs("state push")), 1)
	equal(t, "in the state", s.state().ids()[`aws_cloudwatch_log_group.own["b"]`], "/demo/b")
	equal(t, "the plan has no changes", s.requireAdopted().noChanges, true)
}

func TestTofuFilesAreReadWithoutRunningOpenTofu(t *testing.T) {
	t.Parallel()
	s := fixture(t).volumesOnly()
	s.program = "tofu"
	s.write("kubernetes.tofu", s.read("kubernetes.tf"))
	s.remove("kubernetes.tf")
	s.ok("import", "--yes", "--terraform", "tofu")
	s.sh(0, "tofu plan -out=plan && tofu show -json plan >plan.json")

	// Terraform is on PATH too, and nothing names OpenTofu.
	equal(t, "findings", len(s.ok("check", "--plan-json", "plan.json").Findings), 0)
	equal(t, "declared resources", len(s.ok("plan", "--offline").Resources), 2)
	equal(t, "findings", len(s.ok("pins", "--offline").Findings), 0)
}
