// Package textfile turns a file's bytes into text.
package textfile

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader gives UTF-8. A byte order mark is dropped, and says whether the input is UTF-8 or UTF-16.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(encoding.Nop.NewDecoder()))
}

// Decode is NewReader for a file that is in memory.
func Decode(content []byte) []byte {
	text, _ := io.ReadAll(NewReader(bytes.NewReader(content))) // neither the reader nor the decoders have errors
	return text
}
