package render

import (
	"fmt"
	"strings"

	"github.com/mitchellh/go-wordwrap"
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

// page lays text out for a terminal. Prose is wrapped; an address, an ID or a command never is, so that it can be copied.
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

// prose wraps text, but for its indented lines.
func (p *page) prose(indent int, text string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSuffix(line, "\n"); !strings.HasPrefix(line, "  ") {
			line = wordwrap.WrapString(Printable(line), uint(p.width()-indent))
		}
		for wrapped := range strings.SplitSeq(line, "\n") {
			p.line(indent, wrapped)
		}
	}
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
