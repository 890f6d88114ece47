package terraform

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/kops-adopt/kops-adopt/internal/files"
)

// safetyCopy is a copy of a local state, kept beside it during a push. Terraform empties the file before it writes it, so
// a disk that fills leaves it cut off. Putting the copy back is a rename, which needs no room.
type safetyCopy struct {
	state string // with links resolved
	path  string // empty if there was no state
	mode  fs.FileMode
}

func makeSafetyCopy(state string) (safetyCopy, error) {
	resolved, err := filepath.EvalSymlinks(state)
	if errors.Is(err, fs.ErrNotExist) {
		return safetyCopy{state: state}, nil
	}
	content, readErr := os.ReadFile(resolved)
	info, statErr := os.Stat(resolved)
	if err := cmp.Or(err, readErr, statErr); err != nil {
		return safetyCopy{}, err
	}
	// If we are killed, it stays behind as one more backup.
	kept := safetyCopy{state: resolved, path: resolved + ".kops-adopt-spare.backup", mode: info.Mode().Perm()}
	if err := files.Replace(kept.path, content, 0o600); err != nil {
		return safetyCopy{}, fmt.Errorf("cannot keep a copy beside the state, so nothing was written: %w", err)
	}
	return kept, nil
}

// restoreIfCutOff holds Terraform's own lock meanwhile: a state that somebody is writing looks cut off too.
func (s safetyCopy) restoreIfCutOff() error {
	state, err := os.OpenFile(s.state, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer state.Close()
	if !lockState(state) {
		return nil
	}
	content, err := io.ReadAll(state)
	if err != nil || json.Valid(content) {
		return err
	}
	releaseForRename(state)
	if s.path == "" {
		return os.Remove(s.state)
	}
	return cmp.Or(os.Chmod(s.path, s.mode), os.Rename(s.path, s.state))
}

func (s safetyCopy) discard() {
	if s.path != "" {
		_ = os.Remove(s.path) // it is gone if it was put back
	}
}
