package model

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// owners say which cluster each resource belongs to.
type owners struct {
	names     []string // sorted
	byAddress map[addrs.Address]string
}

// parents say where a resource that has no tags names the one that it is part of.
var parents = []struct {
	path  string
	types []string
}{
	{"security_group_id", []string{catalog.SecurityGroupType}},
	{"route_table_id", []string{tableType}},
	{"load_balancer_arn", []string{balancerType}},
	{"autoscaling_group_name", []string{catalog.GroupType}},
	{"role", []string{roleType}},
	{"dhcp_options_id", []string{"aws_vpc_dhcp_options"}},
	{"rule", []string{"aws_cloudwatch_event_rule"}},
	{"resource_id", []string{etcd.VolumeType}},
	{"alias.name", []string{classicType, balancerType}},
}

func ownersOf(sides ...*side) owners {
	o := owners{names: clusterNames(sides), byAddress: map[addrs.Address]string{}}
	for _, s := range sides {
		for address, r := range s.byAddress {
			o.byAddress[address] = cmp.Or(o.byAddress[address], o.byItself(r))
		}
	}
	own := maps.Clone(o.byAddress)
	for _, s := range sides {
		for address, r := range s.byAddress {
			for _, parent := range parents {
				if o.byAddress[address] != "" {
					break
				}
				if found := s.target(r, parent.path, parent.types...).resource; found != nil {
					o.byAddress[address] = own[found.Address]
				}
			}
		}
	}
	return o
}

// ClusterNames returns those of a plan's clusters, sorted.
func ClusterNames(plan *tfplan.Plan) []string {
	return clusterNames([]*side{newSide(plan, cloud.Facts{}, false), newSide(plan, cloud.Facts{}, true)})
}

// clusterNames counts only what makes a cluster: others may carry its tag too, such as a subnet that it shares.
func clusterNames(sides []*side) []string {
	var tagged, stored []string
	for _, s := range sides {
		for _, r := range s.of(catalog.GroupType, etcd.VolumeType) {
			if r.family() == catalog.GroupType || etcd.IsDisk(r.Address, r.tags()) {
				tagged = append(tagged, cmp.Or(r.earlierTags().Cluster(), r.tags().Cluster()))
			}
		}
		for _, r := range s.of(objectType) {
			if key := kopsfile.ParseKey(r.text("key")); key.Kind == kopsfile.SpecKind {
				stored = append(stored, path.Base(key.Base))
			}
		}
	}
	// On other clouds, only the state store is in AWS.
	if tagged = slices.DeleteFunc(tagged, func(name string) bool { return name == "" }); len(tagged) == 0 {
		return words.Union(stored)
	}
	return words.Union(tagged)
}

// byItself tells a resource's cluster by its tags, or by the key or the DNS name that it has.
func (o owners) byItself(r *resource) string {
	tags, owner := r.tags(), ""
	for _, name := range o.names {
		isIts := tags.InCluster(name) || tags[attrs.NameTag] == "api."+name
		switch r.family() {
		case objectType:
			isOfStore := kopsfile.KeyOf(r.Address, r.text("key")).Kind != kopsfile.OtherKind
			isIts = slices.Contains(strings.Split(r.text("key"), "/"), name) || isOfStore && len(o.names) == 1
		case recordType:
			label, isBelow := strings.CutSuffix(canonical(r.text("name")), "."+name)
			isIts = isBelow && slices.Contains([]string{"api", "api.internal", "kops-controller.internal", "bastion"}, label)
		}
		if isIts {
			owner = name
		}
	}
	return owner
}
