package history

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/git"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// tree implements port.Tree.
type tree struct {
	place
	reader  *Reader
	files   confined
	ignored map[string]bool

	// These are nil for what is on disk.
	repository *git.Repository
	snapshot   *git.Snapshot
}

// Configuration gives it no environment, any value of which a stranger's files could put into the report.
func (t *tree) Configuration(ctx context.Context, options config.Options) (*config.Config, error) {
	options.Dir, options.FileSystem, options.Environ = mounted(t.name), t.files, nil
	return config.Load(ctx, options)
}

// path joins after resolving links, since a name may start with "..".
func (t *tree) path(name string) string {
	root, _ := t.files.Resolve(mounted(t.name))
	return filepath.Join(cmp.Or(root, mounted(t.name)), name)
}

func (t *tree) Read(names []string) (tfconfig.Files, error) {
	found := tfconfig.Files{}
	for _, name := range names {
		content, err := t.files.readIfThere(t.path(name), name)
		if err != nil {
			return nil, err
		}
		if content != nil {
			found[name] = content
		}
	}
	return found, nil
}

func (t *tree) List(dir string) ([]string, error) {
	entries, err := t.files.ReadDir(t.path(dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf(diag.CodeBadConfig, "Cannot read %s: %v.", path.Join(t.name, dir), err).
			Fixf("If you trust the place that it leads to, name that by its own path.")
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, nil
}

func (t *tree) Ignored() []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(t.ignored)) {
		if t.ignored[name] && path.Dir(name) == t.name {
			names = append(names, path.Base(name))
		}
	}
	return names
}

// Given looks from the working directory, and then from the root module, as the other commands do.
func (t *tree) Given(name string) ([]byte, error) {
	if at := locate(name, t.reader.dirs...); at.top == t.top {
		if content, err := t.files.readIfThere(mounted(at.name), name); content != nil || err != nil {
			return content, err
		}
	}
	if _, err := os.Lstat(name); err == nil || filepath.IsAbs(name) {
		return nil, nil
	}
	return t.files.readIfThere(t.path(name), name)
}

func (t *tree) IsSameAt(commit string) bool {
	return t.snapshot != nil && t.snapshot.IsSameAt(commit, mayBeRead)
}

// mayBeRead reports whether a name in a listing could be of a configuration or a spec, or of a folder that has one.
func mayBeRead(name string) bool {
	return slices.Contains([]string{".tf", ".tofu", ".tfvars", ".yaml", ".yml", ".d", ""}, path.Ext(strings.TrimSuffix(name, ".json")))
}

func (t *tree) Err() error {
	if t.repository == nil {
		return nil
	}
	return t.repository.Err()
}
