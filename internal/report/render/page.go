package render

import (
	"fmt"
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// ANSI styles.
const (
	bold   = "1"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

const (
	defaultWidth = 80
	widest       = 110
	mostListed   = 12 // of one kind, without --verbose
)

// page lays text out for a terminal. Prose is wrapped; an address or an ID never is, and a command only as a
// shell reads it, so that each can be copied.
type page struct {
	strings.Builder
	Style
}

func (p *page) paint(style, text string) string {
	if !p.Color {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (p *page) width() int {
	if p.Width == 0 {
		return defaultWidth
	}
	return max(40, min(p.Width, widest))
}

func (p *page) gap() {
	if p.Len() > 0 {
		p.WriteString("\n")
	}
}

func (p *page) heading(style, text string) {
	p.gap()
	p.styled(style, text)
}

func (p *page) styled(style, text string) {
	for line := range strings.SplitSeq(wordwrap.WrapString(Printable(text), uint(p.width())), "\n") {
		p.WriteString(p.paint(style, logSafe(line)) + "\n")
	}
}

func (p *page) line(indent int, text string) {
	p.WriteString(strings.TrimRight(strings.Repeat(" ", indent)+logSafe(Printable(text)), " ") + "\n")
}

// pair puts two things on one line if they fit.
func (p *page) pair(indent int, first, second string) {
	if indent+len(first)+2+len(second) <= p.width() {
		p.line(indent, first+"  "+second)
		return
	}
	p.line(indent, first)
	p.prose(indent+2, second)
}

// prose wraps text, but for its indented lines, which quote another program.
func (p *page) prose(indent int, text string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSuffix(line, "\n"); !isQuotation(line) {
			line = wordwrap.WrapString(Printable(line), uint(p.width()-indent))
		}
		for wrapped := range strings.SplitSeq(line, "\n") {
			p.line(indent, wrapped)
		}
	}
}

// item wraps one entry of a list with a hanging indent, so that its start stands out.
func (p *page) item(indent int, text string) {
	for _, line := range wrap(text, p.width()-indent, "  ") {
		p.line(indent, line)
	}
}

// wrap breaks a text into lines of a width. All but the first start with hanging.
func wrap(text string, width int, hanging string) []string {
	wrapped := wordwrap.WrapString(Printable(text), uint(width-len(hanging)))
	return strings.Split(strings.ReplaceAll(wrapped, "\n", "\n"+hanging), "\n")
}

func isQuotation(line string) bool { return strings.HasPrefix(line, "  ") }

// advice writes each step after a label, which only the first has.
func (p *page) advice(indent int, label string, advice diag.Advice) {
	for _, step := range advice {
		p.prose(indent, label+step.Text)
		for _, line := range step.Verbatim() {
			p.verbatim(indent+2, line)
		}
		label = ""
	}
}

// verbatim writes a command or another line to copy. One that is too long is continued before a long flag.
func (p *page) verbatim(indent int, line string) {
	const continued = ` \`
	if indent+len(line) <= p.width() {
		p.line(indent, line)
		return
	}
	parts := splitAtFlags(line)
	current, hanging := parts[0], 0
	for _, part := range parts[1:] {
		// Flags that are repeated stand one below the other.
		name, _, _ := strings.Cut(part, " ")
		if strings.Count(line, name+" ") > 1 || indent+hanging+len(current)+1+len(part)+len(continued) > p.width() {
			p.line(indent+hanging, current+continued)
			current, hanging = part, 2
		} else {
			current += " " + part
		}
	}
	p.line(indent+hanging, current)
}

// splitAtFlags cuts a shell command before each long flag that is not inside quotes.
func splitAtFlags(command string) []string {
	var parts []string
	start, isQuoted := 0, false
	for i := 0; i < len(command); i++ {
		switch {
		case command[i] == '\\' && !isQuoted:
			i++
		case command[i] == '\'':
			isQuoted = !isQuoted
		case !isQuoted && strings.HasPrefix(command[i:], " --"):
			parts, start = append(parts, command[start:i]), i+1
		}
	}
	return append(parts, command[start:])
}

// some lists the first of many items, and says how many more there are.
func some[T any](p *page, indent int, items []T, write func(T)) {
	shown := len(items)
	if !p.Verbose && shown > mostListed+1 {
		shown = mostListed
	}
	for _, item := range items[:shown] {
		write(item)
	}
	if shown < len(items) {
		p.line(indent, fmt.Sprintf("and %d more (--verbose lists all)", len(items)-shown))
	}
}

// Prose wraps text for a terminal, but for its indented lines.
func Prose(text string, style Style) string {
	p := &page{Style: style}
	p.prose(0, text)
	return p.String()
}
