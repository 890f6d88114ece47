//go:build shared

package oracle

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diff"
	"github.com/kops-adopt/kops-adopt/internal/history"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/report/render"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
	"github.com/kops-adopt/kops-adopt/internal/words"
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

func TestSharedReviewsFitOneScreen(t *testing.T) {
	for dir, most := range map[string]int{"tf-k8s-patch": 24, "tf-kubelet": 24, "tf-apiserver": 24, "tf-addon-version": 24, "tf-k8s-minor": 40} {
		reader := history.NewReader(t.Context())
		defer reader.Close()
		before, after, err := reader.Sides(".", []string{shared("clusters", "full-1.36", "tf"), shared("clusters", "full-1.36", dir)})
		if err != nil {
			t.Fatal(err)
		}
		result := diff.Run(t.Context(), reader, diff.Options{Old: before, New: after})
		text := rendered(result, render.Text, false)
		if t.Logf("%s: %d lines", dir, strings.Count(text, "\n")); strings.Count(text, "\n") > most || !result.OK() {
			t.Errorf("%s takes more than %d lines, or does not pass:\n%s", dir, most, text)
		}
	}
}

// Each setting that differs between two cluster.yaml files is in the review, by its name or by its value.
func TestSharedReviewNamesWhatWasEdited(t *testing.T) {
	for _, e := range slices.Concat(dayTwo(t, "full-1.36"), dayTwo(t, "legacy-1.36")) {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			golden, _ := os.ReadFile(filepath.Join(lab.Root(), "testdata", "reviews", e.name+".txt"))
			review := strings.ToLower(oneLine(string(golden)))
			isSaid := func(text string) bool { return text != "" && strings.Contains(review, strings.ToLower(text)) }
			before, after := specsIn(t, filepath.Dir(e.before)), specsIn(t, e.after)
			for _, name := range words.Union(before.Keys(), after.Keys()) {
				if before.At(name) == nil || after.At(name) == nil {
					if !isSaid(name) {
						t.Errorf("the group %s is not named in:\n%s", name, golden)
					}
					continue
				}
				for _, change := range settings.Compare(before.At(name), after.At(name)) {
					key := change.Path[strings.LastIndexAny(change.Path, ".[")+1:]
					if !slices.ContainsFunc(append(change.Added, strings.TrimSuffix(key, "]"), change.To), isSaid) {
						t.Errorf("%s: %s is not named in:\n%s", name, change, golden)
					}
				}
			}
		})
	}
}

// specsIn returns those of a cluster and its instance groups, by name.
func specsIn(t *testing.T, dir string) *settings.Tree {
	content, err := os.ReadFile(filepath.Join(dir, "cluster.yaml"))
	documents, isRead := settings.Parse(string(content))
	if !isRead {
		t.Fatalf("%s has no cluster.yaml that can be read: %v", dir, err)
	}
	specs := map[string]*settings.Tree{}
	for _, document := range documents {
		specs[document.At("metadata", "name").Text()] = document.At("spec")
	}
	return settings.Mapping(specs)
}
