package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Severity says what a finding does to the result: only an error changes it.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityNote    Severity = "note"
)

// Finding is something to tell the user. A *Finding is also the error type of whatever stops a command.
type Finding struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	Address  Address  `json:"address,omitzero"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix,omitempty"`
	Source
}

// Errorf starts a finding of severity error.
func Errorf(code Code, format string, args ...any) *Finding {
	return &Finding{Code: code, Severity: SeverityError, Message: fmt.Sprintf(format, args...)}
}

// Warnf starts a finding of severity warning.
func Warnf(code Code, format string, args ...any) *Finding {
	return &Finding{Code: code, Severity: SeverityWarning, Message: fmt.Sprintf(format, args...)}
}

// At says which resource the finding is about.
func (f *Finding) At(address Address) *Finding {
	f.Address = address
	return f
}

// In says where in the configuration the cause is.
func (f *Finding) In(source Source) *Finding {
	f.Source = source
	return f
}

// Fixf says what to do about it. An indented line is a command, and is never wrapped.
func (f *Finding) Fixf(format string, args ...any) *Finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

func (f *Finding) Error() string { return f.Message }

// AsFinding returns a copy of the finding inside err, or a new one with the fallback code.
func AsFinding(err error, fallback Code) *Finding {
	if finding, ok := errors.AsType[*Finding](err); ok {
		copied := *finding
		return &copied
	}
	return Errorf(fallback, "%v", err)
}

// Findings is a list of findings.
type Findings []*Finding

// Errors returns the findings that are errors.
func (list Findings) Errors() Findings {
	return slices.DeleteFunc(slices.Clone(list), func(f *Finding) bool { return f.Severity != SeverityError })
}

// HasErrors reports whether any finding is an error.
func (list Findings) HasErrors() bool { return len(list.Errors()) > 0 }

// ShellQuote makes text one word of a POSIX shell command.
func ShellQuote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,:/=@+"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Count spells a quantity: "1 volume", "2 volumes".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
