package files

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/kops-adopt/kops-adopt/internal/kops/spec"
	"github.com/kops-adopt/kops-adopt/internal/list"
)

// Swap writes all the files or none. One with nil content is deleted. Each is on disk before the first is renamed into
// its place, so a full disk changes nothing.
func (d Dir) Swap(files map[string][]byte) error {
	unlock, err := d.TryLock()
	if err != nil {
		return Unwritable("to "+string(d), err, "Wait for the other run, and run the command again.")
	}
	defer unlock()

	staging, err := os.MkdirTemp(string(d), ".kops-adopt-")
	if err == nil {
		defer os.RemoveAll(staging)
		err = d.swap(staging, files)
	}
	if err != nil {
		return Unwritable("the files, so none was changed", err, "Make the directory writable, and run the command again.")
	}
	return nil
}

// move is a rename that can be taken back.
type move struct{ from, to string }

func (d Dir) swap(staging string, files map[string][]byte) error {
	// The record comes last. If the machine dies half-way, the gate so finds an output that is not the spec's.
	names := list.Keys(files)
	if i := slices.Index(names, spec.RecordFile); i >= 0 {
		names = append(slices.Delete(names, i, i+1), spec.RecordFile)
	}

	var moves []move
	for i, name := range names {
		place, staged, mode := d.path(name), filepath.Join(staging, strconv.Itoa(i)), fs.FileMode(0o644)
		if target, err := filepath.EvalSymlinks(place); err == nil && files[name] != nil {
			place = target
		}
		if old, err := os.Lstat(place); err == nil {
			moves, mode = append(moves, move{place, staged + ".old"}), old.Mode().Perm()
		}
		if files[name] == nil {
			continue
		}
		if err := cmp.Or(os.WriteFile(staged, files[name], mode), os.MkdirAll(filepath.Dir(place), 0o755)); err != nil {
			return err
		}
		moves = append(moves, move{staged, place})
	}

	for done, m := range moves {
		if err := os.Rename(m.from, m.to); err != nil {
			for _, made := range slices.Backward(moves[:done]) {
				err = errors.Join(err, os.Rename(made.to, made.from))
			}
			return err
		}
	}
	return nil
}
