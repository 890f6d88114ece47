// Package compare says how two different clusters differ, such as production and staging. It judges nothing, and sets
// aside what any two clusters differ in: names, IDs, keys and hashes. It does no I/O.
package compare

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/review"
)

// Difference is one thing that two clusters do not share. Its exported fields may be shown.
type Difference struct {
	Topic   string `json:"topic"`
	Subject string `json:"subject,omitempty"` // a group, an add-on or the like
	Name    string `json:"name,omitempty"`    // of the setting; empty if only one cluster has the subject
	// First and Second are empty where the value is absent, and settings.Withheld where it may not be shown.
	// Of a list, each has the entries that the other lacks.
	First  string `json:"first,omitempty"`
	Second string `json:"second,omitempty"`
	Text   string `json:"text"`

	// marks tell its smallest parts from those of any other revision.
	marks []mark
	// covers are the differences that it stands for, so that a cause is said once.
	covers []Difference
	// isInManifest is set on a setting of an add-on's object.
	isInManifest bool
	// isShared is set on a value of a group that only one cluster has, if the other has that value in another group.
	isShared bool
}

var topics = []review.Topic{
	review.Kubernetes, review.Etcd, review.API, review.Runtime, review.Network, review.Settings,
	review.Groups, review.Addons, review.Firewall, review.IAM,
}

// Clusters returns the differences, in the order of a review's topics.
func Clusters(first, second *cluster.Cluster) []Difference {
	c := &comparison{first: newSide(first), second: newSide(second), said: map[versions]bool{}}
	if first.Name == second.Name {
		c.first.label, c.second.label = "the first", "the second"
	}

	// Versions come first, since all that follows from them is left out afterwards.
	ofVersions := c.versions()
	ofSpec := c.spec()
	ofVersions, ofAddons := c.withEffectsOnAddons(ofVersions, c.addons())
	differences := slices.Concat(ofVersions, c.etcd(), c.api(), ofSpec, c.groups(ofSpec), ofAddons, c.firewall(), c.roles())

	slices.SortStableFunc(differences, func(a, b Difference) int {
		if a.Topic != b.Topic {
			return slices.Index(topics, review.Topic(a.Topic)) - slices.Index(topics, review.Topic(b.Topic))
		}
		return min(len(a.Subject), 1) - min(len(b.Subject), 1)
	})
	return differences
}

// comparison is two clusters.
type comparison struct {
	first, second *side
	// said are the versions that a difference names already. An image or a setting that follows them is none of its own.
	said map[versions]bool
}

// versions are those that the two clusters have of one program, without a v.
type versions struct{ first, second string }

// under gives differences, and all that they cover, their place.
func under(topic review.Topic, subject string, differences ...Difference) []Difference {
	differences = slices.Clone(differences)
	for i := range differences {
		differences[i].Topic, differences[i].Subject = string(topic), subject
		differences[i].covers = under(topic, subject, differences[i].covers...)
	}
	return differences
}

// saidOnce takes the differences of several subjects. What all of them have, it says once, of the whole.
func saidOnce(whole string, ofEach [][]Difference) []Difference {
	if len(ofEach) == 0 {
		return nil
	}
	all := slices.Concat(ofEach...)
	var common []Difference
	for _, candidate := range ofEach[0] {
		lacksIt := func(differences []Difference) bool { return !slices.ContainsFunc(differences, candidate.readsAs) }
		if slices.ContainsFunc(ofEach, lacksIt) {
			continue
		}
		var alike []Difference
		alike, all = split(all, candidate.readsAs)
		candidate.Subject, candidate.marks, candidate.covers = whole, nil, alike
		common = append(common, candidate)
	}
	return append(common, all...)
}

func (d Difference) readsAs(other Difference) bool {
	return d.Name == other.Name && d.First == other.First && d.Second == other.Second && d.Text == other.Text
}

func split(differences []Difference, matches func(Difference) bool) (matching, rest []Difference) {
	for _, difference := range differences {
		if matches(difference) {
			matching = append(matching, difference)
		} else {
			rest = append(rest, difference)
		}
	}
	return matching, rest
}

// merged makes one of those that read the same, as do all under a place whose keys may not be shown.
func merged(differences []Difference) []Difference {
	var unique []Difference
	position := map[[4]string]int{}
	for _, d := range differences {
		reading := [4]string{d.Name, d.First, d.Second, d.Text}
		if i, isSeen := position[reading]; isSeen {
			unique[i].marks = append(unique[i].marks, d.marks...)
			unique[i].covers = append(unique[i].covers, d.covers...)
			continue
		}
		position[reading] = len(unique)
		d.marks, d.covers = slices.Clip(d.marks), slices.Clip(d.covers)
		unique = append(unique, d)
	}
	return unique
}
