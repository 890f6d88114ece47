package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

func (o outcome) mapping() string { return string(must(json.Marshal(o.Resources))(o.t)) }

func TestLongFaults(t *testing.T) {
	t.Parallel()
	requireFaultsChangeNothing(t, ownFixture(t), "eu-west-1")
}

func requireFaultsChangeNothing(t *testing.T, s *site, region string) {
	t.Helper()
	clean := s.ok("plan")
	calls := must(s.lab.Calls())(t)

	noError(t, s.lab.SetFaults(lab.Faults{Burst: 1, PerSecond: 5}))
	equal(t, "the mapping under throttling", s.ok("plan").mapping(), clean.mapping())
	equal(t, "calls were throttled", must(s.lab.Calls())(t).Throttled > 0, true)

	noError(t, s.lab.SetFaults(lab.Faults{ShortPages: true}))
	equal(t, "the mapping from short pages", s.ok("plan").mapping(), clean.mapping())

	for _, action := range slices.Sorted(maps.Keys(calls.Calls)) {
		noError(t, s.lab.SetFaults(lab.Faults{Deny: []string{action}}))
		if action == "s3:GetObject" { // only the version check needs it
			o := s.ok("plan")
			equal(t, "the mapping with "+action+" denied", o.mapping(), clean.mapping())
			contains(t, strings.Join(o.Skipped, ""), "kops-version", action, "service control policy")
			continue
		}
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

// documentedGrants returns the policy of docs/iam.md as the emulator takes it: each "ACTION RESOURCE".
func documentedGrants(t *testing.T, stateStore, cluster, discoveryStore string) []string {
	t.Helper()
	return grantsIn(t, string(must(os.ReadFile("../../../docs/iam.md"))(t)), stateStore, cluster, discoveryStore)
}

// grantsIn reads the first policy of a text.
func grantsIn(t *testing.T, page, stateStore, cluster, discoveryStore string) []string {
	t.Helper()
	page = strings.NewReplacer("STATE_STORE", stateStore, "CLUSTER_NAME", cluster, "DISCOVERY_STORE", discoveryStore).Replace(page)
	_, document, _ := strings.Cut(page, "```json")
	var policy struct {
		Statement []struct{ Action, Resource []string }
	}
	noError(t, json.NewDecoder(strings.NewReader(document)).Decode(&policy))
	var grants []string
	for _, statement := range policy.Statement {
		for _, action := range statement.Action {
			for _, resource := range statement.Resource {
				grants = append(grants, action+" "+resource)
			}
		}
	}
	return grants
}

func fixtureGrants(t *testing.T) []string {
	t.Helper()
	return documentedGrants(t, "demo-state", "demo.example.com", "demo-oidc/demo.example.com")
}

// documentedPolicy returns the actions of docs/iam.md. The emulator takes a bare action as one on every resource.
func documentedPolicy(t *testing.T) []string {
	t.Helper()
	actions := fixtureGrants(t)
	for i, grant := range actions {
		actions[i], _, _ = strings.Cut(grant, " ")
	}
	return actions
}

func TestLongDocumentedPolicyReadsKopsFilesAndNoSecrets(t *testing.T) {
	t.Parallel()
	s := ownFixture(t)
	// readable lists the keys that the caller can get. One that is allowed and missing gives NoSuchKey.
	readable := func(keys ...string) string {
		return strings.Join(strings.Fields(s.aws(`s3 = client("s3", "eu-central-1")
for key in "`+strings.Join(keys, " ")+`".split():
    try: s3.get_object(Bucket="demo-state", Key=key)
    except s3.exceptions.NoSuchKey: print(key)
    except s3.exceptions.ClientError as e: assert e.response["Error"]["Code"] == "AccessDenied", e`)), " ")
	}

	// This state store has a prefix that a pattern such as */addons/* would take for kOps's folder.
	noError(t, s.lab.SetFaults(lab.Faults{AllowOnly: documentedGrants(t, "demo-state/addons", "c", "demo-state/addons")}))
	needed := []string{"addons/c/addons/a/b.yaml", "addons/c/backups/etcd/main/control/etcd-cluster-spec"}
	closed := []string{
		"addons/c/pki/private/kubernetes-ca/keyset.yaml", "addons/c/secrets/admin", "addons/c/secrets/manifests/a",
		"addons/c/backups/etcd/main/2026-01-01T00:00:00Z-000001/etcd.backup.gz", "addons/other/addons/a/b.yaml",
	}
	equal(t, "readable", readable(slices.Concat(needed, closed)...), strings.Join(needed, " "))

	noError(t, s.lab.SetFaults(lab.Faults{AllowOnly: documentedPolicy(t)}))
	equal(t, "readable with every action on *", readable(closed...), strings.Join(closed, " "))
	equal(t, "checks skipped with every action on *", len(s.ok("plan").Skipped), 0)

	noError(t, s.lab.SetFaults(lab.Faults{AllowOnly: fixtureGrants(t)}))
	equal(t, "checks skipped by import", len(s.ok("import", "--yes", "--pin", "all").Skipped), 0)
	checked := s.ok("check")
	equal(t, "checks skipped by check", len(checked.Skipped), 0)
	equal(t, "changes", len(checked.Plan.Changes), 0)
}

func TestLongDocumentedPolicyIsEnough(t *testing.T) {
	t.Parallel()
	s := ownFixture(t)
	s.aws(`ec2.create_launch_template_version(LaunchTemplateName="nodes.demo.example.com", LaunchTemplateData=ec2.describe_launch_template_versions(
    LaunchTemplateName="nodes.demo.example.com")["LaunchTemplateVersions"][0]["LaunchTemplateData"] | {"CreditSpecification": {"CpuCredits": "standard"}})
s3 = client("s3", "eu-central-1")
key = {"Bucket": "demo-state", "Key": "demo.example.com/cluster-completed.spec"}
s3.put_object(Body=s3.get_object(**key)["Body"].read(), ServerSideEncryption="aws:kms", SSEKMSKeyId=client("kms", "eu-central-1").create_key()["KeyMetadata"]["Arn"], **key)
s3.put_bucket_ownership_controls(Bucket="demo-oidc", OwnershipControls={"Rules": [{"ObjectOwnership": "BucketOwnerEnforced"}]})`)
	s.set(template, "instance_type", `"t3.medium"`+"\n  credit_specification { cpu_credits = \"standard\" }")
	s.set(spec, "server_side_encryption", "null")
	s.set(discovery, "acl", `""`) // as kOps 1.30.0 writes it for a bucket without ACLs
	noError(t, s.lab.SetFaults(lab.Faults{AllowOnly: fixtureGrants(t), Deny: []string{"s3:GetObjectAcl"}, Burst: 10, PerSecond: 20}))

	s.ok("plan")
	o := s.ok("import", "--yes", "--pin", "all")
	equal(t, "skipped checks: the spec's content, and the need that rests on it", len(o.Skipped), 2)
	contains(t, o.Skipped[0], "s3:GetObject", "kms:Decrypt because no identity-based policy allows")
	equal(t, "the content that could not be read", s.state().attribute(spec, "content"), "null")
	contains(t, strings.Join(s.ok("check").Skipped, ""), "kops-version", "drift", "kms:Decrypt")
	equal(t, "the plan", fmt.Sprint(s.plan().actions), fmt.Sprint(map[string]string{spec: "update"}))
	s.requireNoWrites()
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
