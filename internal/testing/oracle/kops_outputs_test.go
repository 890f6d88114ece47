//go:build kops

package oracle

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

func release(t *testing.T, version string) lab.Kops {
	t.Helper()
	kops, err := lab.InstallKops(version)
	if err != nil {
		t.Fatal(err)
	}
	return kops
}

// outputsOf returns the directories that a release's own tests expect it to write for AWS, by the tests' names.
func outputsOf(t *testing.T, version string) map[string]string {
	t.Helper()
	files, _ := filepath.Glob(release(t, version).Source("tests", "integration", "update_cluster", "*", "kubernetes.tf"))
	outputs := map[string]string{}
	for _, file := range files {
		if content, _ := os.ReadFile(file); strings.Contains(string(content), `resource "aws_autoscaling_group"`) {
			outputs[filepath.Base(filepath.Dir(file))] = filepath.Dir(file)
		}
	}
	if len(outputs) < 40 {
		t.Fatalf("kOps %s has only %d outputs for AWS", version, len(outputs))
	}
	return outputs
}

// kopsUpgrades returns the outputs that both releases have.
func kopsUpgrades(t *testing.T) []edit {
	t.Helper()
	var edits []edit
	newer := outputsOf(t, lab.NewKops())
	for name, before := range outputsOf(t, lab.OldKops) {
		if after := newer[name]; after != "" {
			edits = append(edits, edit{name, before, after})
		}
	}
	return edits
}

func TestKopsOutputsAreSound(t *testing.T) {
	for _, version := range []string{lab.OldKops, lab.NewKops()} {
		outputs := outputsOf(t, version)
		t.Logf("%d outputs of kOps %s", len(outputs), version)
		for name, dir := range outputs {
			t.Run(version+"/"+name, func(t *testing.T) {
				t.Parallel()
				assessment := assess(planOf(t, dir, dir), cloud.Facts{})
				if got, want := verdictOfNeeds(assessment), standing[name]; got != want {
					t.Errorf("got %q, want %q:\n%s", got, want, goldenText(assessment))
				}
				if steps := review.Of(assessment).Steps; len(steps) > 0 {
					t.Errorf("nothing changes, and it has steps:\n%s", steps)
				}
			})
		}
	}
}

// standing is what is wrong with an output as it is. These are a cluster's first files, which cannot have the addresses
// of its load balancer yet.
var standing = map[string]string{
	"minimal-dns-none": "warning at-risk", "minimal-ipv6-dns-none": "warning at-risk", "gossip-aws": "warning at-risk",
}

// verdictOfUpgrade is what an upgrade from the old release to the new one rightly gives.
func verdictOfUpgrade(name string, pair cluster.Pair) string {
	var kinds []string
	if len(pair.DeletedClassicBalancers()) > 0 { // the groups go on naming it
		kinds = append(kinds, outage)
	}
	if name == "minimal-etcd" { // whose test has come to name an image of its own for etcd
		kinds = append(kinds, unreviewed)
	}
	if pair.Before.Kubernetes()[:4] != pair.After.Kubernetes()[:4] { // the workers rise with the control plane
		kinds = append(kinds, "warning version-skew")
	}
	return cmp.Or(standing[name], words.Distinct(kinds))
}

func TestKopsUpgradesGiveNoFalseAlarm(t *testing.T) {
	upgrades := kopsUpgrades(t)
	t.Logf("%d upgrades", len(upgrades))
	for _, e := range upgrades {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			plan := planOf(t, e.before, e.after)
			assessment := assess(plan, cloud.Facts{})
			want := verdictOfUpgrade(e.name, assessment.Clusters[0])
			if got := verdictOfNeeds(assessment); got != want {
				t.Errorf("got %q, want %q:\n%s", got, want, goldenText(assessment))
			}
			requireEachChangeOnce(t, plan, assessment)

			// Splitting an upgrade must break nothing that the whole leaves working.
			first := firstStage(plan, shell.ControlPlaneStage, gate.Evidence{}, gate.Policy{})
			if outages := withCode(first, diag.CodeOutage); len(outages) > 0 && !strings.Contains(want, outage) {
				t.Errorf("its first stage: %v", outages)
			}
			requireEachChangeOnce(t, plan, first)
		})
	}
}

func TestKopsGoldenReviews(t *testing.T) {
	reviewed := strings.Fields("minimal-aws minimal-ipv6 minimal-warmpool many-addons karpenter bastionadditional_user-data complex minimal-dns-none")
	for _, e := range kopsUpgrades(t) {
		if slices.Contains(reviewed, e.name) {
			t.Run(e.name, func(t *testing.T) {
				t.Parallel()
				requireGolden(t, "kops/"+e.name, goldenText(assess(planOf(t, e.before, e.after), cloud.Facts{})))
			})
		}
	}
}

// A role that kOps gives no policy must be one whose nodes we take to need none.
func TestKopsWritesAPolicyWhereWeExpectOne(t *testing.T) {
	for name, dir := range outputsOf(t, lab.NewKops()) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := clusterIn(t, dir)
			for _, g := range c.WithRole(cluster.Worker, cluster.Bastion) {
				if role := g.IAMRole().To; role != nil {
					if _, hasPolicy := role.OwnPolicy(); hasPolicy != slices.ContainsFunc(c.WithIAMRole(role.Address), c.CallsAWS) {
						t.Errorf("group %s has a policy: %v", g.Name, hasPolicy)
					}
				}
			}
		})
	}
}

func TestKopsOutputHasNoBlindSpot(t *testing.T) {
	t.Parallel()
	requireNoBlindSpot(t, outputsOf(t, lab.NewKops())["privatecalico"])
}
