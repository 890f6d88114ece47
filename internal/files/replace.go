package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// Replace replaces a file in one step, once its content is on disk.
func Replace(path string, content []byte, mode fs.FileMode) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return writeThrough(path, content, mode) // a link, a pipe or a device must not be replaced
	}
	dir, _ := filepath.Split(path) // not filepath.Dir, which would resolve ".." without following links
	temp, err := os.CreateTemp(cmp.Or(dir, "."), ".kops-adopt-*.tmp")
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", filepath.Dir(path), pathErr.Err)
	} else if err != nil {
		return err
	}
	_, err = temp.Write(content)
	if err = cmp.Or(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

// writeThrough writes to whatever a path leads to. A file that exists keeps its mode, unless the content is private.
func writeThrough(path string, content []byte, mode fs.FileMode) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if isPrivate := mode&0o077 == 0; isPrivate && info.Mode().IsRegular() {
		if err := file.Chmod(mode); err != nil {
			return err
		}
	}
	_, err = file.Write(content)
	return err
}

// Unwritable words a failed write. The fix is for any cause but a full disk.
func Unwritable(what string, err error, fix string) *diag.Finding {
	if diag.IsDiskFull(err) {
		fix = diag.MakeRoom
	}
	return diag.Errorf(diag.CodeSystem, "Cannot write %s: %v.", what, err).Fixf("%s", fix)
}
