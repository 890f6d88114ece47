//go:build shared

package e2e

import (
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// A handful of the oracle's edits, on real contents and with the real provider's plan.
func TestSharedNeedsOfARealCluster(t *testing.T) {
	t.Parallel()
	s := adoptedRecording(t, "full-1.36")
	quiet := s.ok("check")
	quiet.requireFindings()
	equal(t, "skipped checks", len(quiet.Skipped), 0)

	s.regenerate("full-1.36", "tf-k8s-skip")
	s.set(launching+"nodes-a-prod-example-com", "image_id", `"ami-0123456789abcdef0"`)
	s.set("aws_vpc.prod-example-com", "enable_dns_support", "false")
	for _, zone := range []string{"b", "c"} {
		s.set(scaling+zoneGroup("control-plane", zone), "vpc_zone_identifier", "[aws_subnet.own.id]")
	}
	s.write("own.tf", `resource "aws_subnet" "own" {
  vpc_id            = aws_vpc.prod-example-com.id
  availability_zone = "us-east-1f"
  cidr_block        = "172.20.24.0/24"
}
resource "aws_iam_role_policy_attachment" "own" {
  role       = aws_iam_role.nodes-prod-example-com.name
  policy_arn = "arn:aws:iam::aws:policy/AWSDenyAll"
}`)
	s.write("own_override.tf", `resource "aws_security_group" "masters-prod-example-com" {
  ingress {
    from_port   = 22
    to_port     = 22
    protocol    = "tcp"
    cidr_blocks = ["10.0.0.0/8"]
  }
}`)

	s.replace("cluster.yaml", `kubernetesVersion: .*`, "kubernetesVersion: 1.30.1")

	o := s.run(2, "check")
	o.finding(diag.CodeStaleOutput, "1.30.1")
	contains(t, o.said(diag.CodeVersionSkew), "one minor version at a time")
	contains(t, o.said(diag.CodeOutage),
		"no instance in their zones",
		"an image that does not exist (ami-0123456789abcdef0)",
		"error aws_vpc.prod-example-com: ",
		"error aws_iam_role_policy_attachment.own: ",
		"error aws_security_group.masters-prod-example-com: ")
}
