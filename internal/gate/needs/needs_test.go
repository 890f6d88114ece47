package needs

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/list"
	. "github.com/kops-adopt/kops-adopt/internal/testing/clustertest"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// edit is a change of one resource of the small cluster, and all that one need makes of it.
type edit struct {
	resource string
	change   func(*cluster.Cluster)
	want     string // each finding as "CODE HARM"
}

func inSpec(want string, pairs ...string) edit {
	return edit{"spec", func(c *cluster.Cluster) { SetSpec(c, pairs...) }, want}
}

func runs(group, version string) func(*cluster.Cluster) {
	return func(c *cluster.Cluster) { c.Group(group).Config.Content.Kubernetes = version }
}

func dropsRule(name string) func(*cluster.Cluster) {
	return func(c *cluster.Cluster) {
		rules := &c.SecurityGroups[0].Rules.Value
		*rules = slices.DeleteFunc(*rules, func(rule cluster.Rule) bool { return rule.Address == At(name) })
	}
}

func opensSSH(ranges ...string) func(*cluster.Cluster) {
	return func(c *cluster.Cluster) {
		for _, text := range ranges {
			c.SecurityGroups[0].Rules.Value = append(c.SecurityGroups[0].Rules.Value, cluster.Rule{
				Address: At("ssh"), Ports: "tcp 22", Traffic: cluster.Traffic{Protocol: "tcp", From: 22, To: 22}, Range: netip.MustParsePrefix(text),
			})
		}
	}
}

func template(c *cluster.Cluster) *cluster.Template { return c.Group("nodes").Template.To }

func volume(c *cluster.Cluster) *cluster.Volume { return c.Etcd[0].Members[0].Volume }

