package commit

import (
	"cmp"
	"context"
	"errors"
	"path"

	"github.com/kops-adopt/kops-adopt/internal/adopt/mappingfile"
	"github.com/kops-adopt/kops-adopt/internal/adopt/propose"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/pinning"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclgen"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// These writes take no proof, since none touches the state or the guard of an etcd volume.

// WithoutPins drops the pins that are marked as dropped, and never a guard. `check` judges what follows from that.
func (w Writer) WithoutPins(ctx context.Context, sources workspace.Sources, pins []pinning.AuditedPin) (Receipt, error) {
	return w.rewritePins(ctx, sources, sources.Pinner.Dropping(sources.Overrides, pins))
}

// Detaching adds the pins that empty some lists of load balancers. `check` judges what follows from that.
func (w Writer) Detaching(ctx context.Context, sources workspace.Sources, lists []string) (Receipt, error) {
	var pins []override.Pin
	for _, list := range lists {
		pin, err := sources.Pinner.Detaching(list)
		if err != nil {
			return Receipt{}, err
		}
		pins = append(pins, pin)
	}
	return w.rewritePins(ctx, sources, sources.Pinner.Adding(sources.Overrides, pins))
}

func (w Writer) rewritePins(ctx context.Context, sources workspace.Sources, files tfconfig.Files) (Receipt, error) {
	return w.whileUnchanged(ctx, sources, func() ([]string, error) {
		before := sources.Overrides.Files
		onDisk := pinFiles{files: w.files, onDisk: before.Clone()}
		err := onDisk.change(files)
		return onDisk.writtenSince(before), err
	})
}

// DataSources writes the file of data sources in each module directory, and deletes that of one with no balancer.
func (w Writer) DataSources(ctx context.Context, sources workspace.Sources, byDir map[string][]hclgen.LoadBalancer) (Receipt, error) {
	files := tfconfig.Files{}
	for dir, balancers := range byDir {
		name := path.Join(dir, tfconfig.DataFile)
		files[name] = nil
		if len(balancers) > 0 {
			files[name], _ = hclgen.DataSources(balancers)
		}
	}
	return w.whileUnchanged(ctx, sources, func() ([]string, error) {
		if err := RequireOurs(w.ports.Files, files); err != nil {
			return nil, err
		}
		return w.writeAll(files)
	})
}

// whileUnchanged writes under the directory's lock, unless the sources are no longer those that were read.
func (w Writer) whileUnchanged(ctx context.Context, sources workspace.Sources, write func() ([]string, error)) (Receipt, error) {
	unlock, warnings, err := w.lock(ctx, 0)
	if err != nil {
		return Receipt{}, err
	}
	defer unlock()
	if err := cmp.Or(ctx.Err(), sources.RequireUnchanged(ctx, w.ports.Files)); err != nil {
		return Receipt{}, err
	}
	written, err := write()
	return Receipt{Files: written, Warnings: warnings}, err
}

// Plan saves the file of a plan that has passed, at a path that the user gave. It holds secrets.
func (w Writer) Plan(path string, file []byte, assessment gate.Assessment) error {
	if !assessment.Passed() {
		return errors.New("a plan that has not passed is never saved")
	}
	return w.files.Export(path, file, 0o600)
}

// Mapping saves a proposal for approval, at a path that the user gave.
func (w Writer) Mapping(path string, proposal propose.Proposal) error {
	return w.files.Export(path, mappingfile.Of(proposal).Bytes(), 0o644)
}
