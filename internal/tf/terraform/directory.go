package terraform

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/hashicorp/terraform-exec/tfexec"
	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/kops-adopt/kops-adopt/internal/files"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// unfinishedFile marks a data directory while we install into it, so that a failed run is not taken for a finished one.
const unfinishedFile = "kops-adopt.installing"

// variablesFile holds the values of --var and TF_VAR_*.
const variablesFile = "arguments.tfvars"

// Directory is the user's root module. It implements port.Directory.
type Directory struct {
	program *Program
	layout  tfconfig.Layout
	temp    string
}

func (d *Directory) inDataDir(name string) string { return filepath.Join(d.layout.DataDir, name) }

func (d *Directory) variablesPath() string { return filepath.Join(d.temp, variablesFile) }

func (d *Directory) varFileNames() []string {
	return append(slices.Clone(d.layout.VarFiles), d.variablesPath())
}

func (d *Directory) varFiles() []*tfexec.VarFileOption {
	var options []*tfexec.VarFileOption
	for _, name := range d.varFileNames() {
		options = append(options, tfexec.VarFile(name))
	}
	return options
}

// NeedsInstall reports whether a provider or a module is missing.
func (d *Directory) NeedsInstall() bool {
	if exists(d.inDataDir(unfinishedFile)) || len(d.layout.MissingModules) > 0 {
		return true
	}
	installed := map[string]bool{}
	for _, provider := range d.lockedProviders() {
		if !exists(d.packageDir(provider)) {
			return true // Terraform wants them all, in use or not
		}
		installed[provider.address.Type] = true
	}
	return slices.ContainsFunc(d.layout.Providers, func(name string) bool { return !installed[name] })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Install does the part of `terraform init` that fetches providers and modules, at the locked versions.
// It runs in a mirror, because a stale override file or a state from before 0.13 stops `init` in the directory itself.
func (d *Directory) Install(ctx context.Context) error { return d.install(ctx, nil) }

// installFor installs the providers that only a state still needs, so that their resources can be planned.
func (d *Directory) installFor(ctx context.Context, state *tfstate.State) (didInstall bool, err error) {
	locked := d.lockedAddresses()
	missing := slices.DeleteFunc(state.Providers(), func(provider tfaddr.Provider) bool {
		return slices.Contains(locked, provider) || d.isOtherProgramsEntry(provider)
	})
	if len(missing) == 0 {
		return false, nil
	}
	return true, d.install(ctx, missing)
}

func (d *Directory) install(ctx context.Context, further []tfaddr.Provider) error {
	defer lockPluginCache(ctx)()
	marker := d.inDataDir(unfinishedFile)
	err := cmp.Or(
		os.MkdirAll(d.inDataDir("providers"), 0o755),
		os.MkdirAll(d.inDataDir("modules"), 0o755),
		os.WriteFile(marker, nil, 0o644),
	)
	if err != nil {
		return files.Unwritable("to "+d.layout.DataDir, err, "Make it writable, or set TF_DATA_DIR to a directory that is.")
	}
	mirrored, err := d.mirrorConfiguration()
	if err != nil {
		return err
	}
	// `init` would drop from the lock file each provider that the configuration does not name.
	if err := cmp.Or(d.linkData(mirrored, "modules"), mirrored.write(d.requiring(append(d.lockedAddresses(), further...)))); err != nil {
		return err
	}
	mirrored.dataDir = dataDirName // relative, as the manifest records it
	err = mirrored.run("installing providers and modules", func(tf *tfexec.Terraform) error {
		return tf.Init(ctx, tfexec.Backend(false))
	})
	if err != nil {
		return err
	}
	if err := d.copyManifest(d.layout.DataDir); err != nil {
		return err
	}
	if err := d.keepLockFile(mirrored); err != nil {
		return err
	}
	return os.Remove(marker)
}

// lockPluginCache has the runs of a fleet take turns: Terraform's cache is not safe for several installs at once.
func lockPluginCache(ctx context.Context) (unlock func()) {
	lock := flock.New(os.Getenv("TF_PLUGIN_CACHE_DIR"), flock.SetFlag(os.O_RDONLY))
	_, _ = lock.TryLockContext(ctx, 100*time.Millisecond) // with no such cache, there is nothing to wait for
	return func() { _ = lock.Close() }
}

func (d *Directory) keepLockFile(from workdir) error {
	lock, err := os.ReadFile(filepath.Join(from.dir, lockFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	name := filepath.Join(d.layout.Root, lockFile)
	if old, _ := os.ReadFile(name); err != nil || bytes.Equal(old, lock) {
		return err
	}
	return files.Replace(name, lock, 0o644)
}

// copyManifest writes the module manifest into a data directory, which may be the real one, so that it holds both
// there and in a mirror: a local module by its relative path, and a downloaded one where it really is.
func (d *Directory) copyManifest(dataDir string) error {
	content, err := os.ReadFile(d.inDataDir(manifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var manifest struct{ Modules []map[string]string }
	if err = cmp.Or(err, json.Unmarshal(content, &manifest)); err != nil {
		return fmt.Errorf("reading the module manifest: %w", err)
	}
	isDataDirElsewhere := d.layout.DataDir != filepath.Join(d.layout.Root, dataDirName)
	for _, record := range manifest.Modules {
		local, isLocal := d.layout.LocalModules[record["Key"]]
		inDataDir, isDownloaded := strings.CutPrefix(record["Dir"], dataDirName+"/")
		if isLocal {
			record["Dir"] = local
		} else if isDownloaded && isDataDirElsewhere {
			record["Dir"] = filepath.ToSlash(d.inDataDir(inDataDir))
		}
	}
	content, _ = json.Marshal(manifest)
	name := filepath.Join(dataDir, manifestFile)
	return cmp.Or(os.MkdirAll(filepath.Dir(name), 0o755), files.Replace(name, content, 0o644))
}
