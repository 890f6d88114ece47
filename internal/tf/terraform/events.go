package terraform

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/mitchellh/go-wordwrap"
)

// withErrorsIn adds to the error of a command with -json what it would otherwise have written to stderr.
// Each event is a line. A wrapper around Terraform may write lines of its own between them.
func withErrorsIn(events []byte, err error) error {
	if err == nil {
		return nil
	}
	var written strings.Builder
	for line := range bytes.Lines(events) {
		var event struct{ Diagnostic tfjson.Diagnostic }
		if json.Unmarshal(line, &event) == nil && event.Diagnostic.Severity == tfjson.DiagnosticSeverityError {
			written.WriteString(asText(event.Diagnostic))
		}
	}
	return fmt.Errorf("%w\n%s", err, &written)
}

// asText lays a message out as Terraform does, less the source and the values that it quotes.
func asText(message tfjson.Diagnostic) string {
	const width = 76
	text := "Error: " + message.Summary + "\n\n"
	if message.Address != "" {
		text += "  with " + message.Address + ",\n"
	}
	if place := message.Range; place != nil {
		block := ""
		if message.Snippet != nil && message.Snippet.Context != nil {
			block = ", in " + *message.Snippet.Context
		}
		text += fmt.Sprintf("  on %s line %d%s:\n\n", place.Filename, place.Start.Line, block)
	}
	return text + wordwrap.WrapString(message.Detail, width) + "\n\n"
}
