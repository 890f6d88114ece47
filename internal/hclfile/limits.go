package hclfile

import (
	"encoding/json"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// docs/configurations.md states these.
const (
	maxNesting   = 256
	maxOperators = 10_000 // in one expression
)

// PastLimit starts the finding about an input that is past a limit.
func PastLimit(format string, args ...any) *diag.Finding {
	return diag.Errorf(diag.CodeLimit, format, args...).
		Fixf("That is past a limit of kops-adopt, and far past what kOps writes. Split or simplify it.")
}

// CheckLimits refuses what would overflow the stack of HCL's recursive parser, which no recover could catch.
func CheckLimits(name string, content []byte) error {
	if IsJSON(name) {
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
		source := diag.Source{File: name, Line: token.Range.Start.Line}
		if len(levels) > maxNesting {
			return PastLimit("%s nests more than %d levels deep.", name, maxNesting).In(source)
		}
		if operators > maxOperators {
			return PastLimit("%s has an expression of more than %d operators.", name, maxOperators).In(source)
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
				return PastLimit("%s nests more than %d levels deep.", name, maxNesting)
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
