package history

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/tf/config"
)

// disk is a store on this machine, less what no commit could hold: Git's own files, where a CI system keeps its token,
// and those that Git ignores, such as a state. Beneath it, os.Root holds even if a link appears meanwhile.
type disk struct {
	store
	gitDir  fs.FileInfo // nil outside a repository
	ignored map[string]bool
}

func newDisk(root *os.Root, ignored map[string]bool) disk {
	gitDir, _ := root.Lstat(gitDirName)
	return disk{store: root.FS().(store), gitDir: gitDir, ignored: ignored}
}

func (d disk) Lstat(name string) (fs.FileInfo, error) {
	if d.ignored[name] || isState(name) {
		return nil, fs.ErrNotExist
	}
	info, err := d.store.Lstat(name)
	// Some file systems have several names for one file.
	if strings.EqualFold(path.Base(name), gitDirName) || err == nil && os.SameFile(info, d.gitDir) {
		return nil, config.ErrOutside
	}
	return info, err
}

// isState knows Terraform's states and their backups, which hold every secret, whatever Git is told of them.
func isState(name string) bool { return strings.Contains(strings.ToLower(path.Base(name)), ".tfstate") }

func (d disk) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := d.store.ReadDir(name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return d.ignored[path.Join(name, entry.Name())] || isState(entry.Name()) }), err
}
