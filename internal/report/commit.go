package report

import (
	"slices"
	"strings"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/review"
)

// Commit is one entry of a log. It has a review, or else a note that says why it has none.
type Commit struct {
	Commit  string         `json:"commit"`
	Date    time.Time      `json:"date"`
	Author  string         `json:"author"`
	Subject string         `json:"subject"`
	Review  *review.Review `json:"review"`
	Note    string         `json:"note,omitempty"`
	// Refused has the codes for which diff would have refused the commit, by the policy file that it had.
	Refused []diag.Code `json:"refused,omitempty"`
	Dir     string      `json:"dir,omitempty"` // in a log of several clusters
}

// Brief returns the rows of the review, less what only says that nothing differs.
func (c Commit) Brief(verbose bool) []review.Section {
	if c.Review == nil {
		return nil
	}
	brief := *c.Review
	brief.Lines = nil
	isStatus := func(detail review.Detail) bool { return detail.Kind == review.StatusKind }
	for _, line := range c.Review.Lines {
		if line.Details = slices.DeleteFunc(slices.Clone(line.Details), isStatus); len(line.Details) > 0 {
			brief.Lines = append(brief.Lines, line)
		}
	}
	sections := brief.Sections(verbose)

	// A new kOps is in a section's title, with the versions that stay.
	for _, version := range c.Review.Versions {
		if version.From != "" && version.Of != string(review.Kubernetes) && len(sections) > 0 {
			row := review.Row{Topic: review.Topic(version.Of), Phrases: []string{version.From + " -> " + version.To}}
			i := max(0, slices.IndexFunc(sections, func(s review.Section) bool { return s.Title[0] == version.Cluster }))
			sections[i].Rows = slices.Insert(sections[i].Rows, 0, row)
		}
	}
	return sections
}

// Says reports whether the note or the review, with its minor details, holds a text in either case.
func (c Commit) Says(text string) bool {
	said := []string{c.Note}
	for _, section := range slices.Concat(c.Brief(false), c.Brief(true)) {
		for _, row := range section.Rows {
			said = append(said, string(row.Topic)+" "+row.Subject+" "+row.Text())
		}
	}
	return strings.Contains(strings.ToLower(strings.Join(said, "\n")), strings.ToLower(text))
}
