package needs

import (
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// Outcome is what became of a cluster's needs.
type Outcome struct {
	Findings   diag.Findings
	NotChecked []string // each "CHECK: why"

	Quorum, Data, Boot, API Status

	// RestsOn are the resources that decide any link, and Reads the settings that one has judged.
	RestsOn map[addrs.Address]bool
	Reads   []Read
	// Touched are the resources that the plan acts on through another.
	Touched map[addrs.Address]bool
	// Awaited are the outages that last until the files are generated again, and cannot be avoided.
	Awaited diag.Findings

	ofControlPlane map[addrs.Address]bool // what its nodes' boot rests on
}

// Status sums one need up.
type Status struct {
	IsJudged  bool // the cluster has any link of it
	Holds     bool // every link does, after the change
	IsLost    bool // the change breaks one
	IsInDoubt bool // the change is unreviewed for it, or it is at risk
	IsTouched bool // something that it rests on changes

	restsOn map[addrs.Address]bool
}

// Doubt puts in doubt each need that rests on a resource, as something about that is not understood.
func (o *Outcome) Doubt(address addrs.Address) {
	if o.Touched != nil {
		o.Touched[address] = true
	}
	for _, status := range []*Status{&o.Quorum, &o.Data, &o.Boot, &o.API} {
		if status.restsOn[address] {
			status.IsTouched, status.IsInDoubt = true, true
		}
	}
	if o.ofControlPlane[address] {
		o.doubtTheControlPlane()
	}
}

// doubtTheControlPlane is for a change after which its nodes may not boot. etcd and the API run on them.
func (o *Outcome) doubtTheControlPlane() { o.Quorum.IsInDoubt, o.API.IsInDoubt = true, true }
