package e2e

import (
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// savedPlan is the JSON of Terraform's plan, for a state that is fresh.
func (s *site) savedPlan() string {
	s.t.Helper()
	s.terraform("plan", "-refresh=false", "-out=tfplan")
	defer s.remove("tfplan")
	return s.terraform("show", "-json", "tfplan")
}

func lastLine(text string) string {
	return text[strings.LastIndex(strings.TrimSuffix(text, "\n"), "\n")+1:]
}

func TestLongWhatWasDoneOutsideTerraform(t *testing.T) {
	t.Parallel()
	s := ownFixture(t)
	s.aws(`client("autoscaling").update_auto_scaling_group(AutoScalingGroupName="nodes.demo.example.com", MaxSize=2)`)
	s.set(nodes, "max_size", "2")
	s.ok("import", "--yes", "--pin", "all")

	// What a running cluster does by itself, and a rule that admits only the cluster's own network.
	const admit = `
def admit(port, cidr):
    group = ec2.describe_security_groups(Filters=[{"Name": "group-name", "Values": ["nodes.demo.example.com"]}])["SecurityGroups"][0]["GroupId"]
    ec2.authorize_security_group_ingress(GroupId=group, IpPermissions=[{"IpProtocol": "tcp", "FromPort": port, "ToPort": port, "IpRanges": [{"CidrIp": cidr}]}])
scaling, s3 = client("autoscaling"), client("s3", "eu-central-1")
put = lambda key, body: s3.put_object(Bucket="demo-state", Key="demo.example.com/" + key, Body=body, ServerSideEncryption="AES256")
`
	s.aws(admit + `admit(30080, "172.20.0.0/16")
scaling.set_desired_capacity(AutoScalingGroupName="nodes.demo.example.com", DesiredCapacity=2)
put("kops-version.txt", s3.get_object(Bucket="demo-state", Key="demo.example.com/kops-version.txt")["Body"].read())`)
	quiet := s.ok("check")
	quiet.requireFindings()
	contains(t, quiet.stdout, "Passed: 0 to add, 0 to change, 0 to destroy.\n")

	s.aws(admit + `admit(2380, "0.0.0.0/0")
scaling.update_auto_scaling_group(AutoScalingGroupName="nodes.demo.example.com", MaxSize=12, DesiredCapacity=9)
scaling.delete_lifecycle_hook(AutoScalingGroupName="nodes.demo.example.com", LifecycleHookName="nodes-NTHLifecycleHook")
scaling.create_auto_scaling_group(AutoScalingGroupName="spare.demo.example.com", MinSize=0, MaxSize=1, AvailabilityZones=["eu-west-1a"],
    LaunchTemplate={"LaunchTemplateName": "nodes.demo.example.com", "Version": "1"}, Tags=[
        {"Key": "KubernetesCluster", "Value": "demo.example.com"}, {"Key": "kubernetes.io/cluster/demo.example.com", "Value": "owned"}])
client("iam").put_role_policy(RoleName="nodes.demo.example.com", PolicyName="by-hand",
    PolicyDocument='{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:*", "Resource": "*"}]}')
put("cluster-completed.spec", "rewritten")
put("kops-version.txt", "1.37.0")`)
	s.set(template, "instance_type", `"t3.large"`) // the pull request's own change
	s.replace(tfconfig.OverrideFile, `(?s)(a-etcd-main-demo-example-com" \{.*?)prevent_destroy = true`, "${1}prevent_destroy = false")

	o := s.ok("check")
	o.requireFindings(
		"warning drift "+nodes, "warning drift "+hook, "warning scale-down "+nodes, "note rolling-update "+template,
		"warning unmanaged", "warning unmanaged aws_iam_role.nodes-demo-example-com", "warning unmanaged aws_security_group.nodes-demo-example-com",
		"warning unmanaged "+spec, "warning kops-version aws_s3_object.kops-version-txt", "warning unguarded "+etcdMain)
	o.finding(diag.CodeDrift, "outside Terraform: max_size from 2 to 12", "overrides that: max_size from 12 to 2")
	o.finding(diag.CodeScaleDown, "9 instances", "terminates 7")
	o.finding(diag.CodeKopsVersion, "1.36.2 then, 1.37.0 now")
	s.requireNoWrites()
}

func TestPolicyFileAndFlags(t *testing.T) {
	t.Parallel()
	plans, s := plansOf(t, "terraform"), offline(t)
	refused := s.judge(2, plans.allowable)
	s.write("../base.hcl", "")
	s.write(allow.FileName, "\ufeff"+strings.ReplaceAll(refused.SuggestedPolicy, "\n", "\r\n"))
	contains(t, s.judge(0, plans.allowable).stdout, `allowed: "Meant to be destroyed"`)
	s.judge(2, plans.allowable, "--policy", "../base.hcl")
	s.judge(2, plans.allowable, "--fail-on", "traffic").finding(diag.CodeTraffic, "The policy makes this an error")
	s.judge(1, plans.safe, "--policy", "missing.hcl").finding(diag.CodeBadPolicy, "missing.hcl")

	s.write(allow.FileName, "\nallow \"etcd-destroy\" {\n addresses = [\"*\"]\n reason = \"No\"\n}")
	equal(t, "the line of the fault", s.judge(1, plans.safe).finding(diag.CodeBadPolicy, "cannot be allowed").Line, 2)
}
