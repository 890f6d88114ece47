package mappingfile

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kops-adopt/kops-adopt/internal/match"
)

// Users keep files like this one, so every later version must read it whole. Never edit it.
func mappingFormat1(t testing.TB) string {
	t.Helper()
	content, err := os.ReadFile("../../../testdata/formats/mapping-1.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func read(t *testing.T, text string) *Mapping {
	t.Helper()
	saved, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return saved
}

func TestFormat1StaysReadable(t *testing.T) {
	stored := mappingFormat1(t)
	written, _ := json.Marshal(read(t, "\ufeff"+strings.ReplaceAll(stored, "\n", "\r\n")))
	var then, now any
	if json.Unmarshal([]byte(stored), &then) != nil || json.Unmarshal(written, &now) != nil || !cmp.Equal(then, now) {
		t.Error(cmp.Diff(then, now))
	}
	for text, mention := range map[string]string{
		strings.Replace(stored, `"format_version": 1`, `"format_version": 2`, 1): "later",
		`{"format_version": 1, "result": "ok", "resources": []}`:                 "report",
		stored[:len(stored)/2]: "not a saved mapping",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), mention) {
			t.Errorf("got %v, want %q", err, mention)
		}
	}
}

func TestCompare(t *testing.T) {
	carryOut := func(now *Mapping) {
		now.Resources, now.State.Serial = carriedOut(now.Resources), now.State.Serial+1
	}
	for name, c := range map[string]struct {
		change func(*Mapping)
		want   string
	}{
		"nothing":               {func(*Mapping) {}, "go on"},
		"only the wording":      {func(now *Mapping) { now.Resources[0].Evidence = "other" }, "go on"},
		"carried out":           {carryOut, "go on"},
		"in another lineage":    {func(now *Mapping) { carryOut(now); now.State.Lineage = "other" }, "refused"},
		"with another volume":   {func(now *Mapping) { carryOut(now); now.Resources[0].ID = "vol-9" }, "refused"},
		"somebody else's write": {func(now *Mapping) { now.State.Serial++ }, "refused"},
		"a new orphan": {func(now *Mapping) {
			now.Resources = append(now.Resources, match.Resource{Status: match.StatusForget})
		}, "refused"},
		"a live value has moved":  {func(now *Mapping) { now.Pins[0].Live = "40" }, "refused"},
		"another state's address": {func(now *Mapping) { now.Target.State = "s3://other" }, "refused"},
	} {
		now := read(t, mappingFormat1(t))
		c.change(now)
		err := read(t, mappingFormat1(t)).compare(now)
		if got := map[bool]string{false: "go on", true: "refused"}[err != nil]; got != c.want {
			t.Errorf("%s: got %s (%v), want %s", name, got, err, c.want)
		}
	}
}

func FuzzReadMapping(f *testing.F) {
	f.Add([]byte(mappingFormat1(f)))
	f.Add([]byte(`{"format_version": 1, "config_hash": "x", "pin": "all", "resources": [{}], "bind": {"": ""}}`))
	f.Fuzz(func(t *testing.T, input []byte) {
		if saved, err := Read(bytes.NewReader(input)); err == nil {
			if err := saved.compare(saved); err != nil {
				t.Errorf("a mapping differs from itself: %v", err)
			}
		}
	})
}
