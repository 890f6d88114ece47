package hclfile

import (
	"slices"
	"sort"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/parallel"
)

// File is a parsed file of a configuration.
type File struct {
	Body hcl.Body

	content []byte
	pieces  []piece
}

// piece is one or more whole blocks at the top of a file.
type piece struct {
	file  string
	line  int
	text  string
	start int // in bytes. It is 0 for a resource, which is so the same piece after an edit further up.
}

// mostPieces is enough for two versions of a large cluster.
const mostPieces = 4096

// recentPieces lets the versions of a file share the blocks that they have in common. Nobody may change those.
var recentPieces, _ = lru.New[piece, func() *hclsyntax.Body](mostPieces)

// ParseFile is Parse, a block at a time where it can be.
func ParseFile(name string, content []byte) (File, error) {
	if IsJSON(name) || requireEncoding(name, content) != nil || CountTokens(content) > maxTokens {
		return parseWhole(name, content)
	}
	pieces := piecesOf(name, string(content))
	// Whoever asks first parses a piece, so two that start from both ends share the work.
	fromTheEnd := parallel.Start(func() (struct{}, error) {
		for _, p := range slices.Backward(pieces) {
			p.parsed()
		}
		return struct{}{}, nil
	})
	bodies := list.Map(pieces, piece.parsed)
	if _, err := fromTheEnd.Wait(); err != nil || len(pieces) < 2 || slices.Contains(bodies, nil) {
		return parseWhole(name, content) // a cut has fallen into a text or a comment, or there is an error to report
	}

	whole := &hclsyntax.Body{SrcRange: bodies[0].SrcRange, EndRange: bodies[len(bodies)-1].EndRange}
	for _, body := range bodies {
		whole.Blocks = append(whole.Blocks, body.Blocks...)
	}
	return File{whole, content, pieces}, nil
}

func parseWhole(name string, content []byte) (File, error) {
	body, err := Parse(name, content)
	return File{Body: body, content: content}, err
}

// piecesOf cuts after each line that is only a closing brace.
func piecesOf(name, text string) []piece {
	var pieces []piece
	line, start := 1, 0
	for part := range strings.SplitAfterSeq(text, "\n}\n") {
		p := piece{name, line, part, start}
		if p.isResource() {
			p.start = 0
		}
		pieces, line, start = append(pieces, p), line+strings.Count(part, "\n"), start+len(part)
	}
	return pieces
}

func (p piece) isResource() bool { return strings.HasPrefix(p.text, "\nresource ") }

// parsed is nil for a piece that cannot stand alone.
func (p piece) parsed() *hclsyntax.Body {
	p.text = strings.Clone(p.text) // so that what is kept does not hold the whole file
	parse := sync.OnceValue(func() *hclsyntax.Body {
		content := []byte(p.text)
		if !isFarFromLimits(content) && CheckLimits(p.file, content) != nil {
			return nil
		}
		file, problems := hclsyntax.ParseConfig(content, p.file, hcl.Pos{Line: p.line, Column: 1, Byte: p.start})
		body := file.Body.(*hclsyntax.Body)
		if problems.HasErrors() || len(body.Attributes) > 0 || p.isResource() && len(body.Blocks) != 1 {
			return nil
		}
		return body
	})
	if known, isKnown, _ := recentPieces.PeekOrAdd(p, parse); isKnown {
		recentPieces.Get(p) // which keeps it recent
		parse = known
	}
	return parse()
}

// Text returns a part of the source.
func (f File) Text(part hcl.Range) string {
	i := sort.Search(len(f.pieces), func(i int) bool { return f.pieces[i].line > part.Start.Line }) - 1
	if i >= 0 && f.pieces[i].isResource() {
		return string(part.SliceBytes([]byte(f.pieces[i].text)))
	}
	return string(part.SliceBytes(f.content))
}
