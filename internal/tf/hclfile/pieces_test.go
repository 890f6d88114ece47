package hclfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

func TestFileInPiecesIsTheFileAsAWhole(t *testing.T) {
	const last = "\nresource \"a\" \"last\" {\n  x = f(1)\n}\n\nlocals {\n  x = g(2)\n}\n"
	for name, first := range map[string]string{
		"a block":              "locals {\n  x = 1\n}\n",
		"a longer one":         "locals {\n  x = 1000\n}\n",
		"a brace in a text":    "locals {\n  x = <<E\n}\n\nresource \"no\" \"block\" {\n}\nE\n}\n",
		"a brace in a comment": "/*\n}\n\nresource \"no\" \"block\" {\n}\n*/\nlocals {\n}\n",
		"an inner brace":       "locals {\n  x = {\n}\n}\n",
		"two on their lines":   "locals {\n}\n\nresource \"a\" \"b\" { x = 1 }\nlocals {\n  x = 2\n}\n",
	} {
		spell := func(file File, err error) (said []string) {
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			for _, block := range file.Body.(*hclsyntax.Body).Blocks {
				said = append(said, fmt.Sprint(block.Labels, block.DefRange().Start.Line, file.Text(block.Range())))
			}
			return said
		}
		if got, want := spell(ParseFile("a.tf", []byte(first+last))), spell(parseWhole("a.tf", []byte(first+last))); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestPiecesKeepErrorsAndLimits(t *testing.T) {
	for text, code := range map[string]diag.Code{
		"x = ":       diag.CodeBadConfig,
		"x = 1e9999": diag.CodeLimit,
		"x = " + strings.Repeat("[", 300) + strings.Repeat("]", 300): diag.CodeLimit,
	} {
		if _, err := ParseFile("a.tf", []byte("locals {\n}\n\nresource \"a\" \"b\" {\n"+text+"\n}\n")); !diag.HasCode(err, code) {
			t.Errorf("%.20s: got %v", text, err)
		}
	}
}
