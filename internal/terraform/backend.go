package terraform

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

const defaultWorkspace = "default"

// backendRecord is what `terraform init` keeps of the backend in the data directory.
type backendRecord struct {
	raw      []byte
	kind     string
	settings model.Attributes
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
	if err = errors.Join(err, json.Unmarshal(raw, &document)); err != nil {
		return backendRecord{}, unsafeBackend("Cannot read what `init` recorded of the backend: %v.", err).Fixf("Run `terraform init` yourself.")
	}
	settings, err := model.ParseAttributes(document.Backend.Config)
	return backendRecord{raw, document.Backend.Type, settings}, err
}

func unsafeBackend(format string, args ...any) *model.Finding {
	return model.Errorf(model.CodeUnsafeBackend, format, args...)
}

// Connect finds the state's backend, and initialises it if nobody has. It never reconfigures one and never moves a state.
func (d *Directory) Connect(ctx context.Context, backendConfig []string) (model.Backend, error) {
	declared := d.layout.Backend.Type
	record, err := readRecord(d.layout.DataDir)
	switch {
	case err != nil:
	case record.kind != "" && record.kind != declared:
		err = unsafeBackend("The directory was initialised for the %s backend, and now declares %s.", record.kind, cmp.Or(declared, "none")).
			Fixf("kops-adopt never reconfigures a backend. Run `terraform init` yourself, with -migrate-state or -reconfigure.")
	case declared == "" && len(backendConfig) > 0:
		err = model.Errorf(model.CodeUsage, "--backend-config is set, but the configuration has no backend block.").Fixf("Add the block, or leave the flag out.")
	case declared != "" && (record.kind == "" || len(backendConfig) > 0):
		record, err = d.initBackend(ctx, record, backendConfig)
	}
	d.backend = record
	return d.describeBackend(), err
}

func (d *Directory) initBackend(ctx context.Context, existing backendRecord, backendConfig []string) (backendRecord, error) {
	s, err := d.mirrorBackend(d.layout.Backend.File, nil)
	if err != nil {
		return existing, err
	}
	tf, err := s.exec()
	if err != nil {
		return existing, err
	}
	// With nowhere to get providers from, `init` fetches none for the state's sake. It has saved the backend by then.
	options := []tfexec.InitOption{tfexec.PluginDir(s.dataDir)}
	for _, setting := range backendConfig {
		if absolute, err := filepath.Abs(setting); err == nil && !strings.Contains(setting, "=") {
			if _, err := os.Stat(absolute); err == nil {
				setting = absolute
			}
		}
		options = append(options, tfexec.BackendConfig(setting))
	}
	initErr := tf.Init(ctx, options...)
	record, err := readRecord(s.dataDir)
	switch {
	case ctx.Err() != nil || err != nil:
		return existing, errors.Join(ctx.Err(), err)
	case initErr != nil && (record.kind == "" || !strings.Contains(initErr.Error(), "provider")):
		return existing, d.binary.failed("initialising the backend", initErr)
	case existing.kind != "" && !reflect.DeepEqual(existing.settings, record.settings):
		return existing, unsafeBackend("--backend-config names another backend than the directory was initialised for.").
			Fixf("kops-adopt never reconfigures a backend. Leave the flag out, or run `terraform init -reconfigure` yourself.")
	case existing.kind != "":
		return existing, nil
	case d.hasLocalStateBeside(record):
		return existing, unsafeBackend("There is a local state, and a %s backend that is not initialised, which would leave that state behind.", record.kind).
			Fixf("Move the state into the backend first:\n  terraform init -migrate-state")
	}
	return record, errors.Join(os.MkdirAll(d.layout.DataDir, 0o755), os.WriteFile(filepath.Join(d.layout.DataDir, stateFile), record.raw, 0o600))
}

func (d *Directory) hasLocalStateBeside(record backendRecord) bool {
	implied := d.localState(backendRecord{})
	info, err := os.Stat(implied)
	return err == nil && info.Size() > 0 && (record.kind != "local" || d.localState(record) != implied)
}

