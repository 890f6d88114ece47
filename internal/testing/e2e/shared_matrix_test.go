//go:build shared && matrix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/match"
)

// These repeat, on the other recordings and the other provider, what the tests in CI do on some.

// adoption is a recorded cluster that `--pin all` brings to "No changes".
type adoption struct {
	name, dir  string
	resources  int
	hasService bool
}

func (c adoption) run(t *testing.T, toolSet string) {
	t.Helper()
	t.Parallel()
	s := newSite(t, ownLab(t, recording(c.name)), shared("clusters", c.name, c.dir)).with(toolSet)
	plan := s.ok("plan")
	equal(t, "mapped", plan.count(match.StatusImport), c.resources)
	equal(t, "findings", len(plan.Findings), 0)

	adopted := s.ok("import", "--yes")
	equal(t, "templates that get a new version", s.requireAdopted().updatedTemplates(), "")
	equal(t, "in the state", len(s.state().ids()), c.resources)
	requirePolicyCovers(t, s.lab)
	if c.hasService {
		requireLeftOut(t, s, adopted, "aws_ebs_volume", "aws_ebs_volume", "aws_ebs_volume", "aws_elb", "aws_security_group")
	}

	// The second run only has pins to add.
	first := s.read(stateFile)
	s.ok("import", "--yes", "--pin", "all")
	equal(t, "the state after a second import", s.read(stateFile), first)
	s.aws(`scaling = client("autoscaling", "` + adopted.Target.Region + `")
for group in scaling.describe_auto_scaling_groups()["AutoScalingGroups"]:
    if ".masters." not in group["AutoScalingGroupName"] and group["DesiredCapacity"]:
        scaling.set_desired_capacity(AutoScalingGroupName=group["AutoScalingGroupName"], DesiredCapacity=group["DesiredCapacity"] - 1)`)
	var want []string
	if c.name == "features-1.36" { // where kOps made a second template version after the instance had started
		want = []string{"note pending-roll " + scaling + "control-plane-us-east-1a-masters-features-corp-example-com"}
	}
	s.ok("check").requireFindings(want...)
	s.requireNoChanges()
}

func TestMatrixClusters(t *testing.T) {
	t.Parallel()
	for toolSet, clusters := range map[string][]adoption{
		"current": nil,
		"old":     {{"base-1.28", "tf", 120, false}, {"base-gossip-1.28", "tf", 85, false}},
	} {
		clusters = append(clusters,
			adoption{"seed-1.21", "tf", 57, true}, adoption{"minimal-1.36", "tf", 88, false}, adoption{"ipv6-1.36", "tf", 97, false},
			adoption{"shared-vpc-1.36", "tf", 84, true}, adoption{"shared-vpc-1.36", "tf-next", 84, false}, adoption{"day2-1.36", "tf", 95, false},
			adoption{"features-1.36", "tf", 124, false}, adoption{"ha-private-1.36", "tf", 169, true})
		for _, c := range clusters {
			t.Run(toolSet+"/"+c.name+"/"+c.dir, func(t *testing.T) { c.run(t, toolSet) })
		}
	}
}

func TestMatrixRemadeLoadBalancersOnProvider5(t *testing.T) {
	t.Parallel()
	requireTrafficMoves(t, "old")
	requireLeftovers(t, "old")
}

func TestMatrixFaults(t *testing.T) {
	t.Parallel()
	l := ownLab(t, recording("ha-private-1.36"))
	requireFaultsChangeNothing(t, newSite(t, l, l.Config).initialised(), "us-east-1")
}

func TestMatrixEmitBlocks(t *testing.T) {
	t.Parallel()
	s := recorded(t, "ha-private-1.36", "tf").initialised()
	s.ok("emit", "blocks")
	plan := s.plan()
	equal(t, "to import", plan.Import, 169)
	equal(t, "to add or destroy", plan.Add+plan.Remove, 0)
	equal(t, "a state exists", s.exists(stateFile), false)
	s.requireNoWrites()
}

func TestMatrixTwoClustersInOneRoot(t *testing.T) {
	t.Parallel()
	s := recorded(t, "shared-vpc-1.36", ".").initialised()
	s.write("main.tf", `
provider "aws" { region = "us-east-1" }
module "app" { source = "./tf" }
module "next" { source = "./tf-next" }`)
	for _, dir := range []string{"tf", "tf-next"} {
		s.replace(dir+"/kubernetes.tf", `"configuration_aliases".*`, "")
	}
	contains(t, s.ok("import", "--yes").Target.Cluster, ", ")
	s.requireAdopted()
	equal(t, "in the state", len(s.state().ids()), 2*84)
}

func TestMatrixSplitBesideOtherResources(t *testing.T) {
	t.Parallel()
	l := ownLab(t, recording("minimal-1.36"))
	s := newSite(t, l, l.Config).initialised()
	generated := s.read("kubernetes.tf")
	s.remove("kubernetes.tf")
	s.write("own.tf", `
data "aws_caller_identity" "me" {}
resource "terraform_data" "names" { input = ["a", "b"] }
resource "aws_iam_role" "own" {
  for_each           = toset(terraform_data.names.input)
  name               = "own-${each.key}-${substr(sha1(data.aws_caller_identity.me.account_id), 0, 6)}"
  assume_role_policy = file("data/aws_iam_role_nodes.dev.k8s.local_policy")
}
resource "aws_ssm_parameter" "own" {
  for_each = { for name in ["a", "b"] : name => upper(name) }
  name     = each.key
  type     = "String"
  value    = each.value
}`)
	s.write("provider.tf", `provider "aws" { region = "us-east-1" }`)
	s.terraform("apply", "-auto-approve")
	noError(t, l.ResetCalls())
	s.remove("provider.tf")
	own := s.state()
	for i, block := range strings.SplitAfter(generated, "\n}\n") {
		s.write(fmt.Sprintf("part-%03d.tf", i), block)
	}

	equal(t, "in_state", s.ok("import", "--yes").count(match.StatusInState), 5)
	s.requireAdopted()
	for _, resource := range own.Resources {
		equal(t, resource.address(), fmt.Sprintf("%s", s.state().resource(resource.address()).Instances), fmt.Sprintf("%s", resource.Instances))
	}
}

func TestMatrixLargeClusterTakesFewCalls(t *testing.T) {
	t.Parallel()
	l := ownLab(t, recording("large-1.36"))
	s := newSite(t, l, l.Config).initialised()
	calls := func() int {
		noError(t, l.ResetCalls())
		equal(t, "mapped", s.ok("plan").count(match.StatusImport), 1014)
		return must(l.Calls())(t).Total
	}
	alone := calls()
	equal(t, "fewer calls than resources", alone < 1014, true)
	noError(t, l.AddVolumes("us-east-1", 10_000))
	equal(t, "calls among unrelated volumes", calls(), alone)
}
