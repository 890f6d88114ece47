//go:build shared

package e2e

import (
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// onOwnLab moves a site to a replay of its recording that it may change. A replay has the same IDs.
func (s *site) onOwnLab(name string) *site {
	s.t.Helper()
	s.lab = ownLab(s.t, recording(name))
	s.setenv(environ(s.t, s.lab, "current")...)
	return s
}

func TestMatrixStageThatCannotBeHad(t *testing.T) {
	t.Parallel()
	s := adoptedRecording(t, "full-1.36").onOwnLab("full-1.36")
	s.regenerate("full-1.36", "tf-k8s-minor")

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
