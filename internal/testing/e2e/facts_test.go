package e2e

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/aws/discover"
	"github.com/kops-adopt/kops-adopt/internal/files"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
	"github.com/kops-adopt/kops-adopt/internal/workspace/facts"
)

// rollGroup stands in for kOps's rolling update: AWS replaces each instance by one of the group's present version.
func (s *site) rollGroup(name string) {
	s.t.Helper()
	s.aws(fmt.Sprintf(`scaling = client("autoscaling")
for instance in scaling.describe_auto_scaling_groups(AutoScalingGroupNames=[%q])["AutoScalingGroups"][0]["Instances"]:
    scaling.terminate_instance_in_auto_scaling_group(InstanceId=instance["InstanceId"], ShouldDecrementDesiredCapacity=False)`,
		name))
}

// toLab leads the clients of this process to a lab, and keeps them from the machine's own AWS settings.
type toLab struct {
	*discover.Cloud
	endpoint string
}

func (c toLab) Identify(ctx context.Context, provider cloud.Provider) (cloud.Identity, error) {
	provider.AccessKey, provider.SecretKey, provider.S3PathStyle = "test", "test", true
	provider.ConfigFiles, provider.CredentialsFiles = []string{os.DevNull}, []string{os.DevNull}
	for service := range strings.FieldsSeq("autoscaling ec2 elb elbv2 events iam kms route53 s3 sqs sts") {
		provider.Endpoints[service] = c.endpoint
	}
	return c.Cloud.Identify(ctx, provider)
}

// matched returns a workspace that has asked AWS what matching does. The lab's counts start from there.
func (s *site) matched() workspace.Workspace {
	s.t.Helper()
	sources := must(workspace.ReadSources(s.t.Context(), files.Dir(s.dir), config.Options{Dir: s.dir}))(s.t)
	w := workspace.Workspace{Sources: sources, AWS: workspace.NewAWS(toLab{discover.New(), s.lab.Endpoint}, sources.Config)}
	w.Match(s.t.Context(), nil, match.Choices{})
	noError(s.t, s.lab.ResetCalls())
	return w
}

func TestFactsAreReadFromAWS(t *testing.T) {
	t.Parallel()
	const (
		controlPlane = "control-plane.masters.demo.example.com"
		policy       = "arn:aws:iam::123456789012:policy/platform/logging"
	)
	s := ownFixture(t)
	key := s.aws(`kms = client("kms")
key = kms.create_key()["KeyMetadata"]
kms.schedule_key_deletion(KeyId=key["KeyId"], PendingWindowInDays=7)
print(key["Arn"])`)
	s.write("more.tf", `resource "aws_ebs_volume" "more" {
  availability_zone = "eu-west-1a"
  encrypted         = true
  kms_key_id        = "`+key+`"
  size              = 1
  tags              = { KubernetesCluster = "demo.example.com", "k8s.io/etcd/more" = "a/a" }
}`)
	s.set("aws_launch_template.nodes-demo-example-com", "image_id", `"ami-00000000"`)
	s.replace("kubernetes.tf", `"t3.medium"`, `"t3.typo"`)
	s.terraform("plan", "-out=plan")
	plan := must(tfplan.Parse([]byte(s.tryTerraform("show", "-json", "plan").stdout)))(t)

	w := s.matched()
	facts.Prefetch(t.Context(), w, facts.Expected(w))
	ahead := must(s.lab.Calls())(t)
	equal(t, "calls", fmt.Sprint(ahead.Calls), "map[ec2:DescribeImages:1 ec2:DescribeInstanceTypeOfferings:1 "+
		"ec2:DescribeInstanceTypes:1 ec2:DescribeInstances:1 ec2:DescribeLaunchTemplateVersions:1 iam:GetPolicy:1 iam:GetPolicyVersion:1 kms:DescribeKey:1]")
	quiet, failures := facts.Read(t.Context(), w, plan)
	equal(t, "calls after the plan", must(s.lab.Calls())(t).Total, ahead.Total)
	equal(t, "failures", fmt.Sprint(failures), "[]")
	equal(t, "the image", quiet.Images["ami-785db401"].Architecture, "x86_64")
	equal(t, "the missing image", quiet.Images["ami-00000000"], cloud.Image{})
	equal(t, "an override", fmt.Sprint(quiet.Types["t3.large"]), "{[x86_64] [eu-west-1a eu-west-1b eu-west-1c]}")
	unknown, wasAsked := quiet.Types["t3.typo"]
	equal(t, "the unknown type", fmt.Sprint(wasAsked, unknown), "true {[] []}")
	equal(t, "keys", fmt.Sprint(quiet.Keys), "map["+key+":false]")
	equal(t, "the policy", strings.TrimSpace(quiet.Policies[policy]), strings.TrimSpace(s.read("data/role_policy.json")))
	equal(t, "outdated at first", quiet.Instances[controlPlane][0].IsOutdated, false)

	s.aws(`ec2.create_launch_template_version(LaunchTemplateName="` + controlPlane + `",
    LaunchTemplateData={"ImageId": "ami-785db401", "InstanceType": "t3.large", "UserData": "bmV3"})`)
	noError(t, s.lab.SetFaults(lab.Faults{AllowOnly: fixtureGrants(t), ShortPages: true}))
	pending, failures := facts.Read(t.Context(), s.matched(), plan)
	equal(t, "failures under the documented policy", fmt.Sprint(failures), "[]")
	equal(t, "in short pages", fmt.Sprint(pending.Images, pending.Types), fmt.Sprint(quiet.Images, quiet.Types))
	want := quiet.Instances[controlPlane][0]
	want.IsOutdated, want.UserData = true, s.read("data/user_data-control-plane")
	equal(t, "before the roll", pending.Instances[controlPlane][0], want)

	denied := []string{"ec2:DescribeInstanceTypeOfferings", "iam:GetPolicy", "kms:DescribeKey"}
	noError(t, s.lab.SetFaults(lab.Faults{Deny: denied}))
	s.rollGroup(controlPlane)
	rolled, failures := facts.Read(t.Context(), s.matched(), plan)
	contains(t, fmt.Sprint(failures), denied...)
	equal(t, "facts that were denied", len(rolled.Types)+len(rolled.Policies)+len(rolled.Keys), 0)
	equal(t, "instances after the roll", len(rolled.Instances[controlPlane]), 2)
	equal(t, "the version after the roll", rolled.Instances[controlPlane][0].TemplateVersion, "2")
	equal(t, "outdated after the roll", rolled.Instances[controlPlane][0].IsOutdated, false)
}
