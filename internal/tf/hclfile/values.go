package hclfile

import (
	"regexp"
	"strings"
)

// notShown stands in for a value that a message had repeated.
const notShown = "(not shown)"

var (
	// A program may have wrapped the message, so a quoted text can span lines.
	quotedText = regexp.MustCompile(`(?s)\B"(?:[^"\\]|\\.)*"`)

	// The words around a quoted text that show it to be the name of something, rather than a value.
	beforeName = regexp.MustCompile(`(?i)\b(argument|attribute|backend|block|bucket|call|execute|exists\s+at|file|function|` +
		`get|head|mean|module|named|output|post|provider|put|resource:?|type|variable|workspace)\s+$`)
	afterName = regexp.MustCompile(`^(\s+(argument|attribute|block|cannot|contains|must|parameter)\b|:\s+conflicts| \(not shown\))`)
	typeName  = regexp.MustCompile(`^(bool|list|map|number|object|string|tuple)$`)

	// Functions and providers end some messages with a value in no quotes, which may be a whole script.
	trailingValue = regexp.MustCompile(`(?s)(\bgot:?|\bValue:|\b(?:CIDR|IP)\s+address:|\bregexp\s+pattern:)\s+[^"\s].*`)
	// Providers also write: "argument" (value) is invalid.
	bracketedValue = regexp.MustCompile(`("\w+")\s+\([^)]*\)`)
)

// WithoutValues takes the values out of a message about HCL: any of them may be user data or a password.
// A quoted text stays only where it is known to be a name, so that a new kind of message gives nothing away.
func WithoutValues(message string) string {
	message = trailingValue.ReplaceAllString(message, "$1 "+notShown+"\n")
	message = bracketedValue.ReplaceAllString(message, "$1 "+notShown)
	var kept strings.Builder
	done := 0
	for _, span := range quotedText.FindAllStringIndex(message, -1) {
		before, quoted, after := message[done:span[0]], message[span[0]:span[1]], message[span[1]:]
		kept.WriteString(before)
		if isName(before, quoted[1:len(quoted)-1], after) {
			kept.WriteString(quoted)
		} else {
			kept.WriteString(notShown)
		}
		done = span[1]
	}
	kept.WriteString(message[done:])
	return strings.TrimRight(kept.String(), "\n")
}

func isName(before, text, after string) bool {
	const longestSign = 3 // such as "=" or "$${"
	if len(text) <= longestSign || typeName.MatchString(text) {
		return true
	}
	isOneWord := !strings.ContainsAny(text, " \t\n\\=")
	return isOneWord && (beforeName.MatchString(before) || afterName.MatchString(after))
}
