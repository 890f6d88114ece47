package hclfile

import (
	"bytes"
	"encoding/json"
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// docs/configurations.md states these.
const (
	maxTokens    = 2_000_000 // in one file
	maxNesting   = 256
	maxOperators = 10_000 // in one expression
)

// PastLimit starts the finding about an input that is past a limit.
func PastLimit(format string, args ...any) *diag.Finding {
	return diag.Errorf(diag.CodeLimit, format, args...).
		Fixf("That is past a limit of kops-adopt, and far past what kOps writes. Split or simplify it.")
}

// CheckLimits refuses what would overflow the stack of HCL's recursive parser, or fill the memory with its tokens.
// No recover could catch either.
func CheckLimits(name string, content []byte) error {
	if CountTokens(content) > maxTokens {
		return tooManyTokens(name)
	}
	if IsJSON(name) {
		return checkJSONNesting(name, content)
	}
	tokens, _ := hclsyntax.LexConfig(content, name, hcl.InitialPos)
	return checkTokens(name, tokens)
}

var longNumber = regexp.MustCompile(`\d[eE][-+]?\d{4}`)

// isFarFromLimits spares a short text the lexer. Each level opens with a bracket, or is the one string inside such.
func isFarFromLimits(content []byte) bool {
	const longest = 8000 // which bounds the operators
	brackets, digits := 0, 0
	for _, c := range content {
		if c == '{' || c == '[' || c == '(' {
			brackets++
		} else if c >= '0' && c <= '9' {
			digits++
		}
	}
	return len(content) < longest && brackets < maxNesting/4 && digits < 900 && !longNumber.Match(content)
}

// CountTokens counts words and signs, which is at least as many as the lexer will make tokens of, and takes no memory.
func CountTokens(content []byte) int {
	count, wasInWord := 0, false
	for _, c := range content {
		isInWord := c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
		if c != ' ' && (!isInWord || !wasInWord) {
			count++
		}
		wasInWord = isInWord
	}
	return count
}

// isAbsurdNumber reports whether a literal has more than a thousand digits, or an exponent that makes as many.
func isAbsurdNumber(literal []byte) bool {
	_, exponent, _ := bytes.Cut(bytes.ToLower(literal), []byte("e"))
	return len(literal) > 1000 || len(bytes.TrimLeft(exponent, "+-0")) > 3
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
		case hclsyntax.TokenNumberLit:
			if isAbsurdNumber(token.Bytes) {
				return numberTooLarge().In(SourceOf(token.Range))
			}
		case hclsyntax.TokenIdent, hclsyntax.TokenQuotedLit, hclsyntax.TokenStringLit, hclsyntax.TokenComment:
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
		case c >= '0' && c <= '9':
			number := content[i : len(content)-len(bytes.TrimLeft(content[i:], "0123456789.eE+-"))]
			if isAbsurdNumber(number) {
				return numberTooLarge().In(diag.Source{File: name})
			}
			i += len(number) - 1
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
	if !bytes.ContainsAny(quoted, `{\`) {
		return nil
	}
	var text string
	_ = json.Unmarshal(quoted, &text)          // a malformed string is for the parser to report
	if CountTokens([]byte(text)) > maxTokens { // escapes hide them from the count of the file
		return tooManyTokens(name)
	}
	tokens, _ := hclsyntax.LexTemplate([]byte(text), name, hcl.InitialPos)
	return checkTokens(name, tokens)
}

func tooManyTokens(name string) error {
	return PastLimit("%s has more than %d words and signs.", name, maxTokens).In(diag.Source{File: name})
}
