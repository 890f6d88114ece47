package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
)

func TestDiagnoses(t *testing.T) {
	t.Parallel()
	expired := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		_, _ = io.WriteString(w, "<ErrorResponse><Error><Code>ExpiredToken</Code></Error></ErrorResponse>")
	}))
	defer expired.Close()

	for name, c := range map[string]struct {
		prepare  func(*site)
		code     diag.Code
		mentions []string
	}{
		"Terraform 0.11 syntax": {func(s *site) { s.replace("kubernetes.tf", `locals \{`, "locals = {") }, diag.CodeOldSyntax, []string{"0.11", "generate"}},
		"vpc = true under provider 6": {
			func(s *site) { s.replace("kubernetes.tf", `domain = "vpc"`, "vpc = true") }, diag.CodeProviderVersion, []string{"vpc = true", "~> 5.0"},
		},
		"a missing data file": {func(s *site) { s.remove("data/role_policy.json") }, diag.CodeMissingFile, []string{"data/role_policy.json", "kops-adopt generate"}},
		"another cloud": {func(s *site) {
			s.write("kubernetes.tf", "locals { cluster_name = \"a\" }\nresource \"google_compute_disk\" \"etcd\" {}\n")
		}, diag.CodeOtherCloud, []string{"Google Cloud", "AWS only"}},
		"no kOps resources":  {func(s *site) { s.write("kubernetes.tf", `resource "aws_vpc" "own" {}`) }, diag.CodeNoCluster, []string{"no kOps resources", "--dir"}},
		"an empty directory": {func(s *site) { s.remove("kubernetes.tf") }, diag.CodeNoCluster, []string{"--target=terraform"}},
		"a syntax error":     {func(s *site) { s.write("own.tf", "resource \"a\" {\n") }, diag.CodeBadConfig, []string{"Unclosed"}},
		"no Terraform":       {func(s *site) { s.setenv("PATH=" + s.t.TempDir()) }, diag.CodeNoTerraform, []string{"Install Terraform or OpenTofu"}},
		"no credentials": {
			func(s *site) { s.setenv("AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=") }, diag.CodeCredentials, []string{"no usable AWS credentials", "AWS_PROFILE"},
		},
		"expired credentials": {func(s *site) { s.setenv("AWS_ENDPOINT_URL=" + expired.URL) }, diag.CodeCredentials, []string{"expired", "Renew"}},
		"an unknown profile": {
			func(s *site) {
				s.replace("kubernetes.tf", `alias  = "files"`, "alias = \"files\"\nprofile = \"nobody\"")
			}, diag.CodeCredentials, []string{"aws.files", "nobody"},
		},
		"a variable with no value": {func(s *site) {
			s.write("variables.tf", `variable "region" {}`)
			s.replace("kubernetes.tf", `region = "eu-central-1"`, "region = var.region")
		}, diag.CodeBadConfig, []string{"--var region=VALUE"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := fixture(t)
			c.prepare(s)
			for _, command := range []string{"plan", "import --yes", "check"} {
				o := s.stops(1, c.code, strings.Fields(command)...)
				o.finding(c.code, c.mentions...)
				contains(t, o.stderr, "Fix: ")
			}
		})
	}
}

// kops-adopt checks the providers' checksums itself, to spare Terraform doing it three times.
func TestProviderWithAnotherChecksumIsNotRun(t *testing.T) {
	t.Parallel()
	s := fixture(t)
	s.replace(".terraform.lock.hcl", `"h1:[^"]*"`, `"h1:`+strings.Repeat("A", 43)+`="`)
	s.stops(1, diag.CodeTerraform, "import", "--yes").finding(diag.CodeTerraform, "checksums")
}

func TestPlanNeedsNoProviderOfOthers(t *testing.T) {
	t.Parallel()
	s := fixture(t)
	s.write("own.tf", `
provider "kubernetes" {
  alias = "cluster"
  host  = aws_lb.api-demo-example-com.dns_name
}
resource "kubernetes_namespace" "own" { provider = kubernetes.cluster }`)
	o := s.ok("plan") // the lab has no such provider to install
	o.finding(diag.CodeTerraform, "kubernetes")
	equal(t, "mapped", o.count(match.StatusImport), fixtureSize)
	equal(t, "the namespace", o.resource("kubernetes_namespace.own").Status, match.StatusUnsupported)
}

func TestVariableOfTheWrongType(t *testing.T) {
	t.Parallel()
	s := fixture(t).volumesOnly()
	s.write("variables.tf", `variable "size" { type = number }`)
	for _, command := range []string{"plan", "plan --offline", "import --yes", "check"} {
		o := s.stops(1, diag.CodeBadConfig, strings.Fields(command+" --var size=big")...)
		o.finding(diag.CodeBadConfig, "variable size", "a number is required")
	}

	s.write("variables.tf", "module \"own\" {\n  source = \"./own\"\n  size = \"big\"\n}")
	s.write("own/variables.tf", `variable "size" { type = number }`)
	s.stops(1, diag.CodeTerraform, "check").finding(diag.CodeTerraform, "a number is required")
}

func TestTerraformErrorQuotesNoUserData(t *testing.T) {
	t.Parallel()
	s := fixture(t).volumesOnly()
	s.write("script", "#!/bin/sh\nexport PASSWORD=SECRET\n")
	s.write("own.tf", "locals {\n  script = file(\"script\")\n  wrong = base64decode(local.script)\n}")
	o := s.stops(1, diag.CodeTerraform, "import", "--yes")
	message := o.finding(diag.CodeTerraform, "own.tf line 3", "failed to decode base64").Message
	equal(t, "a secret is in "+message, strings.Contains(message+o.stdout+o.stderr, "SECRET"), false)
}
