package e2e

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

func TestAdoptFromNothing(t *testing.T) {
	t.Parallel()
	l := commonLab(t, lab.Cluster{})
	s := newSite(t, l, l.Config)
	generated := s.read("kubernetes.tf")

	before := s.stops(2, diag.CodeDuplicate, "check")
	equal(t, "findings before adoption", len(before.Findings), fixtureSize)
	preview := s.ok("plan")
	equal(t, "mapped by plan", preview.count(match.StatusImport), fixtureSize)
	equal(t, "a state exists after plan", s.exists(stateFile), false)

	adopted := s.ok("import", "--yes")
	equal(t, "state_written", adopted.StateWritten, true)
	equal(t, "target", adopted.Target, report.Target{
		Cluster: "demo.example.com", Account: "123456789012", Region: "eu-west-1", Backend: "local", Workspace: "default", State: stateFile,
	})
	plan := s.requireAdopted()
	equal(t, "the report's count of updates", adopted.Plan.Change, plan.Change)
	equal(t, "templates that get a new version", plan.updatedTemplates(), "")
	equal(t, "foreseen updates", len(preview.PredictedUpdates), plan.Change)
	for _, change := range preview.PredictedUpdates {
		equal(t, "foreseen of "+change.Address.String(), plan.actions[change.Address.String()], "update")
	}
	equal(t, "a third plan was needed", strings.Contains(adopted.stderr, "Proving it again"), false)
	equal(t, "in the state", len(s.state().ids()), fixtureSize)
	equal(t, "kubernetes.tf", s.read("kubernetes.tf"), generated)
	equal(t, "the backup's mode", must(os.Stat(s.path(adopted.Backup)))(t).Mode().Perm(), 0o600)
	equal(t, "guards", strings.Count(s.read(tfconfig.OverrideFile), "prevent_destroy = true"), 4)
	requireLeftOut(t, s, adopted, "aws_ebs_volume", "aws_elb", "aws_security_group")
	requirePolicyCovers(t, l)

	first := s.read(stateFile)
	again := s.ok("import", "--yes")
	equal(t, "the state after a second import", s.read(stateFile), first)
	equal(t, "state_written", again.StateWritten, false)
	equal(t, "in_state", again.count(match.StatusInState), fixtureSize)

	after := s.ok("check")
	for _, text := range []string{adopted.stdout, after.stdout, string(must(json.Marshal(adopted.Report))(t))} {
		// The first is what Atlantis takes for a refusal.
		for _, secret := range []string{"fail", "kind: Cluster", "joining", "IyEvYmluL2Jhc2g", "ssh-ed25519", "BEGIN CERTIFICATE"} {
			if strings.Contains(strings.ReplaceAll(text, "ignore_failed", ""), secret) {
				t.Errorf("a report holds %q", secret)
			}
		}
	}
	s.requireNoWorkingCopies()
}

func requireLeftOut(t *testing.T, s *site, o outcome, types ...string) {
	t.Helper()
	var byKubernetes []string
	for _, object := range o.LeftOut {
		if strings.Contains(object.Reason, "made by Kubernetes") {
			byKubernetes = append(byKubernetes, object.Type)
		}
		for address, id := range s.state().ids() {
			if id == object.ID {
				t.Errorf("%s is left out, and in the state as %s", id, address)
			}
		}
	}
	equal(t, "left out", strings.Join(byKubernetes, " "), strings.Join(types, " "))
}

// requirePolicyCovers checks the documented policy against every call so far, ours and the provider's.
func requirePolicyCovers(t *testing.T, l *lab.Lab) {
	t.Helper()
	policy := documentedPolicy(t)
	for action := range must(l.Calls())(t).Calls {
		if !slices.Contains(policy, action) {
			t.Errorf("the IAM policy lacks %s", action)
		}
	}
}

func TestDryRunWritesNothing(t *testing.T) {
	t.Parallel()
	s := adoptedFixture(t)
	s.addOrphan()
	s.remove(tfconfig.OverrideFile)
	before := s.read(stateFile)

	o := s.ok("import", "--dry-run", "--forget", orphan)
	equal(t, "the state", s.read(stateFile), before)
	equal(t, "an override file exists", s.exists(tfconfig.OverrideFile), false)
	equal(t, "the backup", o.Backup, "")
	equal(t, "to destroy", o.Plan.Destroy, 0)
	s.stops(1, diag.CodeUsage, "import", "--forget", orphan).finding(diag.CodeUsage, "--yes")
}

