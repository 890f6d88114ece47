package render

import (
	"io"
	"strings"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/report"
)

// Log writes the entries of a log as they come, as text or as one JSON document.
type Log struct {
	Out    io.Writer
	Format Format
	Style  Style

	hasEntries bool
}

const startOfCommits = "{\n  \"commits\": ["

// Commit writes one entry.
func (l *Log) Commit(entry report.Commit) error {
	var text string
	switch {
	case l.Format != JSON:
		text = commitText(entry, l.Style) + "\n"
	case l.hasEntries:
		text = "," + commitJSON(entry)
	default:
		text = startOfCommits + commitJSON(entry)
	}
	l.hasEntries = true
	_, err := io.WriteString(l.Out, text)
	return err
}

// End writes the outcome. In JSON, the report's fields follow the commits, so the document is whole after an error too.
func (l *Log) End(r *report.Report) error {
	if l.Format != JSON {
		p := &page{Style: l.Style}
		p.findings(r.Findings, nil)
		p.outcome(r)
		_, err := io.WriteString(l.Out, p.String())
		return err
	}
	end := startOfCommits + "],"
	if l.hasEntries {
		end = "\n  ],"
	}
	_, err := io.WriteString(l.Out, end+strings.TrimPrefix(renderJSON(r, l.Style), "{"))
	return err
}

func commitJSON(entry report.Commit) string {
	return strings.ReplaceAll("\n"+strings.TrimSuffix(marshal(entry), "\n"), "\n", "\n    ")
}

func commitText(entry report.Commit, style Style) string {
	const shortID = 10
	p := &page{Style: style}
	date := entry.Date.Format(time.DateOnly)
	heading := strings.Join([]string{entry.Commit[:shortID], date, entry.Author, entry.Subject}, "  ")
	p.WriteString(p.paint(bold, logSafe(Printable(heading))))
	if entry.Note != "" {
		p.WriteString(logSafe(Printable("  (" + entry.Note + ")")))
	}
	p.WriteString("\n")

	sections := entry.Brief(style.Verbose)
	for _, section := range sections {
		if len(sections) > 1 {
			p.line(2, section.Title[0])
		}
		topic := ""
		for _, row := range section.Rows {
			label, paragraphs := string(row.Topic), row.Paragraphs()
			if label == topic {
				label = ""
			}
			if row.Subject != "" {
				paragraphs = []string{row.Subject + ": " + row.Text()}
			}
			p.labelled(2, label, paragraphs)
			topic = string(row.Topic)
		}
	}
	return p.String()
}
