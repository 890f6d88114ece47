package terraform

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

// unfinishedFile marks a data directory while we install into it, so that a killed run is not taken for a finished one.
const unfinishedFile = "kops-adopt.installing"

// Directory is the user's root module.
type Directory struct {
	binary *Binary
	layout model.Layout
	temp   string

	backend  backendRecord
	copied   *workingCopy
	verified func() bool // waits for the providers' checksums
}

// Open prepares to run Terraform for a configuration. Close the result.
func (b *Binary) Open(layout model.Layout) (*Directory, error) {
	temp, err := os.MkdirTemp("", "kops-adopt-")
	if err == nil {
		temp, err = filepath.EvalSymlinks(temp)
	}
	if err != nil {
		return nil, model.Errorf(model.CodeSystem, "Cannot make a temporary directory: %v.", err).Fixf("Set TMPDIR to a directory that you can write to.")
	}
	d := &Directory{binary: b, layout: layout, temp: temp}
	if err := os.WriteFile(d.variablesFile(), layout.Variables, 0o600); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Close removes the working copies, which hold copies of the state.
func (d *Directory) Close() error { return os.RemoveAll(d.temp) }

func (d *Directory) variablesFile() string { return filepath.Join(d.temp, "arguments.tfvars") }

func (d *Directory) varFiles() []*tfexec.VarFileOption {
	var options []*tfexec.VarFileOption
	for _, name := range append(slices.Clone(d.layout.VarFiles), d.variablesFile()) {
		options = append(options, tfexec.VarFile(name))
	}
	return options
}

// NeedsInstall reports whether a provider or a module is missing.
func (d *Directory) NeedsInstall() bool {
	if _, err := os.Stat(filepath.Join(d.layout.DataDir, unfinishedFile)); err == nil || len(d.layout.MissingModules) > 0 {
		return true
	}
	installed := slices.DeleteFunc(d.lockedProviders(), func(p lockedProvider) bool {
		_, err := os.Stat(d.packageDir(p))
		return err != nil
	})
	return slices.ContainsFunc(d.layout.Providers, func(name string) bool {
		return !slices.ContainsFunc(installed, func(p lockedProvider) bool { return strings.HasSuffix(p.address, "/"+name) })
	})
}

// Install does the part of `terraform init` that fetches providers and modules, at the locked versions.
// It runs in a mirror, because a stale override file or a state from before 0.13 stops `init` in the directory itself.
func (d *Directory) Install(ctx context.Context) error {
	modules, marker := filepath.Join(d.layout.DataDir, "modules"), filepath.Join(d.layout.DataDir, unfinishedFile)
	if err := errors.Join(os.MkdirAll(filepath.Join(d.layout.DataDir, "providers"), 0o755), os.MkdirAll(modules, 0o755), os.WriteFile(marker, nil, 0o644)); err != nil {
		return model.Errorf(model.CodeSystem, "Cannot write to %s.", d.layout.DataDir).Fixf("Make it writable, or set TF_DATA_DIR to a directory that is.")
	}
	mirrored, err := d.mirrorConfiguration()
	if err == nil {
		err = d.linkData(mirrored, "modules")
	}
	if err != nil {
		return err
	}
	mirrored.dataDir = dataDirName // relative, as the manifest records it
	tf, err := mirrored.exec()
	if err != nil {
		return err
	}
	if err := tf.Init(ctx, tfexec.Backend(false)); err != nil {
		return d.binary.failed("installing providers and modules", err)
	}

	err = copyManifest(modules, modules, func(key, dir string) string {
		if local, isLocal := d.layout.LocalModules[key]; isLocal {
			return local
		}
		if rest, fetched := strings.CutPrefix(dir, dataDirName+"/"); fetched && d.layout.DataDir != filepath.Join(d.layout.Root, dataDirName) {
			return filepath.Join(d.layout.DataDir, rest)
		}
		return dir
	})
	return errors.Join(err, d.keepLockFile(mirrored), os.Remove(marker))
}

func (d *Directory) keepLockFile(from site) error {
	lock, err := os.ReadFile(filepath.Join(from.dir, lockFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	name := filepath.Join(d.layout.Root, lockFile)
	if old, _ := os.ReadFile(name); err != nil || string(old) == string(lock) {
		return err
	}
	return os.WriteFile(name, lock, 0o644)
}
