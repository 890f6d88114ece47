package review

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Section is the review of one cluster, as it is shown.
type Section struct {
	Title []string // the cluster, and its versions
	Rows  []Row
}

// Row is a line, or what the lines of several instance groups share.
type Row struct {
	Topic   Topic
	Subject string
	Phrases []string // with why it was allowed
}

// Text is the row on one line.
func (r Row) Text() string { return strings.Join(r.Phrases, "; ") }

// Paragraphs is the row in one piece if that is short, and else a phrase at a time.
func (r Row) Paragraphs() []string {
	const twoLines = 110
	if len(r.Text()) > twoLines {
		return r.Phrases
	}
	return []string{r.Text()}
}

// Sections lays the review out. Unless it is verbose, minor details are only counted.
func (r *Review) Sections(verbose bool) []Section {
	var sections []Section
	var clusters []string
	for _, line := range r.Lines {
		clusters = append(clusters, line.Cluster)
	}
	for _, name := range words.Unique(clusters) {
		section := Section{Title: r.title(name)}
		for _, topic := range topics {
			lines := slices.DeleteFunc(slices.Clone(r.Lines), func(line Line) bool { return line.Cluster != name || line.Topic != topic })
			if topic == Groups || topic == HeldBack && len(lines) > 1 {
				all := slices.DeleteFunc(slices.Clone(r.Groups), func(group Group) bool { return group.Cluster != name })
				lines = shared(lines, all)
			}
			for _, line := range lines {
				row := Row{topic, line.Subject, phrases(line.Details, verbose)}
				if len(row.Phrases) > 0 {
					row.Phrases[len(row.Phrases)-1] += allowedBy(line.Allowed)
					section.Rows = append(section.Rows, row)
				}
			}
		}
		sections = append(sections, section)
	}
	return sections
}

// title leaves a change of Kubernetes to its own line.
func (r *Review) title(cluster string) []string {
	title := []string{cmp.Or(cluster, r.Cluster, "The plan")}
	if cluster == "" && slices.ContainsFunc(r.Groups, func(group Group) bool { return group.Cluster != "" }) {
		title = []string{"Outside the clusters"}
	}
	for _, version := range r.Versions {
		switch {
		case version.Cluster != cluster:
		case version.From == "":
			title = append(title, version.Of+" "+version.To)
		case version.Of != string(Kubernetes):
			title = append(title, version.Of+" "+version.From+" -> "+version.To)
		}
	}
	return title
}

// shared turns a line for each group into one for each set of groups that have details in common, the largest first.
func shared(lines []Line, all []Group) []Line {
	// A roll is the same detail whatever its number of nodes.
	keyOf := func(detail Detail) string {
		if detail.Kind == RollKind && detail.Nodes > 0 {
			return string(RollKind)
		}
		return detail.Text
	}
	var details []Detail
	position := map[string]int{}
	for _, line := range lines {
		for _, detail := range line.Details {
			i, isSeen := position[keyOf(detail)]
			if !isSeen {
				i, position[keyOf(detail)] = len(details), len(details)
				details = append(details, Detail{Kind: detail.Kind, Text: detail.Text, Minor: detail.Minor, Follows: detail.Follows})
			}
			details[i].Groups = words.Unique(append(details[i].Groups, line.Subject))
			details[i].Nodes += detail.Nodes
		}
	}
	if i, rolls := position[string(RollKind)]; rolls {
		roll := details[i]
		roll.Text = needReplacing(roll.Nodes)
		details = append(slices.Delete(details, i, i+1), roll)
	}
	slices.SortStableFunc(details, func(a, b Detail) int { return len(b.Groups) - len(a.Groups) })

	var merged []Line
	for _, detail := range details {
		i := slices.IndexFunc(merged, func(line Line) bool { return slices.Equal(line.Details[0].Groups, detail.Groups) })
		if i < 0 {
			i, merged = len(merged), append(merged, sharedLine(detail.Groups, lines, all))
		}
		merged[i].Details = append(merged[i].Details, detail)
	}
	return merged
}

func sharedLine(names []string, lines []Line, all []Group) Line {
	line := Line{Subject: words.List(byRole(names, all, ""), 4)}
	if len(names) == len(all) && len(all) > 1 {
		line.Subject = fmt.Sprintf("all %d", len(all))
	}
	for _, own := range lines {
		if slices.Contains(names, own.Subject) {
			line.Allowed = words.Unique(append(line.Allowed, own.Allowed...))
		}
	}
	return line
}

func allowedBy(reasons []string) string {
	if len(reasons) == 0 {
		return ""
	}
	reasons = slices.Clone(reasons)
	for i, reason := range reasons {
		if reason != allow.ByFlag {
			reasons[i] = strconv.Quote(reason)
		}
	}
	return " (allowed: " + words.List(reasons, 3) + ")"
}
