package hclgen

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

var hostile = []string{`a"b`, "<a>|b", "${file(\"x\")}", "%{ if }", "::a", "a\nb = 1\r\n}", "*/ # \\", "$${a}", "1é"}

func parse(t *testing.T, content []byte) hclsyntax.Blocks {
	t.Helper()
	file, diags := hclsyntax.ParseConfig(content, "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatalf("%v\n%s", diags, content)
	}
	return file.Body.(*hclsyntax.Body).Blocks
}

func requireText(t *testing.T, block *hclsyntax.Block, attribute, want string) {
	t.Helper()
	if got, diags := block.Body.Attributes[attribute].Expr.Value(nil); diags.HasErrors() || !got.RawEquals(cty.StringVal(want)) {
		t.Errorf("%s is %#v, want %q", attribute, got, want)
	}
}

func TestTextStaysText(t *testing.T) {
	for _, text := range hostile {
		address := model.Address{Type: "a", Name: "b", Key: model.Index(cty.StringVal(text))}
		imports := parse(t, Blocks{Imports: []model.Import{{Address: address, ID: text}}}.Bytes())
		requireText(t, imports[0], "id", text)
		to, _ := hcl.AbsTraversalForExpr(imports[0].Body.Attributes["to"].Expr)
		if key := to[2].(hcl.TraverseIndex).Key.AsString(); key != text || len(imports) != 1 {
			t.Errorf("the key %q became %q", text, key)
		}

		content, addresses := DataSources([]LoadBalancer{{"aws_elb", text, text, "aws"}, {"aws_elb", "twin", text, "aws.other"}})
		sources := parse(t, content)
		requireText(t, sources[0], "name", text)
		if len(sources) != 2 || addresses[0] == addresses[1] || !hclsyntax.ValidIdentifier(sources[0].Labels[1]) || len(sources[0].Body.Attributes) != 1 {
			t.Errorf("Service %q gives:\n%s", text, content)
		}

		value := cty.StringVal(text)
		content = OverrideFiles([]model.Override{{
			Block:   model.BlockID{Dir: ".", Type: "a", Name: "b"},
			Pins:    []model.Pin{{Path: "description", Value: value, Generated: model.Literal(value), Reason: text}, {Path: model.TagPath(text), Generated: "null"}},
			Ignored: []model.Path{model.TagPath(text)},
		}})[model.OverrideFile]
		requireText(t, parse(t, content)[0], "description", text)
		read, foreign, err := ParseOverride(model.OverrideFile, content)
		if err != nil || foreign != "" || len(read[0].Pins) != 2 || read[0].Pins[0].Generated != model.Literal(value) || read[0].Pins[1].Path != model.TagPath(text) {
			t.Errorf("%s\nreads as %+v, %q, %v", content, read, foreign, err)
		}
	}
}

// Users have committed files like this one, so every later version must read it. Never edit it.
func TestFormat1StaysReadable(t *testing.T) {
	content, err := os.ReadFile("../../testdata/formats/override-1.tf")
	if err != nil {
		t.Fatal(err)
	}
	overrides, foreign, err := ParseOverride("kops/"+model.OverrideFile, content)
	var got []string
	for _, override := range overrides {
		for _, pin := range override.Pins {
			got = append(got, strings.Join([]string{override.Block.Dir, override.Block.Type, string(pin.Path), pin.Generated, pin.Live}, "|"))
		}
	}
	want := []string{
		"kops|aws_autoscaling_group|launch_template[0].version|aws_launch_template.nodes-demo-example-com.latest_version|",
		"kops|aws_ebs_volume|prevent_destroy||", "kops|aws_ebs_volume|encrypted|false|true", `kops|aws_ebs_volume|tags["Backup"]|null|`,
	}
	if diff := cmp.Diff(want, got); diff != "" || foreign != "" || err != nil {
		t.Error(diff, foreign, err)
	}
	if _, _, err := ParseOverride("f", []byte(strings.Replace(string(content), "format 1", "format 2", 1))); err == nil {
		t.Error("a later format is read as this one")
	}
}

func TestForeignContent(t *testing.T) {
	const header = "# Written by kops-adopt (format 1).\n"
	for _, content := range []string{
		`resource "a" "b" {}`, header + `locals {}`, header + `resource "a" "b" { size = 1 }`,
		header + "resource \"a\" \"b\" {\n timeouts {}\n}", header + "resource \"a\" \"b\" {\n lifecycle { create_before_destroy = true }\n}",
	} {
		if _, foreign, err := ParseOverride("f", []byte(content)); foreign == "" || err != nil {
			t.Errorf("%q passes as ours: %v", content, err)
		}
	}
}

func FuzzParseOverride(f *testing.F) {
	f.Add("# Written by kops-adopt (format 1)\nresource \"a\" \"b\" {\n# generated: x\n# pin: size\nsize = var.x\nlifecycle { ignore_changes = [\"a\", 1, f()] }\n}")
	f.Fuzz(func(t *testing.T, content string) {
		if _, foreign, err := ParseOverride("f", []byte(content)); err == nil && foreign == "" && !IsOurs([]byte(content)) {
			t.Error("a file without the signature passes as ours")
		}
	})
}
