//go:build kops

package e2e

import (
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

const nextKubernetes = "1.35.5"

func (s *site) setKubernetes(version string) *site {
	s.t.Helper()
	return s.editSpec(`kubernetesVersion: .*`, "kubernetesVersion: "+version)
}

func TestKopsUpgradeByThePrintedCommands(t *testing.T) {
	t.Parallel()
	// With no registry, the workers need no permission. The only instance of group spare is in its warm pool.
	s := madeByKops(t, lab.OldKops, "a.example.com", "--dns", "public", "--set", "spec.iam.allowContainerRegistry=false")
	s.addGroup("spare", "minSize: 0; maxSize: 1; warmPool: {}").sh(0, "kops replace -f cluster.yaml --force && kops update cluster --yes")
	s.adopted()

	refused := s.useKops(lab.NewKops()).renderedByKops().run(2, "check").requireNoDoubt()
	equal(t, "errors", len(refused.Findings.Errors()), 1)
	destroyed := refused.finding(diag.CodeDestroy, "writes no policy")
	equal(t, "it advises to rebind the policy", strings.Contains(destroyed.Fix.String(), "import"), false)
	saved := s.follow(0, s.follow(0, refused.Next).Next)
	s.follow(0, saved.Next)
	s.shell(0, saved.Review.RollingUpdate[0].String())
	s.requireQuiet()

	s.setKubernetes(nextKubernetes).renderedByKops()
	above := s.fromAbove()
	commands := commandsIn(above.ok("check", "--dir", "tf").requireNoDoubt().finding(diag.CodeVersionSkew).Fix[:3])
	first := above.shell(0, commands[0]).requireNoDoubt()
	equal(t, "the stage's skew", first.said(diag.CodeVersionSkew), "")
	s.requireNoWrites()
	above.shell(0, commands[1])
	equal(t, "after the first stage", s.booting(), "control-plane 1.35.5 not rolled, node 1.34.7")

	early := above.shell(2, commands[3])
	early.finding(diag.CodeVersionSkew, "has not been rolled")
	early.finding(diag.CodePendingRoll, commands[2])
	equal(t, "a plan is left to apply", above.exists("tfplan"), false)
	equal(t, "the next step", strings.Join(commandsIn(early.Next), "\n"), commands[2])

	above.shell(0, commands[2])
	second := above.shell(0, commands[3]).requireNoDoubt()
	contains(t, second.Review.RollingUpdate[0].String(), "--instance-group spare")
	above.shell(0, commands[4])
	equal(t, "after the second stage", s.booting(), "control-plane 1.35.5, node 1.35.5 not rolled")
	contains(t, s.ok("check").said(diag.CodePendingRoll), "aws_autoscaling_group.spare")
	above.shell(0, commands[5])
	equal(t, "after the rolls", s.booting(), "control-plane 1.35.5, node 1.35.5")
	s.requireQuiet()
}

func TestKopsStageKeepsKarpenterBooting(t *testing.T) {
	t.Parallel()
	s := emptyAccount(t, lab.NewKops())
	s.aws(`client("s3", "us-east-1").create_bucket(Bucket="discovery")`)
	s.create("a.example.com", "--dns", "public", "--instance-manager", "karpenter", "--discovery-store", "s3://discovery/a").adopted()
	s.setKubernetes(nextKubernetes).renderedByKops()

	first := s.shell(0, shell.SaveStage(shell.ControlPlaneStage).String()).requireNoDoubt()
	contains(t, first.stdout, "all wait, as Karpenter's")
	s.follow(0, first.Next)
	equal(t, "after the first stage", s.booting(), "control-plane 1.35.5 not rolled, karpenter 1.34.7")

	s.followAll(first.Next[1:2])
	s.follow(0, s.follow(0, first.Next[2:]).requireNoDoubt().Next)
	equal(t, "after the second stage", s.booting(), "control-plane 1.35.5, karpenter 1.35.5")
}

func TestKopsUpgradePage(t *testing.T) {
	t.Parallel()
	page := readManual(t, "docs/upgrade.md")
	s := madeByKops(t, lab.NewKops(), "prod.example.com", "--dns", "public", "--zones", "us-east-1a,us-east-1b")
	s.generate().ok("import", "--yes")
	s.commit("Adopt")
	page.follow(s.setKubernetes(nextKubernetes), "Two stages")
	equal(t, "after two stages", s.booting(), "control-plane 1.35.5, node 1.35.5")

	s.requireStored()

	// Without generate, a patch too takes two rounds.
	s = madeByKops(t, lab.NewKops(), "prod.example.com", "--dns", "public", "--kubernetes-version", nextKubernetes).adopted()
	s.setKubernetes("1.35.6").setenv("LAB_RUNNING_KUBERNETES=" + nextKubernetes)
	page.follow(s, "Two rounds")
	equal(t, "after the first round", s.booting(), "control-plane 1.35.6, node 1.35.5")
	s.setenv("LAB_RUNNING_KUBERNETES=1.35.6")
	page.follow(s, "The second round")
	equal(t, "after two rounds", s.booting(), "control-plane 1.35.6, node 1.35.6")
}
