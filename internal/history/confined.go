package history

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/tf/config"
)

// store is a tree of files, with paths from its top as in io/fs. It is never asked to follow a link.
type store interface {
	Lstat(name string) (fs.FileInfo, error)
	ReadLink(name string) (string, error)
	ReadDir(name string) ([]fs.DirEntry, error)
	ReadFile(name string) ([]byte, error)
}

// mountPoint is where a configuration sees the top of its store. It is the same for every version, and tells nothing
// of this machine.
var mountPoint, _ = filepath.Abs("/repository")

func mounted(name string) string { return filepath.Join(mountPoint, filepath.FromSlash(name)) }

// confined is a config.FileSystem that holds one store and nothing else. It follows links itself, so that they mean
// the same on disk and in a commit.
type confined struct{ store }

const (
	mostLinks     = 40 // in one path, as on Linux
	longestTarget = 4096
)

// follow returns the name in the store that a path leads to, and what is there.
func (c confined) follow(absolute string) (string, fs.FileInfo, error) {
	relative, err := filepath.Rel(mountPoint, absolute)
	if err != nil {
		return "", nil, config.ErrOutside
	}
	reached, links := ".", 0
	ahead := strings.Split(filepath.ToSlash(relative), "/")
	var info fs.FileInfo
	for len(ahead) > 0 {
		next := path.Join(reached, ahead[0])
		ahead = ahead[1:]
		if !filepath.IsLocal(next) {
			return "", nil, config.ErrOutside
		}
		if info, err = c.Lstat(next); err != nil {
			return "", nil, err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			reached = next
			continue
		}
		if links++; links > mostLinks || info.Size() > longestTarget {
			return "", nil, errors.New("its links lead nowhere")
		}
		target, err := c.ReadLink(next)
		if err != nil {
			return "", nil, err
		}
		if path.IsAbs(target) || filepath.IsAbs(target) {
			return "", nil, config.ErrOutside
		}
		ahead = append(strings.Split(filepath.ToSlash(target), "/"), ahead...)
	}
	return reached, info, nil
}

func (c confined) Resolve(absolute string) (string, error) {
	name, _, err := c.follow(absolute)
	if err != nil {
		return "", err
	}
	return mounted(name), nil
}

func (c confined) Stat(absolute string) (fs.FileInfo, error) {
	_, info, err := c.follow(absolute)
	return info, err
}

func (c confined) ReadDir(absolute string) ([]fs.DirEntry, error) {
	name, info, err := c.follow(absolute)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, fs.ErrNotExist
	}
	return c.store.ReadDir(name)
}

func (c confined) ReadFile(absolute string) ([]byte, error) {
	name, info, err := c.follow(absolute)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > config.MaxFileSize {
		return nil, errors.New("it is no plain file, or is too large")
	}
	return c.store.ReadFile(name)
}

func (confined) Home() (string, error) { return "", config.ErrOutside }

// readIfThere returns nil for a file that does not exist. Errors call it by name.
func (c confined) readIfThere(absolute, name string) ([]byte, error) {
	if _, err := c.Stat(absolute); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return config.ReadFileIn(c, absolute, name)
}
