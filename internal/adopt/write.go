package adopt

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/config"
	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/tfstate"
)

const lockRetry = time.Second

// write orders its steps so that `terraform apply` is no danger to an etcd volume wherever a kill may land.
func (i *importer) write(ctx context.Context, overrides model.Files) error {
	i.Step("Writing")
	if err := i.requireSameConfiguration(); err != nil {
		return err
	}
	if !i.changed {
		return i.writeFiles(overrides)
	}
	if err := i.backUp(); err != nil {
		return err
	}

	// New pins go in before the state that needs them. But an override whose resource is gone stops Terraform,
	// and that is all that guards a renamed volume until the state has its new address.
	if _, stopsTerraform := i.settler.Stale(i.overrides.blocks); stopsTerraform {
		if err := i.push(ctx); err != nil {
			return err
		}
		return i.writeFiles(overrides)
	}
	err := i.writeFiles(overrides)
	if err == nil {
		err = i.push(ctx)
	}
	if err != nil && !errors.Is(err, errUnsure) {
		previous := model.Files{}
		for name := range overrides {
			previous[name] = i.overrides.files[name]
		}
		err = errors.Join(err, i.writeFiles(previous))
		i.report.Written = nil
	}
	return err
}

// requireSameConfiguration makes sure that the proof is still about the files that are there.
func (s *session) requireSameConfiguration() error {
	now, err := config.Load(s.Config)
	if err != nil {
		return err
	}
	if now.Hash != s.config.Hash || !maps.EqualFunc(now.Overrides, s.config.Overrides, bytes.Equal) {
		return model.Errorf(model.CodeConfigChanged, "The configuration was edited while kops-adopt ran, so the proof no longer holds. Nothing was written.").
			Fixf("Run the command again.")
	}
	return nil
}

// backUp never overwrites another backup, and has this one on disk before it returns.
func (i *importer) backUp() error {
	content := i.stored
	if i.state.Revision() == (tfstate.Revision{}) {
		content = tfstate.Empty().Bytes() // so that there is always a file, and it restores like any other
	}
	name := i.Backup
	if name == "" {
		name = filepath.Join(i.Config.Dir, model.BackupPrefix(i.backend.Workspace)+i.Now().UTC().Format("20060102T150405.000Z")+".backup")
	}

	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() || i.isLocalState(name) {
		return model.Errorf(model.CodeUsage, "--backup names %s, which is the state itself or no plain file. Nothing was written.", name).Fixf("Give it a new file's name.")
	}
	if old, _ := os.ReadFile(name); len(old) > 0 && !bytes.Equal(old, content) {
		return model.Errorf(model.CodeUsage, "%s exists, and a backup is never overwritten. Nothing was written.", name).Fixf("Give --backup another name.")
	}
	if err := WriteFile(name, content, 0o600); err != nil {
		return model.Errorf(model.CodeSystem, "Cannot write the backup, so nothing was written: %v.", err).Fixf("Name a writable place with --backup.")
	}
	i.report.Backup = name
	return nil
}

func (i *importer) isLocalState(name string) bool {
	state := filepath.Join(i.config.Layout.Root, i.backend.Location)
	dir, dirErr := os.Stat(filepath.Dir(name))
	stateDir, stateErr := os.Stat(filepath.Dir(state))
	return i.backend.Type == "local" && filepath.Base(name) == filepath.Base(state) && dirErr == nil && stateErr == nil && os.SameFile(dir, stateDir)
}

var errUnsure = errors.New("the outcome of the push is not known")

// push writes the state unless somebody else has. Terraform compares lineage and serial under the lock, but lets
// anything overwrite an emptied state; so each attempt has a fresh look first, and the lock is never waited for.
func (i *importer) push(ctx context.Context) error {
	i.adopted.Lineage, i.adopted.Serial = i.state.Lineage, i.state.Serial+1
	if i.adopted.Lineage == "" {
		i.adopted.Lineage = newLineage()
	}
	for deadline := i.Now().Add(i.LockTimeout); ; {
		current, _, err := i.dir.Pull(ctx)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if current.Revision() != i.state.Revision() {
			return stateChanged()
		}

		err = i.dir.Push(i.adopted)
		switch {
		case err == nil:
			i.report.StateWritten = true
			return nil
		case model.AsFinding(err, model.CodeTerraform).Code != model.CodeStateLocked:
			return i.afterFailedPush(context.WithoutCancel(ctx), err)
		case !i.Now().Before(deadline):
			return err
		}
		i.Step("Waiting for the state lock")
		select {
		case <-ctx.Done():
		case <-time.After(lockRetry):
		}
	}
}

// afterFailedPush looks before it says what happened: a push can fail after it has written.
func (i *importer) afterFailedPush(ctx context.Context, pushErr error) error {
	current, _, err := i.dir.Pull(ctx)
	switch {
	case err != nil:
		return errors.Join(errUnsure, model.Errorf(model.CodeTerraform, "%v\nThe state cannot be read either, so it is not known whether the push wrote it.", pushErr).
			Fixf("Run `kops-adopt import` again, which finishes either way. The backup is %s.", i.report.Backup))
	case current.Revision() == i.state.Revision():
		return pushErr
	case current.Digest() == i.adopted.Digest():
		i.report.StateWritten = true
		i.report.Add(model.Warnf(model.CodeTerraform, "The state was written, but %v", pushErr).Fixf("Check that no lock was left behind; see docs/recovery.md."))
		return nil
	default:
		return stateChanged()
	}
}

func stateChanged() error {
	return model.Errorf(model.CodeStateChanged, "Somebody else wrote the state while kops-adopt ran. Their state is intact, and nothing was pushed.").
		Fixf("Find out what they did, and run the command again.")
}

func newLineage() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // it never fails
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// writeFiles writes files into the configuration, or deletes them.
func (s *session) writeFiles(files model.Files) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(s.config.Layout.Root, name)
		var err error
		if files[name] != nil {
			err = WriteFile(path, files[name], 0o644)
			s.report.Written = append(s.report.Written, name)
		} else if err = os.Remove(path); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		if err != nil {
			return model.Errorf(model.CodeSystem, "Cannot write %s: %v.", name, err).Fixf("Make its directory writable, and run the command again.")
		}
	}
	return nil
}

// WriteFile replaces a file in one step, once its content is on disk.
func WriteFile(name string, content []byte, mode fs.FileMode) error {
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(name, content, mode) // a link, a pipe or a device must not be replaced
	}
	temp, err := os.CreateTemp(filepath.Dir(name), ".kops-adopt-*.tmp")
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", filepath.Dir(name), pathErr.Err)
	} else if err != nil {
		return err
	}
	_, err = temp.Write(content)
	if err = errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), name)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return nil
}
