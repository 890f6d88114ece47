package terraform

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/port"
)

// Info says where the state lives.
func (b *Backend) Info() port.BackendInfo {
	setting, workspace := b.record.settings.Text, b.layout.Workspace
	info := port.BackendInfo{Type: cmp.Or(b.layout.Backend.Type, "local"), Workspace: workspace, Locks: true}
	switch b.record.kind {
	case "", "local":
		info.LocalFile = b.localState(b.record)
		relative, _ := filepath.Rel(cmp.Or(b.layout.Copy.Home, b.layout.Root), info.LocalFile)
		info.Location = filepath.ToSlash(relative)
	case "s3":
		key := setting("key")
		if workspace != defaultWorkspace {
			key = cmp.Or(setting("workspace_key_prefix"), "env:") + "/" + workspace + "/" + key
		}
		info.Location = "s3://" + setting("bucket") + "/" + key
		info.Locks = setting("use_lockfile") == "true" || setting("dynamodb_table") != ""
	case "kubernetes":
		namespace := cmp.Or(setting("namespace"), os.Getenv("KUBE_NAMESPACE"), "default")
		info.Location = fmt.Sprintf("secret %s/tfstate-%s-%s", namespace, workspace, setting("secret_suffix"))
	case "http":
		if address, err := url.Parse(cmp.Or(setting("address"), os.Getenv("TF_HTTP_ADDRESS"))); err == nil {
			info.Location = address.Host + address.Path // the rest may hold a token
		}
		info.Locks = cmp.Or(setting("lock_address"), os.Getenv("TF_HTTP_LOCK_ADDRESS")) != ""
	case "cloud", "remote":
		info.Hosted = true
		info.Location = setting("organization")
	case "consul":
		info.Location = setting("path")
		info.Locks = setting("lock") != "false"
	default:
		info.Locks = b.record.kind != "oss" || setting("tablestore_table") != ""
		var parts []string
		for _, name := range []string{"storage_account_name", "container_name", "bucket", "schema_name", "prefix", "path", "key"} {
			if setting(name) != "" {
				parts = append(parts, setting(name))
			}
		}
		info.Location = strings.Join(parts, "/")
	}
	return info
}

func (d *Directory) localPaths(record backendRecord) (state, workspaces string) {
	absolute := func(setting, fallback string) string {
		path := cmp.Or(record.settings.Text(setting), fallback)
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(d.layout.Root, path)
	}
	return absolute("path", stateFile), absolute("workspace_dir", workspaceDir)
}

// localState is the file that a local backend keeps this workspace's state in.
func (d *Directory) localState(record backendRecord) string {
	state, workspaces := d.localPaths(record)
	if d.layout.Workspace == defaultWorkspace {
		return state
	}
	return filepath.Join(workspaces, d.layout.Workspace, stateFile)
}
