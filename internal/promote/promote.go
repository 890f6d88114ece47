// Package promote carries what changed in one cluster's spec into another's. It needs only the files, and Git.
package promote

import (
	"cmp"
	"context"
	"fmt"
	"path"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/promotion"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/record"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Env is the surroundings of promote.
type Env struct {
	History port.History
	Source  port.Files
	Target  port.Checkout
	// At returns the source at a revision.
	At func(revision string) (port.Version, error)
}

// Options are the operands and the flags.
type Options struct {
	Source, Target string // the directories
	Since          string
	Take, Leave    []string
	DryRun         bool
}

// Run shows what it carries over and what it leaves, and writes the target's spec unless anything is undecided.
func Run(ctx context.Context, env Env, options Options) *report.Report {
	return record.Run(ctx, "promote", nil, func(r *record.Recorder) error {
		source, sourceErr := readCluster(env.Source, options.Source)
		target, targetErr := readCluster(env.Target, options.Target)
		if err := cmp.Or(sourceErr, targetErr); err != nil {
			return err
		}
		if r.Target.Cluster = target.name(); source.name() == target.name() {
			return diag.Errorf(diag.CodeUsage, "Both directories hold %s.", source.name()).Fixf("Name those of two clusters.")
		}
		files, err := env.Target.Read(target.Files())
		if err != nil {
			return err
		}

		last, isMarked := promotion.MarkIn(files[target.Cluster().File], source.name())
		base, since, err := findBase(ctx, env, options, source, last, isMarked)
		if err != nil {
			return err
		}
		result := promotion.Merge(promotion.Input{Base: base.Spec, Source: source.Spec, Target: target.Spec, Take: options.Take, Leave: options.Leave})
		r.Promotion = &report.Promotion{Source: source.name(), Target: target.name(), Since: since, Items: append([]promotion.Item{}, result.Items...)}
		if options.Since != "" || last.Terraform != source.mark().Terraform {
			r.Add(ownTerraform(base, source, options)...)
		}
		if err := requireDecided(result.Items); err != nil {
			return err
		}

		changes, err := promotion.Write(files, target.Spec, result.Target, source.mark())
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if !options.DryRun && len(changes) > 0 {
			r.MayHaveWritten = true
			if err := env.Target.Swap(changes); err != nil {
				return err
			}
			r.Written = list.Map(list.Keys(changes), func(name string) string { return path.Join(options.Target, name) })
		}
		conclude(r, result.Items, source, target, options)
		return nil
	})
}

func withOutcome(items []promotion.Item, outcome promotion.Outcome) []promotion.Item {
	return list.Where(items, func(item promotion.Item) bool { return item.Outcome == outcome })
}

func requireDecided(items []promotion.Item) error {
	conflicts := withOutcome(items, promotion.Conflict)
	if len(conflicts) == 0 {
		return nil
	}
	taking, leaving := shell.Ours("promote"), shell.Ours("promote")
	for _, path := range words.Unique(list.Map(conflicts, func(item promotion.Item) string { return item.Path })) {
		taking, leaving = taking.Flag("--take", path), leaving.Flag("--leave", path)
	}
	return diag.Errorf(diag.CodeUndecided, "Nothing was written, as %s cannot be decided for you.", words.Count(len(conflicts), "change")).
		Fixf("Decide on each. To take the source's:").Run(taking).Then("To keep the target's:", leaving)
}

// ownTerraform reports the files that are written by hand, which no spec holds.
func ownTerraform(base, source cluster, options Options) diag.Findings {
	changed := list.Where(list.Keys(base.terraform, source.terraform), func(name string) bool { return base.terraform[name] != source.terraform[name] })
	if len(changed) == 0 && options.Since != "" {
		return nil
	}
	if len(changed) == 0 { // the commit of the spec is a later one than that of the last promotion
		changed = list.Keys(source.terraform)
	}
	return diag.Findings{diag.Warnf(diag.CodeNotPromoted, "Terraform that is written by hand has changed in %s: %s.", options.Source, words.List(changed, 6)).
		Fixf("Make the same change in %s, if it belongs there.", options.Target)}
}

func conclude(r *record.Recorder, items []promotion.Item, source, target cluster, options Options) {
	carried, left := len(withOutcome(items, promotion.Carried)), len(withOutcome(items, promotion.Left))
	r.Summary = fmt.Sprintf("Carried %s over, and left %d.", words.Count(carried, "change"), left)
	switch {
	case options.DryRun:
		r.Summary = fmt.Sprintf("Nothing was written: %s to carry over, and %d to leave.", words.Count(carried, "change"), left)
		r.Next = diag.Advise("Write it:", shell.Ours("promote"))
	case carried > 0:
		r.Next = diag.Advise("Generate the target's files:", shell.GenerateIn(options.Target))
	}
	if source.kops != target.kops && source.kops != "" && target.kops != "" {
		r.Add(diag.Warnf(diag.CodeNotPromoted, "%s is at kOps %s, and %s at %s. That is in no spec.", source.name(), source.kops, target.name(), target.kops).
			Fixf("To carry it over, run this with kOps %s, in a change of its own:", source.kops).Run(shell.GenerateIn(options.Target).Flag("--upgrade-kops", "")))
	}
}
