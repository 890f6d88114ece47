package parallel

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

func TestPanicReachesTheWaiter(t *testing.T) {
	for name, wait := range map[string]func(){
		"Start": func() { _, _ = Start(func() (int, error) { panic("cause") }).Wait() },
		"Each": func() {
			_ = Each(t.Context(), 2, []int{1, 2, 3}, func(context.Context, int) error { panic("cause") })
		},
	} {
		err := func() (err error) {
			defer diag.Recover(&err)
			wait()
			return nil
		}()
		// The trace must be that of the goroutine which panicked.
		if found := diag.Of(err); len(found) != 1 || found[0].Message != "kops-adopt has a bug: cause" || strings.Contains(found[0].Trace, "testing.tRunner") {
			t.Errorf("%s: got %+v", name, found)
		}
	}
}

func TestNoOtherPackageStartsAGoroutine(t *testing.T) {
	starts := regexp.MustCompile(`(?m)^\s*go \w|\.Go\(|\bAfterFunc\(`)
	err := filepath.WalkDir("../..", func(name string, entry fs.DirEntry, err error) error {
		if entry.IsDir() && slices.Contains([]string{"parallel", "testing", ".git"}, entry.Name()) {
			return filepath.SkipDir
		}
		if filepath.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") {
			if source, _ := os.ReadFile(name); starts.Match(source) {
				t.Errorf("%s starts a goroutine, whose panic would end the process with no report", name)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
