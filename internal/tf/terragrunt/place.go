// Package terragrunt lets a command run in a Terragrunt unit. Terraform runs in a copy that Terragrunt prepares in its
// cache, with Terragrunt's variables and role. Our own files stay beside terragrunt.hcl, from where it copies them in.
package terragrunt

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	cacheName = ".terragrunt-cache"
	stackName = ".terragrunt-stack"

	// Terragrunt leaves these in the directory that it runs Terraform in, and at the top of a download.
	copyMark     = ".terragrunt-module-manifest"
	downloadMark = ".terragrunt-source-version"
)

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// resolved is a path that is absolute and has no links, as far as it exists.
func resolved(path string) string {
	absolute, _ := filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(absolute); err == nil {
		return target
	}
	return absolute
}

func isBelow(dir, name string) bool {
	return slices.Contains(strings.Split(resolved(dir), string(filepath.Separator)), name)
}

// IsCopy reports whether a directory is one that Terragrunt has prepared, and may delete.
func IsCopy(dir string) bool { return isBelow(dir, cacheName) || exists(dir, copyMark) }

// IsUnit reports whether a directory holds a unit's configuration. A copy has that file too, and is no unit.
func IsUnit(dir string) bool {
	hasConfig := exists(dir, "terragrunt.hcl") || exists(dir, "terragrunt.hcl.json")
	if named := os.Getenv("TG_CONFIG"); named != "" {
		hasConfig = hasConfig || exists(dir, filepath.Base(named))
	}
	return hasConfig && !IsCopy(dir)
}

// UnitOfCopy returns the unit in whose default cache a copy lies. It is empty if the cache is elsewhere.
func UnitOfCopy(dir string) string {
	unit, _, isInDefault := strings.Cut(resolved(dir), string(filepath.Separator)+cacheName)
	if !isInDefault || !IsUnit(unit) {
		return ""
	}
	return unit
}

// cacheOf returns the download directory of a copy, in which each download is two levels down.
func cacheOf(copied string) string {
	for dir := copied; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(dir, downloadMark) {
			return filepath.Dir(filepath.Dir(dir))
		}
	}
	return copied
}
