// Package hclgen writes the HCL files of kops-adopt, and reads its override file back.
package hclgen

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

const signature = "# Written by kops-adopt"

// IsOurs reports whether kops-adopt wrote a file, and so may write it again.
func IsOurs(content []byte) bool {
	return bytes.HasPrefix(bytes.TrimPrefix(content, []byte("\ufeff")), []byte(signature))
}

func newFile(header ...string) *hclwrite.File {
	file := hclwrite.NewEmptyFile()
	comment(file.Body(), header...)
	return file
}

var lineBreaks = strings.NewReplacer("\n", " ", "\r", " ")

// comment appends whole lines; a line break in one cannot end it.
func comment(body *hclwrite.Body, lines ...string) {
	for _, line := range lines {
		text := strings.TrimSpace("# " + strings.TrimPrefix(lineBreaks.Replace(line), "# "))
		body.AppendUnstructuredTokens(hclwrite.Tokens{{Type: hclsyntax.TokenComment, Bytes: []byte(text + "\n")}})
	}
}

func appendBlock(body *hclwrite.Body, blockType string, labels ...string) *hclwrite.Body {
	body.AppendNewline()
	return body.AppendNewBlock(blockType, labels).Body()
}

// reference takes an address or a path, whose keys the model has already quoted.
func reference(text string) hclwrite.Tokens {
	return hclwrite.Tokens{{Type: hclsyntax.TokenIdent, Bytes: []byte(text)}}
}
