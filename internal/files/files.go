// Package files reads and writes our files beside the user's sources.
package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// Dir is the directory that the user keeps the root module in. It implements port.Files.
type Dir string

// path joins after resolving links, since a name may start with "..".
func (d Dir) path(name string) string {
	root, err := filepath.EvalSymlinks(string(d))
	if err != nil {
		root = string(d)
	}
	return root + string(filepath.Separator) + filepath.FromSlash(name)
}

// Configuration reads the user's sources.
func (Dir) Configuration(ctx context.Context, options config.Options) (*config.Config, error) {
	return config.Load(ctx, options)
}

// Read leaves out the files that do not exist.
func (d Dir) Read(names []string) (tfconfig.Files, error) {
	files := tfconfig.Files{}
	for _, name := range names {
		if _, err := os.Stat(d.path(name)); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		content, err := config.ReadFile(d.path(name), name)
		if err != nil {
			return nil, err
		}
		files[name] = content
	}
	return files, nil
}

// List names what a module's directory holds.
func (d Dir) List(dir string) ([]string, error) {
	entries, err := os.ReadDir(d.path(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

// Write replaces a file in one step, or with nil content, deletes it.
func (d Dir) Write(name string, content []byte) error {
	var err error
	if content != nil {
		err = Replace(d.path(name), content, 0o644)
	} else if err = os.Remove(d.path(name)); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err != nil {
		return Unwritable(name, err, "Make its directory writable, and run the command again.")
	}
	return nil
}

// Export writes a file at a path that the user gave.
func (Dir) Export(path string, content []byte, mode fs.FileMode) error {
	if err := Replace(path, content, mode); err != nil {
		return Unwritable(path, err, "Name a writable place.")
	}
	return nil
}

// BackUp has a backup on disk before it returns its path. It never overwrites one.
func (d Dir) BackUp(backup port.Backup) (string, error) {
	path := cmp.Or(backup.Path, filepath.Join(string(d), backup.DefaultName))
	info, err := os.Lstat(path)
	isSpecial := err == nil && !info.Mode().IsRegular()
	if isSpecial || isSamePlace(path, backup.StateFile) {
		return "", diag.Errorf(diag.CodeUsage, "--backup names %s, which is the state itself or no plain file. Nothing was written.", path).
			Fixf("Give it a new file's name.")
	}
	if old, _ := os.ReadFile(path); len(old) > 0 && !bytes.Equal(old, backup.Content) {
		return "", diag.Errorf(diag.CodeUsage, "%s exists, and a backup is never overwritten. Nothing was written.", path).
			Fixf("Give --backup another name.")
	}
	if err := Replace(path, backup.Content, 0o600); err != nil {
		return "", Unwritable("the backup, so nothing was written", err, "Name a writable place with --backup.")
	}
	return path, nil
}

// isSamePlace reports whether two paths name one file, which need not exist yet.
func isSamePlace(a, b string) bool {
	dirOfA, errA := os.Stat(filepath.Dir(a))
	dirOfB, errB := os.Stat(filepath.Dir(b))
	return filepath.Base(a) == filepath.Base(b) && errA == nil && errB == nil && os.SameFile(dirOfA, dirOfB)
}
