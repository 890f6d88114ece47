package yamledit

import (
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
)

func TestEditKeepsEveryOtherLine(t *testing.T) {
	for name, test := range map[string]struct{ text, wanted, want string }{
		"a value":          {"# top\nb: 1 # why\n\na: 2\n", "{a: 2, b: 3}", "# top\nb: 3 # why\n\na: 2\n"},
		"its quotes":       {"a: 'x' # why\n", "{a: z}", "a: 'z' # why\n"},
		"a new key":        {"a:\n    b: 1\n# next\nc: 1\n", "{a: {b: 1, d: 2}, c: 1}", "a:\n    b: 1\n    d: 2\n# next\nc: 1\n"},
		"a key goes":       {"a:\n  b: 1\n# next\nc: 1\n", "{c: 1}", "# next\nc: 1\n"},
		"an entry":         {"a:\n- b # one\n- c\n", "{a: [b, d, e]}", "a:\n- b # one\n- d\n- e\n"},
		"a list in braces": {"a: [b, c] # why\n", "{a: [b]}", "a: [b] # why\n"},
		"a named item":     {"a:\n- name: b\n- name: c # kept\n", "{a: [{name: c}]}", "a:\n- name: c # kept\n"},
		"an alias":         {"a: &k\n  b: 1\nc: *k\n", "{a: {b: 2}, c: {b: 2}}", "a: &k\n  b: 2\nc: *k\n"},
		"a merged value":   {"a: &k\n  b: 1\nc:\n  <<: *k\n", "{a: {b: 1}, c: {b: 2}}", "a: &k\n  b: 1\nc:\n  <<: *k\n  b: 2\n"},
	} {
		wanted, _ := settings.Parse(test.wanted)
		if got, err := Edit(test.text, func(*settings.Tree) *settings.Tree { return wanted[0] }); got != test.want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
