package kopsfile

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
)

// readAsEveryKind returns the kinds that a content is read as.
func readAsEveryKind(content string) (kinds []string) {
	for _, kind := range []struct {
		name  string
		state State
	}{
		{"boot script", Of(content, ReadBootScript).State},
		{"channel", Of(content, ReadChannel).State},
		{"etcd manifest", Of(content, ReadEtcdManifest).State},
		{"etcd spec", Of(content, ReadEtcdSpec).State},
		{"manifest", Of(content, ReadManifest).State},
		{"node configuration", Of(content, ReadNodeConfig).State},
		{"spec", Of(content, ReadSpec).State},
		{"version", Of(content, ReadVersion).State},
	} {
		if kind.state == Read {
			kinds = append(kinds, kind.name)
		}
	}
	return kinds
}

func packed(content string, times int) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	for range times {
		_, _ = writer.Write([]byte(content))
	}
	_ = writer.Close()
	return out.String()
}

func aliasBomb() string {
	text := "kind: Pod\na0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	return text
}

// Memory is bounded by all that is allocated, which bounds the work too.
func TestHostileFilesAreReadOrOpaque(t *testing.T) {
	const pod, mostBytes = "kind: Pod\n", 500 << 20
	gzipBomb := packed(strings.Repeat("\x00", 1<<20), 600)
	var manyKeys strings.Builder
	for i := range 190_000 {
		fmt.Fprintf(&manyKeys, "key%d: value\n", i)
	}

	for name, c := range map[string]struct {
		content string
		want    State
	}{
		"not YAML":                  {"\x00\xff{{{: [", Opaque},
		"just under the size limit": {pod + "a: " + strings.Repeat("x", settings.MaxSize-100), Read},
		"just over it":              {pod + "a: " + strings.Repeat("x", settings.MaxSize), Opaque},
		"many keys":                 {pod + manyKeys.String(), Read},
		"many items":                {pod + "a: [" + strings.Repeat("a,", 2_000_000) + "]", Opaque},
		"many documents":            {strings.Repeat(pod+"---\n", 90_000), Read},
		"nested lists":              {pod + "a: " + strings.Repeat("[", 90_000) + strings.Repeat("]", 90_000), Opaque},
		"nested blocks":             {pod + "a:\n" + strings.Repeat("- ", 90_000) + "x", Opaque},
		"an alias bomb":             {aliasBomb(), Opaque},
		"a gzip bomb":               {gzipBomb, Opaque},
		"one inside a script": {
			`echo "` + base64.StdEncoding.EncodeToString([]byte(gzipBomb)) + `" | base64 -d | gzip -d > conf/kube_env.yaml`, Opaque,
		},
		"many parts": {"Content-Type: multipart/mixed; boundary=b\n\n" + strings.Repeat("--b\n\nx\n", 100_000) + "--b--\n", Opaque},
	} {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			got := max(Of(c.content, ReadManifest).State, Of(c.content, ReadBootScript).State)
			runtime.ReadMemStats(&after)
			if allocated := after.TotalAlloc - before.TotalAlloc; got != c.want || allocated > mostBytes {
				t.Errorf("got the state %d with %d MB, want %d", got, allocated>>20, c.want)
			}
		})
	}
}

func fixtureFile(t testing.TB, name string) string {
	content, err := os.ReadFile(filepath.Join("..", "..", "..", "testdata", "cluster", "data", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

var kindsOfTheFixture = map[string]string{
	"user_data-nodes":                 "boot script",
	"bootstrap-channel.yaml":          "channel",
	"etcd-main.yaml":                  "etcd manifest",
	"etcd-cluster-spec-main.json":     "etcd spec",
	"addon-cilium.yaml":               "manifest",
	"nodeupconfig-control-plane.yaml": "node configuration",
	"cluster-completed.spec":          "spec",
	"kops-version.txt":                "version",
}

func TestEachFileIsReadAsItsKind(t *testing.T) {
	for name, want := range kindsOfTheFixture {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			if got := readAsEveryKind(strings.ReplaceAll(fixtureFile(t, name), "\n", lineEnd)); !slices.Contains(got, want) {
				t.Errorf("%s with %q is read as %q", name, lineEnd, got)
			}
		}
	}
}

func TestBootScriptInEveryWrapping(t *testing.T) {
	script := fixtureFile(t, "user_data-nodes")
	archive := "Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Disposition: attachment; filename=nodeup.sh\n\n" +
		script + "\n--b\n\necho own\n--b--\n"
	want, _ := ReadBootScript(script)
	for i, content := range []string{packed(script, 1), archive, packed(archive, 1)} {
		got, isRead := ReadBootScript(content)
		if !isRead || got.Nodeup != "1.36.2" || got.ConfigHash != want.ConfigHash || got.Script != want.Script {
			t.Errorf("wrapping %d gives %+v", i, got)
		}
		if hasOwnPart := got.Additional != want.Additional; hasOwnPart != (i > 0) {
			t.Errorf("wrapping %d has a part of the user's: %v", i, hasOwnPart)
		}
	}
}

func FuzzReaders(f *testing.F) {
	for name := range kindsOfTheFixture {
		f.Add(fixtureFile(f, name))
	}
	f.Add(aliasBomb())
	f.Add(packed(fixtureFile(f, "user_data-nodes"), 1))
	f.Fuzz(func(t *testing.T, content string) {
		if first, second := readAsEveryKind(content), readAsEveryKind(content); !slices.Equal(first, second) {
			t.Errorf("it is read as %q, and then as %q", first, second)
		}
	})
}
