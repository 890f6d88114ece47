package needs

import (
	"math"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/list"
)

// behind names the group of the instances that each of kOps's load balancers leads to.
var behind = map[string]string{"api-elb": "masters", "bastion-elb": "bastion"}

// theWorld is the share of all addresses from which on a port counts as open to it: more than any one owner has.
const theWorld = 1.0 / 64

// openPorts finds the rules that open a port to the world, alone or with others. A port that only moves from instances
// to their load balancer was open already.
func openPorts(was, c *cluster.Cluster) []Link {
	var links []Link
	for _, group := range c.SecurityGroups {
		earlier := list.Where(was.SecurityGroups, func(old *cluster.SecurityGroup) bool {
			return old.Name == group.Name || old.Name == behind[group.Name]
		})
		for _, rule := range group.Rules.Value {
			isAsBefore := func(old *cluster.SecurityGroup) bool {
				isSame := func(other cluster.Rule) bool { return other.Traffic == rule.Traffic && other.Range == rule.Range }
				return slices.ContainsFunc(old.Rules.Value, isSame) || openShare(old, rule) >= theWorld
			}
			if shareOf(rule) > 0 && !slices.ContainsFunc(earlier, isAsBefore) && openShare(group, rule) >= theWorld {
				link := opens(rule.Address, "port", "opens "+rule.Ports+" on "+group.Name+" to the world", "Name the addresses that need it.")
				link.values = rule.Ports
				links = append(links, link)
			}
		}
	}
	return links
}

// shareOf is the part of its family's addresses that a rule lets in to a port.
func shareOf(rule cluster.Rule) float64 {
	if rule.Egress || rule.IsICMP() || !rule.Range.IsValid() || rule.Range.Addr().IsPrivate() {
		return 0
	}
	return math.Ldexp(1, -rule.Range.Bits())
}

// openShare adds up what a group lets in to all the ports of a rule, from that rule's family of addresses.
func openShare(group *cluster.SecurityGroup, ports cluster.Rule) float64 {
	share := 0.0
	for _, rule := range group.Rules.Value {
		coversAll := rule.Traffic == ports.Traffic || rule.Protocol == "all" ||
			rule.Protocol == ports.Protocol && rule.From <= ports.From && ports.To <= rule.To
		if coversAll && rule.Range.Addr().Is4() == ports.Range.Addr().Is4() {
			share += shareOf(rule)
		}
	}
	return share
}
