package config

import (
	"encoding/json"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

// docs/configurations.md states these.
const (
	maxFileSize    = 16 << 20
	maxNesting     = 256
	maxOperators   = 10_000 // in one expression
	maxModuleDepth = 32
	maxModules     = 10_000
	maxInstances   = 100_000
	maxChain       = 1_000    // of references that lead to references
	maxValueSize   = 32 << 20 // bytes, counting each element as 64
)

func pastLimit(format string, args ...any) *model.Finding {
	return model.Errorf(model.CodeLimit, format, args...).Fixf("That is past a limit of kops-adopt, and far past what kOps writes. Split or simplify it.")
}

// checkNesting refuses what would overflow the stack of HCL's recursive parser, which no recover could catch.
func checkNesting(name string, content []byte) error {
	if isJSON(name) {
		return checkJSONNesting(name, content)
	}
	tokens, _ := hclsyntax.LexConfig(content, name, hcl.InitialPos)
	return checkTokens(name, tokens)
}

func checkTokens(name string, tokens hclsyntax.Tokens) error {
	type level struct {
		opener    hclsyntax.TokenType
		operators int
	}
	levels := []level{{opener: hclsyntax.TokenOBrace}}
	operators := 0
	for _, token := range tokens {
		top := &levels[len(levels)-1]
		switch token.Type {
		case hclsyntax.TokenIdent, hclsyntax.TokenNumberLit, hclsyntax.TokenQuotedLit, hclsyntax.TokenStringLit, hclsyntax.TokenComment:
		case hclsyntax.TokenNewline, hclsyntax.TokenComma:
			if token.Type == hclsyntax.TokenComma || top.opener == hclsyntax.TokenOBrace {
				operators, top.operators = operators-top.operators, 0
			}
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenOQuote,
			hclsyntax.TokenOHeredoc, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			top.operators++
			operators++
			levels = append(levels, level{opener: token.Type})
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenCQuote,
			hclsyntax.TokenCHeredoc, hclsyntax.TokenTemplateSeqEnd:
			if len(levels) > 1 {
				operators, levels = operators-top.operators, levels[:len(levels)-1]
			}
		default:
			top.operators++
			operators++
		}
		source := model.Source{File: name, Line: token.Range.Start.Line}
		if len(levels) > maxNesting {
			return pastLimit("%s nests more than %d levels deep.", name, maxNesting).In(source)
		}
		if operators > maxOperators {
			return pastLimit("%s has an expression of more than %d operators.", name, maxOperators).In(source)
		}
	}
	return nil
}

func checkJSONNesting(name string, content []byte) error {
	depth, inString, start := 0, false, 0
	for i := 0; i < len(content); i++ {
		switch c := content[i]; {
		case inString && c == '\\':
			i++
		case c == '"' && !inString:
			inString, start = true, i
		case c == '"':
			inString = false
			if err := checkTemplate(name, content[start:i+1]); err != nil {
				return err
			}
		case inString:
		case c == '{' || c == '[':
			if depth++; depth > maxNesting {
				return pastLimit("%s nests more than %d levels deep.", name, maxNesting)
			}
		case c == '}' || c == ']':
			depth = max(0, depth-1)
		}
	}
	return nil
}

// checkTemplate looks into a JSON string, which HCL parses as a template.
func checkTemplate(name string, quoted []byte) error {
	if len(quoted) < maxNesting {
		return nil
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // a malformed string is for the parser to report
	tokens, _ := hclsyntax.LexTemplate([]byte(text), name, hcl.InitialPos)
	return checkTokens(name, tokens)
}

// tooLarge stops locals that double one another before they fill the memory.
func tooLarge(value cty.Value) bool {
	size := 0
	_ = cty.Walk(value, func(_ cty.Path, part cty.Value) (bool, error) {
		size += 64
		if part.Type() == cty.String && part.IsKnown() && !part.IsNull() {
			size += len(part.AsString())
		}
		return size <= maxValueSize, nil
	})
	return size > maxValueSize
}
