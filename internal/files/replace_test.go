package files

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestModeBehindALink(t *testing.T) {
	for _, c := range []struct{ before, asked, want fs.FileMode }{
		{0o644, 0o600, 0o600}, // a plan
		{0o666, 0o600, 0o600},
		{0o600, 0o644, 0o600}, // a report
		{0o664, 0o644, 0o664},
	} {
		link, target := filepath.Join(t.TempDir(), "link"), filepath.Join(t.TempDir(), "target")
		err := cmp.Or(os.WriteFile(target, []byte("older and longer"), 0o600), os.Chmod(target, c.before), os.Symlink(target, link))
		if err = cmp.Or(err, Dir("").Export(link, []byte("new"), c.asked)); err != nil {
			t.Fatal(err)
		}
		info, _ := os.Stat(target)
		if content, _ := os.ReadFile(target); info.Mode() != c.want || string(content) != "new" {
			t.Errorf("%v over %v: got %v with %q, want %v", c.asked, c.before, info.Mode(), content, c.want)
		}
	}
}
