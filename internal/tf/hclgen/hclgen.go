// Package hclgen writes HCL. Whatever a name or a value holds stays text.
package hclgen

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/kops-adopt/kops-adopt/internal/textfile"
)

// Signature starts every file that kops-adopt writes.
const Signature = "# Written by kops-adopt"

// IsOurs reports whether kops-adopt wrote a file, and so may write it again.
func IsOurs(content []byte) bool {
	return bytes.HasPrefix(textfile.Decode(content), []byte(Signature))
}

// NewFile starts a file with a comment.
func NewFile(header ...string) *hclwrite.File {
	file := hclwrite.NewEmptyFile()
	Comment(file.Body(), header...)
	return file
}

var lineBreaks = strings.NewReplacer("\n", " ", "\r", " ")

// Comment appends whole lines; a line break in one cannot end it.
func Comment(body *hclwrite.Body, lines ...string) {
	for _, line := range lines {
		text := strings.TrimSpace("# " + strings.TrimPrefix(lineBreaks.Replace(line), "# "))
		body.AppendUnstructuredTokens(hclwrite.Tokens{{Type: hclsyntax.TokenComment, Bytes: []byte(text + "\n")}})
	}
}

// AppendBlock starts a block after a blank line.
func AppendBlock(body *hclwrite.Body, blockType string, labels ...string) *hclwrite.Body {
	body.AppendNewline()
	return body.AppendNewBlock(blockType, labels).Body()
}

// Reference takes an address or a path, whose keys are quoted already.
func Reference(text string) hclwrite.Tokens {
	return hclwrite.Tokens{{Type: hclsyntax.TokenIdent, Bytes: []byte(text)}}
}
