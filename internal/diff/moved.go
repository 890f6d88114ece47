package diff

import (
	"cmp"
	"context"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// mostCandidates bounds the directories that are tried for a cluster which has moved.
const mostCandidates = 50

// followMove looks for a cluster in a version whose directory lacks it, where Git has its files elsewhere.
// It returns that version itself if the cluster is nowhere.
func followMove(ctx context.Context, history port.History, arguments []config.Argument, lacking, having *workspace.Loaded) (*workspace.Loaded, error) {
	if lacking.HasCluster() || !having.HasCluster() {
		return lacking, nil
	}
	dirs, err := history.OnlyIn(lacking.Version, having.Version)
	// A root module sorts before the modules below it.
	for _, dir := range dirs[:min(len(dirs), mostCandidates)] {
		version := lacking.Version
		version.Dir = dir
		other, err := workspace.Load(ctx, history, version, arguments)
		if err == nil && other.HasCluster() && other.ClusterNames() == having.ClusterNames() {
			return other, nil
		}
	}
	return lacking, cmp.Or(ctx.Err(), err)
}

// anotherCluster refuses a change after which the directory holds another cluster. It is nil for any other.
func anotherCluster(before, after *workspace.Loaded, pairs []cluster.Pair) *diag.Finding {
	const fix = "Do not apply this to the old cluster's state. If a new cluster is meant, give it a directory and a state of its own."
	if areTwoClusters(before, after) {
		return diag.Errorf(diag.CodeEtcdDestroy, "Cluster %s gives way to %s. A cluster cannot be renamed, so it would be destroyed, "+
			"with its etcd volumes, and made anew.", before.ClusterNames(), after.ClusterNames()).Fixf(fix)
	}
	if i := slices.IndexFunc(pairs, cluster.Pair.IsMadeAnew); i >= 0 {
		return diag.Errorf(diag.CodeEtcdDestroy, "Cluster %s has been destroyed, with its etcd volumes, and made anew: "+
			"its spec has another creationTimestamp, and none of its keys is the same.", pairs[i].After.Name).Fixf(fix)
	}
	return nil
}
