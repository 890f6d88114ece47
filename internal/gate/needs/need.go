// Package needs lists what a cluster needs, and asks whether each need still holds after a change.
// A need is a chain of links, and a file of its own. The package does no I/O.
package needs

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Need is something without which a cluster does not work.
type Need struct {
	ID   string // starts the names of its harms
	Name string
	// Links returns those of a cluster. was is the same cluster before the change, or c itself.
	Links func(was, c *cluster.Cluster) []Link
	// explain words a broken link that some subjects share.
	explain func(subjects []string, link Link, mood mood) string
	code    diag.Code // of a link that a change breaks, if that is no outage
	// isOfTheChange is set where each link is about what a change does, so that it counts in any plan, a part too.
	isOfTheChange bool
}

// All are the needs, in the order of docs/check.md.
var All = []*Need{quorum, data, boot, api, worker, pods, features, versions, stored, limits, exposure}

// State is the answer about a link.
type State int

// The states, from best to worst.
const (
	Holds State = iota
	Unknown
	Broken
)

// Link is one thing that a need rests on.
type Link struct {
	Subject string // the instance group or the etcd cluster that it is about, if any
	Key     string // the same before and after
	State   State
	// Why completes "it has" for a broken link, and says what cannot be seen for an unknown one.
	Why     string
	AtApply bool // it bites then, and not at the next boot

	// RestsOn are the resources that decide it, the nearest first.
	RestsOn []addrs.Address
	// Witnesses are those of them that make it hold, and that it lacks when it is broken: a rule, a route, a policy.
	Witnesses []addrs.Address
	// Blames are those that the finding is about, where that is not simply the nearest that changes.
	Blames []addrs.Address
	// Reads are the settings that it has judged.
	Reads []Read
	// Parts are the links that this one sums up.
	Parts []Link

	// IsPartial is set where something that Terraform does not manage may provide it. It is then broken only if
	// Terraform provided it before.
	IsPartial bool
	// IsAWS is set where only AWS can tell, so that to be unknown says nothing of the change.
	IsAWS bool
	// isMild is set where to break it is only a warning.
	isMild      bool
	blamesAll   bool     // each resource that it rests on and that changes, and not only the nearest
	isStaged    bool     // to apply the change in stages mends it
	isAwaited   bool     // it has to be broken until the files are generated again
	isScheduled bool     // it bites when a schedule runs
	values      string   // from what to what, which is part of the harm's name
	members     []string // of an etcd cluster, that Why is about

	fix     diag.Advice // in place of the general one
	hasCure bool        // the fix keeps the change, and mends the link
}

func holds(restsOn ...addrs.Address) Link { return Link{RestsOn: restsOn} }

func provenBy(witnesses ...addrs.Address) Link { return Link{RestsOn: witnesses, Witnesses: witnesses} }

func broken(why string, restsOn ...addrs.Address) Link {
	return Link{State: Broken, Why: why, RestsOn: restsOn}
}

func unknown(why string, restsOn ...addrs.Address) Link {
	return Link{State: Unknown, Why: why, RestsOn: restsOn}
}

// unasked is a link that only AWS can tell, and has not.
func unasked(what string, restsOn ...addrs.Address) Link {
	return Link{State: Unknown, Why: diag.NoAWS + " for " + what, RestsOn: restsOn, IsAWS: true}
}

// require is a link that holds if something is so.
func require(isSo bool, otherwise string, restsOn ...addrs.Address) Link {
	if isSo {
		return holds(restsOn...)
	}
	return broken(otherwise, restsOn...)
}

// exists is the link to a part that has to be there. what has no article.
func exists[T any](ref cluster.Ref[T], what string, holder addrs.Address) Link {
	switch ref.State {
	case cluster.Found:
		return holds(ref.Address, holder)
	case cluster.Unset:
		return broken("no "+what, holder)
	case cluster.Gone:
		return broken("no "+what+", as "+ref.Name+" is deleted and still named", ref.Address, holder)
	case cluster.Foreign:
		return unknown("Terraform does not manage the "+what, holder)
	default:
		return unknown("only the apply will tell the "+what, holder)
	}
}

// readable is the link to a file whose content has to be known. what has no article.
func readable(state kopsfile.State, what string, restsOn ...addrs.Address) Link {
	switch state {
	case kopsfile.Read:
		return holds(restsOn...)
	case kopsfile.Deleted:
		return broken("no "+what, restsOn...)
	case kopsfile.Empty:
		return broken("an empty "+what, restsOn...)
	case kopsfile.Missing:
		return unknown("Terraform does not manage the "+what, restsOn...)
	default:
		return unknown("the "+what+" cannot be read", restsOn...)
	}
}

// worst is a chain: the first link in the worst state, or if all hold, one that rests on what they all do.
func worst(links ...Link) Link {
	var result Link
	for _, link := range links {
		if link.State > result.State {
			result = link
		} else if result.State == Holds {
			result = result.on(link.RestsOn...)
			result.Witnesses = slices.Concat(result.Witnesses, link.Witnesses)
		}
	}
	return result
}

// best is a choice of ways, of which there is at least one: the first in the best state.
// It rests on what they all do, since each could have been the one.
func best(links ...Link) Link {
	state := slices.MinFunc(links, func(a, b Link) int { return int(a.State - b.State) }).State
	chosen := slices.IndexFunc(links, func(link Link) bool { return link.State == state })
	result := links[chosen]
	for _, other := range slices.Concat(links[:chosen], links[chosen+1:]) {
		result = result.on(other.RestsOn...)
		if result.State == Broken && len(result.Blames) > 0 {
			result.Blames = slices.Concat(result.Blames, other.Blames)
		}
	}
	return result
}

func (l Link) named(key string) Link {
	l.Key = key
	return l
}

func (l Link) about(subject string) Link {
	l.Subject = subject
	return l
}

// between takes values that may be shown.
func (l Link) between(from, to string) Link {
	l.values = from + ".." + to
	return l
}

func (l Link) advising(fix diag.Advice) Link {
	l.fix = fix
	return l
}

func (l Link) on(addresses ...addrs.Address) Link {
	l.RestsOn = slices.Concat(l.RestsOn, addresses)
	return l
}

func (l Link) witnessedBy(address addrs.Address) Link {
	l.Witnesses = slices.Concat(l.Witnesses, []addrs.Address{address})
	return l
}

func (l Link) atApply() Link {
	l.AtApply = true
	return l
}

func (l Link) partial() Link {
	l.IsPartial = true
	return l
}

// mood says whether a finding is about what a change would do, or about what is so already.
type mood bool

const (
	would mood = true
	is    mood = false
)

// have is the verb for some subjects.
func (m mood) have(subjects int) string {
	switch {
	case m == would:
		return "would have"
	case subjects == 1:
		return "has"
	default:
		return "have"
	}
}

// when words the moment at which a link bites.
func (m mood) when(link Link, atBoot string) string {
	switch {
	case !link.AtApply:
		return " " + atBoot
	case m == would:
		return " at the apply"
	default:
		return ""
	}
}

// several names subjects after a noun: "Group a", "Groups a and b".
func several(noun string, subjects []string) string {
	if len(subjects) > 1 {
		noun += "s"
	}
	return noun + " " + words.List(subjects, 4)
}
