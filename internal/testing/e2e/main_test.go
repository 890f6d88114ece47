// Package e2e runs the built binary with real Terraform and the real AWS provider against the emulator.
// An adoption is judged by Terraform's own plan and the emulator's call counts, never by our report.
//
// Those whose names start with TestLong are left out of `make test`, to keep that short; CI runs them.
// The tests that run the real kOps have the build tag "kops". Those that need recorded clusters, which are not part of
// the repository, have the tag "shared". Those that repeat a test on further clusters also have the tag "matrix", and
// CI does not run them.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

var (
	suiteDir string // lives as long as the test binary
	binary   string

	cacheLock sync.Mutex
	cache     = map[string]func() any{}
	longLived []*lab.Lab
)

func TestMain(m *testing.M) { os.Exit(runSuite(m)) }

func runSuite(m *testing.M) int {
	var err error
	if suiteDir, err = os.MkdirTemp("", "kops-adopt-e2e-"); err != nil {
		fmt.Println(err)
		return 1
	}
	defer os.RemoveAll(suiteDir)
	binary = filepath.Join(suiteDir, "bin", "kops-adopt")
	if output, err := exec.Command("go", "build", "-o", binary, "../../../cmd/kops-adopt").CombinedOutput(); err != nil {
		fmt.Printf("%v\n%s", err, output)
		return 1
	}
	defer func() {
		for _, l := range longLived {
			l.Close()
		}
	}()
	return m.Run()
}

// once makes something costly for all tests, the first time that one asks.
func once[T any](t *testing.T, key string, create func() T) T {
	t.Helper()
	cacheLock.Lock()
	if cache[key] == nil {
		var value any
		var first sync.Once
		cache[key] = func() any {
			first.Do(func() { value = create() })
			return value
		}
	}
	get := cache[key]
	cacheLock.Unlock()
	value, made := get().(T)
	if !made {
		t.Fatalf("another test could not make %s", key)
	}
	return value
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		noError(t, err)
		return value
	}
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tools(t *testing.T, set string) string {
	t.Helper()
	return once(t, "the "+set+" tools", func() string { return must(lab.Tools(set))(t) })
}

// commonLab is for tests that neither change AWS nor inject faults.
func commonLab(t *testing.T, cluster lab.Cluster) *lab.Lab {
	t.Helper()
	return once(t, fmt.Sprint("the lab ", cluster), func() *lab.Lab {
		l := must(lab.Start(cluster))(t)
		cacheLock.Lock()
		defer cacheLock.Unlock()
		longLived = append(longLived, l)
		return l
	})
}

func ownLab(t *testing.T, cluster lab.Cluster) *lab.Lab {
	t.Helper()
	l := must(lab.Start(cluster))(t)
	t.Cleanup(l.Close)
	return l
}
