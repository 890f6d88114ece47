package review

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
)

// leavesGossipBehind reports whether running workers know the API only by gossip, which ends with the old control plane.
func leavesGossipBehind(pair cluster.Pair) bool {
	usesOnlyGossip := func(g *cluster.Group) bool { return g.Boot.State == kopsfile.Read && !g.HasAPIAddresses() }
	return pair.Before.UsesGossip() && pair.After.HasNoDNS() && slices.ContainsFunc(pair.Before.WithRole(cluster.Worker), usesOnlyGossip)
}

// readWhatStops says who loses what, from when and until when.
func (r *reader) readWhatStops() {
	pair := r.pair()
	stops := func(subject, text string) { r.say(WhatStops, subject, []Detail{note(text)}) }
	isReplaced := replacesTheBalancer(pair)

	if isReplaced && r.after.HasDNS() {
		stops("the API", "from the apply until the new load balancer is healthy and DNS has followed, which takes some minutes")
	} else if isReplaced {
		stops("the API", "from the apply until its clients have the new name, and at worst until the control plane is rolled")
	}

	// What addresses the first files have are the old balancer's.
	if isReplaced && (awaitsAddresses(r.after) || slices.ContainsFunc(r.after.Groups, (*cluster.Group).HasAPIAddresses)) {
		stops("new workers", "cannot join from the apply until the second one")
	}
	switch {
	case isReplaced && slices.ContainsFunc(r.before.Groups, (*cluster.Group).HasAPIAddresses):
		stops("old workers", "lose the API from the apply until each is replaced")
	case leavesGossipBehind(pair):
		stops("old workers", "lose the API from the control plane's roll until each is replaced, with no drain")
	case isReplaced && slices.ContainsFunc(r.after.Records, func(record *cluster.Record) bool { return record.Name == "api.internal" && record.Alias.To != nil }):
		stops("old workers", "lose the API for the same minutes")
	}

	if losesItsBastion(pair) {
		stops("SSH", "through the bastion, at the apply and for good; open sessions are cut")
	}
}
