package terraform

import (
	"errors"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/port"
)

func TestErrorsOfAPlanAreWordedAsOnStderr(t *testing.T) {
	const events = `A version manager says something.
{"type": "version", "terraform": "1.15.5"}
{"diagnostic": {"severity": "warning", "summary": "Deprecated"}}
{"diagnostic": {"severity": "error", "summary": "Invalid value", "detail": "It is \"s3cret pass\".", "address": "a.b",` +
		`"range": {"filename": "own.tf", "start": {"line": 3}},` +
		`"snippet": {"context": "resource \"a\" \"b\"", "code": "c = \"s3cret\"", "values": [{"statement": "is s3cret"}]}}}
{"diagnostic": {"severity": "error", "summary": "Instance cannot be destroyed"}}
cut off`
	if err := withErrorsIn([]byte(events), nil); err != nil {
		t.Errorf("a plan that has succeeded gives %v", err)
	}

	exit := errors.New("exit status 1")
	err := withErrorsIn([]byte(events), exit)
	failure := (&Program{}).failure("planning", err.Error())
	if !errors.Is(err, exit) || failure.Cause != port.DestroyPrevented {
		t.Errorf("got the cause %v of %v", failure.Cause, err)
	}
	for text, isShown := range map[string]bool{
		"Error: Invalid value": true, "with a.b,": true, `on own.tf line 3, in resource "a" "b":`: true, "s3cret": false, "Deprecated": false,
	} {
		if strings.Contains(failure.Error(), text) != isShown {
			t.Errorf("%q should be shown: %v, in:\n%s", text, isShown, failure)
		}
	}
}
