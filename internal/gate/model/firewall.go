package model

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

var (
	directions = []string{"ingress", "egress"}
	ruleTypes  = []string{catalog.RuleType, "aws_vpc_security_group_ingress_rule", "aws_vpc_security_group_egress_rule"}
)

// readSecurityGroups makes all groups before any rule, since rules name groups.
func (s *side) readSecurityGroups() {
	s.foreignGroups = map[string]*cluster.SecurityGroup{}
	s.securityGroups = makeAll(s.of(catalog.SecurityGroupType), func(r *resource) *cluster.SecurityGroup {
		return &cluster.SecurityGroup{Part: r.part(), Rules: cluster.Known[[]cluster.Rule](nil)}
	})

	rules := s.family("security_group_id", catalog.SecurityGroupType, ruleTypes...)
	for r, group := range s.securityGroups {
		for _, direction := range directions {
			inline := func(r *resource) (rules []cluster.Rule) {
				for _, block := range blocksOf(r, direction) {
					rules = append(rules, s.rules(block, direction, group)...)
				}
				return rules
			}
			alone := func(r *resource) []cluster.Rule {
				if directionOf(r) != direction {
					return nil
				}
				return s.rules(r, direction, group)
			}
			key := func(rule cluster.Rule) string { return rule.Ports + " " + rule.Peer }
			entries := container[cluster.Rule]{r, direction, inline, alone, key}.entries(s, rules.now[r], rules.before[r])
			group.Rules.Value = append(group.Rules.Value, entries.Value...)
			group.Rules.IsKnown = group.Rules.IsKnown && entries.IsKnown
		}
	}

	for _, r := range s.of(ruleTypes...) {
		if owner := s.target(r, "security_group_id", catalog.SecurityGroupType); owner.resource == nil {
			group := s.securityGroup(owner)
			group.Rules.Value = append(group.Rules.Value, s.rules(r, directionOf(r), group)...)
		}
	}
}

// securityGroup is nil for one that is gone. All that names a foreign group gets the same value.
func (s *side) securityGroup(t target) *cluster.SecurityGroup {
	if t.resource != nil {
		return s.securityGroups[t.resource]
	}
	name := cmp.Or(t.text, "a new group")
	if s.foreignGroups[name] == nil {
		s.foreignGroups[name] = &cluster.SecurityGroup{Part: cluster.Part{Name: name}}
	}
	return s.foreignGroups[name]
}

func (s *side) securityGroupsAt(r *resource, paths ...string) cluster.Refs[cluster.SecurityGroup] {
	var refs cluster.Refs[cluster.SecurityGroup]
	for _, path := range paths {
		for _, t := range s.targets(r, path, catalog.SecurityGroupType) {
			ref := refTo(t, s.securityGroups)
			if t.state == cluster.Foreign {
				ref.State, ref.To = cluster.Found, s.securityGroup(t)
			}
			refs = append(refs, ref)
		}
	}
	return refs
}

func directionOf(rule *resource) string {
	if rule.family() == catalog.RuleType {
		return rule.text("type")
	}
	return strings.TrimSuffix(strings.TrimPrefix(rule.Address.Type, "aws_vpc_security_group_"), "_rule")
}

// rules reads a rule in any of its forms, and returns one for each of its peers.
func (s *side) rules(r *resource, direction string, own *cluster.SecurityGroup) []cluster.Rule {
	written := catalog.Rule{Protocol: cmp.Or(r.text("protocol"), r.text("ip_protocol")), From: r.text("from_port"), To: r.text("to_port")}
	rule := cluster.Rule{
		Address: r.Address, Ports: written.Ports(),
		Traffic: trafficOf(direction == "egress", written.Protocol, written.From, written.To),
	}
	var rules []cluster.Rule
	add := func(name string, group *cluster.SecurityGroup) {
		rule.Peer, rule.Range, rule.Group = name, prefixOf(name), group
		rules = append(rules, rule)
	}

	for _, path := range []string{"cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "cidr_ipv4", "cidr_ipv6", "prefix_list_id"} {
		peers := r.texts(path)
		for _, peer := range peers.Value {
			add(peer, nil)
		}
		if !peers.IsKnown {
			add(unseenPeer(r, path), nil)
		}
	}
	if r.is("self") {
		add(own.Name, own)
	}
	peers := s.targets(r, "security_groups", catalog.SecurityGroupType)
	peers = append(peers, s.firstTarget(r, []string{"source_security_group_id", "referenced_security_group_id"}, catalog.SecurityGroupType))
	for _, peer := range peers {
		switch {
		case peer.state == cluster.Unset || peer.state == cluster.Unknown && len(rules) > 0:
		case peer.state == cluster.Unknown:
			add("a new group", nil)
		case peer.state == cluster.Gone:
			add(peer.resource.part().Name, &cluster.SecurityGroup{Part: peer.resource.part()})
		default:
			add(s.securityGroup(peer).Name, s.securityGroup(peer))
		}
	}
	return rules
}

func unseenPeer(r *resource, path string) string {
	if r.Get(path).IsWhollyKnown() {
		return attrs.Hidden
	}
	return "addresses that are known after apply"
}

func trafficOf(isEgress bool, protocol, from, to string) cluster.Traffic {
	traffic := cluster.Traffic{Egress: isEgress, Protocol: catalog.Rule{Protocol: protocol}.ProtocolName()}
	var fromErr, toErr error
	traffic.From, fromErr = strconv.Atoi(from)
	traffic.To, toErr = strconv.Atoi(to)
	hasPorts := traffic.Protocol == "tcp" || traffic.Protocol == "udp"
	if protocol == "" || hasPorts && cmp.Or(fromErr, toErr) != nil {
		traffic.Protocol = ""
	}
	return traffic
}
