package catalog

import (
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

var security = []*Kind{
	{
		Type: "aws_security_group", Identity: tagIdentity + ", name and VPC", ImportID: "sg-…",
		Find:     findByTags("name", "vpc_id"),
		Surveyed: true,
		Pins:     []Pinnable{{Path: "description", Replaces: true, Reason: "kOps never corrects a description, and changing one replaces the group"}},
		Lists:    of("ec2", "DescribeSecurityGroups"),
	},
	{
		Type: "aws_security_group_rule", Identity: "its group, direction, protocol, ports and peer",
		ImportID: "GROUP_DIRECTION_PROTOCOL_FROM_TO_PEER",
		Find:     findRule,
		StateID:  func(held model.Attributes) string { return heldRule(held).ID() },
		Misspelt: func(held model.Attributes, importID string) bool {
			return held["self"] == "true" || heldRule(held).importID() != importID
		},
		Nested: true,
		Lists:  of("ec2", "DescribeSecurityGroups"),
		Reads:  of("ec2", "DescribeSecurityGroupRules"),
	},
}

// Rule is one permission of a security group for one peer: a CIDR, a prefix list or a group.
type Rule struct{ Group, Direction, Protocol, From, To, Peer string }

var peerLists = []string{"cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids"}

var protocolNames = map[string]string{"-1": "all", "1": "icmp", "6": "tcp", "17": "udp", "58": "icmpv6"}

// ID is the Object.ID of the rule, the same for every spelling of it.
func (r Rule) ID() string {
	// AWS keeps no ports for other protocols, while kOps writes 0 to 65535 for IPIP.
	if !slices.Contains([]string{"tcp", "udp", "icmp", "icmpv6"}, r.protocol()) {
		r.From, r.To = "0", "0"
	}
	r.Peer = CanonicalCIDR(r.Peer)
	if account, group, found := strings.Cut(r.Peer, "/sg-"); found && account != "" {
		r.Peer = "sg-" + group
	}
	return r.importID()
}

// importID keeps the ports and the peer as they are spelt, because the state will.
func (r Rule) importID() string {
	if r.protocol() == "all" {
		r.From, r.To = "0", "0"
	}
	return strings.Join([]string{r.Group, r.Direction, r.protocol(), r.From, r.To, r.Peer}, "_")
}

func (r Rule) protocol() string {
	if name, numbered := protocolNames[r.Protocol]; numbered {
		return name
	}
	return strings.ToLower(r.Protocol)
}

func findRule(s Subject) []Search {
	var peers []string
	for _, list := range peerLists {
		peers = append(peers, s.List(model.Path(list))...)
	}
	if s.Has("source_security_group_id") {
		peers = append(peers, s.Text("source_security_group_id"))
	}
	if self, _ := s.Known("self"); len(peers) != 1 || self == "true" {
		s.Decline("kOps gives each rule exactly one peer, and never `self`")
		return nil
	}
	rule := Rule{s.Text("security_group_id"), s.Text("type"), s.Text("protocol"), s.Text("from_port"), s.Text("to_port"), peers[0]}
	return []Search{{Scope: model.Scope{Parent: rule.Group}, Wants: []Want{is("id", rule.ID())}, ImportID: rule.importID()}}
}

func heldRule(held model.Attributes) Rule {
	var peers []string
	for _, list := range peerLists {
		peers = append(peers, held.List(list)...)
	}
	if held["self"] == "true" {
		peers = append(peers, held["security_group_id"])
	} else if group := held["source_security_group_id"]; group != "" {
		peers = append(peers, group)
	}
	return Rule{held["security_group_id"], held["type"], held["protocol"], held["from_port"], held["to_port"], strings.Join(peers, "_")}
}
