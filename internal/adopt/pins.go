package adopt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/pinning"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// PinsOptions are those of the commands about pins.
type PinsOptions struct {
	workspace.Options
	Offline bool // judge by the configuration alone
}

// Pins lists the pins, and says which are still needed.
func Pins(ctx context.Context, env Env, options PinsOptions) *report.Report {
	return run(ctx, env, "pins", func(r *recorder) error {
		if err := r.auditPins(ctx, env, options); err != nil {
			return err
		}
		for _, stale := range r.Sources.Pinner.Stale(r.Sources.Overrides.Blocks) {
			r.Add(stale.Warning())
		}
		useless := len(slices.DeleteFunc(slices.Clone(r.ExistingPins), isOfUse))
		r.Summary = fmt.Sprintf("%s, of which %d can go.", words.Count(len(r.ExistingPins), "pin"), useless)
		if useless > 0 {
			r.Next = diag.Advise("Drop those:", shell.Ours("pins tidy"))
		}
		return nil
	})
}

// TidyPins drops the pins whose resource is gone, or that hold nothing any more.
func TidyPins(ctx context.Context, env Env, options PinsOptions) *report.Report {
	return run(ctx, env, "pins tidy", func(r *recorder) error {
		if err := r.auditPins(ctx, env, options); err != nil {
			return err
		}
		for i, pin := range r.ExistingPins {
			r.ExistingPins[i].Dropped = !isOfUse(pin)
		}
		if err := r.dropPins(ctx, env); err != nil {
			return err
		}
		// What is left of these is an etcd volume's, and still stops Terraform.
		gone := r.Sources.Pinner.Gone(r.Sources.Overrides.Blocks)
		ofEtcd := slices.DeleteFunc(gone, func(block override.Block) bool { return !block.IsOfEtcd() })
		return r.Sources.Pinner.Stale(ofEtcd).Err()
	})
}

// DropPins drops the pins that the patterns name, needed or not.
func DropPins(ctx context.Context, env Env, options workspace.Options, patterns []string) *report.Report {
	return run(ctx, env, "pins drop", func(r *recorder) error {
		if err := r.auditPins(ctx, env, PinsOptions{Options: options, Offline: true}); err != nil {
			return err
		}
		r.Skipped = nil // whether a pin is needed is not asked
		for _, pattern := range patterns {
			if err := markDropped(r.ExistingPins, pattern, r.Sources.Pinner); err != nil {
				r.ExistingPins = nil
				return err
			}
		}
		r.Add(pinning.WithoutDropped(r.ExistingPins)...)
		return r.dropPins(ctx, env)
	})
}

// Detach pins lists of load balancers or target groups to none.
func Detach(ctx context.Context, env Env, options workspace.Options, lists []string) *report.Report {
	return run(ctx, env, "pins detach", func(r *recorder) error {
		if err := r.readPins(ctx, env, options); err != nil {
			return err
		}
		if err := cmp.Or(r.Sources.Config.Err(), r.Sources.Overrides.Foreign.Err()); err != nil {
			return err
		}
		receipt, err := env.Commit.Detaching(ctx, r.Sources, lists)
		r.recordReceipt(receipt)
		if err != nil {
			return err
		}
		r.Summary = "Pinned " + words.Count(len(words.Unique(lists)), "list") + " to none, for the next apply to empty."
		r.Next = diag.Advise("See what Terraform would change now:", shell.Ours("check"))
		return nil
	})
}

func isOfUse(pin pinning.AuditedPin) bool {
	return pin.Need != pinning.Gone && pin.Need != pinning.Unneeded
}

