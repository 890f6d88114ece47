package diff

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/spec"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// ClustersBelow returns the root modules under the directory of some versions that have a cluster in any of them. It
// returns none where that directory has one itself.
func ClustersBelow(ctx context.Context, history port.History, arguments []config.Argument, versions ...port.Version) ([]string, error) {
	var files []string
	for _, version := range versions {
		own, err := history.TerraformFiles(version)
		if err != nil {
			return nil, err
		}
		files = append(files, own...)
	}
	isOutput := map[string]bool{}
	for _, file := range files {
		isOutput[path.Dir(file)] = isOutput[path.Dir(file)] || strings.HasPrefix(path.Base(file), spec.KopsFile)
	}
	callsACluster := func(dir string) bool {
		return slices.ContainsFunc(versions, func(version port.Version) bool {
			version.Dir = filepath.Join(version.Dir, dir)
			loaded, err := workspace.Load(ctx, history, version, arguments)
			return err != nil || loaded.HasCluster() // one that cannot be read must be reported
		})
	}
	if _, hasFiles := isOutput["."]; isOutput["."] || hasFiles && callsACluster(".") {
		return nil, nil
	}

	var roots []string
	for _, dir := range list.Keys(isOutput) { // a directory sorts before those below it
		isBelow := func(root string) bool { return strings.HasPrefix(dir, root+"/") }
		holdsAnOutput := slices.ContainsFunc(list.Keys(isOutput), func(other string) bool { return isOutput[other] && strings.HasPrefix(other, dir+"/") })
		if !slices.ContainsFunc(roots, isBelow) && (isOutput[dir] || holdsAnOutput && callsACluster(dir)) {
			roots = append(roots, dir)
		}
	}
	return list.Map(roots, func(dir string) string { return filepath.Join(versions[0].Dir, dir) }), ctx.Err()
}
