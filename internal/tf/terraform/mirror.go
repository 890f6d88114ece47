package terraform

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/files"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

const (
	lockFile     = ".terraform.lock.hcl"
	stateFile    = "terraform.tfstate"
	workspaceDir = "terraform.tfstate.d"
	dataDirName  = ".terraform"
	manifestFile = "modules/modules.json" // in a data directory
)

// writtenByTerraform are never linked, as Terraform would write through the link.
var writtenByTerraform = []string{
	lockFile, dataDirName, workspaceDir, stateFile, stateFile + ".backup", "." + stateFile + ".lock.info",
}

// mirror rebuilds the surroundings of the root module in a temporary directory, so that every relative path still
// leads where it did. The modules' directories and their ancestors are real; all else is a link to the original.
// It returns the root module's place in there. Files that omit accepts are not linked.
func (d *Directory) mirror(omit func(dir, name string) bool) (workdir, error) {
	base, err := os.MkdirTemp(d.temp, "mirror-")
	if err != nil {
		return workdir{}, err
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
			return workdir{}, err
		}
		entries, _ := os.ReadDir(dir) // an ancestor may be closed to us
		for _, entry := range entries {
			original := filepath.Join(dir, entry.Name())
			isWrittenTo := dir == d.layout.Root && slices.Contains(writtenByTerraform, entry.Name())
			if rebuilt[original] || isWrittenTo || omit(dir, entry.Name()) {
				continue
			}
			if err := link(original, within(original)); err != nil {
				return workdir{}, err
			}
		}
	}
	root := within(d.layout.Root)
	mirrored := workdir{program: d.program, dir: root, dataDir: filepath.Join(root, dataDirName)}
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
		return files.Unwritable("the working copy", err,
			"Set TMPDIR to a file system with symbolic links. On Windows, turn on Developer Mode.")
	}
	return nil
}

// mirrorConfiguration mirrors the configuration without its backend, and without the override files of kops-adopt.
func (d *Directory) mirrorConfiguration() (workdir, error) {
	mirrored, err := d.mirror(func(_, name string) bool { return name == tfconfig.OverrideFile })
	if err != nil {
		return workdir{}, err
	}
	if lock, err := os.ReadFile(filepath.Join(d.layout.Root, lockFile)); err == nil {
		if err := mirrored.write(tfconfig.Files{lockFile: lock}); err != nil {
			return workdir{}, err
		}
	}
	return mirrored, cmp.Or(mirrored.write(d.layout.WithoutBackend), mirrored.write(d.earlyVariables()), d.linkData(mirrored, "providers"))
}

// earlyVariables are for the commands that terraform-exec gives no variables. The name sorts after any other such file.
func (d *Directory) earlyVariables() tfconfig.Files {
	return tfconfig.Files{"~kops-adopt.auto.tfvars": d.layout.EarlyVariables}
}

func (d *Directory) linkData(w workdir, name string) error {
	return link(d.inDataDir(name), filepath.Join(w.dataDir, name))
}

// mirrorWithoutConfiguration mirrors the root module with these files in place of its Terraform files. There,
// Terraform loads no provider, and neither a broken configuration nor a legacy provider address stops it.
// It keeps required_version, so that a version manager picks the same program as in the root module.
func (d *Directory) mirrorWithoutConfiguration(replacements tfconfig.Files) (workdir, error) {
	mirrored, err := d.mirror(func(dir, name string) bool {
		extension := filepath.Ext(strings.TrimSuffix(name, ".json"))
		return dir == d.layout.Root && (extension == ".tf" || extension == ".tofu")
	})
	if err != nil {
		return workdir{}, err
	}
	return mirrored, cmp.Or(mirrored.write(d.layout.Versions), mirrored.write(d.earlyVariables()), mirrored.write(replacements))
}
