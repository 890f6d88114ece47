package oracle

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/gate/model"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/review/compare"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
	"github.com/kops-adopt/kops-adopt/internal/tf/fileplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// clusterIn reads the one cluster of a directory.
func clusterIn(t testing.TB, dir string) *cluster.Cluster { return inputIn(t, dir).Cluster }

func inputIn(t testing.TB, dir string) compare.Input {
	t.Helper()
	return inputOf(fileplan.Unchanged(load(t, dir).AsFiles()))
}

func inputOf(plan *tfplan.Plan) compare.Input {
	return compare.Input{Cluster: model.Of(plan, cloud.Facts{}).Clusters[0].After, Resources: plan.Changes}
}

// rewrite replaces a text in the files of the fixture whose names match a pattern. With no old text, it appends.
type rewrite struct{ files, old, new string }

// twinOfFixture is the fixture after some rewrites, with another name in place of demo.
func twinOfFixture(t testing.TB, name string, rewrites ...rewrite) compare.Input {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(lab.Root(), "testdata", "cluster"))); err != nil {
		t.Fatal(err)
	}
	for _, r := range append(rewrites[:len(rewrites):len(rewrites)], rewrite{"*", "demo", name}) {
		top, _ := filepath.Glob(filepath.Join(dir, r.files))
		data, _ := filepath.Glob(filepath.Join(dir, "data", r.files))
		isFound := false
		for _, path := range append(top, data...) {
			content, err := os.ReadFile(path)
			if err != nil || !strings.Contains(string(content), r.old) {
				continue
			}
			text := string(content) + r.new
			if r.old != "" {
				text = strings.ReplaceAll(string(content), r.old, r.new)
			}
			if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
			isFound = true
		}
		if !isFound {
			t.Fatalf("no %s of the fixture has %q", r.files, r.old)
		}
	}
	return inputIn(t, dir)
}
