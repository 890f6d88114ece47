//go:build shared

package oracle

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
)

func fullCluster() subject {
	return subject{
		dir: shared("clusters", "full-1.36", "tf"), name: "prod.example.com",
		planes: []string{"control-plane-us-east-1a-masters-$C", "control-plane-us-east-1b-masters-$C", "control-plane-us-east-1c-masters-$C"},
		nodes:  []string{"nodes-a-$C", "nodes-b-$C"}, masters: "masters-$C",
		zone: "us-east-1a", targets: "tcp-$C-585okf",
		clientRules: []string{"from-0-0-0-0--0-ingress-tcp-443to443-api-elb-$C"},
		workerRules: []string{`from-nodes-$C-ingress-[\w-]+-masters-$C`},
	}
}

func TestSharedEditsOfARealCluster(t *testing.T) {
	all := maps.Clone(harms)
	all["a health check on a closed port"] = harm{want: outage, says: "port 8080, which is closed", edit: func(d draft) {
		d.override("aws_lb_target_group.$TARGETS", `health_check {; port = 8080; protocol = "TCP";}`)
	}}
	all["two members lose their zones"] = harm{
		want: outage, says: "Members b and c of etcd events and main would have no instance in their zones, so each loses its quorum at their next boot.",
		edit: func(d draft) { d.overrideGroups(d.planes[1:], "vpc_zone_identifier = [aws_subnet.$ZONE-$C.id]") },
	}
	all["one member loses its instance"] = harm{want: "warning at-risk", says: "a quorum is left", edit: func(d draft) {
		d.override(scaling+".$PLANE", "min_size = 0; max_size = 0")
	}}
	all["one group is replaced"] = harm{want: "warning at-risk", edit: func(d draft) { d.override(scaling+".$PLANE", `name = "other"`) }}
	all["one group is detached"] = harm{want: quiet, edit: func(d draft) { d.override(scaling+".$PLANE", "target_group_arns = []") }}
	all["the peers cannot talk"] = harm{want: outage, says: "tcp 399", edit: func(d draft) { d.remove(rule, "from-masters-$C-ingress-all-0to0-masters-$C") }}
	fullCluster().requireHarms(t, all)
}

// trueFindings are all that kOps's own edits and upgrades give of the needs.
var trueFindings = map[string]string{
	"full-1.36/tf-cidr":              outage,
	"full-1.36/tf-cni-switch":        outage,
	"full-1.36/tf-rotate-ca-promote": outage,
	"full-1.36/tf-etcd-version":      skew,
	"full-1.36/tf-k8s-skip":          skew,
	"full-1.36/tf-k8s-minor":         "warning version-skew",
	"full-1.36/tf-promoted":          "warning version-skew",
	// The groups go on naming the deleted ELB, and the workers lack the new balancer's addresses.
	"legacy-1.36/tf-nlb":      outage,
	"legacy-1.36/tf-dns-none": outage,
	// Without a bastion, kOps gives sshAccess to the nodes themselves.
	"legacy-1.36/tf-no-bastion": exposure,

	// kOps's tests leap over Kubernetes versions.
	"history/privatecilium-v1.32.4": skew,

	// Those of 1.36 also turn RBAC on, under the same number of kOps as those of 1.35.
	"history/apiservernodes-v1.36.2": skew + ", " + unreviewed,
	"history/complex-v1.36.2":        unreviewed + ", warning version-skew",
	"history/compress-v1.36.2":       unreviewed,
	"history/karpenter-v1.36.2":      unreviewed,
	"history/many-addons-v1.36.2":    unreviewed,
	"history/privatecilium-v1.36.2":  unreviewed,

	// This test's own spec gains authentication, files and limits over time.
	"history/complex-v1.24.5": skew + ", " + unreviewed,
	"history/complex-v1.26.6": unreviewed,
	"history/complex-v1.28.7": unreviewed,
	"history/complex-v1.30.4": skew + ", " + unreviewed,
}

// The first oracle: no false alarm on what kOps itself writes.
func TestSharedNoFalseAlarm(t *testing.T) {
	edits := slices.Concat(dayTwo(t, "*"), upgrades(t))
	outputs := slices.Concat(
		glob(t, "clusters", "*", "*", "kubernetes.tf"), glob(t, "history", "*", "*", "kubernetes.tf"), glob(t, "corpus", "*", "*", "kubernetes.tf"),
	)
	for _, output := range outputs {
		dir := filepath.Dir(output)
		if _, err := config.Load(t.Context(), config.Options{Dir: dir}); diag.HasCode(err, diag.CodeOldSyntax) {
			continue
		}
		edits = append(edits, edit{strings.TrimPrefix(dir, shared()) + " as it is", dir, dir})
	}
	// The workers of these could not boot if they were applied as they are: see above.
	atRisk := map[string]bool{"/clusters/legacy-1.36/tf-nlb as it is": true, "/clusters/legacy-1.36/tf-dns-none as it is": true}

	t.Logf("%d pairs of outputs", len(edits))
	for _, e := range edits {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			want := trueFindings[e.name]
			if atRisk[e.name] {
				want = "warning at-risk"
			}
			plan := planOf(t, e.before, e.after)
			assessment := assess(plan, cloud.Facts{})
			if got := verdictOfNeeds(assessment); got != want {
				t.Errorf("got %q, want %q:\n%s", got, want, goldenText(assessment))
			}
			requireEachChangeOnce(t, plan, assessment)
		})
	}
}

func TestSharedNoBlindSpot(t *testing.T) {
	t.Parallel()
	requireNoBlindSpot(t, fullCluster().dir)
}
