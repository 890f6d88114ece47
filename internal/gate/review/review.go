// Package review reads a plan as the cluster's operator would: as etcd, the API, instance groups, add-ons and
// versions. It also finds what only several resources together show, such as a lost quorum. It does no I/O.
package review

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Review is what a plan does to a cluster. Each resource that changes is among the addresses of exactly one line.
type Review struct {
	Cluster       string          `json:"cluster"`
	Versions      []Version       `json:"versions,omitempty"`
	Lines         []Line          `json:"lines"`
	RollingUpdate []shell.Command `json:"rolling_update,omitempty"` // a command for each cluster that needs one
}

// Version is that of kOps or Kubernetes. From is empty if the plan does not change it, or does not say.
type Version struct {
	Of   string `json:"of"`
	From string `json:"from,omitempty"`
	To   string `json:"to"`
}

// Topic is a part of a cluster.
type Topic string

// The topics, in the order of a review.
const (
	Etcd       Topic = "etcd"
	API        Topic = "API"
	Groups     Topic = "Instance groups"
	Addons     Topic = "Add-ons"
	Bastion    Topic = "Bastion"
	Firewall   Topic = "Firewall"
	IAM        Topic = "IAM"
	StateStore Topic = "State store"
	Other      Topic = "Other"
	TagsOnly   Topic = "Tags only"
	Harmless   Topic = "Harmless"
)

var topics = []Topic{Etcd, API, Groups, Addons, Bastion, Firewall, IAM, StateStore, Other, TagsOnly, Harmless}

// Line says what happens to one thing.
type Line struct {
	Topic     Topic           `json:"topic"`
	Subject   string          `json:"subject,omitempty"`
	Text      string          `json:"text"`
	Allowed   []string        `json:"allowed,omitempty"` // the reasons of the rules that accepted its findings
	Addresses []addrs.Address `json:"addresses,omitempty"`
}

// reader makes lines of a plan's changes, until none is left.
type reader struct {
	all    []tfplan.Change // the unchanged ones too
	rest   []tfplan.Change // changed, redacted, and in no line yet
	groups []group
	lines  []Line
}

// Of reviews a plan. The findings about it tell what was allowed, and what undoes somebody's work.
func Of(plan *tfplan.Plan, known etcd.Known, findings diag.Findings) *Review {
	r := &reader{all: plan.Changes, groups: groupsOf(plan)}
	for _, change := range plan.Changes {
		if change.Action != tfplan.NoOp {
			r.rest = append(r.rest, change.Redacted())
		}
	}
	// The order decides which line takes a resource that could be in two.
	r.readEtcd(known)
	r.readAddons()
	r.readGroups()
	r.readCosmetic()
	r.readAPI()
	r.readBastion()
	r.readFirewall()
	r.readRoles()
	r.readStateStore()
	r.readOthers(plan.Invocations)

	slices.SortStableFunc(r.lines, func(a, b Line) int { return slices.Index(topics, a.Topic) - slices.Index(topics, b.Topic) })
	return &Review{
		Cluster:       Clusters(plan),
		Versions:      versionsOf(plan),
		Lines:         annotated(r.lines, findings),
		RollingUpdate: rollingUpdates(r.groups),
	}
}

// take returns the changes that belongs accepts, which no later line will have.
func (r *reader) take(belongs func(tfplan.Change) bool) (taken []tfplan.Change) {
	r.rest = slices.DeleteFunc(r.rest, func(change tfplan.Change) bool {
		isTaken := belongs(change)
		if isTaken {
			taken = append(taken, change)
		}
		return isTaken
	})
	return taken
}

// takeBy is take for several lines. subjectOf is empty for a change that belongs to none of them.
func (r *reader) takeBy(subjectOf func(tfplan.Change) string) (subjects []string, changes map[string][]tfplan.Change) {
	changes = map[string][]tfplan.Change{}
	for _, change := range r.take(func(change tfplan.Change) bool { return subjectOf(change) != "" }) {
		changes[subjectOf(change)] = append(changes[subjectOf(change)], change)
	}
	return slices.Sorted(maps.Keys(changes)), changes
}

// say adds a line, unless it has no phrase.
func (r *reader) say(topic Topic, subject string, phrases []string, changes []tfplan.Change) {
	if len(phrases) == 0 {
		return
	}
	line := Line{Topic: topic, Subject: subject, Text: strings.Join(phrases, "; ")}
	for _, change := range changes {
		line.Addresses = append(line.Addresses, change.Address)
	}
	r.lines = append(r.lines, line)
}

func annotated(lines []Line, findings diag.Findings) []Line {
	byAddress := map[addrs.Address]diag.Findings{}
	for _, finding := range findings {
		byAddress[finding.Address] = append(byAddress[finding.Address], finding)
	}
	for i := range lines {
		line, undoes := &lines[i], false
		for _, address := range line.Addresses {
			for _, finding := range byAddress[address] {
				undoes = undoes || finding.Code == diag.CodeDrift
				if reason := finding.AllowedBecause; reason != "" && !slices.Contains(line.Allowed, reason) {
					line.Allowed = append(line.Allowed, reason)
				}
			}
		}
		if undoes {
			line.Text += "; this undoes a change made outside Terraform"
		}
	}
	return append([]Line{}, lines...) // never null in JSON
}

// Clusters names the clusters whose etcd volumes a plan covers.
func Clusters(plan *tfplan.Plan) string {
	var names []string
	for _, change := range plan.Changes {
		if (etcd.Known{}).IsChanged(change) {
			names = append(names, cmp.Or(change.Before.Tags()[attrs.ClusterTag], change.After.Tags()[attrs.ClusterTag]))
		}
	}
	return words.Distinct(slices.DeleteFunc(names, func(name string) bool { return name == "" }))
}

// Title is the cluster with its versions.
func (r *Review) Title() string {
	parts := []string{cmp.Or(r.Cluster, "The plan")}
	for _, version := range r.Versions {
		if version.From != "" {
			version.To = version.From + " -> " + version.To
		}
		parts = append(parts, version.Of+" "+version.To)
	}
	return strings.Join(parts, "   ")
}

// Said is a line's text, with why it was allowed.
func (l Line) Said() string {
	reasons := slices.Clone(l.Allowed)
	for i, reason := range reasons {
		if reason != "--allow" {
			reasons[i] = strconv.Quote(reason)
		}
	}
	if len(reasons) == 0 {
		return l.Text
	}
	return l.Text + " (allowed: " + words.List(reasons, 3) + ")"
}
