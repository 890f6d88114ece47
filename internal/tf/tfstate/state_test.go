package tfstate

import (
	"fmt"
	"strings"
	"testing"

	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/zclconf/go-cty/cty"
)

const sample = `{"version": 4, "serial": 3, "lineage": "l", "resources": [
	{"mode": "managed", "type": "a", "name": "own", "provider": "provider[\"registry.opentofu.org/-/aws\"].files",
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
	before, first := string(original.Bytes()), original.Entries()[1].Address
	imports := []Import{{Address: first}}

	edited := original.Clone()
	edited.Resources[1].Instances = edited.Resources[1].Instances[1:]
	if edited.Clone().Lift(edited, imports) == nil {
		t.Fatal("an entry is lifted from a state that lacks it")
	}
	if err := edited.Lift(original, imports); err != nil || edited.Digest() != original.Digest() {
		t.Fatalf("removing and lifting gives another state: %v", err)
	}
	if err := edited.Fill([]Fill{{Address: first, Attribute: "key", Value: cty.StringVal("k")}}); err != nil || !strings.Contains(string(edited.Bytes()), `"key": "k"`) || edited.Digest() == original.Digest() {
		t.Fatalf("the fill is missing: %v", err)
	}
	edited.ReplaceLegacyProviders([]tfaddr.Provider{tfaddr.MustParseProviderSource("hashicorp/helm"), tfaddr.MustParseProviderSource("example.com/hashicorp/aws")})
	for _, kept := range []string{`"future_field": 12345678901234567890`, `"big": 12345678901234567890`, `"private": "cA=="`, `example.com/hashicorp/aws\"].files`} {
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

func TestDigestStaysAsSavedMappingsHaveIt(t *testing.T) {
	state := parse(t, `{"version": 4, "resources": [
		{"mode": "managed", "type": "a", "name": "new", "instances": [{"attributes":
			{"id": "<1>", "n": 1.50, "on": true, "none": null, "list": ["x", 2, null], "block": [{"y": 1}], "tags": {"a.b": "c"}}}]},
		{"mode": "managed", "type": "a", "name": "old", "instances": [{"attributes_flat": {"id": "2", "tags.%": "1"}}]}]}`)
	if got := state.Digest(); got != "ec03ec37e31e6c50d2842966dba0faf4611e68262ed42818fe4e57cae79b3660" {
		t.Errorf("got %s", got)
	}
}

func TestSensitiveAttributesAreMarked(t *testing.T) {
	attributes := parse(t, `{"version": 4, "resources": [{"mode": "managed", "type": "a", "name": "b", "instances": [{
		"attributes": {"id": "1", "result": "s", "list": ["s"], "tags": {"open": "o", "closed": "s"}},
		"sensitive_attributes": [
			[{"type": "get_attr", "value": "result"}], [{"type": "get_attr", "value": "missing"}], [],
			[{"type": "get_attr", "value": "list"}, {"type": "index", "value": {"value": 0, "type": "number"}}],
			[{"type": "get_attr", "value": "tags"}, {"type": "index", "value": {"value": "closed", "type": "string"}}]]}]}]}`).Entries()[0].Attributes
	tags := attributes["tags"].AsValueMap()
	got := fmt.Sprint(attributes["id"].IsMarked(), attributes["result"].IsMarked(), attributes["list"].IsMarked(), tags["open"].IsMarked(), tags["closed"].IsMarked())
	if got != "false true true false true" {
		t.Errorf("got %s", got)
	}
}
