package review

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
)

// readWhatStops says who loses what, from when and until when.
func (r *reader) readWhatStops() {
	pair := r.pair()
	for _, stop := range []struct{ subject, text string }{
		{"the API", whenTheAPIStops(pair)},
		{"kubeconfigs", whenKubeconfigsStop(pair)},
		{"new workers", whenNewWorkersStop(pair)},
		{"old workers", whenOldWorkersStop(pair)},
	} {
		if stop.text != "" {
			r.say(WhatStops, stop.subject, []Detail{note(stop.text)})
		}
	}
	if losesItsBastion(pair) {
		r.say(WhatStops, "SSH", []Detail{note("through the bastion, at the apply and for good; open sessions are cut")})
	}
}

func whenTheAPIStops(pair cluster.Pair) string {
	switch {
	case pair.Before.HasDNS() && pair.After.HasNoDNS():
		return "by its DNS name, at the apply and for good"
	case !pair.ReplacesTheBalancer():
		return ""
	case pair.After.HasDNS():
		return "by its DNS name, from the apply until the new load balancer is healthy and DNS has followed, which takes some minutes"
	default:
		return "from the apply until its clients have the new name, and at worst until the control plane is rolled"
	}
}

// endsClientCertificates reports whether the API's port 443 gets a certificate of its own, which they do not get past.
func endsClientCertificates(pair cluster.Pair) bool {
	endsTLS := func(c *cluster.Cluster) bool {
		return slices.ContainsFunc(c.APIBalancers(), (*cluster.Balancer).EndsTLS)
	}
	return len(pair.Before.APIBalancers()) > 0 && !endsTLS(pair.Before) && endsTLS(pair.After)
}

func whenKubeconfigsStop(pair cluster.Pair) string {
	if endsClientCertificates(pair) && !pair.ReplacesTheBalancer() {
		return "those with a client certificate or the cluster's own authority fail from the apply until each is exported again"
	}
	if !pair.ReplacesTheBalancer() || !pair.Before.HasDNS() {
		return "" // with no hosted zone, the line about the API has said it
	}
	which := "those that kOps exported"
	if pair.Before.Spec.Content.At("api", "loadBalancer", "sslCertificate") != nil {
		which += " with --admin"
	}
	return which + " name the old load balancer, and fail from the apply until each is exported again"
}

func whenNewWorkersStop(pair cluster.Pair) string {
	// What addresses the first files have are the old balancer's.
	needsAddresses := pair.After.AwaitsAddresses() || slices.ContainsFunc(pair.After.Groups, (*cluster.Group).HasAPIAddresses)
	switch {
	case pair.StrandsTheWorkers():
		return "cannot join from the apply on"
	case pair.IsFirstRound() && needsAddresses:
		return "cannot join from the apply until the second one"
	default:
		return ""
	}
}

func whenOldWorkersStop(pair cluster.Pair) string {
	isReplaced, hasRecord := pair.ReplacesTheBalancer(), pair.Before.InternalRecord() != nil
	hasAddresses := slices.ContainsFunc(pair.Before.Groups, (*cluster.Group).HasAPIAddresses)
	switch {
	case isReplaced && hasAddresses, pair.LeavesWorkersBehind() && hasRecord:
		return "lose the API from the apply until each is replaced"
	case pair.LeavesWorkersBehind() && pair.IsFirstRound():
		return "lose the API from the control plane's roll until each is replaced, with no drain"
	case pair.LeavesWorkersBehind():
		return "lose the API once the control plane is rolled, unless they are replaced first"
	case isReplaced && hasRecord:
		return "lose the API for the same minutes"
	default:
		return ""
	}
}
