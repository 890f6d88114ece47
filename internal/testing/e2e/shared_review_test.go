//go:build shared

package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
)

var update = flag.Bool("update", false, "rewrite the golden reviews")

// adoptedRecording is a recorded cluster after `import --pin all`.
func adoptedRecording(t *testing.T, name string) *site {
	t.Helper()
	return adoptedOnce(t, "the adopted "+name, func() *site { return recorded(t, name, "tf").initialised() })
}

// requireReview compares what check says of the site's plan, before and after its own suggestion is pasted into the
// policy file, with a golden file.
func (s *site) requireReview(name string, status int) outcome {
	s.t.Helper()
	plan := s.savedPlan()
	first := s.judge(status, plan)
	got := reviewIn(first)
	if first.status != 0 {
		s.write(allow.FileName, first.SuggestedPolicy)
		defer s.remove(allow.FileName)
		got += "\n" + varying.ReplaceAllString(first.SuggestedPolicy, "DATE") + "\n" + lastLine(s.judge(0, plan).stdout)
	}

	golden := filepath.Join("..", "..", "..", "testdata", "reviews", name+".txt")
	if *update {
		noError(s.t, os.WriteFile(golden, []byte(got), 0o644))
	}
	if diff := cmp.Diff(string(must(os.ReadFile(golden))(s.t)), got); diff != "" {
		s.t.Errorf("the review differs from %s; if it is right, run the test with -update:\n%s", golden, diff)
	}
	return first
}

var afterTheReview = regexp.MustCompile(`(?m)^\n(Error: |Warning: |Note: |Not checked|Passed: )`)

// reviewIn only counts the findings of a text report, as they have the emulator's IDs.
func reviewIn(o outcome) string {
	review := afterTheReview.Split(o.stdout, 2)[0]
	var kinds []string
	count := map[string]int{}
	for _, finding := range o.Findings {
		kind := fmt.Sprint(finding.Severity, " ", finding.Code)
		kinds = append(kinds, kind)
		count[kind]++
	}
	review += "\n"
	for _, kind := range slices.Compact(slices.Sorted(slices.Values(kinds))) {
		review += fmt.Sprintf("%d × %s\n", count[kind], kind)
	}
	return review + lastLine(o.stdout)
}

func TestMatrixReviewsOfEverydayEdits(t *testing.T) {
	t.Parallel()
	for edit, status := range map[string]int{
		"add-group": 0, "resize": 0, "k8s-upgrade": 0,
		"drop-group": 2, "api-access": 2, "drop-addon": 2, "drop-cert-manager": 2, "cloud-labels": 2, "new-key": 2, "etcd-grow": 2,
	} {
		t.Run(edit, func(t *testing.T) {
			t.Parallel()
			s := adoptedRecording(t, "day2-1.36")
			s.commitSources()
			s.regenerate("day2-1.36", "tf-"+edit)
			if edit == "drop-group" || edit == "drop-addon" { // which take pinned resources away
				s.ok("pins", "tidy", "--offline")
			}
			checked := s.requireReview(edit, status)
			equal(t, "the outages", checked.said(diag.CodeOutage), "")
			s.requireSameAsDiff(checked)
		})
	}
}

// Parts of the addresses of ha-private-1.36.
func zoneGroup(role, zone string) string {
	if role == "control-plane" {
		return "control-plane-us-east-1" + zone + "-masters-prod-example-com"
	}
	return role + "-us-east-1" + zone + "-prod-example-com"
}

const (
	scaling       = "aws_autoscaling_group."
	launching     = "aws_launch_template."
	mastersPolicy = "aws_iam_role_policy.masters-prod-example-com"
	nodesPolicy   = "aws_iam_role_policy.nodes-prod-example-com"
	privateRoute  = "aws_route.route-private-us-east-1c-0-0-0-0--0"
	bastionEgress = "aws_security_group_rule.from-bastion-elb-prod-example-com-egress-all-0to0-"
)

func (s *site) scaleDown(group string, maxSize int) {
	s.t.Helper()
	s.set(scaling+group, "min_size", "0")
	s.set(scaling+group, "max_size", fmt.Sprint(maxSize))
}

func (s *site) admitToEtcd(cidr string) {
	s.t.Helper()
	s.write("own.tf", `resource "aws_security_group_rule" "etcd" {
  security_group_id = aws_security_group.masters-prod-example-com.id
  cidr_blocks       = ["`+cidr+`"]
  type              = "ingress"
  protocol          = "tcp"
  from_port         = 2380
  to_port           = 2381
}`)
}

