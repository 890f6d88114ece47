//go:build shared && matrix

package e2e

import (
	"maps"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

func TestMatrixUpgradeByThePrintedCommands(t *testing.T) {
	t.Parallel()
	for name, pin := range map[string]string{"base-1.28": "all", "base-gossip-1.28": "needed"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			requireUpgrade(t, name, pin)
		})
	}
}

func requireUpgrade(t *testing.T, name, pin string) {
	t.Helper()
	l := ownLab(t, recording(name))
	s := newSite(t, l, l.Config).with("old")
	adopted := s.ok("import", "--yes", "--pin", pin)
	plan := s.requireAdopted()
	equal(t, "templates that get a new version", plan.updatedTemplates(), "")
	equal(t, "the plan has no changes", plan.noChanges, pin == "all")
	volumes := s.state().ids()
	maps.DeleteFunc(volumes, func(address, _ string) bool { return !strings.HasPrefix(address, "aws_ebs_volume.") })

	s.commitSources()
	s.regenerate(name, "tf-next")
	o := s.follow(2, adopted.Next)
	s.requireSameAsDiff(s.run(2, "check"))
	if name == "base-gossip-1.28" {
		orphaned := s.follow(2, o.finding(diag.CodeDuplicate).Fix)
		replaced := s.follow(2, orphaned.Next)
		// A pin would leave the API's load balancer without the group that its rules move to.
		replaced.finding(diag.CodeReplace, "security_groups")
		o = s.follow(0, replaced.Next)
	}
	contains(t, s.requireReview(name, 2).said(diag.CodeReplace), "aws_lb.")
	passed := s.follow(0, o.Next)
	s.requireNoWrites()
	s.applyAsAdvised(passed)

	// The recording's state store has only digests, so no kOps can roll it.
	s.ok("check").finding(diag.CodePendingRoll, "kops rolling-update")
	s.aws(`ec2 = client("ec2", "us-east-1")
for group in client("autoscaling", "us-east-1").describe_auto_scaling_groups()["AutoScalingGroups"]:
    for instance in group["Instances"]:
        ec2.terminate_instances(InstanceIds=[instance["InstanceId"]])`)
	quiet := s.ok("check")
	quiet.requireFindings()
	equal(t, "changes after the apply", len(quiet.Plan.Changes), 0)
	s.requireNoChanges()
	for address, id := range volumes {
		equal(t, address, s.state().ids()[address], id)
	}
}
