package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Difference is one thing that two clusters do not share. All of it may be shown.
type Difference struct {
	Topic   string `json:"topic"`
	Subject string `json:"subject,omitempty"` // a group, an add-on or the like
	Name    string `json:"name,omitempty"`    // of the setting; empty if only one cluster has the subject
	// First and Second are empty where the value is absent, and settings.Withheld where it may not be shown.
	// Of a list, each has the entries that the other lacks.
	First  string `json:"first,omitempty"`
	Second string `json:"second,omitempty"`
	Text   string `json:"text"`
}

var topics = []review.Topic{
	review.Kubernetes, review.Etcd, review.API, review.Settings, review.Groups, review.Addons, review.Firewall, review.IAM, review.Other,
}

// mostNamed is how many settings of a section that only one cluster has are named, before only the section is.
const mostNamed = 3

// Differences words the comparison, in the order of a review's topics.
func (c Comparison) Differences() []Difference {
	isLone, inSection := map[string]bool{}, map[string]int{}
	for _, l := range c.leaves {
		isLone[l.key] = isLone[l.key] || l.Path == nil
		inSection[l.section()]++
	}

	var differences []Difference
	for _, l := range c.leaves {
		if l.isOfLone && isLone[l.key] {
			continue // that only one cluster has the part says it all
		}
		if l.showing == asSetting && inSection[l.section()] > mostNamed {
			l.Difference = l.UpTo(l.Common + 1)
		}
		if d := c.worded(l); !slices.Contains(differences, d) {
			differences = append(differences, d)
		}
	}
	slices.SortStableFunc(differences, func(a, b Difference) int {
		return cmp.Or(slices.Index(topics, review.Topic(a.Topic))-slices.Index(topics, review.Topic(b.Topic)), strings.Compare(a.Subject, b.Subject))
	})
	return differences
}

// section is the same for the leaves of a section that only one cluster has.
func (l leaf) section() string { return l.key + l.UpTo(l.Common+1).Path.String() }

func (c Comparison) worded(l leaf) Difference {
	d := Difference{Topic: string(l.topic), Subject: l.subject}
	owner := map[bool]*side{true: c.first, false: c.second}[l.isInFirst]
	if l.Path == nil {
		return c.lone(l, d, owner)
	}

	change := l.change()
	d.Name, d.First, d.Second, d.Text = change.Path, change.From, change.To, c.phrase(change)
	if len(change.Added)+len(change.Removed) > 0 {
		d.First, d.Second = strings.Join(change.Removed, ", "), strings.Join(change.Added, ", ")
	}
	if l.isOfLone {
		d.Text = strings.TrimSuffix(d.Name+" has changed to "+d.First, " to "+settings.Withheld) + ", in a part that only " + owner.label + " has"
	}
	if l.isOfLone && !l.isInFirst {
		d.First, d.Second = "", d.First
	}
	if l.kind == specKind && review.IsOfAPI(d.Name) {
		d.Topic = string(review.API)
	}
	d.Text = strings.TrimPrefix(d.Text, d.Topic+" ")
	return d
}

// lone words a part with no counterpart. Its subject has none either, unless that has several of a kind.
func (c Comparison) lone(l leaf, d Difference, owner *side) Difference {
	const present = "present"
	d.First, d.Text = present, "only in "+owner.label
	if !l.isInFirst {
		d.First, d.Second = "", present
	}
	for _, other := range owner.other.all {
		if other.topic == l.topic && other.subject == l.subject {
			d.Name, d.Text = l.kind, owner.label+" has a further "+strings.Fields(l.kind)[0]+", unlike any in "+owner.other.label
		}
	}
	return d
}

// change is as much of a leaf as may be shown.
func (l leaf) change() settings.Change {
	switch l.showing {
	case plain:
		added, removed := words.Compare(l.Before.Texts(), l.After.Texts())
		return settings.Change{Path: l.Path.Setting(), From: l.Before.Text(), To: l.After.Text(), Added: added, Removed: removed}
	case asSetting:
		return l.Change()
	default:
		// Below its first step a path may have keys of the user's, such as those of a Secret.
		name := l.Path.Section()
		if len(l.Path) > 1 && (name == "tags" || name == "tags_all") {
			name = l.Path[:2].String()
		}
		return settings.Change{Path: name, From: settings.Withheld, To: settings.Withheld}
	}
}

func (c Comparison) phrase(change settings.Change) string {
	const mostEntries = 4
	var entries []string
	if len(change.Removed) > 0 {
		entries = append(entries, words.List(change.Removed, mostEntries)+" only in "+c.first.label)
	}
	if len(change.Added) > 0 {
		entries = append(entries, words.List(change.Added, mostEntries)+" only in "+c.second.label)
	}
	name, first, second := change.Path, change.From, change.To
	firstImage, isFirstImage := settings.ParseImage(first)
	secondImage, isSecondImage := settings.ParseImage(second)

	switch {
	case entries != nil:
		return name + ": " + strings.Join(entries, ", and ")
	case first == settings.Withheld && second == "":
		return name + " is set only in " + c.first.label
	case first == "" && second == settings.Withheld:
		return name + " is set only in " + c.second.label
	case first == settings.Withheld || second == settings.Withheld || first == second:
		return name + " differs"
	case isFirstImage && isSecondImage && firstImage.Repository == secondImage.Repository:
		return name + " " + firstImage.Version() + " vs " + secondImage.Version()
	default:
		return name + " " + cmp.Or(first, "unset") + " vs " + cmp.Or(second, "unset")
	}
}
