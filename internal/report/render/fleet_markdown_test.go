package render

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

func aboutVolume(finding *diag.Finding, name string) *diag.Finding {
	return finding.At(addrs.Address{Type: "aws_ebs_volume", Name: name})
}

func TestNoBoundHidesEtcdOrARefusal(t *testing.T) {
	long := diag.Errorf(diag.CodeDestroy, "%s", strings.Repeat("It goes. ", 70))
	for _, size := range []int{3, 60, 1500} {
		var clusters []report.Cluster
		for i := range size {
			clusters = append(clusters, clusterWith(fmt.Sprint("c", i), long, long, long, long, long, long, long, long))
		}
		clusters = append(clusters,
			clusterWith("warned", aboutVolume(diag.Warnf(diag.CodeEtcdRival, "A twin."), "twin")),
			clusterWith("broken", diag.Errorf(diag.CodeTerraform, "No plan."), aboutVolume(diag.Errorf(diag.CodeEtcdRetag, "Lost."), "events")),
			clusterWith("fatal", long, aboutVolume(diag.Errorf(diag.CodeEtcdDestroy, "Gone."), "main")))
		fleet := report.OfFleet("check", clusters)

		text := render(t, fleet, Markdown)
		_, refused, _ := strings.Cut(text, "- **refused**: ")
		refused, _, _ = strings.Cut(refused, "\n")
		if named := strings.Count(refused, "`c"); named != size || len(text) > 65_536 {
			t.Errorf("%d of %d refusals are named, in %d bytes", named, size, len(text))
		}
		for _, want := range []string{
			"- **refused**, with `etcd-destroy`: `fatal`\n",
			"- **error**, with `etcd-retag`: `broken`\n",
			"- **ok**, with `etcd-rival`: `warned`\n",
			"fatal  etcd-destroy  aws_ebs_volume.main\n",
		} {
			if !strings.Contains(text, want) {
				t.Errorf("among %d, %q is missing", size, want)
			}
		}
		if first, _, _ := strings.Cut(render(t, fleet, GitHub), "\n"); !strings.Contains(first, "etcd-") {
			t.Errorf("among %d, the first annotation is %.80s", size, first)
		}
	}
}

func TestFleetThatLosesEveryVolumeFitsOneComment(t *testing.T) {
	var clusters []report.Cluster
	for i := range 1000 {
		clusters = append(clusters, clusterWith(fmt.Sprint("c", i), aboutVolume(diag.Errorf(diag.CodeEtcdDestroy, "Gone."), "main")))
	}
	text := render(t, report.OfFleet("check", clusters), Markdown)
	list := strings.Split(text, "\n")[2]
	if !strings.Contains(list, "etcd-destroy") || strings.Count(list, "`c") != 1000 || len(text) > 65_536 {
		t.Errorf("%d bytes:\n%.300s", len(text), text)
	}
}
