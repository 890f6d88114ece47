package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// Rule is one permission of a security group for one peer: a CIDR, a prefix list or a group.
// A part that only the apply will tell is empty.
type Rule struct{ Group, Direction, Protocol, From, To, Peer string }

// RulesIn returns the rules of a resource that is nothing but rules, in kOps's form or in the provider's newer one.
func RulesIn(resourceType string, attributes attrs.Attributes) []Rule {
	direction, isNewerForm := map[string]string{
		"aws_vpc_security_group_ingress_rule": "ingress", "aws_vpc_security_group_egress_rule": "egress",
	}[resourceType]
	switch {
	case len(attributes) == 0:
		return nil
	case resourceType == RuleType:
		return forEachPeer(heldRule(attributes), peersOf(attributes))
	case isNewerForm:
		peer := cmp.Or(attributes.Text("cidr_ipv4"), attributes.Text("cidr_ipv6"), attributes.Text("prefix_list_id"), attributes.Text("referenced_security_group_id"))
		return []Rule{{
			attributes.Text("security_group_id"), direction, attributes.Text("ip_protocol"), attributes.Text("from_port"), attributes.Text("to_port"), peer,
		}}
	default:
		return nil
	}
}
func forEachPeer(rule Rule, peers []string) []Rule {
	rules := make([]Rule, max(1, len(peers)))
	for i := range rules {
		if rules[i] = rule; i < len(peers) {
			rules[i].Peer = peers[i]
		}
	}
	return rules
}

// IsOpenToTheWorld reports whether the rule admits any address.
func (r Rule) IsOpenToTheWorld() bool {
	return r.Direction == "ingress" && strings.HasSuffix(r.Peer, "/0")
}

// IsICMP reports whether the rule is for control messages, which reach no port.
func (r Rule) IsICMP() bool { return strings.HasPrefix(r.ProtocolName(), "icmp") }

// Ports words what the rule admits.
func (r Rule) Ports() string {
	switch {
	case r.ProtocolName() == "all":
		return "every port"
	case !r.hasPorts():
		return "protocol " + r.ProtocolName()
	case r.IsICMP():
		return r.ProtocolName()
	case r.From == r.To:
		return r.ProtocolName() + " " + r.From
	default:
		return r.ProtocolName() + " " + r.From + "-" + r.To
	}
}

func leftoverRule(object, group cloud.Object) (reason string, warning *diag.Finding) {
	held, name := heldRule(object.Attributes), group.Attributes.Text("name")
	reason = "a rule of kOps's group " + name + " that an earlier kOps version or spec left behind, or that somebody added"
	if held.isPruned(name) {
		reason += "; " + pruneAdvice
	}
	if !held.IsOpenToTheWorld() {
		return reason, nil
	}
	return reason, diag.Warnf(diag.CodeUnmanaged, "Group %s admits %s from %s by a rule that Terraform does not manage.",
		name, held.Ports(), held.Peer).
		Fixf("Once nothing relies on it, an earlier load balancer included, revoke it:").Run(held.revocation(object.Region))
}

// isPruned reports whether `kops update cluster --prune` would delete an undeclared rule. It only looks at some ports.
func (r Rule) isPruned(groupName string) bool {
	role, _, _ := strings.Cut(groupName, ".")
	ports := map[string][]string{"masters": {"22", "443", "8443"}, "api-elb": {"443"}, "nodes": {"22"}, "bastion": {"22"}}[role]
	return r.Direction == "ingress" && r.From == r.To && slices.Contains(ports, r.From)
}

func (r Rule) revocation(region string) shell.Command {
	permission := "IpProtocol=" + r.Protocol
	if r.hasPorts() {
		permission += ",FromPort=" + r.From + ",ToPort=" + r.To
	}
	if strings.Contains(r.Peer, ":") {
		permission += ",Ipv6Ranges=[{CidrIpv6=" + r.Peer + "}]"
	} else {
		permission += ",IpRanges=[{CidrIp=" + r.Peer + "}]"
	}
	return shell.Other("aws", "ec2 revoke-security-group-ingress").
		Flag("--region", region).DataFlag("--group-id", r.Group).DataFlag("--ip-permissions", permission)
}
