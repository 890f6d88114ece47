package diag

import (
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/shell"
)

// Advice is what to do: the fix of a finding, or the next step after a command.
type Advice []Step

// Step is a sentence, and what it introduces.
type Step struct {
	Text     string          `json:"text"`
	Commands []shell.Command `json:"commands,omitempty"`
	Lines    []shell.Name    `json:"lines,omitempty"` // to copy, but not to run
}

// Advise starts advice.
func Advise(text string, commands ...shell.Command) Advice { return Advice{}.Then(text, commands...) }

// Then returns the advice with one more step.
func (a Advice) Then(text string, commands ...shell.Command) Advice {
	return append(slices.Clone(a), Step{Text: text, Commands: commands})
}

// Quoting returns the advice with lines to copy after its last step.
func (a Advice) Quoting(lines ...string) Advice {
	quoted := slices.Clone(a)
	for _, line := range lines {
		last := &quoted[len(quoted)-1]
		last.Lines = append(slices.Clone(last.Lines), shell.Name(line))
	}
	return quoted
}

// Commands returns those of all steps.
func (a Advice) Commands() []shell.Command {
	var commands []shell.Command
	for _, step := range a {
		commands = append(commands, step.Commands...)
	}
	return commands
}

// Verbatim returns the step's commands and lines, which must reach the user as they are.
func (s Step) Verbatim() []string {
	var lines []string
	for _, command := range s.Commands {
		lines = append(lines, command.String())
	}
	for _, line := range s.Lines {
		lines = append(lines, string(line))
	}
	return lines
}

// String has each step on a line, and below it, indented, what it introduces.
func (a Advice) String() string {
	var steps []string
	for _, step := range a {
		steps = append(steps, strings.Join(append([]string{step.Text}, step.Verbatim()...), "\n  "))
	}
	return strings.Join(steps, "\n")
}
