package review

import (
	"cmp"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// readWhole looks the cluster up in the whole plan, if the input is a stage of one.
func (r *reader) readWhole(input gate.Judged) {
	if input.Whole == nil {
		return
	}
	for _, pair := range input.Whole.Model.Clusters {
		if pair.After.Name == r.after.Name {
			r.whole = newReader(*input.Whole, pair)
		}
	}
	if r.whole == nil {
		return
	}
	r.whole.readAll()
	r.heldChanges = input.Held
	for _, named := range r.whole.allGroups {
		group := cmp.Or(r.whole.after.Group(named.Name), r.whole.before.Group(named.Name))
		if slices.ContainsFunc(group.Addresses, func(address addrs.Address) bool { return slices.Contains(input.Held, address) }) {
			r.held = append(r.held, group)
		}
	}
}

// readHeldBack has a line for each thing that waits for the next stage, with what the whole plan does to it.
func (r *reader) readHeldBack() {
	if r.whole == nil {
		return
	}
	for _, balancer := range r.whole.pair().DeletedClassicBalancers() {
		if !r.isChanged(balancer.Address) {
			r.lines = append(r.lines, Line{
				Cluster: r.label, Topic: HeldBack, Subject: "API", Addresses: []addrs.Address{balancer.Address},
				Details: []Detail{note("the classic load balancer is removed")},
			})
		}
	}
	for _, group := range r.held {
		line := Line{Cluster: r.label, Topic: HeldBack, Subject: group.Name}
		if was := r.before.Group(group.Name); was != nil && was.Kubernetes() != group.Kubernetes() && group.Kubernetes() != "" {
			line.Details = []Detail{versionChange(string(Kubernetes), was.Kubernetes(), group.Kubernetes())}
		}
		for _, ofWhole := range r.whole.lines {
			if (ofWhole.Topic == Groups || ofWhole.Topic == Spec) && ofWhole.Subject == group.Name {
				line.Details = append(line.Details, ofWhole.Details...)
			}
		}
		if len(line.Details) == 0 {
			line.Details = []Detail{note("its resources change")}
		}
		line.Addresses = list.Where(group.Addresses, func(address addrs.Address) bool { return r.whole.isChanged(address) && !r.isChanged(address) })
		r.lines = append(r.lines, line)
	}
	r.holdBackTopic(Addons, "add-ons", "all wait, as Karpenter's has the workers' boot scripts")
	r.holdBackTopic(IAM, "IAM", "the workers' policy waits with them")
}

// holdBackTopic has one line for all of a topic that waits.
func (r *reader) holdBackTopic(topic Topic, subject, text string) {
	line := Line{Cluster: r.label, Topic: HeldBack, Subject: subject, Details: []Detail{note(text)}}
	waits := func(address addrs.Address) bool {
		return slices.Contains(r.heldChanges, address) && !r.isChanged(address)
	}
	for _, ofWhole := range r.whole.lines {
		if ofWhole.Topic == topic {
			line.Addresses = append(line.Addresses, list.Where(ofWhole.Addresses, waits)...)
		}
	}
	if len(line.Addresses) > 0 {
		r.lines = append(r.lines, line)
	}
}
