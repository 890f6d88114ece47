//go:build shared

package oracle

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/shell"
)

func legacyCluster(t *testing.T, dir string) draft {
	t.Helper()
	legacy := fullCluster() // whose groups have the same names
	legacy.dir, legacy.name = shared("clusters", "legacy-1.36", dir), "legacy.k8s.local"
	d := legacy.draft(t)
	d.rewrite("data/*kops-version*", `.+`, cluster.KopsThatFindsAddresses) // the recording's own kOps never would
	return d
}

func (d draft) detached() draft {
	d.overrideGroups(d.planes, "load_balancers = []")
	return d
}

func (d draft) withAddresses(address string) draft {
	d.rewrite("data/*nodes-*user_data", "(?m)^CloudProvider:", "APIServerIPs:\n- "+address+"\nCloudProvider:")
	d.regenerate("*nodeupconfig-control-plane*", `(?m)^Assets:`, "ApiserverAdditionalIPs:\n- api-"+address+".elb.amazonaws.com\nAssets:")
	return d
}

func TestSharedStepsOfAMigration(t *testing.T) {
	for dir, workersRoll := range map[string]string{"tf-nlb": "Replace the workers, with --yes:", "tf-dns-none": "have lost the API"} {
		old, first, second := legacyCluster(t, "tf"), legacyCluster(t, dir).detached(), legacyCluster(t, dir).withAddresses("172.20.0.10")
		whole := planOf(t, old.dir, first.dir)

		staged := firstStage(whole, shell.BalancerStage, gate.Evidence{}, gate.Policy{})
		requireEachChangeOnce(t, whole, staged)
		requireSaid(t, review.Of(staged).PastTheErrors().String(), "--stage load-balancer", "--allow destroy:aws_elb.", "--allow outage:aws_launch_template.nodes-a")
		if len(review.Of(staged).RollingUpdate) > 0 {
			t.Errorf("%s: a roll is due after the first apply: %v", dir, review.Of(staged).RollingUpdate)
		}

		facts := cloud.Facts{Instances: map[string][]cloud.Instance{"nodes-a.legacy.k8s.local": {{IsOutdated: true}}}}
		between := assess(planOf(t, first.dir, first.dir), facts)
		requireSaid(t, withCode(between, diag.CodeAtRisk)[0].Fix.String(), "kops update cluster")
		if commands := withCode(between, diag.CodePendingRoll)[0].Fix.Commands(); len(commands) > 0 {
			t.Errorf("%s: a roll is advised before the addresses are there: %v", dir, commands)
		}

		last := assess(planOf(t, first.dir, second.dir), cloud.Facts{})
		requireSaid(t, review.Of(last).StepsAfterTheApply().String(), "kops export kubeconfig", "us-east-1c --cloudonly", workersRoll)
		if !last.Passed() || len(review.Of(last).RollingUpdate) != 2 {
			t.Errorf("%s, the second round: %v, and %v", dir, last.Findings.Errors(), review.Of(last).RollingUpdate)
		}
	}
}

// An error that the move could do without is never allowed by a printed command.
func TestSharedStepsAllowNothingElse(t *testing.T) {
	edited := legacyCluster(t, "tf-nlb").detached()
	edited.override("aws_launch_template.nodes-a-$C", `image_id = "ami-gone"`)
	reviewed := review.Of(edited.assess(legacyCluster(t, "tf")))
	if steps := reviewed.Steps.String(); strings.Contains(steps, "@boot/image") || reviewed.PastTheErrors() != nil {
		t.Errorf("the steps are:\n%s", steps)
	}
}

func TestSharedMoveWithAHostedZone(t *testing.T) {
	withZone := func(dir string) draft {
		d := legacyCluster(t, dir)
		for _, files := range []string{"kubernetes.tf", "data/*"} {
			d.rewrite(files, `k8s\.local`, "example.com")
		}
		names, _ := filepath.Glob(filepath.Join(d.dir, "data", "*k8s.local*"))
		for _, name := range names {
			d.check(os.Rename(name, strings.ReplaceAll(name, "k8s.local", "example.com")))
		}
		return d
	}
	text := reviewText(withZone("tf-nlb").detached().assess(withZone("tf")))
	requireSaid(t, text, "until the new load balancer is healthy", "--stage load-balancer", "Generate and apply again")
	if strings.Contains(text, "--cloudonly") || strings.Contains(text, "cannot join") {
		t.Errorf("it speaks as of gossip:\n%s", text)
	}
}

func TestSharedMigrationIsDue(t *testing.T) {
	for dir, want := range map[string]string{
		"legacy-1.36/tf":          "uses a classic load balancer for its API and gossip,",
		"legacy-1.36/tf-nlb":      "uses gossip,",
		"seed-1.21/tf":            "uses a classic load balancer for its API and gossip,",
		"base-gossip-1.28/tf":     "uses gossip,",
		"legacy-1.36/tf-dns-none": "",
		"full-1.36/tf":            "",
		"day2-1.36/tf":            "", // its spec cannot be read, and its name is no proof
	} {
		got := ""
		if due := gate.MigrationDue(assess(planOf(t, shared("clusters", dir), shared("clusters", dir)), cloud.Facts{}).Clusters[0].After); due != nil {
			got = due.Message
		}
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", dir, got, want)
		}
	}
}

func TestSharedReplacedBalancerOfAClusterWithNoDNS(t *testing.T) {
	running := legacyCluster(t, "tf-dns-none").withAddresses("172.20.0.10")
	replaced := legacyCluster(t, "tf-dns-none").withAddresses("172.20.0.10")
	replaced.override("aws_lb.api-$C", "internal = true")
	requireSaid(t, reviewText(replaced.assess(running)),
		"new workers cannot join", "old workers lose the API from the apply", "Generate and apply again")

	found := legacyCluster(t, "tf-dns-none").withAddresses("172.20.0.99")
	requireSaid(t, review.Of(found.assess(running)).StepsAfterTheApply().String(), "--name legacy.k8s.local --cloudonly")
}
