// Package configtest loads configurations that tests spell out.
package configtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
)

// Files maps relative paths to contents.
type Files map[string]string

// Write puts the files into a new directory, and returns that.
func (files Files) Write(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "a root, é")
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// Load writes and loads the files.
func (files Files) Load(t testing.TB) *config.Config {
	t.Helper()
	loaded, err := config.Load(t.Context(), config.Options{Dir: files.Write(t)})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

// Address parses an address that is known to be valid.
func Address(text string) addrs.Address {
	address, err := addrs.Parse(text)
	if err != nil {
		panic(err)
	}
	return address
}
