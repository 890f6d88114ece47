package diff

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/model"
	"github.com/kops-adopt/kops-adopt/internal/kops/spec"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/record"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/review/compare"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/fileplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/words"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// compareClusters is for two different clusters, between which there is no change to judge.
func compareClusters(ctx context.Context, r *record.Recorder, history port.History, options Options, now [2]*workspace.Loaded) error {
	r.Target.Cluster = now[0].ClusterNames() + ", " + now[1].ClusterNames()
	inputs, err := inputsOf(r, now)
	if err != nil {
		return err
	}
	r.Compared = &report.Compared{Old: sideOf(options.Old), New: sideOf(options.New), TwoClusters: true}
	comparison, since := compare.Clusters(inputs[0], inputs[1]), ""
	if options.Since != nil {
		then, err := earlierInputs(ctx, r, history, options, now)
		if err != nil {
			return err
		}
		comparison = compare.Between(inputs, then)
		r.Compared.Since, since = options.Since[0].Name, " since "+options.Since[0].Name
	}
	differences := comparison.Differences()
	r.Compared.Differs, r.Compared.Differences = len(differences) > 0, differences

	counted := words.Count(len(differences), "difference") + since
	switch {
	case !r.OK():
	case len(differences) == 0 && since != "":
		r.Summary = "Both got the same change" + since + ", in all that was compared."
	case len(differences) == 0:
		r.Summary = "Nothing differs in all that was compared."
	case options.Policy.Strict:
		return diag.Errorf(diag.CodeChange, "The clusters have %s, and --strict allows none.", counted).
			Fixf("Give both the same settings, as `promote` does, and generate their files again.")
	default:
		r.Summary = "Compared, and not judged: " + counted + "."
	}
	return nil
}

func earlierInputs(ctx context.Context, r *record.Recorder, history port.History, options Options, now [2]*workspace.Loaded) ([]compare.Input, error) {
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
	return inputsOf(r, [2]*workspace.Loaded(then))
}

// inputsOf also records what cannot be compared.
func inputsOf(r *record.Recorder, sides [2]*workspace.Loaded) ([]compare.Input, error) {
	var inputs []compare.Input
	for _, side := range sides {
		plan := fileplan.Unchanged(side.AsFiles())
		built := model.Of(plan, cloud.Facts{})
		noteSecrets(r, side)
		if err := cmp.Or(side.Err(), side.RequireData()); err != nil {
			return nil, err
		}
		if len(built.Names()) != 1 {
			return nil, diag.Errorf(diag.CodeUsage, "There are several clusters in %s: %s.", describe(side.Version), side.ClusterNames()).
				Fixf("Name the directory of one of them.")
		}
		inputs = append(inputs, compare.Input{Cluster: built.Clusters[0].After, Resources: plan.Changes, Generated: generatedIn(side)})
		r.Skipped = slices.Concat(r.Skipped, side.NotChecked, fileplan.Gaps(plan))
		r.Add(side.WithSpecs(gate.Evidence{}, side.Tree).Findings.Where(func(*diag.Finding) bool { return side.Commit == "" })...)
	}
	r.Skipped = words.Unique(slices.Concat(r.Skipped, compare.Gaps(inputs[0].Cluster, inputs[1].Cluster)))
	return inputs, nil
}

// generatedIn returns the resources that are a function of the spec alone. It has none if anything may have altered them.
func generatedIn(side *workspace.Loaded) map[addrs.Address]bool {
	dir := side.Config.OutputDirs()[side.ClusterNames()]
	names, listErr := side.Tree.List(dir)
	output, readErr := workspace.ReadOutput(side.Tree, dir)
	overrides := func(name string) bool { return strings.Contains(name, "override.") && name != tfconfig.OverrideFile }
	if listErr != nil || readErr != nil || slices.ContainsFunc(names, overrides) || !spec.IsAsWritten(output) {
		return nil
	}
	generated := map[addrs.Address]bool{}
	for _, declared := range side.Config.Resources {
		generated[declared.Address] = declared.Dir == dir && spec.IsGenerated(path.Base(declared.Source.File))
	}
	return generated
}
