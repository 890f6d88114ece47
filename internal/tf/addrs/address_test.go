package addrs

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func TestParseAddress(t *testing.T) {
	for text, want := range map[string]Address{
		"aws_route.route-__--0":                     {Type: "aws_route", Name: "route-__--0"},
		"aws_route.0-0-0-0--0":                      {Type: "aws_route", Name: "0-0-0-0--0"},
		"data.aws_vpc.main":                         {Data: true, Type: "aws_vpc", Name: "main"},
		`module.a["x.y"].module.b[2].aws_vpc.v[10]`: {Module: `module.a["x.y"].module.b[2]`, Type: "aws_vpc", Name: "v", Key: "[10]"},
		`a.b["q\"\n$${x}"]`:                         {Type: "a", Name: "b", Key: `["q\"\n$${x}"]`},
		"module.module.a.module":                    {Module: "module.module", Type: "a", Name: "module"},
	} {
		if got, err := Parse(text); err != nil || got != want || got.String() != text {
			t.Errorf("%s: got %#v (%s), %v", text, got, got, err)
		}
	}
	for _, text := range []string{"", "aws_vpc", "module.a", "a.b.c", "a[0].b", "a.b[0][1]", "a.b[1.5]", "a.b[1e999999999]", "a.b[*]", "a.b c", "a.b.", `a.b["${c}"]`} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q was taken as %s", text, got)
		}
	}
}

func FuzzParseAddress(f *testing.F) {
	for _, seed := range []string{"a.b", `module.m["k"].data.a.b[0]`, `a.b["\u00e9%%{"]`, "a.b[", "a . b\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if address, err := Parse(text); err == nil {
			if again, err := Parse(address.String()); err != nil || again != address {
				t.Errorf("%q is printed as %q, which reads as %q, %v", text, address, again, err)
			}
		}
	})
}

func TestWithinAndBlock(t *testing.T) {
	address, _ := Parse(`module.kops["a"].aws_vpc.main[0]`)
	for prefix, want := range map[string]bool{
		"module.kops": true, `module.kops["a"].aws_vpc.main`: true, "module.kop": false, `module.kops["a"].aws_vpc.mai`: false,
	} {
		if address.Within(prefix) != want {
			t.Errorf("Within(%s) is not %v", prefix, want)
		}
	}
	if got := address.Block().String(); got != "module.kops.aws_vpc.main" {
		t.Errorf("Block() is %s", got)
	}
}

func TestTagPathKeepsAnyKey(t *testing.T) {
	for _, key := range []string{"Name", "a.b/c", `"]`, "${x}", "%{y}", "line\nbreak", `back\slash`} {
		if got, ok := TagPath(key).TagKey(); !ok || got != key {
			t.Errorf("%q comes back as %q from %s", key, got, Index(cty.StringVal(key)))
		}
	}
}
