package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// commandsIn returns the commands of a fix or a next step, less the flags that it offers by themselves.
func commandsIn(advice diag.Advice) []string {
	var commands []string
	for _, command := range advice.Commands() {
		if line := command.String(); !strings.HasPrefix(line, "--") {
			commands = append(commands, line)
		}
	}
	return commands
}

// follow runs the first command of some advice in a shell, as printed, and answers yes if that asks.
func (s *site) follow(status int, advice diag.Advice) outcome {
	s.t.Helper()
	commands := commandsIn(advice)
	if len(commands) == 0 {
		s.t.Fatalf("there is no command in %q", advice)
	}
	return s.shell(status, commands[0])
}

// followAll runs each command of some advice in turn, and requires that it succeeds.
func (s *site) followAll(advice diag.Advice) {
	s.t.Helper()
	for _, line := range commandsIn(advice) {
		s.shell(0, line)
	}
}

// applyAsAdvised goes on from a check that has passed: it saves the plan, and applies that.
func (s *site) applyAsAdvised(passed outcome) {
	s.t.Helper()
	s.follow(0, s.follow(0, passed.Next).Next)
}

// shell runs a command that a report has printed, and says yes where that would ask or only preview.
func (s *site) shell(status int, line string) outcome {
	s.t.Helper()
	switch program, _, _ := strings.Cut(line, " "); {
	case strings.HasPrefix(line, "kops-adopt import"), strings.HasPrefix(line, "kops rolling-update"):
		line += " --yes"
	case program != "kops-adopt" && program != "kops" && program != "terraform":
		s.t.Fatalf("no test may run %q", line)
	}
	return s.runLine(s, status, line)
}

// runWithReport has kops-adopt write its report too, where the line leaves room for that.
func (s *site) runWithReport(status int, line string) outcome {
	s.t.Helper()
	if strings.HasPrefix(line, "kops ") && !slices.ContainsFunc(s.env, func(pair string) bool { return strings.HasPrefix(pair, "LAB_KOPS=") }) {
		s.t.Fatalf("the site has no kOps for %q", line)
	}
	reportFile := filepath.Join(s.t.TempDir(), "report.json")
	if strings.HasPrefix(line, "kops-adopt ") && !strings.Contains(line, "--report") && !strings.Contains(line, " | ") && !strings.HasPrefix(line, "kops-adopt log") {
		line += " --report " + reportFile
	}
	o := s.sh(status, line)
	if content, err := os.ReadFile(reportFile); err == nil {
		noError(s.t, json.Unmarshal(content, &o.Report))
	}
	return o
}

// fromAbove returns the site as seen from its parent directory, where every command needs --dir.
func (s *site) fromAbove() *site {
	above := *s
	above.dir = filepath.Dir(s.dir)
	return &above
}

// A group goes, API access narrows, and a rule is added that exists already: each command is the one printed before.
func TestLongPrintedCommandsLeadToAnApply(t *testing.T) {
	t.Parallel()
	s := ownFixture(t)
	s.write("own.tf", "variable \"team\" {}\nvariable \"token\" { sensitive = true }")
	s.setenv("TF_VAR_token=s3cret")
	above := s.fromAbove()
	preview := above.ok("plan", "--dir", "tf", "--pin", "all", "--var", "team=a b", "--var", "token=s3cret", "--expect", "cluster=demo.example.com")
	equal(t, "the report holds the secret", strings.Contains(preview.stdout, "s3cret"), false)
	adopted := above.follow(0, preview.Next)
	equal(t, "left to change under --pin all", adopted.Plan.Change, 0)

	s.undeclare(nodes, template, hook)
	s.replace("kubernetes.tf", `"nodes-https" \{\n.*`, "\"from-office\" {\n  cidr_blocks = [\"203.0.113.0/24\"]")
	s.set("aws_security_group_rule.nodes-ipip", "protocol", `"47"`)
	s.aws(`ec2.authorize_security_group_ingress(GroupId=ec2.describe_security_groups(Filters=[{"Name": "group-name", "Values": ["nodes.demo.example.com"]}])["SecurityGroups"][0]["GroupId"],
    IpPermissions=[{"IpProtocol": "tcp", "FromPort": 443, "ToPort": 443, "IpRanges": [{"CidrIp": "203.0.113.0/24"}]}])
client("autoscaling").delete_auto_scaling_group(AutoScalingGroupName="nodes.demo.example.com", ForceDelete=True)`)

	stopped := above.follow(2, adopted.Next)
	tidied := above.follow(0, stopped.finding(diag.CodeStalePin).Fix)
	duplicated := above.follow(2, tidied.Next)
	orphaned := above.follow(2, duplicated.finding(diag.CodeDuplicate).Fix)
	equal(t, "the group that was deleted in AWS", orphaned.resource(nodes).Status, match.StatusGone)
	equal(t, "orphans", orphaned.count(match.StatusOrphan), 2)
	replaced := above.follow(2, orphaned.Next)
	replaced.finding(diag.CodeReplace, "--allow replace:aws_security_group_rule.nodes-ipip")
	imported := above.follow(0, replaced.Next)
	equal(t, "the old rule is in the state", s.state().ids()[httpsRule] != "", true)
	s.requireNoWrites()

	above.applyAsAdvised(above.follow(0, imported.Next))
	equal(t, "the old rule is in AWS", s.aws(`print("198.51.100.0/24" in str(ec2.describe_security_groups()))`), "False")
	equal(t, "guards", strings.Count(s.read(tfconfig.OverrideFile), "prevent_destroy"), 4)
	equal(t, "the plan has no changes", s.plan("-var", "team=a b").noChanges, true)
}

