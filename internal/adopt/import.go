package adopt

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/tfstate"
	"github.com/kops-adopt/kops-adopt/internal/verdict"
)

// ImportOptions are those of import alone.
type ImportOptions struct {
	DryRun      bool
	Mapping     *SavedMapping
	Backup      string // empty for a new file in the root module
	LockTimeout time.Duration

	// Ask puts a question to the user. It is nil under --yes, which agrees to the write and to nothing else.
	Ask func(ctx context.Context, question string) (bool, error)
}

type importer struct {
	*session
	ImportOptions

	adopted *tfstate.State
	changed bool
	replay  bool // the saved mapping has been carried out before
}

// Import rehearses the adoption on a copy, proves it, and then writes the state once.
func (w World) Import(ctx context.Context, options Options, own ImportOptions) *model.Report {
	if own.Mapping != nil {
		options.Choices = own.Mapping.Choices
	}
	i := &importer{session: w.newSession("import", options), ImportOptions: own}
	return i.run(ctx, i.open, i.requirePush, i.warm, i.pull, i.offerToForget, i.previewAndCompare, i.rehearseAndProve, i.finish)
}

// offerToForget lets somebody at a terminal name the orphans by answering a question.
func (i *importer) offerToForget(ctx context.Context) error {
	if i.Ask == nil || i.Mapping != nil {
		return nil
	}
	i.Step("Looking for orphans")
	mapping := i.match(ctx, i.entries)
	var orphans, lines []string
	for _, resource := range mapping.Resources {
		if resource.Status == model.StatusOrphan && !resource.Etcd {
			orphans = append(orphans, resource.Address.String())
			lines = append(lines, "  "+resource.Address.String()+"  "+resource.ID)
		}
	}
	if len(orphans) == 0 || len(mapping.Findings.Errors()) > len(orphans) {
		return nil
	}
	agreed, err := i.Ask(ctx, fmt.Sprintf("These are in the state but not in the configuration, so Terraform would destroy them:\n%s\nDrop %s from the state, and leave them running?",
		strings.Join(lines, "\n"), model.Count(len(orphans), "orphan")))
	if agreed {
		i.Forget = slices.Concat(i.Forget, orphans)
	}
	return err
}

func (i *importer) previewAndCompare(ctx context.Context) (err error) {
	if err = i.preview(ctx); err != nil || i.Mapping == nil || i.report.Result == model.ResultError {
		return err
	}
	i.replay, err = i.Mapping.compare(i.snapshot())
	return err
}

func (i *importer) rehearseAndProve(ctx context.Context) (err error) {
	if i.adopted, i.changed, err = i.rehearse(ctx); err != nil {
		return err
	}
	if i.replay && i.changed {
		return outdated("the state has been written since, and not by this mapping")
	}
	i.report.Add(verdict.Kept(i.entries, i.adopted.Entries())...)
	refreshed, err := i.prove(ctx, i.adopted, nil)
	if refreshed != nil {
		// Outputs take the plan's values, which are only the present ones if it changes nothing.
		i.adopted.TakeOutputs(refreshed, len(i.report.Plan.Changes) == 0)
	}
	return err
}

func (i *importer) finish(ctx context.Context) error {
	proof := fmt.Sprintf("%s's plan: %s.", i.tool.Name(), i.report.Plan.Counts())
	overrides := i.overrideChanges()
	switch {
	case !i.changed && len(overrides) == 0:
		i.report.Summary = "Already adopted; nothing was written. " + proof
		return nil
	case i.DryRun:
		i.report.Summary, i.report.Next = "Dry run; nothing was written. "+proof, "Write the state:\n  kops-adopt import"
		return nil
	}

	if err := i.confirm(ctx, proof); err != nil {
		return err
	}
	if err := i.write(ctx, overrides); err != nil {
		return err
	}
	i.report.Summary = "Adopted. " + proof
	if !i.changed {
		i.report.Summary = "The state was right already; only the pins were written. " + proof
	}
	i.report.Next = "Commit the configuration, with data/, the lock file and any " + model.OverrideFile +
		". From now on, use `kops update cluster --target=terraform`, never --yes, and gate each apply with:\n  kops-adopt check"
	return nil
}

func (i *importer) confirm(ctx context.Context, proof string) error {
	if i.Ask == nil {
		return nil
	}
	target := i.report.Target
	question := fmt.Sprintf("  Cluster    %s\n  Account    %s\n  Region     %s\n  Backend    %s (%s)\n  Workspace  %s\n\n%s, %s.\n%s\n",
		target.Cluster, target.Account, target.Region, target.Backend, target.State, target.Workspace, i.operations(), model.Count(len(i.pins), "pin"), proof)
	for _, finding := range i.report.Findings {
		question += strings.Join(strings.Fields(fmt.Sprintf("Warning (%s): %s %s", finding.Code, finding.Address, finding.Message)), " ") + "\n"
	}
	agreed, err := i.Ask(ctx, question+"Write this?")
	if err == nil && !agreed {
		return model.Errorf(model.CodeDeclined, "Not confirmed, so nothing was written.")
	}
	return err
}
