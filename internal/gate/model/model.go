// Package model builds the clusters of a plan, as they are before its apply and after it.
// It is the one place where resource types and IDs become the parts of package cluster.
package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// Model is a plan in the terms of its clusters.
type Model struct {
	// Clusters are sorted by name. Where there are several, or none, one with no name holds what belongs to no other.
	Clusters []cluster.Pair
	owners   owners
	reads    *reads

	before, after *side
}

// parts are those that several others refer to, by the resource that each was made of.
type parts struct {
	readings       readings
	subnets        map[*resource]*cluster.Subnet
	securityGroups map[*resource]*cluster.SecurityGroup
	foreignGroups  map[string]*cluster.SecurityGroup // by ID
	targetGroups   map[*resource]*cluster.TargetGroup
	balancers      map[*resource]*cluster.Balancer
	roles          map[*resource]*cluster.Role
	profiles       map[*resource]*cluster.Profile
	templates      map[*resource]*cluster.Template
}

// Of builds the model.
func Of(plan *tfplan.Plan, facts cloud.Facts) *Model {
	m := &Model{before: newSide(plan, facts, false), after: newSide(plan, facts, true)}
	m.before.readings = readings{}
	m.after.readings = m.before.readings
	m.owners = ownersOf(m.before, m.after)

	// To tell whose a resource is says nothing of what it means, so only now are the reads noted.
	m.reads = newReads()
	for _, s := range []*side{m.before, m.after} {
		for _, r := range s.byAddress {
			r.reads = m.reads
		}
	}

	names := m.owners.names
	if len(names) != 1 {
		names = append(slices.Clone(names), "")
	}
	before, after := m.build(m.before, names), m.build(m.after, names)
	for _, name := range names {
		m.Clusters = append(m.Clusters, cluster.Pair{Before: before[name], After: after[name]})
	}
	return m
}

// ClusterOf names the cluster under which a resource is reviewed. That is the only one, if the plan has one.
func (m *Model) ClusterOf(address addrs.Address) string {
	if len(m.owners.names) == 1 {
		return m.owners.names[0]
	}
	return m.owners.byAddress[address]
}

// Owner names the cluster that a resource is part of. It is empty for one of the user's own.
func (m *Model) Owner(address addrs.Address) string { return m.owners.byAddress[address] }

// Names returns those of the clusters.
func (m *Model) Names() []string { return m.owners.names }

// Groups names the instance group of each resource that is part of one.
func (m *Model) Groups() map[addrs.Address]string {
	groups := map[addrs.Address]string{}
	for _, pair := range m.Clusters {
		for _, g := range slices.Concat(pair.After.Groups, pair.Before.Groups) {
			for _, address := range g.Addresses {
				groups[address] = g.Name
			}
		}
	}
	// A hook may outlast its group in the state, or come before it.
	for _, r := range slices.Concat(m.before.of(catalog.HookType), m.after.of(catalog.HookType)) {
		groups[r.Address] = cmp.Or(groups[r.Address], groupOf(r))
	}
	return groups
}

func (m *Model) build(s *side, names []string) map[string]*cluster.Cluster {
	clusters := map[string]*cluster.Cluster{}
	for _, name := range names {
		clusters[name] = &cluster.Cluster{Name: name}
	}
	clusterOf := func(r *resource) *cluster.Cluster { return clusters[m.ClusterOf(r.Address)] }

	s.readNetwork()
	s.readSecurityGroups()
	s.readBalancers()
	s.readRoles()
	s.readGroups(clusterOf)
	s.readMembers(clusterOf)
	s.readStore(clusterOf)

	for _, r := range s.of(catalog.SecurityGroupType) {
		clusterOf(r).SecurityGroups = append(clusterOf(r).SecurityGroups, s.securityGroups[r])
	}
	rest := clusters[m.ClusterOf(addrs.Address{})]
	for _, id := range slices.Sorted(maps.Keys(s.foreignGroups)) {
		rest.SecurityGroups = append(rest.SecurityGroups, s.foreignGroups[id])
	}
	for _, r := range s.of(roleType) {
		clusterOf(r).Roles = append(clusterOf(r).Roles, s.roles[r])
	}
	for _, r := range s.of(classicType, balancerType) {
		if m.owners.byAddress[r.Address] != "" {
			s.balancers[r].Name = strings.TrimSuffix(s.balancers[r].Name, "."+clusterOf(r).Name)
			clusterOf(r).Balancers = append(clusterOf(r).Balancers, s.balancers[r])
		}
	}
	for _, r := range s.of(recordType) {
		if m.owners.byAddress[r.Address] != "" {
			clusterOf(r).Records = append(clusterOf(r).Records, s.record(r, clusterOf(r).Name))
		}
	}
	for _, c := range clusters {
		finish(c)
	}
	return clusters
}

func finish(c *cluster.Cluster) {
	readNodeClasses(c)
	slices.SortStableFunc(c.Groups, func(a, b *cluster.Group) int { return strings.Compare(a.Name, b.Name) })
	slices.SortStableFunc(c.Addons, func(a, b *cluster.Manifest) int { return strings.Compare(a.Name, b.Name) })
	slices.SortStableFunc(c.Etcd, func(a, b *cluster.Etcd) int { return strings.Compare(a.Name, b.Name) })
	for _, e := range c.Etcd {
		slices.SortFunc(e.Members, func(a, b *cluster.Member) int { return strings.Compare(a.Name, b.Name) })
		e.Version = etcdVersion(c, e)
	}
}

// Changed returns the resources that a plan changes.
func Changed(plan *tfplan.Plan) map[addrs.Address]bool {
	changed := map[addrs.Address]bool{}
	for _, change := range plan.Changes {
		changed[change.Address] = changed[change.Address] || change.Action != tfplan.NoOp
	}
	return changed
}
