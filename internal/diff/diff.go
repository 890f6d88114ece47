// Package diff judges a change from the files alone, and lists the commits that changed a cluster. It has neither
// Terraform nor AWS.
package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/record"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/words"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// Options say what to compare, and what may pass.
type Options struct {
	Old, New    port.Version
	Since       []port.Version // for two clusters: Old and New as they were at an earlier revision
	Arguments   []config.Argument
	Policy      gate.Policy // whose standing part has only --fail-on
	PolicyFiles []string    // by --policy; without any, the new side's own counts
}

// Run judges the change from one version of the files to another, as check would judge its plan.
func Run(ctx context.Context, history port.History, options Options) *report.Report {
	return record.Run(ctx, "diff", nil, func(r *record.Recorder) error {
		sides, err := workspace.LoadAll(ctx, history, options.Arguments, options.Old, options.New)
		before, after := sides[0], sides[1]
		recordSides(r, before, after)
		if err != nil {
			return err
		}
		if err := cmp.Or(requireSomeCluster(before, after), requireDeclared(options.Arguments, before, after)); err != nil {
			return err
		}
		isOneDirectory := options.Old.Dir == options.New.Dir
		if isOneDirectory {
			if before, after, err = followMoves(ctx, history, options.Arguments, before, after); err != nil {
				return err
			}
			recordSides(r, before, after)
		}

		if areTwoClusters(before, after) && !isOneDirectory {
			return compareClusters(ctx, r, history, options, [2]*workspace.Loaded{before, after})
		} else if options.Since != nil {
			return diag.Errorf(diag.CodeUsage, "--since is for two different clusters, and both sides are %s.", r.Target.Cluster).
				Fixf("Name the directories of two clusters, or leave --since out.")
		}

		if after, err = alike(ctx, before, after); err != nil {
			return err
		}
		policy, edits, err := policyOfChange(history, options, before, after)
		if err != nil {
			return err
		}
		change, err := between(before, after)
		noteSecrets(r, before)
		if err != nil {
			return err
		}
		r.Compared = &report.Compared{Old: sideOf(before.Version), New: sideOf(after.Version), Differs: change.differs()}
		change.evidence.Findings = slices.Concat(absence(before, after), edits, change.evidence.Findings)
		if after.Config != nil {
			change.evidence = after.WithSpecs(change.evidence, after.Tree)
		}
		assessment := change.assess(policy)
		if another := anotherCluster(before, after, assessment.Clusters); another != nil {
			return another
		}
		err = r.Conclude(assessment)
		if change.withoutAssurances(r.Review); err != nil {
			return err
		}
		if !change.differs() {
			r.Review = nil // it would only say of each topic that it is untouched
			r.Summary = nothingDiffers(r.Report, change)
		}
		return nil
	})
}

func followMoves(ctx context.Context, history port.History, arguments []config.Argument, before, after *workspace.Loaded) (*workspace.Loaded, *workspace.Loaded, error) {
	before, beforeErr := followMove(ctx, history, arguments, before, after)
	after, afterErr := followMove(ctx, history, arguments, after, before)
	return before, after, cmp.Or(beforeErr, afterErr)
}

func sideOf(version port.Version) report.Side {
	return report.Side{Name: version.Name, Dir: version.Dir, Commit: version.Commit}
}

// recordSides has findings point into the new side.
func recordSides(r *record.Recorder, before, after *workspace.Loaded) {
	r.Sources = after.Sources
	for _, side := range []*workspace.Loaded{before, after} {
		if side.HasCluster() {
			r.Target.Cluster = side.ClusterNames()
		}
	}
	noteSecrets(r, before)
}

// noteSecrets is for a side other than the recorder's own sources.
func noteSecrets(r *record.Recorder, side *workspace.Loaded) {
	if side.Config != nil {
		r.Secrets.AddAll(side.Config.Secrets)
	}
}

func nothingDiffers(r *report.Report, change fileChange) string {
	line := "Nothing differs"
	if change.lacksData {
		line += " outside data/"
	}
	if slices.ContainsFunc(change.plan.Changes, catalog.OnlyCountsAnEdit) {
		line += " but kOps's count of edits"
	}
	if warnings := len(r.Findings.Warnings()); warnings > 0 {
		line += "; " + words.Count(warnings, "warning")
	}
	return fmt.Sprintf("%s; %s skipped.", line, words.Count(len(r.Skipped), "check"))
}

// areTwoClusters reports whether the sides have clusters, and none in common.
func areTwoClusters(before, after *workspace.Loaded) bool {
	if !before.HasCluster() || !after.HasCluster() {
		return false
	}
	earlier, later := before.Config.ClusterNames(), after.Config.ClusterNames()
	isInBoth := func(name string) bool { return slices.Contains(earlier, name) }
	return len(earlier) > 0 && len(later) > 0 && !slices.ContainsFunc(later, isInBoth)
}

func requireSomeCluster(before, after *workspace.Loaded) error {
	if before.HasCluster() || after.HasCluster() {
		return nil
	}
	message := fmt.Sprintf("There is no kOps cluster in %s, nor in %s.", describe(before.Version), describe(after.Version))
	for _, unread := range words.Unique(slices.Concat(before.NotChecked, after.NotChecked)) {
		message += "\nNot read: " + unread + "."
	}
	return diag.Errorf(diag.CodeNoCluster, "%s", message).
		Fixf("Point --dir at kOps's output, or at the root module that calls it. To generate it:").
		Run(shell.Ours("generate").Flag("--name", "NAME"))
}

// absence says which side has no cluster, if one has none.
func absence(before, after *workspace.Loaded) diag.Findings {
	const fix = "If it was only moved, compare the two directories."
	switch {
	case !before.HasCluster():
		return diag.Findings{diag.Warnf(diag.CodeNoCluster, "There is no cluster in %s, so all of %s is new.",
			describe(before.Version), after.ClusterNames()).Fixf(fix)}
	case !after.HasCluster():
		return diag.Findings{diag.Warnf(diag.CodeNoCluster, "There is no cluster in %s, so all of %s is gone.",
			describe(after.Version), before.ClusterNames()).Fixf(fix)}
	default:
		return nil
	}
}

func describe(version port.Version) string {
	if version.Name == version.Dir || version.Dir == "." {
		return version.Name
	}
	return version.Dir + " of " + version.Name
}

// requireDeclared refuses a --var that no version has a use for.
func requireDeclared(arguments []config.Argument, versions ...*workspace.Loaded) error {
	for i, argument := range arguments {
		declares := func(version *workspace.Loaded) bool {
			return version.Config != nil && version.Config.Declares(argument.Name)
		}
		if argument.File == "" && !slices.ContainsFunc(versions, declares) {
			// What stands for its name may be a secret.
			return diag.Errorf(diag.CodeUsage,
				"Number %d of the --var and --var-file flags sets a variable that neither side declares.", i+1).
				Fixf("Correct the name, or leave the flag out.")
		}
	}
	return nil
}
