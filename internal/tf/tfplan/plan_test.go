package tfplan

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

const sample = `{"format_version": "1.2", "planned_values": {}, "resource_changes": [
	{"address": "data.a.b", "mode": "data", "change": {"actions": ["read"]}},
	{"address": "a.é", "mode": "managed", "change": {"actions": ["delete"], "before": {"id": "1"}}}]}`

func gzipped(r io.Reader) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = io.Copy(w, r)
	_ = w.Close()
	return out.String()
}

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestEncodings(t *testing.T) {
	powerShell := utf16(unicode.LittleEndian, strings.ReplaceAll(sample, "\n", "\r\n")+"\r\n")
	for name, input := range map[string]string{
		"plain": sample, "BOM": "\ufeff" + sample, "UTF-16 LE": powerShell, "UTF-16 BE": utf16(unicode.BigEndian, sample),
		"gzip": gzipped(strings.NewReader(sample)), "gzip of UTF-16": gzipped(strings.NewReader(powerShell)),
	} {
		if plan, err := Read(strings.NewReader(input)); err != nil || len(plan.Changes) != 1 || plan.Changes[0].Address.Name != "é" || plan.Changes[0].Action != Delete {
			t.Errorf("%s: got %+v, %v", name, plan, err)
		}
	}
}

func TestWhatIsNoPlanIsNamed(t *testing.T) {
	zipped := gzipped(strings.NewReader(sample))
	for input, want := range map[string]string{
		"": "empty", " \n": "empty", "null": "another kind", "[]": "another kind", "{}": "another kind",
		`{"format_version": "1.0"}`:                             "empty state",
		`{"format_version": "1.0", "values": {}}`:               "a state",
		`{"version": 4, "lineage": "x", "resources": []}`:       "a state file",
		`{"format_version": 1, "result": "ok"}`:                 "another kind",
		`{"format_version": "2.0", "planned_values": {}}`:       "format",
		`{"@level": "info"}`:                                    "event stream",
		"{\"@level\": \"info\"}\n{\"@level\": \"info\"}\n":      "event stream",
		"PK\x03\x04\x14\x00":                                    "binary plan",
		"Terraform will perform the following actions":          "not JSON",
		sample + sample:                                         "followed by",
		zipped[:len(zipped)-6]:                                  "cut off",
		strings.Replace(sample, `"a.é"`, `"not an address"`, 1): "malformed entry",
	} {
		_, err := Read(strings.NewReader(input))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(diag.AsFinding(err, "").Fix.String(), "show -json") {
			t.Errorf("%.40q: got %v, want %q", input, err, want)
		}
	}
	for n := range len(sample) {
		if _, err := Parse([]byte(sample[:n])); err == nil {
			t.Fatalf("the first %d bytes pass as a plan", n)
		}
	}
}

func TestSizeIsBoundedAfterDecompression(t *testing.T) {
	const limit = 1 << 20
	for size, fits := range map[int]bool{limit: true, limit + 1: false} {
		padded := sample + strings.Repeat(" ", size-len(sample))
		_, err := readAtMost(strings.NewReader(gzipped(strings.NewReader(padded))), limit)
		if (err == nil) != fits || diag.HasCode(err, diag.CodeLimit) == fits {
			t.Errorf("%d bytes: got %v", size, err)
		}
	}
}

func TestDiffs(t *testing.T) {
	plan, err := Parse([]byte(`{"format_version": "1.2", "resource_changes": [{"address": "a.b", "change": {"actions": ["delete", "create"],
		"before": {"noise": null, "size": 20, "id": "1", "block": [{"x": "a", "y": 1}], "list": ["a"], "secret": "s", "tags": {"a.b": ""}, "tags_all": {"a.b": ""}},
		"after":  {"noise": false, "size": 30, "block": [{"x": "b", "y": 1}], "list": ["a", "b"], "secret": "t", "tags": {}, "tags_all": {"new": "v"}},
		"after_unknown": {"id": true, "block": [{}]}, "after_sensitive": {"secret": true}, "replace_paths": [["block", 0, "x"]]}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, diff := range plan.Changes[0].Diffs {
		got = append(got, fmt.Sprintf("%s known=%v sensitive=%v replaces=%v", diff.Path, diff.After.IsKnown(), diff.Sensitive, diff.Replaces))
	}
	if diff := cmp.Diff([]string{
		"block[0].x known=true sensitive=false replaces=true", "id known=false sensitive=false replaces=false", "list known=true sensitive=false replaces=false",
		"secret known=true sensitive=true replaces=false", "size known=true sensitive=false replaces=false",
		`tags["a.b"] known=true sensitive=false replaces=false`, `tags_all["new"] known=true sensitive=false replaces=false`,
	}, got); diff != "" {
		t.Error(diff)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		sample, gzipped(strings.NewReader(sample)), utf16(unicode.LittleEndian, sample),
		`{"format_version": "1.0", "resource_changes": [{"address": "a.b", "change": {"actions": ["update"], "before": {"a": [{}, 1e999]}, "after": {"a": {"": []}}, "after_unknown": [true], "replace_paths": [[{}]]}}]}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		if plan, err := Read(bytes.NewReader(input)); (plan == nil) == (err == nil) {
			t.Errorf("got %v and %v", plan, err)
		}
	})
}

// The plan is read as a stream, so nothing may depend on the order of its members or hide behind one that is skipped.
func TestEveryChangeIsReadWhereverItStands(t *testing.T) {
	const (
		version = `"format_version": "1.2"`
		changes = `"resource_changes": [{"address": "a.b", "change": {"actions": ["delete"]}}]`
		skipped = `"prior_state": {"values": {"root_module": {"resources": null, "child_modules": [{"resources": [{"a": ["}"]}]}]}}}`
	)
	for _, members := range [][]string{{version, changes, skipped}, {skipped, changes, version}, {changes, version, `"resource_changes": []`}} {
		document := "{" + strings.Join(members, ",") + "}"
		if plan, err := Parse([]byte(document)); err != nil || len(plan.Changes) != 1 || plan.Changes[0].Action != Delete {
			t.Errorf("%s: got %+v, %v", document, plan, err)
		}
		if _, err := Parse([]byte(document + document)); err == nil {
			t.Errorf("%s passes twice over", document)
		}
	}
}
