package settings

import (
	"strings"
	"testing"
)

func described(before, after string) (string, bool) {
	from, wasRead := Parse(before)
	to, isRead := Parse(after)
	if !wasRead || !isRead {
		return "", false
	}
	var lines []string
	for _, change := range Compare(from[0], to[0]) {
		lines = append(lines, change.String())
	}
	return strings.Join(lines, "; "), true
}

var comparisons = []struct{ before, after, want string }{
	{"a: 1", "a: 1 # the same", ""},
	{"a: {b: 1}", "a: {b: 2, c: true}", "a.b 1 -> 2; a.c unset -> true"},
	{"a: 100Mi", "a: 1h30m", "a 100Mi -> 1h30m"},
	{"a: one", "a: two", "a changes"},
	{"kubeProxy: {proxyMode: iptables}", "kubeProxy: {proxyMode: ipvs}", "kubeProxy.proxyMode iptables -> ipvs"},
	{"image: r.io/app:v1", "image: r.io/app:v2", "image v1 -> v2"},
	{"a: name/x:one", "a: name/x:two", "a changes"},
	{"data: {a: 1}", "data: {a: 2}", "data.a changes"},
	{`a: "1234"`, `a: "5678"`, "a changes"},
	{"a: {'user:one@host': 1}", "a: {'user:one@host': 2}", "a[(not shown)] 1 -> 2"},
	{"channel: https://host/one", "channel: https://host/two", "channel changes"},
	{"a: &x {b: 1}\nc: {<<: *x}", "a: {b: 1}\nc: {b: 1}", ""},
	{"a: user:one", "a: user:two", "a changes"},
	{"a: [10.0.0.0/8]", "a: [10.1.0.0/16]", "a gains 10.1.0.0/16, and loses 10.0.0.0/8"},
	{"a: [one]", "a: [two]", "a changes"},
	{"password: 1", "password: 2", "password changes"},
	{"env: {A: 1}", "env: {B: 2}", "env changes"},
	{"subnets: [{name: a, zone: x}]", "subnets: [{name: a, zone: y}]", "subnets[a].zone x -> y"},
	{"a: {b: 1, c: 1, d: 1, e: 1}", "z: null", "a is unset"},
}

func TestCompare(t *testing.T) {
	for _, c := range comparisons {
		if got, isRead := described(c.before, c.after); !isRead || got != c.want {
			t.Errorf("%q to %q: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}

// No difference goes unsaid, and none is made up.
func FuzzCompare(f *testing.F) {
	for _, c := range comparisons {
		f.Add(c.before, c.after)
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		from, wasRead := Parse(before)
		to, isRead := Parse(after)
		if wasRead && isRead && from[0].Equal(to[0]) != (len(Compare(from[0], to[0])) == 0) {
			t.Errorf("the changes are %v", Compare(from[0], to[0]))
		}
	})
}
