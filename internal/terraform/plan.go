package terraform

import (
	"archive/zip"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tfstate"
)

// parallelism is three times Terraform's default: a plan only reads, and mostly waits for AWS.
const parallelism = 30

// PlanInPlace plans the directory as it is, against the real state. It takes no lock, which would be a write.
// If Terraform stops on an error but leaves a plan, as it does for prevent_destroy, both are returned.
func (d *Directory) PlanInPlace(ctx context.Context) (*tfplan.Plan, error) {
	if _, exists, err := d.peek(ctx); err != nil {
		return nil, err
	} else if !exists && d.layout.Workspace != defaultWorkspace {
		// Planning would create the workspace.
		plan, _, err := d.PlanCopy(ctx, tfstate.Empty(), d.overrides())
		return plan, err
	}

	dataDir, err := os.MkdirTemp(d.temp, "data-")
	if err != nil {
		return nil, err
	}
	s := site{binary: d.binary, dir: d.layout.Root, dataDir: dataDir}
	if err := errors.Join(d.linkData(s, "providers"), d.linkData(s, "modules"), s.selectWorkspace(d.layout.Workspace)); err != nil {
		return nil, err
	}
	if d.backend.raw != nil {
		if err := os.WriteFile(filepath.Join(dataDir, stateFile), d.backend.raw, 0o600); err != nil {
			return nil, err
		}
	}
	return d.planAndShow(ctx, s)
}

func (d *Directory) overrides() model.Files {
	files := model.Files{}
	for _, dir := range d.moduleDirs() {
		if content, err := os.ReadFile(filepath.Join(dir, model.OverrideFile)); err == nil {
			name, _ := filepath.Rel(d.layout.Root, filepath.Join(dir, model.OverrideFile))
			files[name] = content
		}
	}
	return files
}

func (d *Directory) planFile() string { return filepath.Join(d.temp, "plan") }

// plan runs a full plan, with refresh, and saves it.
func (d *Directory) plan(ctx context.Context, s site, doing string) error {
	if err := os.Remove(d.planFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	tf, err := s.exec()
	if err != nil {
		return err
	}
	options := []tfexec.PlanOption{tfexec.Out(d.planFile()), tfexec.Lock(false), tfexec.Parallelism(parallelism)}
	for _, file := range d.varFiles() {
		options = append(options, file)
	}
	if _, err := tf.Plan(ctx, options...); err != nil {
		return d.binary.failed(doing, err)
	}
	return nil
}

func (d *Directory) planAndShow(ctx context.Context, s site) (*tfplan.Plan, error) {
	planErr := d.plan(ctx, s, "planning")
	if _, err := os.Stat(d.planFile()); err != nil || ctx.Err() != nil {
		return nil, errors.Join(planErr, ctx.Err(), err)
	}
	output, err := d.binary.command(ctx, s.dir, s.environment(), "show", "-json", "-no-color", d.planFile()).Output()
	if err != nil {
		return nil, errors.Join(planErr, d.binary.failed("showing the plan", err))
	}
	plan, err := tfplan.Parse(output)
	if err != nil {
		return nil, errors.Join(planErr, err)
	}
	plan.Errored = plan.Errored || planErr != nil
	return plan, planErr
}

// liftState returns the state that a saved plan starts from: refreshed, with its imports in it, and nothing applied.
func (d *Directory) liftState() (*tfstate.State, error) {
	archive, err := zip.OpenReader(d.planFile())
	if err != nil {
		return nil, err
	}
	content, err := fs.ReadFile(archive, "tfstate")
	if err = errors.Join(err, archive.Close()); err != nil {
		return nil, err
	}
	return tfstate.Parse(content)
}
