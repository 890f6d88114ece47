// Package shell holds the commands that a report advises, as values. They become text only when they are shown, so
// that the user's flags can be added to one, and a secret taken out of it, without reading it back.
package shell

import (
	"slices"
	"strings"
)

// Name is text of our own, of the configuration's addresses or of the user's command line. Unlike a plain string,
// it is never searched for secrets: it holds none, and a command with a part of an address hidden would not work.
type Name string

// The programs whose commands get the user's flags.
const (
	KopsAdopt        Name = "kops-adopt"
	TerraformProgram Name = "terraform"
)

// Command is one command line. With no program, it is flags to add to the command that was run.
type Command struct {
	Program Name
	Verb    Name // such as "pins drop"; it is written as it is
	Args    []Arg
	// IsOfLaterPlan keeps the user's --allow flags off a command: they were meant for the plan at hand.
	IsOfLaterPlan bool
}

// Arg is a flag, a flag with its value, or an operand. The value is Name, Data and Variable, in that order.
type Arg struct {
	Flag     Name   // with its dashes
	Name     Name   // the part that is known to hold no secret
	Data     string // the part that comes from AWS or from a value
	Variable Name   // an environment variable, for what must not be printed
}

// Ours starts a command of kops-adopt.
func Ours(verb string) Command { return Command{Program: KopsAdopt, Verb: Name(verb)} }

// Terraform starts a command of Terraform, or of whatever the user runs in its place.
func Terraform(verb string) Command { return Command{Program: TerraformProgram, Verb: Name(verb)} }

// Other starts a command of another program.
func Other(program, verb string) Command { return Command{Program: Name(program), Verb: Name(verb)} }

// OfLaterPlan returns the command for a plan that follows an apply.
func (c Command) OfLaterPlan() Command {
	c.IsOfLaterPlan = true
	return c
}

// With returns the command with more arguments.
func (c Command) With(args ...Arg) Command {
	c.Args = slices.Concat(c.Args, args)
	return c
}

// Flag adds a flag whose value is a name. Without a value, it adds a switch.
func (c Command) Flag(flag, value string) Command {
	return c.With(Arg{Flag: Name(flag), Name: Name(value)})
}

// DataFlag adds a flag whose value is data.
func (c Command) DataFlag(flag, value string) Command {
	return c.With(Arg{Flag: Name(flag), Data: value})
}

// Operand adds a name.
func (c Command) Operand(name string) Command { return c.With(Arg{Name: Name(name)}) }

// Values returns those of a flag. Each use of a switch gives an empty one.
func (c Command) Values(flag string) []string {
	var values []string
	for _, arg := range c.Args {
		if arg.Flag == Name(flag) {
			values = append(values, string(arg.Name)+arg.Data)
		}
	}
	return values
}

// Has reports whether the command has a flag, or for "", an operand.
func (c Command) Has(flag string) bool { return len(c.Values(flag)) > 0 }

// String spells the command for a POSIX shell.
func (c Command) String() string {
	parts := []string{string(c.Verb)}
	if c.Program != "" {
		parts = []string{Quote(string(c.Program)), string(c.Verb)}
	}
	for _, arg := range c.Args {
		parts = append(parts, string(arg.Flag), arg.value())
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

func (a Arg) value() string {
	value := ""
	if text := string(a.Name) + a.Data; text != "" {
		value = Quote(text)
	}
	if a.Variable != "" {
		value += `"${` + string(a.Variable) + `:?}"`
	}
	return value
}

// MarshalText makes a command a plain string in JSON.
func (c Command) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText keeps the line whole. A command that is read from a report is complete, and is only shown again.
func (c *Command) UnmarshalText(line []byte) error {
	*c = Command{Verb: Name(line)}
	return nil
}

// Quote makes text one word.
func Quote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,:/=@+"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
