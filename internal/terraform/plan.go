package terraform

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tfstate"
)

// Plan plans the root module as it is against the real state.
func (b *Backend) Plan(ctx context.Context) (port.Planned, error) {
	_, hasState, err := b.peek(ctx)
	if err != nil {
		return port.Planned{}, err
	}
	if !hasState && b.layout.Workspace != defaultWorkspace {
		// Planning in place would create the workspace.
		return b.Sandbox().Plan(ctx, tfstate.Empty(), b.overrideFiles())
	}

	dataDir, err := os.MkdirTemp(b.temp, "data-")
	if err != nil {
		return port.Planned{}, err
	}
	inPlace := workdir{program: b.program, dir: b.layout.Root, dataDir: dataDir}
	err = cmp.Or(
		b.linkData(inPlace, "providers"),
		b.linkData(inPlace, "modules"),
		inPlace.selectWorkspace(b.layout.Workspace),
	)
	if err == nil && b.record.raw != nil {
		err = os.WriteFile(filepath.Join(dataDir, stateFile), b.record.raw, 0o600)
	}
	if err != nil {
		return port.Planned{}, err
	}
	return b.planAndShow(ctx, inPlace)
}

// overrideFiles returns ours as Terraform would find them in place.
func (d *Directory) overrideFiles() tfconfig.Files {
	files := tfconfig.Files{}
	for _, dir := range d.moduleDirs() {
		path := filepath.Join(dir, tfconfig.OverrideFile)
		if content, err := os.ReadFile(path); err == nil {
			name, _ := filepath.Rel(d.layout.Root, path)
			files[name] = content
		}
	}
	return files
}

func (d *Directory) planFile() string { return filepath.Join(d.temp, "plan") }

// plan runs a full plan, with refresh, and saves it.
func (d *Directory) plan(ctx context.Context, w workdir, doing string) error {
	if err := os.Remove(d.planFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	options := []tfexec.PlanOption{tfexec.Out(d.planFile()), tfexec.Lock(false), tfexec.Parallelism(d.program.parallelism())}
	for _, file := range d.varFiles() {
		options = append(options, file)
	}
	return w.run(doing, func(tf *tfexec.Terraform) error {
		_, err := tf.Plan(ctx, options...)
		return err
	})
}

func (d *Directory) planAndShow(ctx context.Context, w workdir) (port.Planned, error) {
	stopped := d.plan(ctx, w, "planning")
	if _, err := os.Stat(d.planFile()); err != nil || ctx.Err() != nil {
		return port.Planned{}, cmp.Or(stopped, ctx.Err(), err)
	}
	if err := d.requireWholePlan(); err != nil {
		return port.Planned{}, cmp.Or(stopped, err)
	}
	// terraform-exec would drop the members that terraform-json lacks, and decode every value three times over.
	output, err := w.command(ctx, "show", "-json", "-no-color", d.planFile()).Output()
	if err != nil {
		return port.Planned{}, cmp.Or(stopped, error(d.program.failure("showing the plan", outputOf(err))))
	}
	plan, err := tfplan.Parse(output)
	if err != nil {
		return port.Planned{}, cmp.Or(stopped, err)
	}
	plan.Errored = plan.Errored || stopped != nil
	return port.Planned{Plan: plan, Stopped: stopped}, nil
}

// stateOfPlan returns the state that the saved plan starts from: refreshed, with its imports, and nothing applied.
func (d *Directory) stateOfPlan() (*tfstate.State, error) {
	archive, err := zip.OpenReader(d.planFile())
	if err != nil {
		return nil, cmp.Or(d.requireWholePlan(), planStateUnreadable(err))
	}
	defer archive.Close()
	content, err := fs.ReadFile(archive, "tfstate")
	if err != nil {
		return nil, planStateUnreadable(err)
	}
	state, err := tfstate.Parse(content)
	if err != nil {
		return nil, planStateUnreadable(err)
	}
	return state, nil
}

// requireWholePlan is needed because Terraform does not notice when the disk fills as it saves a plan.
func (d *Directory) requireWholePlan() error {
	content, err := os.ReadFile(d.planFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil // which is not the same as cut off
	} else if err != nil {
		return err
	}
	// A plan that OpenTofu has encrypted is no archive.
	startsAsArchive := bytes.HasPrefix([]byte("PK"), content[:min(len(content), 2)])
	if !startsAsArchive {
		return nil
	}
	if _, err := zip.NewReader(bytes.NewReader(content), int64(len(content))); err != nil {
		return diag.Errorf(diag.CodeSystem, "The plan that %s saved in %s is cut off, as happens when that disk is full.",
			d.program.tool.Name(), filepath.Dir(d.program.scratch)).
			Fixf("Make room on it, or set TMPDIR to another disk. Then run the command again.")
	}
	return nil
}

func planStateUnreadable(err error) error {
	finding := diag.Errorf(diag.CodeTerraform, "the state inside the saved plan cannot be read: %v", err)
	return &port.Failure{Cause: port.PlanStateUnreadable, Finding: finding}
}
