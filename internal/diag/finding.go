// Package diag holds findings, which are all that a command tells the user of a problem, and their codes.
//
// There is one way to fail: to return an error. A finding of severity error is one, and several are joined.
// Warnings and notes travel in the value that a function returns.
package diag

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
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
	Code     Code          `json:"code"`
	Severity Severity      `json:"severity"`
	Address  addrs.Address `json:"address,omitzero"`
	Message  string        `json:"message"`
	// Harm tells it from other findings of its code at its address, so that an approval is of this one alone.
	Harm           shell.Name `json:"harm,omitempty"`
	Fix            Advice     `json:"fix_steps,omitempty"`
	Allow          shell.Name `json:"allow,omitempty"`           // the value of the --allow that would accept it
	AllowedBecause string     `json:"allowed_because,omitempty"` // the reason of the rule that has accepted it
	Source

	// HasCure is set where the first step of the fix keeps the change and ends the finding. That is then what to do next.
	HasCure bool   `json:"-"`
	Trace   string `json:"-"` // the stack of a panic, for stderr
}

// Source is a place in the configuration.
type Source struct {
	File string `json:"file,omitempty"` // relative to the root module, with forward slashes
	Line int    `json:"line,omitempty"`
}

// Errorf starts a finding of severity error.
func Errorf(code Code, format string, args ...any) *Finding {
	return &Finding{Code: code, Severity: SeverityError, Message: fmt.Sprintf(format, args...)}
}

// Warnf starts a finding of severity warning.
func Warnf(code Code, format string, args ...any) *Finding {
	return &Finding{Code: code, Severity: SeverityWarning, Message: fmt.Sprintf(format, args...)}
}

// Notef starts a finding of severity note.
func Notef(code Code, format string, args ...any) *Finding {
	return &Finding{Code: code, Severity: SeverityNote, Message: fmt.Sprintf(format, args...)}
}

// At says which resource the finding is about.
func (f *Finding) At(address addrs.Address) *Finding {
	f.Address = address
	return f
}

// notInHarm are the signs that a shell or a rule would take for something else.
var notInHarm = regexp.MustCompile(`[^\w.:+-]+`)

// Of names the harm, by parts that may be shown. An empty part is left out.
func (f *Finding) Of(parts ...string) *Finding {
	var names []string
	for _, part := range parts {
		if name := strings.Trim(notInHarm.ReplaceAllString(part, "-"), "-"); name != "" {
			names = append(names, name)
		}
	}
	f.Harm = shell.Name(strings.Join(names, "/"))
	return f
}

// In says where in the configuration the cause is.
func (f *Finding) In(source Source) *Finding {
	f.Source = source
	return f
}

// Fixf says what to do about it.
func (f *Finding) Fixf(format string, args ...any) *Finding {
	return f.Advising(Advise(fmt.Sprintf(format, args...)))
}

// Advising is Fixf for advice that is made already.
func (f *Finding) Advising(fix Advice) *Finding {
	f.Fix = fix
	return f
}

// Run gives the last step of the fix the commands that it introduces.
func (f *Finding) Run(commands ...shell.Command) *Finding {
	f.Fix = slices.Clone(f.Fix) // a copy of the finding may share it
	f.Fix[len(f.Fix)-1].Commands = commands
	return f
}

// Then adds a step to the fix.
func (f *Finding) Then(text string, commands ...shell.Command) *Finding {
	return f.Advising(f.Fix.Then(text, commands...))
}

func (f *Finding) Error() string { return f.Message }

// Warning returns a copy of the finding that does not change the result.
func (f *Finding) Warning() *Finding {
	copied := *f
	copied.Severity = SeverityWarning
	return &copied
}
