package model

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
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
		if got, err := ParseAddress(text); err != nil || got != want || got.String() != text {
			t.Errorf("%s: got %#v (%s), %v", text, got, got, err)
		}
	}
	for _, text := range []string{"", "aws_vpc", "module.a", "a.b.c", "a[0].b", "a.b[0][1]", "a.b[1.5]", "a.b[1e999999999]", "a.b[*]", "a.b c", "a.b.", `a.b["${c}"]`} {
		if got, err := ParseAddress(text); err == nil {
			t.Errorf("%q was taken as %s", text, got)
		}
	}
}

func FuzzParseAddress(f *testing.F) {
	for _, seed := range []string{"a.b", `module.m["k"].data.a.b[0]`, `a.b["\u00e9%%{"]`, "a.b[", "a . b\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if address, err := ParseAddress(text); err == nil {
			if again, err := ParseAddress(address.String()); err != nil || again != address {
				t.Errorf("%q is printed as %q, which reads as %q, %v", text, address, again, err)
			}
		}
	})
}

func TestWithinAndBlock(t *testing.T) {
	address, _ := ParseAddress(`module.kops["a"].aws_vpc.main[0]`)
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

func TestAttributes(t *testing.T) {
	got, err := ParseAttributes([]byte(`{"size": 20, "on": true, "none": null, "list": ["b", "a"], "block": [{"x": 1}],
		"tags": {"a.b": "own"}, "tags_all": {"a.b": "own", "c": "default"}}`))
	want := Attributes{"size": "20", "on": "true", "list.0": "b", "list.1": "a", "tags.a.b": "own", "tags_all.a.b": "own", "tags_all.c": "default"}
	if diff := cmp.Diff(want, got) + cmp.Diff(Tags{"a.b": "own", "c": "default"}, got.Tags()) + cmp.Diff([]string{"b", "a"}, got.List("list")); diff != "" || err != nil {
		t.Error(diff, err)
	}
	if tags := (Attributes{"tags.%": "1", "tags.Name": "old"}).Tags(); len(tags) != 1 {
		t.Errorf("a version 3 length is taken for a tag: %v", tags)
	}
}

func TestTagPathKeepsAnyKey(t *testing.T) {
	for _, key := range []string{"Name", "a.b/c", `"]`, "${x}", "%{y}", "line\nbreak", `back\slash`} {
		if got, ok := TagPath(key).TagKey(); !ok || got != key {
			t.Errorf("%q comes back as %q from %s", key, got, Index(cty.StringVal(key)))
		}
	}
}

func TestShellQuote(t *testing.T) {
	for _, word := range []string{"plain.word", "", `a.b["it's $(x) *"]`, "a;b", "a\nb"} {
		output, err := exec.Command("sh", "-c", "printf '[%s]' "+ShellQuote(word)).Output()
		if err != nil || string(output) != "["+word+"]" {
			t.Errorf("%q reaches the command as %q, %v", word, output, err)
		}
	}
}

func TestResultOfFindings(t *testing.T) {
	for _, c := range []struct {
		findings Findings
		status   int
	}{
		{Findings{Warnf(CodeUnknown, "")}, 0},
		{Findings{Errorf(CodeOrphan, "")}, 2},
		{Findings{Errorf(CodeOrphan, ""), Errorf(CodeUnknown, ""), Errorf(CodeOrphan, "")}, 1},
		{Findings{Errorf("unlisted", "")}, 1},
	} {
		report := NewReport("plan")
		if report.Add(c.findings...); report.Result.ExitStatus() != c.status {
			t.Errorf("%d findings give %s, want status %d", len(c.findings), report.Result, c.status)
		}
	}
}

// Atlantis takes that word in a passing report for a refusal.
func TestNoCodeSaysFail(t *testing.T) {
	for _, info := range Codes {
		if strings.Contains(strings.ToLower(string(info.Code)+info.Meaning), "fail") {
			t.Errorf("%s does", info.Code)
		}
	}
}
