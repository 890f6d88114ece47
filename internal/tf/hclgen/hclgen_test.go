package hclgen

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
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
		address := addrs.Address{Type: "a", Name: "b", Key: addrs.Index(cty.StringVal(text))}
		imports := parse(t, Blocks{Imports: []tfstate.Import{{Address: address, ID: text}}}.Bytes())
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
	}
}
