package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/attrs"
	"github.com/kops-adopt/kops-adopt/internal/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// IsOpenToTheWorld reports whether a rule, as AWS, a state or a plan has it, admits any address.
func IsOpenToTheWorld(attributes attrs.Attributes) bool {
	peers := slices.Concat(attributes.List("cidr_blocks"), attributes.List("ipv6_cidr_blocks"))
	isEverybody := func(cidr string) bool { return strings.HasSuffix(cidr, "/0") }
	return attributes.Text("type") == "ingress" && slices.ContainsFunc(peers, isEverybody)
}

// Ports words what a rule admits.
func Ports(attributes attrs.Attributes) string {
	switch held := heldRule(attributes); {
	case held.protocol() == "all":
		return "every port"
	case !held.hasPorts():
		return "protocol " + held.protocol()
	case strings.HasPrefix(held.protocol(), "icmp"):
		return held.protocol()
	case held.From == held.To:
		return held.protocol() + " " + held.From
	default:
		return held.protocol() + " " + held.From + "-" + held.To
	}
}

func leftoverRule(object, group cloud.Object) (reason string, warning *diag.Finding) {
	held, name := heldRule(object.Attributes), group.Attributes.Text("name")
	reason = "a rule of kOps's group " + name + " that an earlier kOps version or spec left behind, or that somebody added"
	if held.isPruned(name) {
		reason += "; " + pruneAdvice
	}
	if !IsOpenToTheWorld(object.Attributes) {
		return reason, nil
	}
	return reason, diag.Warnf(diag.CodeUnmanaged, "Group %s admits %s from %s by a rule that Terraform does not manage.",
		name, Ports(object.Attributes), held.Peer).
		Fixf("Once nothing relies on it, an earlier load balancer included, revoke it:\n  %s", held.revocation(object.Region))
}

// isPruned reports whether `kops update cluster --prune` would delete an undeclared rule. It only looks at some ports.
func (r rule) isPruned(groupName string) bool {
	role, _, _ := strings.Cut(groupName, ".")
	ports := map[string][]string{"masters": {"22", "443", "8443"}, "api-elb": {"443"}, "nodes": {"22"}, "bastion": {"22"}}[role]
	return r.Direction == "ingress" && r.From == r.To && slices.Contains(ports, r.From)
}

func (r rule) revocation(region string) string {
	permission := "IpProtocol=" + r.Protocol
	if r.hasPorts() {
		permission += ",FromPort=" + r.From + ",ToPort=" + r.To
	}
	if strings.Contains(r.Peer, ":") {
		permission += ",Ipv6Ranges=[{CidrIpv6=" + r.Peer + "}]"
	} else {
		permission += ",IpRanges=[{CidrIp=" + r.Peer + "}]"
	}
	return fmt.Sprintf("aws ec2 revoke-security-group-ingress --region %s --group-id %s --ip-permissions %s",
		words.ShellQuote(region), words.ShellQuote(r.Group), words.ShellQuote(permission))
}
