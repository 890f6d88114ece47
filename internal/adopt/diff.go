package adopt

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/adopt/open"
	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// DiffOptions say what to compare, and what may pass.
type DiffOptions struct {
	Old, New    port.Version
	Since       []port.Version // for two clusters: Old and New as they were at an earlier revision
	Arguments   []config.Argument
	Policy      gate.Policy // whose standing part has only --fail-on
	PolicyFiles []string    // by --policy; without any, the new side's own counts
}

// Diff judges the change from one version of the files to another, as Check would judge its plan.
func Diff(ctx context.Context, history port.History, options DiffOptions) *report.Report {
	return run(ctx, Env{}, "diff", func(r *recorder) error {
		sides, err := open.LoadAll(ctx, history, options.Arguments, options.Old, options.New)
		before, after := sides[0], sides[1]
		r.recordSides(before, after)
		if err != nil {
			return err
		}
		if err := cmp.Or(requireSomeCluster(before, after), requireDeclared(options.Arguments, before, after)); err != nil {
			return err
		}
		if areTwoClusters(before, after) {
			return r.compareClusters(ctx, history, options, [2]*open.Loaded{before, after})
		} else if options.Since != nil {
			return diag.Errorf(diag.CodeUsage, "--since is for two different clusters, and both sides are %s.", r.Target.Cluster).
				Fixf("Name the directories of two clusters, or leave --since out.")
		}

		policy, edits, err := policyOfChange(history, options, before, after)
		if err != nil {
			return err
		}
		change, err := between(before, after)
		r.noteSecretsOf(before)
		if err != nil {
			return err
		}
		r.Compared = &report.Compared{Old: report.Side(options.Old), New: report.Side(options.New), Differs: change.differs()}
		change.evidence.Findings = slices.Concat(absence(before, after), edits, change.evidence.Findings)
		if after.Config != nil {
			change.evidence = withSpecs(change.evidence, after.Tree, after.Sources)
		}
		if err := r.concludeCheck(change.assess(policy)); err != nil {
			return err
		}
		if !change.differs() {
			r.Review = nil // it would only say of each topic that it is untouched
			r.Summary = nothingDiffers(r.Report, change)
		}
		return nil
	})
}

// recordSides has findings point into the new side.
func (r *recorder) recordSides(before, after *open.Loaded) {
	r.sources = after.Sources
	for _, side := range []*open.Loaded{before, after} {
		if side.HasCluster() {
			r.Target.Cluster = side.ClusterNames()
		}
	}
	r.noteSecretsOf(before)
}

// noteSecretsOf is for a side other than the recorder's own sources.
func (r *recorder) noteSecretsOf(side *open.Loaded) {
	if side.Config != nil {
		r.planSecrets.AddAll(side.Config.Secrets)
	}
}

func nothingDiffers(r *report.Report, change fileChange) string {
	line := "Nothing differs"
	if slices.ContainsFunc(change.plan.Changes, catalog.OnlyCountsAnEdit) {
		line += " but kOps's count of edits"
	}
	if warnings := len(r.Findings.Warnings()); warnings > 0 {
		line += "; " + words.Count(warnings, "warning")
	}
	return fmt.Sprintf("%s; %s skipped.", line, words.Count(len(r.Skipped), "check"))
}

// areTwoClusters reports whether the sides have clusters, and none in common.
func areTwoClusters(before, after *open.Loaded) bool {
	if !before.HasCluster() || !after.HasCluster() {
		return false
	}
	earlier, later := before.Config.ClusterNames(), after.Config.ClusterNames()
	isInBoth := func(name string) bool { return slices.Contains(earlier, name) }
	return len(earlier) > 0 && len(later) > 0 && !slices.ContainsFunc(later, isInBoth)
}

func requireSomeCluster(before, after *open.Loaded) error {
	if before.HasCluster() || after.HasCluster() {
		return nil
	}
	message := fmt.Sprintf("There is no kOps cluster in %s, nor in %s.", describe(before.Version), describe(after.Version))
	for _, unread := range words.Unique(slices.Concat(before.NotChecked, after.NotChecked)) {
		message += "\nNot read: " + unread + "."
	}
	return diag.Errorf(diag.CodeNoCluster, "%s", message).
		Fixf("Point --dir at kOps's output, or at the root module that calls it. To generate it:").
		Run(shell.Other("kops", "update cluster --target=terraform --out=."))
}

// absence says which side has no cluster, if one has none.
func absence(before, after *open.Loaded) diag.Findings {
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
func requireDeclared(arguments []config.Argument, versions ...*open.Loaded) error {
	for i, argument := range arguments {
		declares := func(version *open.Loaded) bool {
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
