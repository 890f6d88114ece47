package e2e

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/lab"
	"github.com/kops-adopt/kops-adopt/internal/match"
)

func (o outcome) mapping() string { return string(must(json.Marshal(o.Resources))(o.t)) }

func TestFaults(t *testing.T) {
	t.Parallel()
	requireFaultsChangeNothing(t, ownFixture(t), "eu-west-1")
}

func requireFaultsChangeNothing(t *testing.T, s *site, region string) {
	t.Helper()
	clean := s.ok("plan")
	calls := must(s.lab.Calls())(t)

	noError(t, s.lab.SetFaults(lab.Faults{Burst: 1, PerSecond: 5}))
	equal(t, "the mapping under throttling", s.ok("plan").mapping(), clean.mapping())

	for _, action := range slices.Sorted(maps.Keys(calls.Calls)) {
		noError(t, s.lab.SetFaults(lab.Faults{Deny: []string{action}}))
		o := s.stops(1, diag.CodeUnknown, "import", "--yes")
		o.finding(diag.CodeUnknown, action)
		contains(t, o.stderr, action)
		equal(t, "absent with "+action+" denied", o.count(match.StatusAbsent), 0)
		for _, resource := range o.Resources {
			if resource.Status != match.StatusUnknown {
				equal(t, resource.Address.String()+" with "+action+" denied", resource.ID, clean.resource(resource.Address.String()).ID)
			}
		}
	}

	noError(t, s.lab.SetFaults(lab.Faults{}))
	noError(t, s.lab.AddVolumes(region, 10_000))
	noError(t, s.lab.ResetCalls())
	equal(t, "the mapping among unrelated volumes", s.ok("plan").mapping(), clean.mapping())
	equal(t, "calls among unrelated volumes", must(s.lab.Calls())(t).Total, calls.Total)
}

func TestDeniedEvidenceFillsNothingIn(t *testing.T) {
	t.Parallel()
	s := ownFixture(t)
	noError(t, s.lab.SetFaults(lab.Faults{Deny: []string{"s3:GetObjectAcl"}}))
	s.stops(1, diag.CodeUnknown, "import", "--yes").finding(diag.CodeUnknown, "s3:GetObjectAcl")
}

func TestEachProviderBlockIsItsOwnIdentity(t *testing.T) {
	t.Parallel()
	s := ownFixture(t)
	want := s.ok("plan").mapping()
	keys := func() map[string][]string {
		defer func() { noError(t, s.lab.ResetCalls()) }()
		return must(s.lab.Calls())(t).Keys
	}
	keys()

	// A profile on one block, from a file that the block names; and the other's region from the environment.
	s.write("aws.config", "[profile files]\nregion = eu-central-1\naws_access_key_id = FILES\naws_secret_access_key = secret\n")
	s.replace("kubernetes.tf", `region = "eu-central-1"`, "profile = \"files\"\n  shared_config_files = [\"aws.config\"]")
	s.replace("kubernetes.tf", `provider "aws" \{\n  region = "eu-west-1"`, "provider \"aws\" {\n  #main")
	s.setenv("AWS_REGION=eu-west-1")
	equal(t, "the mapping", s.ok("plan").mapping(), want)
	used := keys()
	equal(t, "called as the profile", strings.Join(used["FILES"], " "), "s3 sts")
	equal(t, "S3 was called as the environment", slices.Contains(used["test"], "s3"), false)

	// An assumed role.
	s.replace("kubernetes.tf", "#main", "assume_role { role_arn = \"arn:aws:iam::123456789012:role/terraform\" }\n  #main")
	o := s.ok("plan")
	equal(t, "the mapping", o.mapping(), want)
	o.finding(diag.CodeIdentityDiffers, "assumed-role/terraform", "aws.files")
	equal(t, "called as the environment", strings.Join(keys()["test"], " "), "sts")

	// An endpoint: this one is another emulator's.
	other := commonLab(t, lab.Cluster{})
	s.replace("kubernetes.tf", "#main", "endpoints { ec2 = \""+other.Endpoint+"\" }\n  #main")
	s.replace("kubernetes.tf", `assume_role \{.*`, "")
	equal(t, "the volume is the other emulator's", s.ok("plan").resource(etcdMain).ID, fixture(t).ok("plan").resource(etcdMain).ID)

	s.replace("kubernetes.tf", "#main", `allowed_account_ids = ["210987654321"]`)
	s.stops(2, diag.CodeUnexpectedTarget, "plan")
}
