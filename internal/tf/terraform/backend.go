package terraform

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/files"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

const defaultWorkspace = "default"

// Backend holds the real state. It implements port.Backend.
type Backend struct {
	*Directory
	record backendRecord
}

// backendRecord is what `terraform init` keeps of the backend in the data directory.
type backendRecord struct {
	raw      []byte
	kind     string // empty if there is no record
	settings attrs.Attributes
}

func readRecord(dataDir string) (backendRecord, error) {
	raw, err := os.ReadFile(filepath.Join(dataDir, stateFile))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(raw) == 0 {
		return backendRecord{}, nil
	}
	var document struct {
		Backend struct {
			Type   string
			Config json.RawMessage
		}
	}
	if err = cmp.Or(err, json.Unmarshal(raw, &document)); err != nil {
		return backendRecord{}, unsafeBackend("Cannot read what `init` recorded of the backend: %v.", err).
			Fixf("Initialise it yourself:").Run(shell.Terraform("init"))
	}
	settings, err := attrs.Parse(document.Backend.Config)
	return backendRecord{raw, document.Backend.Type, settings}, err
}

func (r backendRecord) isLocal() bool { return r.kind == "" || r.kind == "local" }

func (r backendRecord) hasSameSettings(other backendRecord) bool {
	isSet := func(settings attrs.Attributes) cty.Value {
		set := maps.Clone(settings)
		maps.DeleteFunc(set, func(_ string, value cty.Value) bool { return value.IsNull() })
		return cty.ObjectVal(set)
	}
	return isSet(r.settings).RawEquals(isSet(other.settings))
}

func unsafeBackend(format string, args ...any) *diag.Finding {
	return diag.Errorf(diag.CodeUnsafeBackend, format, args...)
}

// Backend finds the state's backend, and initialises it if nobody has.
// It never reconfigures one, and never moves a state.
func (d *Directory) Backend(ctx context.Context, settings []string) (port.Backend, error) {
	declared := d.layout.Backend.Type
	record, err := readRecord(d.layout.DataDir)
	switch {
	case err != nil:
		return nil, err
	case record.kind != "" && record.kind != declared:
		return nil, unsafeBackend("The directory was initialised for the %s backend, and now declares %s.",
			record.kind, cmp.Or(declared, "none")).
			Fixf("kops-adopt never reconfigures a backend. Do that yourself, adding -migrate-state or -reconfigure:").
			Run(shell.Terraform("init"))
	case declared == "" && len(settings) > 0:
		return nil, diag.Errorf(diag.CodeUsage, "--backend-config is set, but the configuration has no backend block.").
			Fixf("Add the block, or leave the flag out.")
	case declared != "" && record.kind == "":
		record, err = d.initBackend(ctx, settings)
	case len(settings) > 0:
		err = d.requireSameBackend(ctx, record, settings)
	}
	if err != nil {
		return nil, err
	}
	return &Backend{d, record}, nil
}

func (d *Directory) initBackend(ctx context.Context, settings []string) (backendRecord, error) {
	record, err := d.recordOfInit(ctx, settings)
	if err != nil {
		return record, err
	}
	if d.leavesLocalStateBehind(record) {
		return record, unsafeBackend("There is a local state, and a %s backend that is not initialised, "+
			"which would leave that state behind.", record.kind).
			Fixf("Move the state into the backend first:").Run(shell.Terraform("init -migrate-state"))
	}
	err = cmp.Or(os.MkdirAll(d.layout.DataDir, 0o755), files.Replace(d.inDataDir(stateFile), record.raw, 0o600))
	if err == nil && record.kind == "cloud" { // which has no default workspace, so `init` selects one
		err = workdir{dataDir: d.layout.DataDir}.selectWorkspace(d.layout.Workspace)
	}
	return record, err
}

func (d *Directory) requireSameBackend(ctx context.Context, existing backendRecord, settings []string) error {
	named, err := d.recordOfInit(ctx, settings)
	if err == nil && !existing.hasSameSettings(named) {
		return unsafeBackend("--backend-config names another backend than the directory was initialised for.").
			Fixf("kops-adopt never reconfigures a backend. Leave the flag out, or do that yourself:").
			Run(shell.Terraform("init -reconfigure"))
	}
	return err
}

// recordOfInit runs `init` for the backend alone, in a mirror, and returns what that recorded.
func (d *Directory) recordOfInit(ctx context.Context, settings []string) (backendRecord, error) {
	mirrored, err := d.mirrorWithoutConfiguration(d.layout.Backend.File)
	if err != nil {
		return backendRecord{}, err
	}
	if d.layout.Backend.IsHosted() { // or `init` would ask which
		if err := mirrored.selectWorkspace(d.layout.Workspace); err != nil {
			return backendRecord{}, err
		}
	}
	// With nowhere to get providers from, `init` fetches none for the state's sake. It has saved the backend by then.
	options := []tfexec.InitOption{tfexec.PluginDir(mirrored.dataDir)}
	for _, setting := range settings {
		options = append(options, tfexec.BackendConfig(fromWorkingDirectory(setting)))
	}
	initErr := mirrored.run("initialising the backend", func(tf *tfexec.Terraform) error { return tf.Init(ctx, options...) })
	record, err := readRecord(mirrored.dataDir)
	if onlyLackedProviders := initErr != nil && record.kind != "" && strings.Contains(initErr.Error(), "provider"); onlyLackedProviders {
		initErr = nil
	}
	return record, cmp.Or(ctx.Err(), err, initErr)
}

// fromWorkingDirectory makes a setting that names a file there absolute.
func fromWorkingDirectory(setting string) string {
	if absolute, err := filepath.Abs(setting); err == nil && !strings.Contains(setting, "=") && exists(absolute) {
		return absolute
	}
	return setting
}

func (d *Directory) leavesLocalStateBehind(record backendRecord) bool {
	implied := d.localState(backendRecord{})
	info, err := os.Stat(implied)
	keepsIt := record.isLocal() && d.localState(record) == implied
	return err == nil && info.Size() > 0 && !keepsIt
}

// workdir is where to pull and push: a mirror that declares the backend and nothing else.
func (b *Backend) workdir() (workdir, error) {
	declaration, record := maps.Clone(b.layout.Backend.File), b.record.raw
	if b.record.isLocal() {
		// With absolute paths, Terraform puts its lock and its backup beside the real state.
		state, workspaces := b.localPaths(b.record)
		settings, _ := json.Marshal(map[string]string{"path": state, "workspace_dir": workspaces})
		declaration = tfconfig.Files{"backend.tf.json": fmt.Appendf(nil, `{"terraform": {"backend": {"local": %s}}}`, settings)}
		record = fmt.Appendf(nil, `{"version": 3, "backend": {"type": "local", "config": %s}}`, settings)
	}
	declaration[filepath.Join(dataDirName, stateFile)] = record
	mirrored, err := b.mirrorWithoutConfiguration(declaration)
	if err != nil {
		return workdir{}, err
	}
	return mirrored, mirrored.selectWorkspace(b.layout.Workspace)
}