func (d *Directory) isLocal() bool { return d.backend.kind == "" || d.backend.kind == "local" }

func (d *Directory) localPaths(record backendRecord) (state, workspaces string) {
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(d.layout.Root, path)
	}
	return absolute(cmp.Or(record.settings["path"], stateFile)), absolute(cmp.Or(record.settings["workspace_dir"], workspaceDir))
}

func (d *Directory) localState(record backendRecord) string {
	state, workspaces := d.localPaths(record)
	if d.layout.Workspace == defaultWorkspace {
		return state
	}
	return filepath.Join(workspaces, d.layout.Workspace, stateFile)
}

func (d *Directory) describeBackend() model.Backend {
	settings := d.backend.settings
	backend := model.Backend{Type: cmp.Or(d.layout.Backend.Type, "local"), Workspace: d.layout.Workspace, Locks: true}
	switch d.backend.kind {
	case "", "local":
		backend.Location, _ = filepath.Rel(d.layout.Root, d.localState(d.backend))
		backend.Location = filepath.ToSlash(backend.Location)
	case "s3":
		key := settings["key"]
		if backend.Workspace != defaultWorkspace {
			key = cmp.Or(settings["workspace_key_prefix"], "env:") + "/" + backend.Workspace + "/" + key
		}
		backend.Location = "s3://" + settings["bucket"] + "/" + key
		backend.Locks = settings["use_lockfile"] == "true" || settings["dynamodb_table"] != ""
	case "kubernetes":
		backend.Location = fmt.Sprintf("secret %s/tfstate-%s-%s", cmp.Or(settings["namespace"], os.Getenv("KUBE_NAMESPACE"), "default"), backend.Workspace, settings["secret_suffix"])
	case "http":
		if address, err := url.Parse(cmp.Or(settings["address"], os.Getenv("TF_HTTP_ADDRESS"))); err == nil {
			backend.Location = address.Host + address.Path // the rest may hold a token
		}
		backend.Locks = cmp.Or(settings["lock_address"], os.Getenv("TF_HTTP_LOCK_ADDRESS")) != ""
	case "cloud", "remote":
		backend.Hosted, backend.Location = true, settings["organization"]
	default:
		parts := []string{settings["storage_account_name"], settings["container_name"], settings["bucket"], settings["schema_name"], settings["prefix"], settings["path"], settings["key"]}
		backend.Location = strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "/")
	}
	return backend
}

// mirrorBackend makes a directory that declares the backend and nothing else. There, Terraform loads no provider,
// and neither a broken configuration nor a legacy provider address stops it.
func (d *Directory) mirrorBackend(declaration model.Files, record []byte) (site, error) {
	s, err := d.mirror(func(dir, name string) bool {
		return dir == d.layout.Root && isConfigFile(name) && !strings.HasSuffix(name, ".tfvars")
	})
	if err != nil {
		return s, err
	}
	return s, errors.Join(s.write(declaration), s.write(model.Files{filepath.Join(dataDirName, stateFile): record}))
}

// backendSite is where to pull and push.
func (d *Directory) backendSite() (site, error) {
	declaration, record := d.layout.Backend.File, d.backend.raw
	if d.isLocal() {
		// With absolute paths, Terraform puts its lock and its backup beside the real state.
		state, workspaces := d.localPaths(d.backend)
		settings, _ := json.Marshal(map[string]string{"path": state, "workspace_dir": workspaces})
		declaration = model.Files{"backend.tf.json": fmt.Appendf(nil, `{"terraform": {"backend": {"local": %s}}}`, settings)}
		record = fmt.Appendf(nil, `{"version": 3, "backend": {"type": "local", "config": %s}}`, settings)
	}
	s, err := d.mirrorBackend(declaration, record)
	if err != nil {
		return s, err
	}
	return s, s.selectWorkspace(d.layout.Workspace)
}
