package catalog

import (
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// The resource types of a security group, and of its rules as kOps writes them.
const (
	SecurityGroupType = "aws_security_group"
	RuleType          = "aws_security_group_rule"
)

var security = []*Kind{
	{
		Type: SecurityGroupType, Identity: tagIdentity + ", name and VPC", ImportID: "sg-…",
		Replacing:    "name name_prefix description vpc_id",
		KeptUnset:    "ingress egress",
		Find:         findByTags("name", "vpc_id"),
		AlwaysListed: true,
		Pins: []Pinnable{{
			Path: "description", Replaces: true,
			Reason: "kOps never corrects a description, and changing one replaces the group",
		}},
		MadeBy:    forServiceBalancer("name", "k8s-elb-"),
		SetBlocks: []addrs.Path{"ingress", "egress"},
		Shown:     strings.Fields("ingress egress revoke_rules_on_delete"),
		Lists:     of("ec2", "DescribeSecurityGroups"),
	},
	{
		Type: RuleType, Identity: "its group, direction, protocol, ports and peer",
		Replacing: "type protocol from_port to_port security_group_id source_security_group_id self cidr_blocks ipv6_cidr_blocks prefix_list_ids",
		Canonical: map[string]func(string) string{"protocol": func(text string) string { return Rule{Protocol: text}.ProtocolName() }},
		ImportID:  "GROUP_DIRECTION_PROTOCOL_FROM_TO_PEER",
		Find:      findRule,
		ID:        func(held attrs.Attributes) string { return heldRule(held).ID() },
		NeedsReimport: func(held attrs.Attributes, importID string) bool {
			return held.Text("self") == "true" || heldRule(held).importID() != importID
		},
		ListedInside: SecurityGroupType,
		MayRepeat:    true, // where masters and nodes share one existing group
		MadeBy:       forServiceBalancer("description", "kubernetes.io/rule/nlb/", "elbv2.k8s.aws/"),
		Leftover:     leftoverRule,
		Shown: strings.Fields(`security_group_id type protocol from_port to_port cidr_blocks ipv6_cidr_blocks
			prefix_list_ids source_security_group_id self`),
		Lists: of("ec2", "DescribeSecurityGroups"),
		Reads: of("ec2", "DescribeSecurityGroupRules"),
	},
}

var peerLists = []string{"cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids"}

var protocolNames = map[string]string{"-1": "all", "1": "icmp", "6": "tcp", "17": "udp", "58": "icmpv6"}

// ID is the same for every spelling of the rule.
func (r Rule) ID() string {
	if !r.hasPorts() {
		r.From, r.To = "0", "0"
	}
	r.Peer = canonicalCIDR(r.Peer)
	if account, group, found := strings.Cut(r.Peer, "/sg-"); found && account != "" {
		r.Peer = "sg-" + group
	}
	return r.importID()
}

// importID keeps the ports and the peer as they are spelt, because the state will.
func (r Rule) importID() string {
	if r.ProtocolName() == "all" {
		r.From, r.To = "0", "0"
	}
	return strings.Join([]string{r.Group, r.Direction, r.ProtocolName(), r.From, r.To, r.Peer}, "_")
}

// hasPorts is false for the protocols for which AWS keeps none, though kOps writes 0 to 65535 for IPIP.
func (r Rule) hasPorts() bool {
	return slices.Contains([]string{"tcp", "udp", "icmp", "icmpv6"}, r.ProtocolName())
}

// ProtocolName is the one spelling of the rule's protocol.
func (r Rule) ProtocolName() string {
	if name, numbered := protocolNames[r.Protocol]; numbered {
		return name
	}
	return strings.ToLower(r.Protocol)
}

func findRule(s Subject) []Search {
	var peers []string
	for _, list := range peerLists {
		peers = append(peers, s.List(addrs.Path(list))...)
	}
	if s.Has("source_security_group_id") {
		peers = append(peers, s.Text("source_security_group_id"))
	}
	if self, _ := s.Known("self"); len(peers) != 1 || self == "true" {
		s.Decline("kOps gives each rule exactly one peer, and never `self`")
		return nil
	}
	declared := Rule{
		Group: s.Text("security_group_id"), Direction: s.Text("type"), Protocol: s.Text("protocol"),
		From: s.Text("from_port"), To: s.Text("to_port"), Peer: peers[0],
	}
	return []Search{{
		Scope:    cloud.Scope{Parent: declared.Group},
		Wants:    []Want{is("id", declared.ID())},
		ImportID: declared.importID(),
	}}
}

func peersOf(held attrs.Attributes) []string {
	var peers []string
	for _, list := range peerLists {
		peers = append(peers, held.List(list)...)
	}
	if held.Text("self") == "true" {
		peers = append(peers, held.Text("security_group_id"))
	} else if group := held.Text("source_security_group_id"); group != "" {
		peers = append(peers, group)
	}
	return peers
}

func heldRule(held attrs.Attributes) Rule {
	return Rule{
		Group: held.Text("security_group_id"), Direction: held.Text("type"), Protocol: held.Text("protocol"),
		From: held.Text("from_port"), To: held.Text("to_port"), Peer: strings.Join(peersOf(held), "_"),
	}
}
