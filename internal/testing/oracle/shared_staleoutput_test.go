//go:build shared

package oracle

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/gate/staleoutput"
)

func TestSharedStaleOutput(t *testing.T) {
	metadata := regexp.MustCompile(`(?m)^  (generation|creationTimestamp): .*\n`)
	specIn := func(dir string) []staleoutput.SpecFile {
		content, err := os.ReadFile(filepath.Join(dir, "cluster.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		return []staleoutput.SpecFile{{Name: "cluster.yaml", Content: content}}
	}
	type output struct{ dir, specDir string }
	for _, base := range []output{
		{shared("clusters", "full-1.36", "tf"), shared("clusters", "full-1.36")},
		{shared("clusters", "full-1.36", "staging"), shared("clusters", "full-1.36", "staging")},
		{shared("clusters", "legacy-1.36", "tf"), shared("clusters", "legacy-1.36")},
	} {
		baseCluster, baseSpec := clusterIn(t, base.dir), specIn(base.specDir)
		if findings := staleoutput.Findings(baseSpec, baseCluster); len(findings) > 0 {
			t.Errorf("%s is stale with its own spec: %v", base.dir, findings)
		}
		for _, dir := range glob(t, "clusters", filepath.Base(filepath.Dir(base.dir)), filepath.Base(base.dir)+"-*") {
			spec := specIn(dir)
			if findings := staleoutput.Findings(spec, clusterIn(t, dir)); len(findings) > 0 {
				t.Errorf("%s is stale with its own spec: %v", dir, findings)
			}
			isEdited := !slices.Equal(metadata.ReplaceAll(spec[0].Content, nil), metadata.ReplaceAll(baseSpec[0].Content, nil))
			findings := staleoutput.Findings(spec, baseCluster)
			if isEdited != (len(findings) == 1) {
				t.Errorf("the spec of %s is edited: %t, but the base's output has %v", dir, isEdited, findings)
			}
		}
	}
}