func TestLongRestoredEtcdVolumeIsRebound(t *testing.T) {
	t.Parallel()
	s := ownFixture(t).volumesOnly()
	s.ok("import", "--yes")
	old := s.state().ids()[etcdMain]
	restored := s.aws(`twin = ec2.create_volume(AvailabilityZone="eu-west-1a", Size=20, VolumeType="gp3", Iops=3000, Throughput=125, Encrypted=True,
                         TagSpecifications=[{"ResourceType": "volume", "Tags": volume("a.etcd-main")["Tags"]}])["VolumeId"]
node = ec2.run_instances(ImageId="ami-785db401", MinCount=1, MaxCount=1, Placement={"AvailabilityZone": "eu-west-1a"})["Instances"][0]["InstanceId"]
ec2.attach_volume(VolumeId=twin, InstanceId=node, Device="/dev/xvdu")
print(twin)`)

	s.stops(2, diag.CodeEtcdRival, "plan").finding(diag.CodeEtcdRival, "etcd runs on "+restored)
	above := s.fromAbove()
	commands := commandsIn(above.run(2, "check", "--dir", "tf").finding(diag.CodeEtcdRival, "etcd runs on "+restored, old).Fix)
	equal(t, "commands", len(commands), 2)
	above.shell(0, commands[0])

	wrong := above.run(2, "import", "--yes", "--dir", "tf", "--bind", etcdMain+"="+old)
	above.follow(0, wrong.finding(diag.CodeEtcdRival, "etcd runs on "+restored, commands[1][strings.Index(commands[1], "--bind"):]).Fix)
	equal(t, "the bound volume", s.state().ids()[etcdMain], restored)
	s.ok("check")
	s.requireNoWrites()
}

func TestAnotherClustersState(t *testing.T) {
	t.Parallel()
	s := adoptedFixture(t)
	s.remove(tfconfig.OverrideFile)
	s.replace("kubernetes.tf", `demo([.-])example`, "other${1}example")
	requireOneFinding := func(command ...string) {
		t.Helper()
		o := s.stops(2, diag.CodeWrongState, command...)
		o.finding(diag.CodeWrongState, "state of cluster demo.example.com", "other.example.com")
		equal(t, "findings", len(o.Findings), 1)
		equal(t, "it advises a removal", strings.Contains(o.stdout, "state rm"), false)
	}
	requireOneFinding("plan")
	requireOneFinding("import", "--yes", "--forget", "*")
	requireOneFinding("check")
	s.stops(2, diag.CodeUnexpectedTarget, "plan", "--expect", "cluster=demo.example.com")

	// Without the other's second provider block, Terraform cannot plan at all.
	s.replace("kubernetes.tf", `(?s)provider "aws" \{\n  alias.*?\}|resource "aws_s3_object".*`, "")
	requireOneFinding("check")
}
