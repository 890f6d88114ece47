//go:build shared

package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

// It builds what is committed, not the working tree.
func TestSharedReleasedBinaries(t *testing.T) {
	t.Parallel()
	tools(t, "release")
	build := &site{t: t, dir: t.TempDir(), env: os.Environ()}
	sh := func(script string) string {
		t.Helper()
		o := build.finish(build.command("sh", "-ec", script, "sh", "file://"+lab.Root(), runtime.GOOS+"/"+runtime.GOARCH))
		if o.status != 0 {
			t.Fatalf("%s\n%s\n%s", script, o.stdout, o.stderr)
		}
		return o.stdout
	}
	sh(`git clone -q "$1" clone && make -C clone install PREFIX="$PWD/installed" && make -C clone snapshot TARGET="$2"`)
	archive := must(filepath.Glob(build.path("clone/dist/*.tar.gz")))(t)[0]
	contains(t, build.read("clone/dist/checksums.txt"), fmt.Sprintf("%x  %s", sha256.Sum256(must(os.ReadFile(archive))(t)), filepath.Base(archive)))
	contains(t, sh(`mkdir unpacked && tar -xzvf clone/dist/*.tar.gz -C unpacked && rm -rf clone`), "man/kops-adopt-import.1", "completions/_kops-adopt", "LICENSE", "docs/iam.md")
	contains(t, sh(`unpacked/kops-adopt --version`), "snapshot")

	for _, name := range []string{"unpacked/kops-adopt", "installed/bin/kops-adopt"} {
		s := fixture(t)
		s.binary = build.path(name)
		s.ok("import", "--yes", "--pin", "all")
		s.requireAdopted()
	}
}
