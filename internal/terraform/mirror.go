package terraform

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

const (
	lockFile     = ".terraform.lock.hcl"
	stateFile    = "terraform.tfstate"
	workspaceDir = "terraform.tfstate.d"
	dataDirName  = ".terraform"
	manifestFile = "modules.json"
)

// mirror rebuilds the surroundings of the root module in a temporary directory, so that every relative path still
// leads where it did. The modules' directories and their ancestors are real; all else is a link to the original.
// It returns the root module's place in there. Files that omit accepts are not linked.
func (d *Directory) mirror(omit func(dir, name string) bool) (site, error) {
	base, err := os.MkdirTemp(d.temp, "mirror-")
	if err != nil {
		return site{}, err
	}
	within := func(path string) string {
		return filepath.Join(base, strings.TrimPrefix(path, filepath.VolumeName(path)))
	}

	rebuilt := map[string]bool{}
	for _, dir := range d.moduleDirs() {
		for ; !rebuilt[dir]; dir = filepath.Dir(dir) {
			rebuilt[dir] = true
		}
	}
	for dir := range rebuilt {
		if err := os.MkdirAll(within(dir), 0o700); err != nil {
			return site{}, err
		}
		entries, _ := os.ReadDir(dir) // an ancestor may be closed to us
		for _, entry := range entries {
			original := filepath.Join(dir, entry.Name())
			// Terraform writes to these, and would write through a link.
			written := dir == d.layout.Root && slices.Contains([]string{lockFile, dataDirName, workspaceDir, stateFile, stateFile + ".backup", "." + stateFile + ".lock.info"}, entry.Name())
			if rebuilt[original] || written || omit(dir, entry.Name()) {
				continue
			}
			if err := link(original, within(original)); err != nil {
				return site{}, err
			}
		}
	}
	mirrored := site{binary: d.binary, dir: within(d.layout.Root), dataDir: filepath.Join(within(d.layout.Root), dataDirName)}
	return mirrored, os.Mkdir(mirrored.dataDir, 0o700)
}

func (d *Directory) moduleDirs() []string {
	dirs := []string{d.layout.Root}
	for _, dir := range d.layout.LocalModules {
		dirs = append(dirs, filepath.Join(d.layout.Root, dir))
	}
	return dirs
}

func link(original, name string) error {
	if err := os.Symlink(original, name); err != nil {
		return model.Errorf(model.CodeSystem, "Cannot make the working copy: %v.", err).
			Fixf("Set TMPDIR to a file system with symbolic links. On Windows, turn on Developer Mode.")
	}
	return nil
}

// mirrorConfiguration mirrors the configuration without its backend, and without the override files of kops-adopt.
func (d *Directory) mirrorConfiguration() (site, error) {
	mirrored, err := d.mirror(func(_, name string) bool { return name == model.OverrideFile })
	if err != nil {
		return site{}, err
	}
	if lock, err := os.ReadFile(filepath.Join(d.layout.Root, lockFile)); err == nil {
		if err := mirrored.write(model.Files{lockFile: lock}); err != nil {
			return site{}, err
		}
	}
	return mirrored, errors.Join(mirrored.write(d.layout.WithoutBackend), d.linkData(mirrored, "providers"))
}

func (d *Directory) linkData(s site, name string) error {
	return link(filepath.Join(d.layout.DataDir, name), filepath.Join(s.dataDir, name))
}

// write replaces files in a mirror. It unlinks first, so that it never writes through to an original.
func (s site) write(files model.Files) error {
	for name, content := range files {
		path := filepath.Join(s.dir, name)
		if resolved, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && resolved != filepath.Dir(path) {
			return fmt.Errorf("%s lies outside the working copy", name)
		}
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if content == nil {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// selectWorkspace does what TF_WORKSPACE would, which terraform-exec drops.
func (s site) selectWorkspace(name string) error {
	return os.WriteFile(filepath.Join(s.dataDir, "environment"), []byte(name), 0o600)
}

// copyManifest copies Terraform's module manifest, with each module's directory as place gives it.
func copyManifest(from, to string, place func(key, dir string) string) error {
	content, err := os.ReadFile(filepath.Join(from, manifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var manifest struct{ Modules []map[string]string }
	if err = errors.Join(err, json.Unmarshal(content, &manifest)); err != nil {
		return fmt.Errorf("reading the module manifest: %w", err)
	}
	for _, record := range manifest.Modules {
		record["Dir"] = filepath.ToSlash(place(record["Key"], record["Dir"]))
	}
	content, _ = json.Marshal(manifest)
	return errors.Join(os.MkdirAll(to, 0o755), os.WriteFile(filepath.Join(to, manifestFile), content, 0o644))
}

func isConfigFile(name string) bool {
	extension := filepath.Ext(strings.TrimSuffix(name, ".json"))
	return extension == ".tf" || extension == ".tofu" || extension == ".tfvars"
}
