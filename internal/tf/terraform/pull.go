package terraform

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// Pull takes no lock, and writes nothing.
func (b *Backend) Pull(ctx context.Context) (port.Snapshot, error) {
	stored, hasState, err := b.peek(ctx)
	if err != nil || !hasState {
		return port.Snapshot{State: tfstate.Empty()}, err
	}
	var pulled string
	err = b.run("reading the state", func(tf *tfexec.Terraform) (err error) {
		pulled, err = tf.StatePull(ctx)
		return err
	})
	if err != nil {
		return port.Snapshot{}, err
	}
	state, err := tfstate.Parse([]byte(pulled))
	if err != nil {
		return port.Snapshot{}, unsafeBackend("Cannot adopt into this state: %v.", err).
			Fixf("Upgrade kops-adopt, or adopt with blocks:").Run(shell.Ours("emit blocks"))
	}
	if stored == nil {
		stored = []byte(pulled)
	}
	return port.Snapshot{State: state, Stored: stored}, nil
}

func (b *Backend) run(doing string, do func(*tfexec.Terraform) error) error {
	w, err := b.workdir()
	if err != nil {
		return err
	}
	return w.run(doing, do)
}

// peek reports whether there is a state to pull: asking a backend for a missing workspace would create it.
// Of a local state it returns the file too, which may be in an older format than a pull gives.
func (b *Backend) peek(ctx context.Context) (stored []byte, hasState bool, err error) {
	if !b.record.isLocal() {
		hasState, err = b.hasWorkspace(ctx)
		return nil, hasState, err
	}
	name := b.localState(b.record)
	stored, err = os.ReadFile(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, false, nil
	case err != nil || json.Valid(stored):
		return stored, true, err
	}
	return nil, false, b.explainDamage(name, len(stored) == 0)
}

// explainDamage is for a local state that is not whole. It is nil for an empty file that never was anything else.
func (b *Backend) explainDamage(name string, isEmpty bool) error {
	backup := b.newestBackup(name, isEmpty)
	restore := shell.Other("cp", "").Operand(backup).Operand(name)
	switch {
	case isEmpty && backup == "":
		return nil
	case isEmpty:
		return unsafeBackend("%s is empty, and %s is not: a write may have been cut short, "+
			"and Terraform would take that for no state.", filepath.Base(name), filepath.Base(backup)).
			Fixf("Restore the backup, or delete the empty file if you mean to start afresh:").Run(restore)
	}
	damaged := diag.Errorf(diag.CodeTerraform, "%s is not whole JSON: a write may have been cut short, as by a full disk.", filepath.Base(name))
	if backup == "" {
		return damaged.Fixf("There is no backup beside it. Restore it from wherever you keep one.")
	}
	return damaged.Fixf("Restore the newest backup, and run the command again:").Run(restore)
}

// newestBackup returns the newest backup of a local state, Terraform's or ours, that is whole.
func (b *Backend) newestBackup(state string, mustHoldResources bool) (newest string) {
	var newestTime time.Time
	for _, dir := range []string{filepath.Dir(state), cmp.Or(b.layout.Copy.Home, b.layout.Root)} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name := filepath.Join(dir, entry.Name())
			isTerraforms := strings.HasPrefix(name, state+".")
			isOurs := strings.HasPrefix(entry.Name(), port.BackupPrefix(b.layout.Workspace))
			info, err := entry.Info()
			if err != nil || !isTerraforms && !isOurs || filepath.Ext(name) != ".backup" {
				continue
			}
			content, _ := os.ReadFile(name)
			isUsable := json.Valid(content) && (!mustHoldResources || bytes.Contains(content, []byte(`"type"`)))
			if isUsable && info.ModTime().After(newestTime) {
				newest, newestTime = name, info.ModTime()
			}
		}
	}
	return newest
}

func (b *Backend) hasWorkspace(ctx context.Context) (bool, error) {
	if b.layout.Workspace == defaultWorkspace {
		return true, nil
	}
	var workspaces []string
	err := b.run("listing the workspaces", func(tf *tfexec.Terraform) (err error) {
		workspaces, _, err = tf.WorkspaceList(ctx)
		return err
	})
	return slices.Contains(workspaces, b.layout.Workspace), err
}
