package terraform

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/kops-adopt/kops-adopt/internal/hclgen"
	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tfstate"
)

const importsFile = "kops-adopt_rehearsal.tf"

// workingCopy is a mirror of the configuration with a local copy of the state. It needs no `init`.
type workingCopy struct {
	site
	stateName string
	added     model.Files
}

// stage puts a state and files into the working copy, in place of those of the last run.
func (d *Directory) stage(state *tfstate.State, files model.Files) (*workingCopy, error) {
	if d.copied == nil {
		s, err := d.mirrorConfiguration()
		if err != nil {
			return nil, err
		}
		// Downloaded modules stay where they are; local ones must resolve to the mirror, to get their override files.
		err = copyManifest(filepath.Join(d.layout.DataDir, "modules"), filepath.Join(s.dataDir, "modules"), func(key, dir string) string {
			if local, isLocal := d.layout.LocalModules[key]; isLocal {
				return local
			}
			return dir
		})
		if err = errors.Join(err, d.linkFetchedModules(s), s.selectWorkspace(d.layout.Workspace), d.dropChecksums(s)); err != nil {
			return nil, err
		}
		d.copied = &workingCopy{site: s, stateName: stateFile}
		if d.layout.Workspace != defaultWorkspace {
			d.copied.stateName = filepath.Join(workspaceDir, d.layout.Workspace, stateFile)
		}
	}

	changes := model.Files{d.copied.stateName: state.Bytes()}
	for name := range d.copied.added {
		changes[name] = nil
	}
	maps.Copy(changes, files)
	d.copied.added = files
	return d.copied, d.copied.write(changes)
}

func (d *Directory) linkFetchedModules(s site) error {
	entries, _ := os.ReadDir(filepath.Join(d.layout.DataDir, "modules"))
	for _, entry := range entries {
		if entry.Name() != manifestFile {
			if err := d.linkData(s, filepath.Join("modules", entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

// PlanCopy plans the configuration, with files added or taken out, against a copy of a state.
// It also returns the state as the plan refreshed it, if that can be read. As with PlanInPlace, there may be a plan and an error.
func (d *Directory) PlanCopy(ctx context.Context, state *tfstate.State, files model.Files) (*tfplan.Plan, *tfstate.State, error) {
	copied, err := d.stage(state, files)
	if err != nil {
		return nil, nil, err
	}
	plan, err := d.planAndShow(ctx, copied.site)
	refreshed, _ := d.liftState()
	return plan, refreshed, err
}

// Import has Terraform read objects into a copy of a state, and returns that state with them.
// It takes one plan, or, before Terraform 1.5 or if the plan's state cannot be read, one process for each object.
// declared are the addresses for which the configuration has import blocks of its own.
func (d *Directory) Import(ctx context.Context, state *tfstate.State, files model.Files, imports []model.Import, declared []model.Address, oneByOne func(done int)) (*tfstate.State, error) {
	if d.binary.HasImportBlocks() {
		blocks := hclgen.Blocks{Imports: slices.DeleteFunc(slices.Clone(imports), func(i model.Import) bool { return slices.Contains(declared, i.Address) })}
		withImports := model.Files{importsFile: blocks.Bytes()}
		maps.Copy(withImports, files)
		copied, err := d.stage(state, withImports)
		if err != nil {
			return nil, err
		}
		if err := d.plan(ctx, copied.site, "importing into the copy"); err != nil {
			return nil, err
		}
		if lifted, err := d.liftState(); err == nil && state.Clone().Graft(lifted, model.AddressesOf(imports)) == nil {
			return lifted, nil
		}
	}
	return d.importEach(ctx, state, files, imports, oneByOne)
}

func (d *Directory) importEach(ctx context.Context, state *tfstate.State, files model.Files, imports []model.Import, progress func(done int)) (*tfstate.State, error) {
	copied, err := d.stage(state, files)
	if err != nil {
		return nil, err
	}
	tf, err := copied.exec()
	if err != nil {
		return nil, err
	}
	options := []tfexec.ImportOption{tfexec.Lock(false), tfexec.DisableBackup()}
	for _, file := range d.varFiles() {
		options = append(options, file)
	}
	for i, imported := range imports {
		progress(i)
		if err := tf.Import(ctx, imported.Address.String(), imported.ID, options...); err != nil {
			return nil, d.binary.failed("importing "+imported.Address.String()+" into the copy", err)
		}
	}
	content, err := os.ReadFile(filepath.Join(copied.dir, copied.stateName))
	if err != nil {
		return nil, err
	}
	return tfstate.Parse(content)
}
