package terraform

import (
	"regexp"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
)

var (
	colour = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	// Terragrunt starts a line with its log level, and Terraform frames a message where colour is on.
	margin = regexp.MustCompile(`^([A-Z]{4}\[\d+\] ?)?( {0,2}[│╷╵] ?)?`)

	// A line of a source file that a message quotes. It may set a sensitive variable, a password or a file's content.
	quotedSource = regexp.MustCompile(`^\s*\d+:(\s|$)`)
	// Below the source, Terraform lists the values that it refers to in a box, and Terragrunt in a sentence.
	valueBox      = regexp.MustCompile(`^\s*[├│]`)
	valueSentence = regexp.MustCompile(`(?ms)^with( *\n.*?^| \S+ as .*?)\.$\n?`)
	// Terragrunt repeats the whole command line of a hook, a run_cmd or Terraform.
	failedCommand = regexp.MustCompile(`(?s)(Failed to execute "[^\s"]+).*?(" in )`)

	// Values from the command line have a made-up file name, which for a backend is the setting itself.
	ourVariables    = regexp.MustCompile(`on .*` + regexp.QuoteMeta(variablesFile) + ` line \d+:`)
	backendArgument = regexp.MustCompile(`on -backend-config=.* line \d+:`)

	// The http backend's address may hold a password or a token.
	urlUser  = regexp.MustCompile(`(\w://)[^/\s"]*@`)
	urlQuery = regexp.MustCompile(`(\w://[^\s"?]*)\?[^\s"]*`)

	// A message starts with its severity, or is an item of Terragrunt's closing list.
	messageStart = regexp.MustCompile(`(?m)^ *(Error: |Warning: |\* )`)
	// These lines say which resource and which line a message is about, and hold only names.
	placeLines = regexp.MustCompile(`(?m)^( +with .*,\n)? +(on .* line \d+.*:|in a value from .*)$`)
	placeRange = regexp.MustCompile(`\S:\d+,\d+-\d+`)
)

// Excerpt is the start of what Terraform, or a wrapper around it, has written, fit to be shown.
func Excerpt(output string) string { return excerpt(withoutValues(printable(output))) }

// printable returns Terraform's output without its colours, and without the source and the settings that it quotes.
// terraform-exec does not turn colour off for every command.
func printable(output string) string {
	var kept strings.Builder
	for line := range strings.Lines(colour.ReplaceAllString(output, "")) {
		line = margin.ReplaceAllString(line, "")
		if quotedSource.MatchString(line) || valueBox.MatchString(line) {
			continue
		}
		line = ourVariables.ReplaceAllString(line, "in a value from --var or TF_VAR_*")
		line = backendArgument.ReplaceAllString(line, "in a value from -backend-config")
		line = urlUser.ReplaceAllString(line, "$1")
		kept.WriteString(urlQuery.ReplaceAllString(line, "$1"))
	}
	output = valueSentence.ReplaceAllString(kept.String(), "")
	return failedCommand.ReplaceAllString(output, "$1$2")
}

// withoutValues cleans each message by itself, so that what is cut from one takes nothing of the next.
func withoutValues(output string) string {
	var cleaned []string
	done := 0
	for _, start := range messageStart.FindAllStringIndex(output, -1) {
		cleaned = append(cleaned, messageWithoutValues(output[done:start[0]]))
		done = start[0]
	}
	cleaned = append(cleaned, messageWithoutValues(output[done:]))
	return strings.Join(cleaned, "\n")
}

// messageWithoutValues leaves a message that is about no source file, such as a backend's, as it is.
func messageWithoutValues(message string) string {
	if place := placeLines.FindStringIndex(message); place != nil {
		summary, detail := message[:place[0]], message[place[1]:]
		return hclfile.WithoutValues(summary) + "\n" + message[place[0]:place[1]] + hclfile.WithoutValues(detail)
	}
	if placeRange.MatchString(message) {
		return hclfile.WithoutValues(message)
	}
	return message
}