func policyOf(effect, action string) string {
	return fmt.Sprintf(`jsonencode({ Version = "2012-10-17", Statement = [{ Effect = %q, Action = %q, Resource = "*" }] })`, effect, action)
}

func TestMatrixPlanThatTakesTheClusterDown(t *testing.T) {
	t.Parallel()
	s := adoptedRecording(t, "ha-private-1.36")
	for _, zone := range []string{"a", "b", "c"} {
		s.scaleDown(zoneGroup("nodes", zone), 0)
		s.set(scaling+zoneGroup("control-plane", zone), "target_group_arns", "[]")
	}
	s.scaleDown(zoneGroup("control-plane", "a"), 0)
	s.scaleDown(zoneGroup("control-plane", "b"), 0)
	s.undeclare(privateRoute)
	s.set(mastersPolicy, "policy", policyOf("Deny", "*"))
	s.set(nodesPolicy, "policy", policyOf("Allow", "*"))
	s.set(launching+zoneGroup("nodes", "a"), "http_tokens", `"optional"`)
	s.set(launching+zoneGroup("control-plane", "c"), "instance_type", `"m5.large"`)
	s.admitToEtcd("0.0.0.0/0")

	plan := s.savedPlan()
	o := s.judge(2, plan, "--allow", "destroy:*")
	contains(t, o.said(diag.CodeOutage),
		"error "+scaling+zoneGroup("control-plane", "a")+": Members a, b and c of etcd events and main would have no instance",
		"error "+scaling+zoneGroup("nodes", "c")+": The cluster would have no group that can have a worker",
		"error "+scaling+zoneGroup("control-plane", "c")+": The API would have no control-plane group behind its load balancer",
		"error aws_route_table.private-us-east-1c-prod-example-com: ",
		"error "+mastersPolicy+": ")
	contains(t, o.said(diag.CodeScaleDown), "warning "+scaling+zoneGroup("nodes", "b")+": The plan lowers max_size below the 2 instances")
	contains(t, o.said(diag.CodeExposure),
		"warning aws_security_group_rule.etcd: The plan opens", "warning "+nodesPolicy, "warning "+launching+zoneGroup("nodes", "a"))
	contains(t, o.said(diag.CodeRollingUpdate), "warning "+launching+zoneGroup("control-plane", "c"))

	s.judge(0, plan, "--allow", "destroy:*", "--allow", "outage:*")
	s.judge(2, plan, "--allow", "destroy:*", "--allow", "outage:*", "--fail-on", "exposure")
	for _, format := range []string{"text", "json", "markdown", "junit", "sarif", "github"} {
		contains(t, s.judge(2, plan, "--format", format).stdout, "outage", "scale-down", "exposure", "rolling-update")
	}
}

// Each edit is one step short of one above.
func TestMatrixPlanOfNearMisses(t *testing.T) {
	t.Parallel()
	s := adoptedRecording(t, "ha-private-1.36")
	s.set(scaling+zoneGroup("control-plane", "a"), "name", `"renamed.masters.prod.example.com"`)
	s.set(scaling+zoneGroup("control-plane", "b"), "target_group_arns", "[]")
	s.scaleDown(zoneGroup("nodes", "a"), 2)
	s.undeclare(bastionEgress+"__--0", "aws_route.route-__--0")
	s.replace("kubernetes.tf", "("+blockPattern(scaling+"bastions-prod-example-com")+` +key += )"Team"`, `${1}"Other"`)
	s.set(mastersPolicy, "policy", policyOf("Allow", "ec2:*"))
	s.set(nodesPolicy, "policy", policyOf("Allow", "ec2:Describe*"))
	s.set("aws_lb.api-prod-example-com", "security_groups", "[aws_security_group.api-elb-prod-example-com.id, aws_security_group.further.id]")
	s.admitToEtcd("203.0.113.0/24")
	s.write("further.tf", `resource "aws_security_group" "further" { vpc_id = aws_vpc.prod-example-com.id }`)

	o := s.judge(0, s.savedPlan(), "--allow", "destroy:*", "--allow", "replace:aws_autoscaling_*")
	for _, code := range []diag.Code{diag.CodeOutage, diag.CodeScaleDown, diag.CodeExposure, diag.CodeRollingUpdate} {
		equal(t, string(code), o.said(code), "")
	}
	contains(t, o.said(diag.CodeReplace), scaling+zoneGroup("control-plane", "a"))
}
