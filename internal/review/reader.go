package review

import (
	"cmp"
	"slices"
	"sync"

	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/needs"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// reader makes lines of what differs in one cluster, until no change of the plan is left without one.
type reader struct {
	before, after *cluster.Cluster
	label         string // the cluster's name, where the plan has several
	outcome       needs.Outcome
	disks         []tfplan.Change // etcd's, the unchanged ones too

	changes map[addrs.Address]tfplan.Change // redacted; none that is a no-op
	pending []addrs.Address                 // of those that are in no line yet, in the plan's order

	allGroups   []Group
	kept        []groupPair // the groups that are there on both sides
	spec        []settings.Change
	written     map[string][]settings.Change // by the author, for each group and at "" for the cluster
	changesKops func() bool
	lines       []Line

	// whole reads the same cluster in the whole plan, where this is its first stage. held are the groups that wait.
	whole       *reader
	held        []*cluster.Group
	heldChanges []addrs.Address
}

type groupPair struct{ before, after *cluster.Group }

func newReader(input gate.Judged, pair cluster.Pair) *reader {
	r := &reader{before: pair.Before, after: pair.After, outcome: input.Needs[pair.After.Name], changes: map[addrs.Address]tfplan.Change{}}
	r.written = map[string][]settings.Change{}
	r.changesKops = sync.OnceValue(pair.ChangesKops)
	if len(input.Model.Names()) > 1 {
		r.label = pair.After.Name
	}
	for _, change := range input.Plan.Changes {
		if input.Model.ClusterOf(change.Address) != pair.After.Name {
			continue
		}
		if input.Disks.IsChanged(change) {
			r.disks = append(r.disks, change.Redacted())
		}
		_, isTaken := r.changes[change.Address]
		if change.Action != tfplan.NoOp && !isTaken {
			r.pending = append(r.pending, change.Address)
		}
		if change.Action != tfplan.NoOp && (!isTaken || !change.Deposed) {
			r.changes[change.Address] = change.Redacted()
		}
	}
	for _, name := range words.Union(cluster.NamesOf(r.before.Groups), cluster.NamesOf(r.after.Groups)) {
		before, after := r.before.Group(name), r.after.Group(name)
		r.allGroups = append(r.allGroups, Group{r.label, name, cmp.Or(after, before).Role})
		if before != nil && after != nil {
			r.kept = append(r.kept, groupPair{before, after})
		}
	}
	if r.before.Spec.State == kopsfile.Read && r.after.Spec.State == kopsfile.Read {
		r.spec = settings.Compare(r.before.Spec.Content, r.after.Spec.Content)
	}
	r.readWhole(input)
	return r
}

// readAll has an order that decides which line takes a resource that could be in two.
func (r *reader) readAll() {
	r.readSpec()
	r.readKubernetes()
	r.readEtcd()
	r.readRuntime()
	r.readSettings()
	r.readCertificates()
	r.readAddons()
	r.foldSettingsOfImages()
	r.readGroups()
	r.readCosmetic()
	r.readAPI()
	r.readBastion()
	r.readFirewall()
	r.readRoles()
	r.readStateStore()
	r.readOthers()
	r.readHeldBack()
	r.readWhatStops()
}

// take returns the changes at some addresses that are in no line yet, and which no later line will have.
func (r *reader) take(addresses ...addrs.Address) []tfplan.Change {
	return r.takeWhere(func(change tfplan.Change) bool { return slices.Contains(addresses, change.Address) })
}

func (r *reader) takeWhere(belongs func(tfplan.Change) bool) (taken []tfplan.Change) {
	r.pending = slices.DeleteFunc(r.pending, func(address addrs.Address) bool {
		isTaken := belongs(r.changes[address])
		if isTaken {
			taken = append(taken, r.changes[address])
		}
		return isTaken
	})
	return taken
}

func (r *reader) isChanged(addresses ...addrs.Address) bool {
	return slices.ContainsFunc(addresses, func(address addrs.Address) bool { return r.changes[address].Action != "" })
}

// say adds a line, unless it has no detail. It takes the changes at some addresses too.
func (r *reader) say(topic Topic, subject string, details []Detail, addresses ...addrs.Address) {
	if len(details) > 0 {
		r.sayOf(topic, subject, details, r.take(addresses...))
	}
}

// sayOf is say for changes that are taken already.
func (r *reader) sayOf(topic Topic, subject string, details []Detail, changes []tfplan.Change) {
	line := Line{Cluster: r.label, Topic: topic, Subject: subject, Details: details}
	for _, change := range changes {
		line.Addresses = append(line.Addresses, change.Address)
	}
	r.lines = append(r.lines, line)
}

// acrossGroups says each difference once, with the groups that have it unless that is all which run Kubernetes.
func (r *reader) acrossGroups(differences func(groupPair) []Detail) []Detail {
	var details []Detail
	for _, pair := range r.kept {
		for _, detail := range differences(pair) {
			i := slices.IndexFunc(details, func(other Detail) bool { return other.Text == detail.Text })
			if i < 0 {
				i, details = len(details), append(details, detail)
			}
			details[i].Groups = append(details[i].Groups, pair.after.Name)
		}
	}
	nodes := slices.DeleteFunc(slices.Clone(r.kept), func(pair groupPair) bool { return pair.after.Role == cluster.Bastion })
	for i, detail := range details {
		if len(detail.Groups) < len(nodes) {
			details[i].Text += " on " + r.inWords(detail.Groups)
		}
	}
	return details
}

// inWords names groups inside a sentence.
func (r *reader) inWords(names []string) string {
	var all []Group
	for _, pair := range r.kept {
		all = append(all, Group{Name: pair.after.Name, Role: pair.after.Role})
	}
	return words.List(byRole(names, all, "the "), 4)
}

var roleNames = []struct {
	role cluster.GroupRole
	name string
}{{cluster.ControlPlane, "control plane"}, {cluster.APIServer, "API servers"}, {cluster.Worker, "workers"}}

// byRole names some of all groups: those of a role by that role, if they are all of it.
func byRole(names []string, all []Group, article string) []string {
	var roles []string
	rest := slices.Clone(names)
	for _, named := range roleNames {
		var ofRole []string
		for _, group := range all {
			if group.Role == named.role {
				ofRole = append(ofRole, group.Name)
			}
		}
		lacking, _ := words.Compare(names, ofRole)
		isOneByName := len(ofRole) == 1 && article == "" && named.role != cluster.ControlPlane
		if len(ofRole) > 0 && len(lacking) == 0 && !isOneByName {
			roles = append(roles, article+named.name)
			rest, _ = words.Compare(ofRole, rest)
		}
	}
	return append(roles, rest...)
}
