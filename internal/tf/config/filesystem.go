package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// FileSystem is all that a configuration can read. Its paths are absolute, and each method follows links.
type FileSystem interface {
	// Resolve returns a path without links.
	Resolve(path string) (string, error)
	Stat(path string) (fs.FileInfo, error)
	ReadDir(path string) ([]fs.DirEntry, error)
	ReadFile(path string) ([]byte, error)
	// Home is what ~ stands for.
	Home() (string, error)
}

// ErrOutside is a FileSystem's answer for a path that it will not follow. Something may well be there.
var ErrOutside = errors.New("it leads outside the repository")

// machine is the FileSystem that Terraform sees.
type machine struct{}

func (machine) Resolve(path string) (string, error)        { return filepath.EvalSymlinks(path) }
func (machine) Stat(path string) (fs.FileInfo, error)      { return os.Stat(path) }
func (machine) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }
func (machine) ReadFile(path string) ([]byte, error)       { return os.ReadFile(path) }
func (machine) Home() (string, error)                      { return os.UserHomeDir() }
