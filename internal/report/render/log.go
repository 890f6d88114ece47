package render

import (
	"io"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Log writes the entries of a log as they come, as text or as one JSON document.
type Log struct {
	Out     io.Writer
	Format  Format
	Style   Style
	OneLine bool

	hasEntries bool
}

const startOfCommits = "{\n  \"commits\": ["

// Commit writes one entry.
func (l *Log) Commit(entry report.Commit) error {
	var text string
	switch {
	case l.Format != JSON && l.OneLine:
		text = commitLine(entry, l.Style)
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
		if !l.OneLine || !r.OK() {
			p.outcome(r)
		}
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

const shortID = 10

// commitLine has the first things that the review says, as far as the line holds them.
func commitLine(entry report.Commit, style Style) string {
	p := &page{Style: style}
	said := list.Where([]string{entry.Note}, func(note string) bool { return note != "" })
	for _, section := range entry.Brief(false) {
		for _, row := range section.Rows {
			label := row.Subject + ": "
			if row.Subject == "" {
				label = map[bool]string{true: "", false: string(row.Topic) + " "}[row.Topic == review.Spec || row.Topic == review.Settings]
			}
			said = append(said, label+row.Text())
		}
	}
	start := []string{entry.Commit[:shortID], entry.Date.Format(time.DateOnly), entry.Dir}
	if len(entry.Refused) > 0 {
		start = append(start, "REFUSED")
	}
	line := strings.Join(list.Where(start, func(part string) bool { return part != "" }), "  ") + "  " + strings.Join(said, "; ")
	p.line(0, text.Snip(Printable(line), p.width(), "..."))
	return p.String()
}

func commitText(entry report.Commit, style Style) string {
	p := &page{Style: style}
	date := entry.Date.Format(time.DateOnly)
	heading := strings.Join([]string{entry.Commit[:shortID], date, entry.Author, entry.Subject}, "  ")
	p.WriteString(p.paint(bold, logSafe(Printable(heading))))
	if entry.Note != "" {
		p.WriteString(logSafe(Printable("  (" + entry.Note + ")")))
	}
	p.WriteString("\n")

	if entry.Dir != "" {
		p.labelled(2, "Directory", []string{entry.Dir})
	}
	if len(entry.Refused) > 0 {
		codes := list.Map(entry.Refused, func(code diag.Code) string { return string(code) })
		p.labelled(2, "REFUSED", []string{"the gate would have refused it for " + words.List(codes, mostListed)})
	}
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