func markDropped(pins []pinning.AuditedPin, pattern string, pinner *pinning.Pinner) error {
	named, dropped := 0, 0
	for i, pin := range pins {
		if !pinner.IsNamedBy(pin, addrs.Pattern(pattern)) {
			continue
		}
		if named++; pin.Need != pinning.Guard {
			pins[i].Dropped = true
			dropped++
		}
	}
	switch {
	case named == 0:
		return diag.Errorf(diag.CodeNoPin, "%s names no pin, so nothing was dropped.", shell.Quote(pattern)).
			Fixf("Take a name from the list:").Run(shell.Ours("pins").Flag("--offline", ""))
	case dropped == 0:
		return diag.Errorf(diag.CodeNoPin, "%s names only what guards an etcd volume, which is never dropped.", shell.Quote(pattern)).
			Fixf("If the volume's block was renamed, rebind it:").Run(shell.Ours("import"))
	default:
		return nil
	}
}

// readPins reads the sources, which must be those of the expected cluster.
func (r *recorder) readPins(ctx context.Context, env Env, options workspace.Options) (err error) {
	if r.Sources, err = workspace.ReadSourcesAlone(ctx, env.Ports, options.Config); err != nil {
		return err
	}
	r.Target.Cluster = r.Sources.ClusterNames()
	return cmp.Or(r.Sources.Config.RequireCluster(), workspace.Verify(options.Expect, r.Target))
}

// auditPins goes on without a plan if there can be none: a stale pin is one of the things that stop Terraform.
func (r *recorder) auditPins(ctx context.Context, env Env, options PinsOptions) error {
	if err := r.readPins(ctx, env, options.Options); err != nil {
		return err
	}
	blocks := r.Sources.Overrides.Blocks
	r.ExistingPins = r.Sources.Pinner.Audit(blocks, nil)
	isUnchecked := func(pin pinning.AuditedPin) bool { return pin.Need == pinning.Unchecked }
	if !slices.ContainsFunc(r.ExistingPins, isUnchecked) {
		return r.Sources.Config.Err()
	}
	plan, err := r.planWithoutPins(ctx, env, options)
	switch {
	case ctx.Err() != nil || diag.HasCode(err, diag.CodeUnexpectedTarget):
		return cmp.Or(ctx.Err(), err)
	case err != nil:
		r.Skipped = append(r.Skipped, "whether AWS still differs from the configuration: "+err.Error())
	default:
		r.ExistingPins = r.Sources.Pinner.Audit(blocks, plan)
	}
	return r.Sources.Config.Err()
}

func (r *recorder) planWithoutPins(ctx context.Context, env Env, options PinsOptions) (*tfplan.Plan, error) {
	if options.Offline {
		return nil, errors.New("--offline is set")
	}
	w, err := workspace.Open(ctx, env.Ports, options.Options, workspace.Needs{Providers: true, State: true})
	if err != nil {
		return nil, err
	}
	r.Workspace(w)
	env.Progress("Planning a copy without the pins")
	planned, err := w.Directory.Sandbox().Plan(ctx, w.Pulled.State, nil)
	if planned.Plan != nil {
		r.Secrets.AddAll(planned.Plan.Secrets)
	}
	return planned.Plan, cmp.Or(err, planned.Stopped)
}

func (r *recorder) dropPins(ctx context.Context, env Env) error {
	audited, existing := r.ExistingPins, r.Sources.Overrides
	r.ExistingPins = nil // until they are dropped
	if err := existing.Foreign.Err(); err != nil {
		return err
	}
	receipt, err := env.Commit.WithoutPins(ctx, r.Sources, audited)
	r.recordReceipt(receipt)
	if err != nil {
		return err
	}

	r.ExistingPins = audited
	dropped := len(slices.DeleteFunc(slices.Clone(audited), func(pin pinning.AuditedPin) bool { return !pin.Dropped }))
	r.Summary = fmt.Sprintf("Dropped %s; %d left.", words.Count(dropped, "pin"), len(audited)-dropped)
	if dropped > 0 || len(receipt.Files) > 0 {
		r.Next = diag.Advise("See what Terraform would change now:", shell.Ours("check"))
	}
	return nil
}
