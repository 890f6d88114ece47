package compare

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/testing/clustertest"
)

func TestDifferencesOfSmallClusters(t *testing.T) {
	for want, edit := range map[string]func(*cluster.Cluster){
		"":                 func(*cluster.Cluster) {},
		"x unset vs 1":     func(c *cluster.Cluster) { clustertest.SetSpec(c, "\nspec:\n", "\nspec:\n  x: 1\n") },
		"maximum size":     func(c *cluster.Cluster) { c.WithRole(cluster.Worker)[0].Scaling.Max.Value = 99 },
		"password differs": func(c *cluster.Cluster) { clustertest.SetSpec(c, "\nspec:\n", "\nspec:\n  password: SECRET\n") },
	} {
		first, second := clustertest.Small(), clustertest.Small()
		if strings.HasPrefix(want, "password") {
			clustertest.SetSpec(first, "\nspec:\n", "\nspec:\n  password: other\n")
		}
		edit(second)
		inputs := []Input{{Cluster: first}, {Cluster: second}}
		got := Clusters(inputs[0], inputs[1]).Differences()
		if said := fmt.Sprint(got); len(got) != min(len(want), 1) || !strings.Contains(said, want) || strings.Contains(said, "SECRET") {
			t.Errorf("want %q, got %s", want, said)
		}
		if left := Between(inputs, inputs).Differences(); len(left) > 0 {
			t.Errorf("%q is new, though it differed before: %v", want, left)
		}
	}
}
