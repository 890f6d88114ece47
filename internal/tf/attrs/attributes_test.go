package attrs

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestNestedAndFlatStatesReadAlike(t *testing.T) {
	nested, err := Parse([]byte(`{"size": 20, "on": true, "none": null, "list": ["b", "a"], "block": [{"x": 1}],
		"tags": {"a.b": "own"}, "tags_all": {"a.b": "default", "c": "default"}}`))
	if err != nil {
		t.Fatal(err)
	}
	flat := OfFlat(map[string]string{
		"size": "20", "on": "true", "list.#": "2", "list.9": "b", "list.10": "a", "block.#": "1", "block.0.x": "1",
		"tags.#": "1", "tags.a.b": "own", "tags_all.%": "2", "tags_all.a.b": "default", "tags_all.c": "default",
	})
	for _, attributes := range []Attributes{nested, flat} {
		_, hasNone := attributes.Lookup("none")
		got := fmt.Sprint(attributes.Text("size"), " ", attributes.Text("on"), hasNone, attributes.List("list"), attributes.List("block"), attributes.Tags())
		if diff := cmp.Diff("20 truefalse [b a] [] map[a.b:own c:default]", got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestFlagsOfAPlanStayWithTheirValues(t *testing.T) {
	var decoded Decoded
	if err := json.Unmarshal([]byte(`{
		"Value":     {"tags": {"a": "open", "b": "secret"}, "list": [null, "x"]},
		"Unknown":   {"id": true, "tags": {"c": true}, "list": [true, false], "unset": {}},
		"Sensitive": {"tags": {"b": true}}}`), &decoded); err != nil {
		t.Fatal(err)
	}
	attributes, _ := decoded.Attributes()
	tags := attributes["tags"].AsValueMap()
	if attributes["id"].IsKnown() || tags["c"].IsKnown() || attributes["list"].IsWhollyKnown() || !attributes.Get("unset").IsNull() {
		t.Errorf("the unknown values are misplaced: %#v", attributes)
	}
	if tags["a"].IsMarked() || !tags["b"].HasMark(Sensitive) || len(attributes.Tags()) != 2 {
		t.Errorf("the marks are misplaced: %#v", tags)
	}
}
