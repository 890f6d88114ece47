package review

import (
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/model"
	"github.com/kops-adopt/kops-adopt/internal/gate/needs"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/list"
	. "github.com/kops-adopt/kops-adopt/internal/testing/clustertest"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// linesOf words a change of one resource of the small cluster.
func linesOf(resource string, edit func(*cluster.Cluster), outcome needs.Outcome) []string {
	pair := cluster.Pair{Before: Small(), After: Small()}
	edit(pair.After)
	plan := &tfplan.Plan{Changes: []tfplan.Change{{Address: At(resource), Action: tfplan.Update}}}
	pair.Before.Name, pair.After.Name = "", ""
	r := newReader(gate.Judged{Plan: plan, Model: model.Of(plan, cloud.Facts{}), Needs: map[string]needs.Outcome{"": outcome}}, pair)
	r.readAll()
	return list.Map(annotated(r.lines, nil), func(line Line) string {
		return strings.TrimSpace(string(line.Topic)+" "+line.Subject) + ": " + line.Text
	})
}

func TestLines(t *testing.T) {
	for want, c := range map[string]struct {
		resource string
		edit     func(*cluster.Cluster)
	}{
		"Settings: kubelet.maxPods 110 -> 60":          {"spec", func(c *cluster.Cluster) { SetSpec(c, "110", "60") }},
		"Pod network: cilium -> calico":                {"spec", func(c *cluster.Cluster) { SetSpec(c, "cilium", "calico") }},
		"Instance groups nodes: size 1 to 5 (was 1)":   {"nodes-template", func(c *cluster.Cluster) { c.Group("nodes").Scaling.Max.Value = 5 }},
		"Instance groups nodes: t3.medium -> m5.large": {"nodes-template", func(c *cluster.Cluster) { c.Group("nodes").Template.To.Type.Name = "m5.large" }},
		"etcd: 3.6.12 -> 3.6.13":                       {"spec", func(c *cluster.Cluster) { c.Etcd[0].Version = "3.6.13" }},
		"IAM role: loses ec2:*":                        {"policy", func(c *cluster.Cluster) { c.Roles[0].Policies = nil }},
	} {
		if got := linesOf(c.resource, c.edit, needs.Outcome{}); !slices.Contains(got, want) {
			t.Errorf("%q is not in %q", want, got)
		}
	}
}

// The review says of the API only what the needs have found.
func TestStatusOfTheAPI(t *testing.T) {
	for want, status := range map[string]*needs.Status{
		"API: untouched":                         {IsJudged: true, Holds: true},
		"API: reachable as before":               {IsJudged: true, Holds: true, IsTouched: true},
		"API: may be affected: see the findings": {IsJudged: true, Holds: true, IsInDoubt: true},
		"API: CANNOT BE REACHED":                 {IsJudged: true, IsLost: true},
	} {
		if got := linesOf("nodes", func(*cluster.Cluster) {}, needs.Outcome{API: *status}); !slices.Contains(got, want) {
			t.Errorf("%q is not in %q", want, got)
		}
	}
}
