package history

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const gitDirName = ".git"

// place is a path, and the boundary that nothing read from there may cross.
type place struct {
	top          string // absolute, without links
	name         string // from the top, with slashes; it may go through links, or not exist
	isRepository bool
}

// locate finds the innermost repository that a path lies in, or else the one of some directories. Failing both, the
// path is its own boundary. It follows the links that lead to a boundary, which are the user's, and none within one.
func locate(path string, dirs ...string) place {
	absolute := fromWorkingDirectory(path)
	reached := filepath.VolumeName(absolute) + string(filepath.Separator)
	ahead := strings.Split(filepath.ToSlash(strings.TrimPrefix(absolute, reached)), "/")
	var found place
	for i := 0; ; i++ {
		rest := filepath.Join(append([]string{"."}, ahead[i:]...)...)
		if _, err := os.Lstat(filepath.Join(reached, gitDirName)); err == nil {
			found = place{top: reached, name: filepath.ToSlash(rest), isRepository: true}
		} else if found.top == "" && slices.Contains(dirs, reached) {
			found = place{top: reached, name: filepath.ToSlash(rest)}
		}
		if i == len(ahead) {
			break
		}
		reached = filepath.Join(reached, ahead[i])
		if info, err := os.Lstat(reached); err == nil && info.Mode()&fs.ModeSymlink == 0 {
			continue
		}
		if found.top != "" {
			break
		}
		if target, err := filepath.EvalSymlinks(reached); err == nil {
			return locate(filepath.Join(append([]string{target}, ahead[i+1:]...)...), dirs...)
		}
		break
	}
	if found.top == "" {
		return place{top: absolute, name: "."}
	}
	return found
}

// fromWorkingDirectory is filepath.Abs without the links by which the shell came here.
func fromWorkingDirectory(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	here, _ := os.Getwd()
	if resolved, err := filepath.EvalSymlinks(here); err == nil {
		here = resolved
	}
	return filepath.Join(here, path)
}