func TestLongWhatDiffersIsNeverFilledIn(t *testing.T) {
	t.Parallel()
	s := ownFixture(t)
	key := s.read("data/public_key")
	s.write("data/public_key", "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f another\n")
	s.stops(2, diag.CodeKeyDiffers, "plan")
	s.stops(2, diag.CodeKeyDiffers, "import", "--yes").finding(diag.CodeKeyDiffers, "public_key", "SHA256:")

	s.write("data/public_key", strings.Replace(key, "fixture", "another comment on the same key", 1))
	s.write("data/kops-version.txt", "1.37.0")
	s.aws(`s3 = client("s3", "eu-central-1")
key = {"Bucket": "demo-state", "Key": "demo.example.com/cluster-completed.spec"}
s3.put_object(Body=s3.get_object(**key)["Body"].read().replace(b"demo", b"dem0"), ServerSideEncryption="AES256", **key)
s3.put_object_acl(Bucket="demo-oidc", Key="demo.example.com/.well-known/openid-configuration", ACL="private")`)

	o := s.ok("import", "--yes", "--pin", "all")
	o.finding(diag.CodeKopsVersion, "generated by 1.37.0, applied by 1.36.2", "Generate it again")
	o.finding(diag.CodeNotPinned, "really asks for something else")
	equal(t, "the content of an object that differs", s.state().attribute(spec, "content"), "null")
	equal(t, "an ACL that differs", s.state().attribute(discovery, "acl"), "null")
	plan := s.plan()
	equal(t, "changes", len(plan.actions), 3)
	for _, address := range []string{spec, discovery, "aws_s3_object.kops-version-txt"} {
		equal(t, address, plan.actions[address], "update")
	}
	s.requireNoWrites()
}

// The types that the fixture leaves out, as only older or unusual clusters have them, and values that older ones kept.
func TestLongRareTypesAndOldValues(t *testing.T) {
	t.Parallel()
	s := ownFixture(t)
	zone := s.aws(`vpc = ec2.describe_vpcs(Filters=[{"Name": "tag:Name", "Values": ["demo.example.com"]}])["Vpcs"][0]["VpcId"]
subnet = ec2.describe_subnets(Filters=[{"Name": "tag:Name", "Values": ["eu-west-1a.demo.example.com"]}])["Subnets"][0]["SubnetId"]
scaling = client("autoscaling")
for stamp in ("20200101000000", "20200202000000", "20200303000000"):
    scaling.create_launch_configuration(LaunchConfigurationName="old.demo.example.com-" + stamp, ImageId="ami-785db401", InstanceType="t3.medium")
scaling.create_auto_scaling_group(AutoScalingGroupName="old.demo.example.com", LaunchConfigurationName="old.demo.example.com-20200202000000", MinSize=0, MaxSize=1, VPCZoneIdentifier=subnet)
print(client("route53").create_hosted_zone(Name="internal.example.com", CallerReference="private", VPC={"VPCRegion": "eu-west-1", "VPCId": vpc},
                                           HostedZoneConfig={"PrivateZone": True, "Comment": "private"})["HostedZone"]["Id"])`)
	s.write("rare.tf", `
resource "aws_launch_configuration" "old" {
  enable_monitoring = false
  image_id          = "ami-785db401"
  instance_type     = "t3.medium"
  name_prefix       = "old.demo.example.com-"
  lifecycle { create_before_destroy = true }
}
resource "aws_autoscaling_group" "old" {
  launch_configuration = aws_launch_configuration.old.id
  max_size             = 1
  min_size             = 0
  name                 = "old.demo.example.com"
  vpc_zone_identifier  = [aws_subnet.eu-west-1a-demo-example-com.id]
}
resource "aws_autoscaling_attachment" "old" {
  autoscaling_group_name = aws_autoscaling_group.old.id
  elb                    = aws_elb.bastion-demo-example-com.id
}
resource "aws_route53_zone_association" "internal" {
  vpc_id  = aws_vpc.demo-example-com.id
  zone_id = "`+zone+`"
}`)
	s.replace("kubernetes.tf", `"aws_s3_object" "cluster-completed-spec"`, `"aws_s3_bucket_object" "cluster-completed-spec"`)
	s.set("aws_elb.bastion-demo-example-com", "name", `"bastion-demo-renamed"`)
	s.set("aws_security_group.nodes-demo-example-com", "description", `"A newer description"`)

	refused := s.stops(2, diag.CodeReplace, "import", "--yes", "--pin", "none")
	contains(t, refused.stdout, "bastion-demo-example-com-7a8b9c", "bastion-demo-renamed", `"A newer`)
	o := s.ok("import", "--yes")
	equal(t, "the launch configuration", o.resource("aws_launch_configuration.old").ID, "old.demo.example.com-20200202000000")
	equal(t, "the attachment", o.resource("aws_autoscaling_attachment.old").Status, match.StatusUnsupported)
	o.finding(diag.CodeUnsupported, "no importer", "Let the first apply create it")

	plan := s.plan()
	equal(t, "to destroy", plan.Remove, 0)
	equal(t, "to add", plan.Add, 1)
	equal(t, "the attachment", plan.actions["aws_autoscaling_attachment.old"], "create")
	equal(t, "the old kind of object", plan.actions["aws_s3_bucket_object.cluster-completed-spec"], "")
	s.requireNoWrites()
	requirePolicyCovers(t, s.lab)
	for _, kind := range catalog.Kinds {
		if !slices.ContainsFunc(o.Resources, func(r match.Resource) bool { return r.Address.Type == kind.Type }) {
			t.Errorf("no test adopts %s; add one to testdata/cluster", kind.Type)
		}
	}
}
