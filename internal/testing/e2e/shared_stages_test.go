//go:build shared

package e2e

import (
	"maps"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// edited is an adopted recording that a test may change, after kOps has written another of its directories.
func edited(t *testing.T, name, dir string) *site {
	t.Helper()
	s := adoptedRecording(t, name).onOwnLab(name).withStubs()
	s.storeSpec(shared("clusters", name, dir))
	s.sh(0, "kops update cluster --target=terraform --out=.")
	return s
}

// booting asks AWS what a new node of each group would run, and stops if it could not boot. It shares no code with
// the product.
func (s *site) booting(cluster string) string {
	s.t.Helper()
	return s.aws(`import base64, hashlib, re
cluster, ec2, s3 = "` + cluster + `", client("ec2", "us-east-1"), client("s3", "us-east-1")
classic = [lb["LoadBalancerName"] for lb in client("elb", "us-east-1").describe_load_balancers()["LoadBalancerDescriptions"]]
def script(template):
    version = ec2.describe_launch_template_versions(LaunchTemplateId=template["LaunchTemplateId"], Versions=[template["Version"]])
    return base64.b64decode(version["LaunchTemplateVersions"][0]["LaunchTemplateData"].get("UserData", "")).decode()
said = set()
for group in client("autoscaling", "us-east-1").describe_auto_scaling_groups()["AutoScalingGroups"]:
    name = group["AutoScalingGroupName"]
    if name.startswith("bastions"):
        continue
    role, present = "control-plane" if ".masters." in name else "node", script(group["LaunchTemplate"])
    config = s3.get_object(Bucket="kops-state", Key=f"{cluster}/igconfig/{role}/{name.split('.')[0]}/nodeupconfig.yaml")["Body"].read()
    assert base64.b64encode(hashlib.sha256(config).digest()).decode() in present, name + " names another node configuration"
    assert set(group["LoadBalancerNames"]) <= set(classic), name + " names a deleted load balancer"
    words = [role, re.search(r"KubernetesVersion: (.*)", config.decode())[1]]
    words += ["with addresses"] * ("APIServerIPs" in present)
    words += ["not rolled"] * any(script(instance["LaunchTemplate"]) != present for instance in group["Instances"])
    said.add(" ".join(words))
print(", ".join(sorted(said)))`)
}

func (s *site) requireQuiet() {
	s.t.Helper()
	quiet := s.ok("check", "--strict", "--fail-on", "pending-roll,at-risk")
	quiet.requireFindings()
	equal(s.t, "steps that are left", quiet.Review.Steps.String(), "")
	s.requireNoChanges()
}

func TestSharedUpgradeInStages(t *testing.T) {
	t.Parallel()
	const cluster = "prod.example.com"
	s := edited(t, "full-1.36", "tf-k8s-minor")
	above := s.fromAbove()

	staged := above.ok("check", "--dir", "tf").finding(diag.CodeVersionSkew).Fix
	commands := commandsIn(staged[:3])
	first := above.shell(0, commands[0])
	equal(t, "held back", len(first.Stage.HeldBack), 4)
	equal(t, "the stage's skew", first.said(diag.CodeVersionSkew), "")
	s.requireNoWrites()
	above.shell(0, commands[1])
	equal(t, "after the first stage", s.booting(cluster), "control-plane 1.35.5 not rolled, node 1.34.7")

	early := above.shell(2, commands[3])
	early.finding(diag.CodeVersionSkew, "has not been rolled")
	early.finding(diag.CodePendingRoll, commands[2])
	equal(t, "a plan is left to apply", above.exists("tfplan"), false)
	equal(t, "the next step", strings.Join(commandsIn(early.Next), "\n"), commands[2])

	for _, command := range commands[2:5] {
		above.shell(0, command)
	}
	equal(t, "after the second stage", s.booting(cluster), "control-plane 1.35.5, node 1.35.5 not rolled")
	above.shell(0, commands[5])
	equal(t, "after the rolls", s.booting(cluster), "control-plane 1.35.5, node 1.35.5")
	s.requireQuiet()
}

func TestMatrixStageThatCannotBeHad(t *testing.T) {
	t.Parallel()
	s := edited(t, "full-1.36", "tf-k8s-minor")

	s.terraform("plan", "-out=targeted", "-target="+scaling+zoneGroup("control-plane", "a"))
	s.write("targeted.json", s.terraform("show", "-json", "targeted"))
	targeted := s.run(2, "check", "--plan-json", "targeted.json").finding(diag.CodePlanIncomplete)
	equal(t, "its fix", commandsIn(targeted.Fix)[0], "kops-adopt check --stage control-plane --save-plan tfplan")

	s.write("own.tf", `resource "terraform_data" "own" { input = aws_launch_template.nodes-a-prod-example-com.latest_version }`)
	s.set(launching+"nodes-b-prod-example-com", "image_id", `"ami-0123456789abcdef0"`)
	refused := s.follow(2, targeted.Fix)
	contains(t, refused.said(diag.CodePlanIncomplete), "error "+launching+"nodes-a-prod-example-com: This change has to wait")
	contains(t, refused.said(diag.CodeOutage), "error "+launching+"nodes-b-prod-example-com: In the next stage: ")
	equal(t, "a plan is saved", s.exists("tfplan"), false)
	s.requireNoWrites()
}

func TestSharedMoveToANetworkLoadBalancer(t *testing.T) {
	t.Parallel()
	requireMigration(t, "tf-nlb")
}

func TestMatrixMoveOffGossip(t *testing.T) {
	t.Parallel()
	requireMigration(t, "tf-dns-none")
}

// requireMigration runs only the steps that the first check prints.
func requireMigration(t *testing.T, dir string) {
	t.Helper()
	const name, cluster = "legacy-1.36", "legacy.k8s.local"
	s := newSite(t, ownLab(t, recording(name)), shared("clusters", name, "tf")).initialised().withStubs()
	s.ok("import", "--yes").finding(diag.CodeMigrationDue, "classic load balancer", "gossip", "docs/migrate.md")
	equal(t, "a second import repeats the note", s.ok("import", "--yes").said(diag.CodeMigrationDue), "")
	volumes := s.state().ids()
	maps.DeleteFunc(volumes, func(address, _ string) bool { return !strings.HasPrefix(address, "aws_ebs_volume.") })
	s.storeSpec(shared("clusters", name, dir))
	s.sh(0, "kops update cluster --target=terraform --out=.")

	above := s.fromAbove()
	refused := above.run(2, "check", "--dir", "tf")
	equal(t, "check repeats the note", refused.said(diag.CodeMigrationDue), "")
	equal(t, "a rule is suggested for the deleted name", strings.Contains(refused.SuggestedPolicy, "control-plane"), false)
	steps := refused.Review.Steps
	above.followAll(steps[:2])
	equal(t, "after the first apply", s.booting(cluster), "control-plane 1.34.7 not rolled, node 1.34.7 not rolled")
	above.followAll(steps[2:])

	equal(t, "at the end", s.booting(cluster), "control-plane 1.34.7, node 1.34.7 with addresses")
	equal(t, "a pin is left", strings.Contains(s.read(tfconfig.OverrideFile), "load_balancers"), false)
	for address, id := range volumes {
		equal(t, address, s.state().ids()[address], id)
	}
	s.requireQuiet()
}
