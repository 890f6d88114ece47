package render

import (
	"regexp"
	"strings"
)

// logCommand is ##[, ##vso[ or the like. GitHub's, Azure's and TeamCity's runners act on one anywhere in a line.
var logCommand = regexp.MustCompile(`(##\w*)\[`)

// withoutLogCommands spells the bracket of each in another way, which the format reads as the same text.
func withoutLogCommands(text, bracket string) string {
	return logCommand.ReplaceAllString(text, "${1}"+bracket)
}

// logSafe makes one line of plain text mean nothing to a CI runner. GitHub's also acts on a line that starts with ::.
func logSafe(line string) string {
	if start := strings.TrimSpace(line); strings.HasPrefix(start, "::") && !strings.HasPrefix(start, "::/") { // as in ::/0
		line = `\` + line
	}
	return withoutLogCommands(line, `\[`)
}
