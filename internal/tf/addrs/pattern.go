package addrs

import "strings"

// Pattern is text in which * stands for any text.
type Pattern string

// Matches reports whether the pattern is the whole of text.
func (p Pattern) Matches(text string) bool {
	parts := strings.Split(string(p), "*")
	rest, found := strings.CutPrefix(text, parts[0])
	if len(parts) == 1 || !found {
		return found && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, found = strings.Cut(rest, part); !found {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}
