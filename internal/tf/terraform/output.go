package terraform

import (
	"regexp"
	"strings"
)

var (
	colour = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	frame  = regexp.MustCompile(`^[│╷╵] ?`) // around a message, where colour is on

	// A line of a source file that a message quotes. It may set a sensitive variable, a password or a file's content.
	quotedSource = regexp.MustCompile(`^\s*\d+:(\s|$)`)
	ourVariables = regexp.MustCompile(`on .*` + regexp.QuoteMeta(variablesFile) + ` line \d+:`)

	// The http backend's address may hold a password or a token.
	urlUser  = regexp.MustCompile(`(\w://)[^/\s"]*@`)
	urlQuery = regexp.MustCompile(`(\w://[^\s"?]*)\?[^\s"]*`)
)

// Excerpt is the start of what Terraform, or a wrapper around it, has written, fit to be shown.
func Excerpt(output string) string { return excerpt(printable(output)) }

// printable returns Terraform's output without its colours, and without the parts that may hold a secret.
// terraform-exec does not turn colour off for every command.
func printable(output string) string {
	var kept strings.Builder
	for line := range strings.Lines(colour.ReplaceAllString(output, "")) {
		line = frame.ReplaceAllString(line, "")
		if quotedSource.MatchString(line) {
			continue
		}
		line = ourVariables.ReplaceAllString(line, "in a value from --var or TF_VAR_*")
		line = urlUser.ReplaceAllString(line, "$1")
		kept.WriteString(urlQuery.ReplaceAllString(line, "$1"))
	}
	return kept.String()
}
