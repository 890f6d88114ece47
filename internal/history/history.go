// Package history reads a root module as it is on disk or as it was at a commit, for diff and log. The files may be a
// stranger's, so all reading stays within their repository, or within their directory if that lies in none.
package history

import (
	"cmp"
	"context"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/files"
	"github.com/kops-adopt/kops-adopt/internal/git"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Reader implements port.History, for one goroutine. The trees that it opens can be read side by side.
type Reader struct {
	ctx          context.Context
	repositories map[string]*git.Repository // by their tops
	roots        map[string]*os.Root        // the same
	dirs         []string                   // the boundaries that are no repositories
	given        map[string][]byte          // by name, as a pipe can be read only once
}

// NewReader returns a reader whose work ends with ctx. Close it.
func NewReader(ctx context.Context) *Reader {
	return &Reader{
		ctx:          ctx,
		repositories: map[string]*git.Repository{},
		roots:        map[string]*os.Root{},
		given:        map[string][]byte{},
	}
}

// Close ends Git's processes, and closes the directories.
func (r *Reader) Close() {
	for _, repository := range r.repositories {
		repository.Close()
	}
	for _, root := range r.roots {
		_ = root.Close()
	}
}

func (r *Reader) repositoryAt(top string) *git.Repository {
	if r.repositories[top] == nil {
		r.repositories[top] = git.Open(r.ctx, top)
	}
	return r.repositories[top]
}

func (r *Reader) diskAt(top string, ignored map[string]bool) (confined, error) {
	if r.roots[top] == nil {
		root, err := os.OpenRoot(top)
		if err != nil {
			return confined{}, diag.Errorf(diag.CodeUsage, "Cannot read the directory: %v.", err).
				Fixf("Check the path and its permissions.")
		}
		r.roots[top] = root
	}
	return confined{newDisk(r.roots[top], ignored)}, nil
}

// Open implements port.History.
func (r *Reader) Open(version port.Version) (port.Tree, error) {
	t := &tree{reader: r, place: locate(version.Dir), ignored: map[string]bool{}}
	if version.Commit != "" {
		t.repository = r.repositoryAt(t.top)
		t.snapshot = t.repository.At(version.Commit)
		t.files = confined{t.snapshot}
		return t, nil
	}

	var ignored []string
	var err error
	if !t.isRepository {
		r.dirs = append(r.dirs, t.top)
	} else if ignored, err = r.repositoryAt(t.top).Ignored(version.Base); err != nil {
		return nil, err
	}
	for _, name := range ignored {
		// Whoever names an ignored directory means what is in it.
		t.ignored[name] = !strings.HasPrefix(t.name+"/", name+"/")
	}
	t.files, err = r.diskAt(t.top, t.ignored)
	return t, err
}

// Commits implements port.History.
func (r *Reader) Commits(tip port.Version, since string) iter.Seq2[port.Commit, error] {
	return r.repositoryAt(locate(tip.Dir).top).FirstParents(tip.Commit, since)
}

// OnlyIn implements port.History.
func (r *Reader) OnlyIn(version, other port.Version) ([]string, error) {
	at := locate(version.Dir)
	if !at.isRepository {
		return nil, nil
	}
	own, ownErr := r.repositoryAt(at.top).Files(version.Commit)
	others, othersErr := r.repositoryAt(at.top).Files(other.Commit)
	onlyOwn, _ := words.Compare(others, own)

	var dirs []string
	for _, name := range onlyOwn {
		if isTerraform(name) {
			dirs = append(dirs, filepath.Join(at.top, filepath.FromSlash(path.Dir(name))))
		}
	}
	return words.Union(dirs), cmp.Or(ownErr, othersErr)
}

func isTerraform(name string) bool {
	return slices.Contains([]string{".tf", ".tofu"}, path.Ext(strings.TrimSuffix(name, ".json")))
}

// TerraformFiles implements port.History.
func (r *Reader) TerraformFiles(version port.Version) ([]string, error) {
	at := locate(version.Dir)
	if !at.isRepository {
		return nil, nil
	}
	names, err := r.repositoryAt(at.top).Files(version.Commit)
	var below []string
	for _, name := range list.Where(names, isTerraform) {
		if inner, isBelow := strings.CutPrefix(name, at.name+"/"); isBelow || at.name == "." {
			below = append(below, inner)
		}
	}
	return below, err
}

// NotInGit implements port.History.
func (r *Reader) NotInGit(dir string, names []string) ([]string, error) {
	at := locate(dir)
	if !at.isRepository || len(names) == 0 {
		return names, nil
	}
	changed, err := r.repositoryAt(at.top).NotInIndex(list.Map(names, func(name string) string { return path.Join(at.name, name) }))
	return list.Where(names, func(name string) bool { return slices.Contains(changed, path.Join(at.name, name)) }), err
}

// ReadGiven implements port.History. The user has chosen the name, but within a boundary a stranger may have put a
// link there. So it must be called after the versions are opened.
func (r *Reader) ReadGiven(name string) (content []byte, err error) {
	if content, wasRead := r.given[name]; wasRead {
		return content, nil
	}
	if at := locate(name, r.dirs...); at.name == "." {
		content, err = r.readElsewhere(name)
	} else {
		content, err = r.readWithin(at, name)
	}
	if err != nil {
		return nil, err
	}
	r.given[name] = content
	return content, nil
}

func (r *Reader) readWithin(at place, name string) ([]byte, error) {
	within, err := r.diskAt(at.top, nil)
	if err != nil {
		return nil, err
	}
	return config.ReadFileIn(within, mounted(at.name), name)
}

func (r *Reader) readElsewhere(name string) ([]byte, error) {
	inputs, err := files.ReadStreams(r.ctx, []string{name}, "")
	if err != nil {
		return nil, err
	}
	content, err := inputs.Read(name, config.MaxFileSize+1)
	if err != nil {
		return nil, diag.Errorf(diag.CodeBadConfig, "Cannot read %s: %v.", name, err).Fixf("Check the path and its permissions.")
	}
	if len(content) > config.MaxFileSize {
		return nil, hclfile.PastLimit("%s is larger than %d MiB.", name, config.MaxFileSize>>20)
	}
	return content, nil
}
