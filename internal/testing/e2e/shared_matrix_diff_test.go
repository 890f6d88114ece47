//go:build shared && matrix

package e2e

import (
	"path/filepath"
	"testing"
)

func TestMatrixDiffAgreesWithALiveCheck(t *testing.T) {
	t.Parallel()
	for _, cluster := range []string{"day2-1.36", "full-1.36", "legacy-1.36"} {
		for _, dir := range must(filepath.Glob(shared("clusters", cluster, "tf-*")))(t) {
			t.Run(cluster+"/"+filepath.Base(dir), func(t *testing.T) {
				t.Parallel()
				requireDiffAgrees(t, cluster, filepath.Base(dir))
			})
		}
	}
}
