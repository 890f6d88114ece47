package override

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclgen"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

func TestTextStaysText(t *testing.T) {
	for _, text := range []string{`a"b`, "<a>|b", "${file(\"x\")}", "%{ if }", "::a", "a\nb = 1\r\n}", "*/ # \\", "$${a}", "1é"} {
		value := cty.StringVal(text)
		files := Render([]Block{{
			ID: addrs.BlockID{Dir: ".", Type: "a", Name: "b"},
			Pins: []Pin{
				{Kind: KeepValue, Path: "description", Value: value, Generated: addrs.Literal(value), Reason: text},
				{Kind: IgnoreChanges, Path: addrs.TagPath(text), Generated: "null"},
			},
			Ignored: []addrs.Path{addrs.TagPath(text)},
		}})
		read, err := Parse(files)
		if err != nil || len(read.Foreign) > 0 || len(read.Blocks[0].Pins) != 2 {
			t.Fatalf("%s\nreads as %+v, %v", files[tfconfig.OverrideFile], read, err)
		}
		pins := read.Blocks[0].Pins
		if !pins[0].Value.RawEquals(value) || pins[0].Generated != addrs.Literal(value) || pins[1].Path != addrs.TagPath(text) {
			t.Errorf("%s\nreads as %+v", files[tfconfig.OverrideFile], pins)
		}
	}
}

// Users have committed files like this one, so every later version must read it. Never edit it.
func TestFormat1StaysReadable(t *testing.T) {
	content, err := os.ReadFile("../../../testdata/formats/override-1.tf")
	if err != nil {
		t.Fatal(err)
	}
	overrides, foreign, err := parseFile("kops/"+tfconfig.OverrideFile, content)
	var got []string
	for _, block := range overrides {
		for _, pin := range block.Pins {
			got = append(got, strings.Join([]string{block.ID.Dir, block.ID.Type, string(pin.Path), pin.Generated, pin.Live}, "|"))
		}
	}
	want := []string{
		"kops|aws_autoscaling_group|launch_template[0].version|aws_launch_template.nodes-demo-example-com.latest_version|",
		"kops|aws_ebs_volume|prevent_destroy||", "kops|aws_ebs_volume|encrypted|false|true", `kops|aws_ebs_volume|tags["Backup"]|null|`,
	}
	if diff := cmp.Diff(want, got); diff != "" || foreign != "" || err != nil {
		t.Error(diff, foreign, err)
	}
	if again := Render(overrides)["kops/"+tfconfig.OverrideFile]; !bytes.Equal(again, content) {
		t.Errorf("it is written again as:\n%s", again)
	}
	if _, _, err := parseFile("f", []byte(strings.Replace(string(content), "format 1", "format 2", 1))); err == nil {
		t.Error("a later format is read as this one")
	}
}

func TestForeignContent(t *testing.T) {
	const header = "# Written by kops-adopt (format 1).\n"
	for _, content := range []string{
		`resource "a" "b" {}`, header + `locals {}`, header + `resource "a" "b" { size = 1 }`,
		header + "resource \"a\" \"b\" {\n timeouts {}\n}", header + "resource \"a\" \"b\" {\n lifecycle { create_before_destroy = true }\n}",
	} {
		if _, foreign, err := parseFile("f", []byte(content)); foreign == "" || err != nil {
			t.Errorf("%q passes as ours: %v", content, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("# Written by kops-adopt (format 1)\nresource \"a\" \"b\" {\n# generated: x\n# pin: size\nsize = var.x\nlifecycle { ignore_changes = [\"a\", 1, f()] }\n}")
	f.Fuzz(func(t *testing.T, content string) {
		if _, foreign, err := parseFile("f", []byte(content)); err == nil && foreign == "" && !hclgen.IsOurs([]byte(content)) {
			t.Error("a file without the signature passes as ours")
		}
	})
}
