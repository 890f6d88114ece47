package review

import (
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Detail is one difference: in words, and as data, so that a script need not parse those.
type Detail struct {
	Kind Kind   `json:"kind"`
	Text string `json:"text"`
	Name string `json:"name,omitempty"` // of the program, the image or the keyset; a setting's path
	// From and To are left out where there is no value, and read "(not shown)" where that may not be shown.
	From     string    `json:"from,omitempty"`
	To       string    `json:"to,omitempty"`
	Added    []string  `json:"added,omitempty"`
	Removed  []string  `json:"removed,omitempty"`
	Groups   []string  `json:"groups,omitempty"` // those that it is about, on a line that is about no one group
	Nodes    int       `json:"nodes,omitempty"`
	NewGroup *NewGroup `json:"new_group,omitempty"`
	// Minor is set for one of many that a line only counts, unless it is verbose.
	Minor bool `json:"minor,omitempty"`
	// Follows is set for one that only follows from another. A line leaves it out, unless it is verbose.
	Follows bool `json:"follows,omitempty"`
}

// Kind says which fields of a detail are set.
type Kind string

// The kinds; docs/reports.md explains each.
const (
	NoteKind     Kind = "note"
	StatusKind   Kind = "status"  // says that nothing differs, or what follows from that which does
	SummaryKind  Kind = "summary" // stands for the minor details
	VersionKind  Kind = "version"
	ImageKind    Kind = "image"
	SettingKind  Kind = "setting"
	MachineKind  Kind = "machine-image"
	NewGroupKind Kind = "new-group"
	RollKind     Kind = "roll"
	RotationKind Kind = "rotation"
)

// NewGroup is an instance group that a change adds.
type NewGroup struct {
	Image     string   `json:"image,omitempty"`
	ImageName string   `json:"image_name,omitempty"`
	Types     []string `json:"instance_types,omitempty"`
	Zones     []string `json:"zones,omitempty"`
	Min       int      `json:"min_size"`
	Max       int      `json:"max_size"`
	Spot      bool     `json:"spot"`
	Taints    []string `json:"taints,omitempty"`
	Karpenter bool     `json:"karpenter,omitempty"`
}

func note(text string) Detail   { return Detail{Kind: NoteKind, Text: text} }
func status(text string) Detail { return Detail{Kind: StatusKind, Text: text} }

func notes(texts []string) []Detail {
	var details []Detail
	for _, text := range words.Unique(texts) {
		details = append(details, note(text))
	}
	return details
}

// versionChange words a version of something, which may come or go.
func versionChange(name, from, to string) Detail {
	text := name + " " + from + " -> " + to
	if from == "" {
		text = "adds " + name + " " + to
	} else if to == "" {
		text = "drops " + name + " " + from
	}
	return Detail{Kind: VersionKind, Name: name, From: from, To: to, Text: strings.TrimSpace(text)}
}

// valueChange words a value of a resource, after a label that may be empty.
func valueChange(name, label, from, to string) Detail {
	return Detail{Kind: SettingKind, Name: name, From: from, To: to, Text: label + from + " -> " + to}
}

func settingChange(change settings.Change) Detail {
	return Detail{
		Kind: SettingKind, Text: change.String(), Name: change.Path,
		From: change.From, To: change.To, Added: change.Added, Removed: change.Removed,
	}
}

// phrases words details. Unless it is verbose, it only counts the minor ones, where no summary has done that.
func phrases(details []Detail, verbose bool) []string {
	var texts []string
	minor, isSummed := 0, false
	for _, detail := range details {
		switch {
		case detail.Follows && !verbose:
		case detail.Minor && !verbose:
			minor++
		case detail.Kind == SummaryKind && verbose:
		default:
			texts = append(texts, detail.Text)
			isSummed = isSummed || detail.Kind == SummaryKind
		}
	}
	if minor == 1 && len(texts) == 0 { // to count it would say nothing
		return []string{details[slices.IndexFunc(details, func(detail Detail) bool { return detail.Minor && !detail.Follows })].Text}
	}
	if minor > 0 && !isSummed {
		texts = append(texts, words.Count(minor, "smaller change"))
	}
	return words.Unique(texts)
}
