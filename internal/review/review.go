// Package review words a verdict: what differs between a cluster before a change and after it, as its operator would say.
// It says a cause once, and not each of its effects. It does no I/O.
package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// Review is what a plan does to a cluster. Each resource that changes is among the addresses of exactly one line.
type Review struct {
	Cluster       string          `json:"cluster"`
	Versions      []Version       `json:"versions,omitempty"`
	Groups        []Group         `json:"groups,omitempty"` // all, be they unchanged, new or removed
	Lines         []Line          `json:"lines"`
	RollingUpdate []shell.Command `json:"rolling_update,omitempty"` // the commands that are due right after the apply
	// Steps are the whole way through a change that takes more than an apply and a rolling update.
	Steps diag.Advice `json:"steps,omitempty"`
	// FirstStage is the value of --stage with which the change should begin, if it should not be applied in one piece.
	FirstStage string `json:"first_stage,omitempty"`

	stepsToApply int  // how many of the steps lead up to the apply, and include it
	allowsErrors bool // the step of the apply allows each error that is left
}

// Version is that of kOps or Kubernetes. From is empty if the plan does not change it, or does not say.
type Version struct {
	Cluster string `json:"cluster,omitempty"` // where a plan has several, as in a Group and a Line
	Of      string `json:"of"`
	From    string `json:"from,omitempty"`
	To      string `json:"to"`
}

// Group is an instance group.
type Group struct {
	Cluster string            `json:"cluster,omitempty"`
	Name    string            `json:"name"`
	Role    cluster.GroupRole `json:"role"`
}

// Topic is a part of a cluster.
type Topic string

// The topics, in the order of a review.
const (
	Spec         Topic = "Spec"
	Kubernetes   Topic = "Kubernetes"
	Etcd         Topic = "etcd"
	API          Topic = "API"
	Runtime      Topic = "Runtime"
	Network      Topic = "Pod network"
	Settings     Topic = "Settings"
	Certificates Topic = "Certificates"
	Groups       Topic = "Instance groups"
	Addons       Topic = "Add-ons"
	Bastion      Topic = "Bastion"
	Firewall     Topic = "Firewall"
	IAM          Topic = "IAM"
	StateStore   Topic = "State store"
	Other        Topic = "Other"
	Terraform    Topic = "Terraform"
	TagsOnly     Topic = "Tags only"
	Harmless     Topic = "Harmless"
	HeldBack     Topic = "Held back"
	WhatStops    Topic = "What stops"
)

var topics = []Topic{
	Spec, Kubernetes, Etcd, API, Runtime, Network, Settings, Certificates, Groups, Addons, Bastion, Firewall, IAM,
	StateStore, Other, Terraform, TagsOnly, Harmless, HeldBack, WhatStops,
}

// Line says what happens to one thing.
type Line struct {
	Cluster   string          `json:"cluster,omitempty"`
	Topic     Topic           `json:"topic"`
	Subject   string          `json:"subject,omitempty"`
	Text      string          `json:"text"` // its details, but for the minor ones
	Details   []Detail        `json:"details,omitempty"`
	Allowed   []string        `json:"allowed,omitempty"` // the reasons of the rules that accepted its findings
	Addresses []addrs.Address `json:"addresses,omitempty"`
}

// Of words a verdict. It is nil for one that has no plan.
func Of(assessment gate.Assessment) *Review {
	if assessment.Judged == nil {
		return nil
	}
	input := *assessment.Judged
	review := &Review{Cluster: strings.Join(input.Model.Names(), ", "), Lines: []Line{}}
	var ways []way
	for _, pair := range input.Model.Clusters {
		r := newReader(input, pair)
		r.readAll()
		if pair.After.Name == input.Model.ClusterOf(addrs.Address{}) {
			r.readInvocations(input.Plan.Invocations)
			r.readEdits(input.Plan)
		}
		slices.SortStableFunc(r.lines, func(a, b Line) int {
			// A line about a whole topic comes before those of its subjects.
			return cmp.Or(slices.Index(topics, a.Topic)-slices.Index(topics, b.Topic), min(len(a.Subject), 1)-min(len(b.Subject), 1))
		})

		review.Lines = append(review.Lines, annotated(r.lines, input.Findings)...)
		review.Versions = append(review.Versions, r.versions()...)
		review.Groups = append(review.Groups, r.allGroups...)
		ways = append(ways, r.way(input.Findings))
	}
	review.follow(ways, input)
	return review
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
			line.Details = append(line.Details, note("this undoes a change made outside Terraform"))
		}
		if line.Text = strings.Join(phrases(line.Details, false), "; "); line.Text == "" {
			line.Text = strings.Join(phrases(line.Details, true), "; ")
		}
	}
	return lines
}

// DropAssurances takes out each detail which says that something is untouched, or as before.
func (r *Review) DropAssurances() {
	assures := func(detail Detail) bool {
		return detail.Kind == StatusKind && (strings.Contains(detail.Text, "untouched") || strings.Contains(detail.Text, "as before"))
	}
	for i, line := range r.Lines {
		r.Lines[i].Details = slices.DeleteFunc(line.Details, assures)
		r.Lines[i].Text = strings.Join(phrases(r.Lines[i].Details, false), "; ")
	}
	r.Lines = slices.DeleteFunc(r.Lines, func(line Line) bool { return len(line.Details)+len(line.Addresses) == 0 })
}
