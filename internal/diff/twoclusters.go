package diff

import (
	"context"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/model"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/record"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/review/compare"
	"github.com/kops-adopt/kops-adopt/internal/tf/fileplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// compareClusters is for two different clusters, between which there is no change to judge.
func compareClusters(ctx context.Context, r *record.Recorder, history port.History, options Options, now [2]*workspace.Loaded) error {
	r.Target.Cluster = now[0].ClusterNames() + ", " + now[1].ClusterNames()
	differences, err := differencesOf(r, now)
	if err != nil {
		return err
	}
	r.Compared = &report.Compared{Old: sideOf(options.Old), New: sideOf(options.New), TwoClusters: true}
	since := ""
	if options.Since != nil {
		then, err := earlierDifferences(ctx, r, history, options, now)
		if err != nil {
			return err
		}
		differences = compare.Since(differences, then)
		r.Compared.Since, since = options.Since[0].Name, " since "+options.Since[0].Name
	}
	r.Compared.Differs, r.Compared.Differences = len(differences) > 0, differences

	counted := words.Count(len(differences), "difference") + since
	switch {
	case len(differences) == 0 && since != "":
		r.Summary = "Both got the same change" + since + ", in all that was compared."
	case len(differences) == 0:
		r.Summary = "Nothing differs in all that was compared."
	case options.Policy.Strict:
		return diag.Errorf(diag.CodeChange, "The clusters have %s, and --strict allows none.", counted).
			Fixf("Give both the same settings, and generate their files again.")
	default:
		r.Summary = "Compared, and not judged: " + counted + "."
	}
	return nil
}

func earlierDifferences(ctx context.Context, r *record.Recorder, history port.History, options Options, now [2]*workspace.Loaded) ([]compare.Difference, error) {
	then, err := workspace.LoadAll(ctx, history, options.Arguments, options.Since...)
	if err != nil {
		return nil, err
	}
	for i, side := range then {
		if !side.HasCluster() || side.ClusterNames() != now[i].ClusterNames() {
			return nil, diag.Errorf(diag.CodeUsage, "There is no %s in %s.", now[i].ClusterNames(), describe(side.Version)).
				Fixf("Give --since a revision at which each cluster was in the directory that it has now.")
		}
	}
	return differencesOf(r, [2]*workspace.Loaded(then))
}

// differencesOf also records what it could not compare.
func differencesOf(r *record.Recorder, sides [2]*workspace.Loaded) ([]compare.Difference, error) {
	var clusters [2]*cluster.Cluster
	for i, side := range sides {
		noteSecrets(r, side)
		built := model.Of(fileplan.Unchanged(side.AsFiles()), cloud.Facts{})
		if err := side.Err(); err != nil {
			return nil, err
		}
		if len(built.Names()) != 1 {
			return nil, diag.Errorf(diag.CodeUsage, "There are several clusters in %s: %s.", describe(side.Version), side.ClusterNames()).
				Fixf("Name the directory of one of them.")
		}
		clusters[i] = built.Clusters[0].After
		r.Skipped = append(r.Skipped, side.NotChecked...)
	}
	r.Skipped = words.Unique(slices.Concat(r.Skipped, compare.Gaps(clusters[0], clusters[1])))
	return compare.Clusters(clusters[0], clusters[1]), nil
}
