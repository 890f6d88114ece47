package git

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
)

// Snapshot is the files of a commit. Paths are from the top of the repository, and no method follows a link.
type Snapshot struct {
	repository *Repository
	root       *entry
	idSize     int

	mutex    sync.Mutex                   // an evaluation that was abandoned at a limit may still be reading
	trees    map[string]map[string]*entry // by ID
	lookedUp map[string]bool              // by path; true if it was listed too
}

// At returns the files of a commit, by its whole ID.
func (r *Repository) At(commit string) *Snapshot {
	return &Snapshot{
		repository: r,
		root:       &entry{name: ".", mode: fs.ModeDir, id: commit + "^{tree}"},
		idSize:     len(commit) / 2,
		trees:      map[string]map[string]*entry{},
		lookedUp:   map[string]bool{},
	}
}

func (s *Snapshot) children(dir *entry) (map[string]*entry, error) {
	if !dir.IsDir() {
		return nil, fs.ErrNotExist
	}
	if s.trees[dir.id] == nil {
		object, err := s.repository.read(dir.id)
		if err != nil {
			return nil, err
		}
		s.trees[dir.id] = parseTree(object, s.idSize)
	}
	return s.trees[dir.id], nil
}

func (s *Snapshot) find(name string) (*entry, error) {
	if name == "." {
		return s.root, nil
	}
	if _, isNoted := s.lookedUp[name]; !isNoted {
		s.lookedUp[name] = false
	}
	parent, err := s.find(path.Dir(name))
	if err != nil {
		return nil, err
	}
	siblings, err := s.children(parent)
	if err != nil {
		return nil, err
	}
	switch found := siblings[path.Base(name)]; {
	case found == nil:
		return nil, fs.ErrNotExist
	case found.mode == submodule:
		return nil, config.ErrOutside
	default:
		return found, nil
	}
}

// Lstat describes a file.
func (s *Snapshot) Lstat(name string) (fs.FileInfo, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	found, err := s.find(name)
	if err == nil && !found.IsDir() && found.size == 0 {
		found.size, err = s.repository.size(found.id)
	}
	if err != nil {
		return nil, err
	}
	return found, nil
}

// ReadFile returns a file as it was committed.
func (s *Snapshot) ReadFile(name string) ([]byte, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	found, err := s.find(name)
	if err != nil {
		return nil, err
	}
	return s.repository.read(found.id)
}

// ReadLink returns a link's target, which Git keeps as its content.
func (s *Snapshot) ReadLink(name string) (string, error) {
	target, err := s.ReadFile(name)
	return string(target), err
}

// ReadDir lists a directory, sorted by name.
func (s *Snapshot) ReadDir(name string) ([]fs.DirEntry, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	dir, err := s.find(name)
	if err != nil {
		return nil, err
	}
	s.lookedUp[name] = true
	children, err := s.children(dir)
	var entries []fs.DirEntry
	for _, child := range slices.Sorted(maps.Keys(children)) {
		entries = append(entries, fs.FileInfoToDirEntry(children[child]))
	}
	return entries, err
}

// IsSameAt reports whether every question so far has the same answer at another commit. It reads no file.
// Of a listing, only the names count that matter to whoever has asked for it.
func (s *Snapshot) IsSameAt(commit string, matters func(name string) bool) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	other := s.repository.At(commit)
	maps.Copy(other.trees, s.trees)
	for name, wasListed := range s.lookedUp {
		here, _ := s.find(name)
		there, _ := other.find(name)
		switch {
		case here == nil && there == nil:
		case here == nil || there == nil || here.mode != there.mode:
			return false
		case here.id == there.id:
		case !here.IsDir():
			return false
		case wasListed:
			ours, _ := s.children(here)
			theirs, _ := other.children(there)
			differs := func(name string) bool {
				if ours[name] != nil && theirs[name] != nil {
					return ours[name].mode != theirs[name].mode
				}
				// A file with no extension is no folder.
				lone := cmp.Or(ours[name], theirs[name])
				return matters(name) && (path.Ext(name) != "" || !lone.mode.IsRegular())
			}
			if slices.ContainsFunc(list.Keys(ours, theirs), differs) {
				return false
			}
		}
	}
	return s.repository.Err() == nil
}
