package fleet

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/tf/terragrunt"
)

// deepest bounds the search, which may start in a home directory.
const deepest = 5

// Below lists the directories under one that hold kOps's output or a Terragrunt unit.
func Below(top string) []string {
	var found []string
	_ = fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
		dir := filepath.Join(top, name)
		switch {
		case err != nil || !entry.IsDir() || name == ".":
			return nil //nolint:nilerr // what cannot be read is not suggested
		case strings.HasPrefix(entry.Name(), ".") || strings.Count(name, "/") >= deepest:
			return fs.SkipDir
		case hasOutput(dir) || terragrunt.IsUnit(dir):
			found = append(found, dir)
			return fs.SkipDir
		default:
			return nil
		}
	})
	return found
}

func hasOutput(dir string) bool {
	names, _ := fs.Glob(os.DirFS(dir), "kubernetes.tf*")
	return len(names) > 0
}
