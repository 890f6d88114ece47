package terraform

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/tfstate"
)

// Pull returns the state, and the bytes that would restore it. It takes no lock and writes nothing.
func (d *Directory) Pull(ctx context.Context) (*tfstate.State, []byte, error) {
	stored, exists, err := d.peek(ctx)
	if err != nil {
		return nil, nil, err
	}
	var pulled string
	if exists {
		s, err := d.backendSite()
		if err != nil {
			return nil, nil, err
		}
		tf, err := s.exec()
		if err != nil {
			return nil, nil, err
		}
		if pulled, err = tf.StatePull(ctx); err != nil {
			return nil, nil, d.binary.failed("reading the state", err)
		}
	}
	state, err := tfstate.Parse([]byte(pulled))
	if err != nil {
		return nil, nil, unsafeBackend("Cannot adopt into this state: %v.", err).Fixf("Upgrade kops-adopt, or use `kops-adopt emit blocks`.")
	}
	if stored == nil {
		stored = []byte(pulled)
	}
	return state, stored, nil
}

// peek reports whether there is a state to pull: asking a backend for a missing workspace would create it.
// Of a local state it returns the file too, which may be in an older format than a pull gives.
func (d *Directory) peek(ctx context.Context) (stored []byte, exists bool, err error) {
	if !d.isLocal() {
		exists, err = d.hasWorkspace(ctx)
		return nil, exists, err
	}
	name := d.localState(d.backend)
	stored, err = os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	if backup := d.backupBeside(name); err == nil && len(stored) == 0 && backup != "" {
		err = unsafeBackend("%s is empty, and %s is not: a write may have been cut short, and Terraform would take that for no state.", filepath.Base(name), filepath.Base(backup)).
			Fixf("Restore the backup, or delete the empty file if you mean to start afresh:\n  cp %s %s", model.ShellQuote(backup), model.ShellQuote(name))
	}
	return stored, len(stored) > 0, err
}

// backupBeside returns the newest backup, Terraform's or ours, that holds anything.
func (d *Directory) backupBeside(state string) (newest string) {
	var newestInfo fs.FileInfo
	for _, dir := range []string{filepath.Dir(state), d.layout.Root} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name := filepath.Join(dir, entry.Name())
			if !strings.HasPrefix(name, state+".") && !strings.HasPrefix(entry.Name(), model.BackupPrefix(d.layout.Workspace)) || !strings.HasSuffix(name, ".backup") {
				continue
			}
			content, _ := os.ReadFile(name)
			if info, err := entry.Info(); err == nil && strings.Contains(string(content), `"type"`) && (newest == "" || info.ModTime().After(newestInfo.ModTime())) {
				newest, newestInfo = name, info
			}
		}
	}
	return newest
}

func (d *Directory) hasWorkspace(ctx context.Context) (bool, error) {
	if d.layout.Workspace == defaultWorkspace {
		return true, nil
	}
	s, err := d.backendSite()
	if err != nil {
		return false, err
	}
	tf, err := s.exec()
	if err != nil {
		return false, err
	}
	workspaces, _, err := tf.WorkspaceList(ctx)
	if err != nil {
		return false, d.binary.failed("listing the workspaces", err)
	}
	return slices.Contains(workspaces, d.layout.Workspace), nil
}

// Push writes the state: with the lock, which it does not wait for, and never with -force.
//
// It takes no context. Terraform empties a local state before it writes it, so the push must never be cut short:
// it runs in a session of its own, with files for its input and output, and finishes even if we are killed.
func (d *Directory) Push(state *tfstate.State) error {
	s, err := d.backendSite()
	if err != nil {
		return err
	}
	input, logName := filepath.Join(s.dataDir, "push.tfstate"), filepath.Join(s.dataDir, "push.log")
	log, err := os.Create(logName)
	if err = errors.Join(err, os.WriteFile(input, state.Bytes(), 0o600)); err != nil {
		return err
	}

	environment := s.environment()
	environment["TF_CLI_ARGS"] = "-no-color"
	command := d.binary.command(context.Background(), s.dir, environment, "state", "push", "-lock=true", input)
	command.Stdout, command.Stderr, command.SysProcAttr = log, log, detached()
	if err = errors.Join(command.Run(), log.Close()); err == nil {
		return nil
	}
	output, _ := os.ReadFile(logName)
	if strings.Contains(string(output), "Error acquiring the state lock") {
		return model.Errorf(model.CodeStateLocked, "The state lock cannot be had, so nothing was written:\n%s", excerpt(lockDetails(string(output)))).
			Fixf("Wait for its holder, with --lock-timeout if you like. For a lock that was left behind, see docs/recovery.md.")
	}
	return d.binary.failed("writing the state", fmt.Errorf("%w\n%s", err, output))
}

// lockDetails drops Terraform's closing advice, which is to turn the lock off.
func lockDetails(output string) string {
	for _, advice := range []string{"Terraform acquires a state lock", "OpenTofu acquires a state lock"} {
		output, _, _ = strings.Cut(output, advice)
	}
	return output
}
