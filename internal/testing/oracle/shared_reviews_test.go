//go:build shared

package oracle

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

func shared(parts ...string) string {
	return filepath.Join(append([]string{lab.Root(), "..", "shared"}, parts...)...)
}

func glob(t testing.TB, parts ...string) []string {
	t.Helper()
	found, _ := filepath.Glob(shared(parts...))
	if len(found) == 0 {
		t.Fatalf("there is no %s", shared(parts...))
	}
	return found
}

// edit is two outputs of kOps.
type edit struct{ name, before, after string }

// dayTwo returns the edits of recorded clusters, but for the second cluster that shares a VPC.
func dayTwo(t testing.TB, clusters string) []edit {
	var edits []edit
	for _, dir := range glob(t, "clusters", clusters, "tf-*") {
		if cluster := filepath.Base(filepath.Dir(dir)); cluster != "shared-vpc-1.36" {
			edits = append(edits, edit{cluster + "/" + filepath.Base(dir), filepath.Join(filepath.Dir(dir), "tf"), dir})
		}
	}
	return edits
}

// upgrades returns each pair of neighbours in the history.
func upgrades(t testing.TB) []edit {
	var edits []edit
	for _, dir := range glob(t, "history", "*") {
		versions := glob(t, "history", filepath.Base(dir), "v*")
		for i, after := range versions[1:] {
			edits = append(edits, edit{"history/" + filepath.Base(dir) + "-" + filepath.Base(after), versions[i], after})
		}
	}
	return edits
}

func TestSharedGoldenReviews(t *testing.T) {
	for _, e := range slices.Concat(dayTwo(t, "full-1.36"), dayTwo(t, "legacy-1.36"), upgrades(t)) {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			plan := planOf(t, e.before, e.after)
			assessment := assess(plan, cloud.Facts{})
			requireGolden(t, e.name, goldenText(assessment))
			requireEachChangeOnce(t, plan, assessment)
		})
	}
}