var edits = map[*Need][]edit{
	quorum: {
		{"cp", func(c *cluster.Cluster) { c.Group("cp").Scaling.Max = cluster.Known(0) }, "outage etcd/quorum"},
		{"volume", func(c *cluster.Cluster) { delete(volume(c).Tags.Value, "k8s.io/etcd/main") }, "outage etcd/quorum"},
		{"volume", func(c *cluster.Cluster) { volume(c).Tags.Value["team"] = "x" }, ""},
		{"policy", func(c *cluster.Cluster) { c.Roles[0].Policies = nil }, "outage etcd/quorum"},
	},
	data: {
		{"etcd-spec", func(c *cluster.Cluster) { c.Etcd[0].Spec.Content.Members = 3 }, "outage etcd-data/members/1..3"},
		inSpec("outage etcd-data/state-store/*", "s3://state/c", "s3://other/c"),
		inSpec("", "s3://state/c", "s3://state/c/"),
	},
	boot: {
		{"nodes-template", func(c *cluster.Cluster) { template(c).Disks[0].GiB.Value = 1 }, "outage boot/root-disk"},
		{"nodes-template", func(c *cluster.Cluster) { template(c).Disks[0].GiB.Value = 20 }, ""},
		{"nodes-template", func(c *cluster.Cluster) { template(c).Image.Exists.Value, template(c).HasMetadata = false, false }, "outage boot/image, outage boot/metadata"},
		{"nodes", func(c *cluster.Cluster) { c.Group("nodes").Scaling.IsPinned = true }, "unreviewed boot/template-version"},
		{"out", dropsRule("out"), "outage boot/egress, outage boot/kops-controller"},
	},
	api: {
		inSpec("outage api/port/443..6443", "443", "6443"),
		inSpec("outage api/address", "securePort: 443", "securePort: 443, bindAddress: 127.0.0.1"),
		inSpec("", "securePort: 443", "securePort: 443, bindAddress: '::'"),
		{"clients", dropsRule("clients"), "outage api/client"},
	},
	worker: {
		{"nodes", func(c *cluster.Cluster) { c.Group("nodes").Scaling.Max = cluster.Known(0) }, "outage worker/worker"},
		{"nodes", func(c *cluster.Cluster) { c.Group("nodes").Scaling.Min = cluster.Known(0) }, ""},
	},
	pods: {
		inSpec("outage pods/network-plugin/cilium..calico", "cilium", "calico"),
		inSpec("outage pods/service-range/100.64.0.0-13..100.72.0.0-13", "100.64", "100.72"),
		inSpec("outage pods/kube-proxy", "enabled: true", "enabled: false"),
		inSpec("", "enabled: true", "enabled: false", "tunnel: vxlan", "enableNodePort: true"),
	},
	features: {
		inSpec("outage features/gates/PodSecurity+1.34.7", "maxPods: 110", "featureGates: {PodSecurity: true}"),
		inSpec("", "maxPods: 110", "featureGates: {GracefulNodeShutdown: false}"),
		inSpec("outage features/admission-plugins/Nonsense+1.34.7", "securePort: 443", "enableAdmissionPlugins: [Nonsense]"),
	},
	versions: {
		{"cp-config", runs("cp", "1.35.5"), ""},
		{"cp-config", runs("cp", "1.36.1"), "version-skew versions/control-plane/1.34.7..1.36.1"},
		{"cp-config", runs("cp", "1.33.9"), "version-skew versions/control-plane/1.34.7..1.33.9, version-skew versions/kubelet/1.34.7..1.34.7+ahead-of-1.33.9"},
		{"etcd-spec", func(c *cluster.Cluster) { c.Etcd[0].Version = "3.5.31" }, "version-skew versions/etcd-main/3.6.12..3.5.31"},
	},
	stored: {
		{"stored", func(c *cluster.Cluster) { c.Stored.State = kopsfile.Deleted }, "outage spec/cluster"},
	},
	limits: {
		{"policy", func(c *cluster.Cluster) {
			c.Roles[0].Policies[0].Document.Value += strings.Repeat("x", mostInlinePolicy)
		}, "outage apply/size-of-policies"},
		{"policy", func(c *cluster.Cluster) {
			c.Roles[0].Policies[0].Document.Value += strings.Repeat(" ", mostInlinePolicy)
		}, ""},
		{"nodes", func(c *cluster.Cluster) { c.Group("nodes").Scaling.Min = cluster.Known(2) }, "outage apply/sizes"},
	},
	exposure: {
		inSpec("exposure open/authorization", "RBAC", "AlwaysAllow"),
		inSpec("exposure open/anonymous-API", "anonymousAuth: false", "anonymousAuth: true"),
		{"ssh", opensSSH("0.0.0.0/1", "128.0.0.0/1"), "exposure open/port/tcp-22"},
		{"ssh", opensSSH("10.0.0.0/8", "203.0.113.0/24"), ""},
	},
}

func TestEachNeed(t *testing.T) {
	for _, need := range All {
		if len(edits[need]) == 0 {
			t.Errorf("%s has no test", need.ID)
		}
		for i, e := range append(edits[need], edit{"spec", func(*cluster.Cluster) {}, ""}) {
			after := Small()
			e.change(after)
			j := judge(Change{Pair: cluster.Pair{Before: Small(), After: after}, Changed: map[addrs.Address]bool{At(e.resource): true}}, need)

			got := words.Distinct(list.Map(j.verdicts, func(v verdict) string { return fmt.Sprint(v.code, " ", j.finding(v).Harm) }))
			if !addrs.Pattern(e.want).Matches(got) {
				t.Errorf("%s, edit %d: got %q, want %q", need.ID, i, got, e.want)
			}
		}
	}
}

func TestWhatWasBrokenBeforeIsOnlyAtRisk(t *testing.T) {
	c := Small()
	template(c).Image.Exists.Value = false
	if findings := Judge(Change{Pair: cluster.Pair{Before: c, After: c}}).Findings; len(findings) != 1 || findings[0].Code != diag.CodeAtRisk {
		t.Errorf("got %v", findings)
	}
}
