package terraform

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/kops-adopt/kops-adopt/internal/parallel"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// Sandbox is a mirror of the configuration with a local copy of the state. It needs no `init`.
// It implements port.Sandbox.
type Sandbox struct {
	*Directory
	mirror func() (workdir, error) // made on first use
	added  tfconfig.Files          // by the last run
}

// Sandbox starts to check the providers' checksums, which the first plan will need.
func (d *Directory) Sandbox() port.Sandbox { return d.newSandbox() }

func (d *Directory) newSandbox() *Sandbox {
	checksums := parallel.Start(func() (bool, error) { return d.checksumsMatch(), nil })
	return &Sandbox{Directory: d, mirror: sync.OnceValues(func() (workdir, error) {
		verified, _ := checksums.Wait()
		return d.mirrorForPlans(verified)
	})}
}

func (d *Directory) mirrorForPlans(checksumsVerified bool) (workdir, error) {
	mirrored, err := d.mirrorConfiguration()
	if err != nil {
		return workdir{}, err
	}
	err = cmp.Or(
		d.copyManifest(mirrored.dataDir),
		d.linkDownloadedModules(mirrored),
		mirrored.selectWorkspace(d.layout.Workspace),
	)
	if err == nil && checksumsVerified {
		err = d.dropChecksums(mirrored)
	}
	return mirrored, err
}

func (d *Directory) linkDownloadedModules(w workdir) error {
	entries, _ := os.ReadDir(d.inDataDir("modules"))
	for _, entry := range entries {
		name := path.Join("modules", entry.Name())
		if name == manifestFile {
			continue
		}
		if err := d.linkData(w, name); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sandbox) stateName() string {
	if s.layout.Workspace == defaultWorkspace {
		return stateFile
	}
	return filepath.Join(workspaceDir, s.layout.Workspace, stateFile)
}

// stage puts a state and files into the mirror, in place of those of the last run.
func (s *Sandbox) stage(ctx context.Context, state *tfstate.State, files tfconfig.Files) (workdir, error) {
	if _, err := s.installFor(ctx, state); err != nil {
		return workdir{}, err
	}
	mirrored, err := s.mirror()
	if err != nil {
		return workdir{}, err
	}
	changes := tfconfig.Files{s.stateName(): state.Bytes()}
	for name := range s.added {
		changes[name] = nil
	}
	maps.Copy(changes, files)
	s.added = files
	return mirrored, mirrored.write(changes)
}

// Plan is a full plan, with refresh.
func (s *Sandbox) Plan(ctx context.Context, state *tfstate.State, files tfconfig.Files, replace ...addrs.Address) (port.Planned, error) {
	return s.planWith(ctx, state, files, port.PlanOptions{Replace: replace})
}

func (s *Sandbox) planWith(ctx context.Context, state *tfstate.State, files tfconfig.Files, options port.PlanOptions) (port.Planned, error) {
	mirrored, err := s.stage(ctx, state, files)
	if err != nil {
		return port.Planned{}, err
	}
	return s.planAndRead(ctx, mirrored, options, func() workdir { return mirrored })
}

// ImportBlocks runs the files' import blocks in one plan, and returns the state that the plan starts from.
func (s *Sandbox) ImportBlocks(ctx context.Context, state *tfstate.State, files tfconfig.Files) (*tfstate.State, error) {
	mirrored, err := s.stage(ctx, state, files)
	if err != nil {
		return nil, err
	}
	if _, err := s.plan(ctx, mirrored, "importing into the copy", port.PlanOptions{}); err != nil {
		return nil, err
	}
	return s.stateOfPlan()
}

// Import is `terraform import`, of one object.
func (s *Sandbox) Import(ctx context.Context, state *tfstate.State, files tfconfig.Files, object tfstate.Import) (*tfstate.State, error) {
	mirrored, err := s.stage(ctx, state, files)
	if err != nil {
		return nil, err
	}
	options := []tfexec.ImportOption{tfexec.Lock(false), tfexec.DisableBackup()}
	for _, file := range s.varFiles() {
		options = append(options, file)
	}
	err = mirrored.run("importing "+object.Address.String()+" into the copy", func(tf *tfexec.Terraform) error {
		return tf.Import(ctx, object.Address.String(), object.ID, options...)
	})
	if err != nil {
		return nil, err
	}
	return mirrored.readState(s.stateName())
}
