package tfstate

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

const sample = `{"version": 4, "serial": 3, "lineage": "l", "resources": [
	{"mode": "managed", "type": "a", "name": "own", "provider": "provider[\"host/-/aws\"].files",
	 "instances": [{"future_field": 12345678901234567890, "private": "cA==", "attributes": {"id": "1", "big": 12345678901234567890}}]},
	{"module": "module.m[\"k\"]", "mode": "managed", "type": "a", "name": "many", "provider": "p",
	 "instances": [{"index_key": 0, "attributes": {"id": "2", "key": null}}, {"index_key": 1, "status": "tainted", "attributes": {"id": "3"}},
	               {"index_key": 1, "deposed": "01", "attributes": {"id": "4"}}]}]}`

func parse(t *testing.T, text string) *State {
	t.Helper()
	state, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestEntries(t *testing.T) {
	entries := parse(t, sample).Entries()
	if len(entries) != 3 || !entries[0].Legacy || entries[1].Address.String() != `module.m["k"].a.many[0]` || entries[1].Deposed || !entries[2].Tainted || !entries[2].Deposed {
		t.Errorf("got %+v", entries)
	}
}

func TestEditsTouchNothingElse(t *testing.T) {
	original := parse(t, sample)
	before, first := string(original.Bytes()), []model.Address{original.Entries()[1].Address}

	edited := original.Clone()
	edited.Remove(first)
	if len(edited.Entries()) != 2 || edited.Clone().Graft(edited, first) == nil {
		t.Fatal("the entry is still there")
	}
	if err := edited.Graft(original, first); err != nil || edited.Digest() != original.Digest() {
		t.Fatalf("removing and grafting gives another state: %v", err)
	}
	if err := edited.Fill([]model.Fill{{Address: first[0], Attribute: "key", Value: cty.StringVal("k")}}); err != nil || len(edited.Unset()) > 0 || edited.Digest() == original.Digest() {
		t.Fatalf("the fill is missing: %v", err)
	}
	edited.ReplaceLegacyProviders([]string{"host/hashicorp/helm", "host/hashicorp/aws"})
	for _, kept := range []string{`"future_field": 12345678901234567890`, `"big": 12345678901234567890`, `"private": "cA=="`, `host/hashicorp/aws\"].files`} {
		if !strings.Contains(string(edited.Bytes()), kept) {
			t.Errorf("%s is lost", kept)
		}
	}
	if string(original.Bytes()) != before {
		t.Error("editing a clone changed the original")
	}
}

func TestRevision(t *testing.T) {
	if parse(t, "").Revision() != parse(t, `{"version": 4, "serial": 0, "lineage": "new on every read"}`).Revision() {
		t.Error("two states that were never written differ")
	}
	for _, other := range []string{`{"version": 4, "serial": 3, "lineage": "l"}`, strings.Replace(sample, `"id": "1"`, `"id": "9"`, 1), strings.Replace(sample, `"l"`, `"m"`, 1)} {
		if parse(t, other).Revision() == parse(t, sample).Revision() {
			t.Errorf("%.60s passes for the same revision", other)
		}
	}
	if _, err := Parse([]byte(`{"version": 5}`)); err == nil {
		t.Error("an unknown format is read")
	}
}
