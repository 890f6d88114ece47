package compare

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/review"
)

func (c *comparison) api() []Difference {
	firstKinds, firstSchemes := c.first.balancers()
	secondKinds, secondSchemes := c.second.balancers()
	differences := c.set("load balancer", firstKinds, secondKinds)
	if len(firstKinds) > 0 && len(secondKinds) > 0 {
		differences = append(differences, c.set("scheme", firstSchemes, secondSchemes)...)
	}
	return under(review.API, "", differences...)
}

func (s *side) balancers() (kinds, schemes []string) {
	for _, balancer := range s.APIBalancers() {
		kind, scheme := "network", "public"
		if balancer.IsClassic {
			kind = "classic"
		}
		if balancer.IsInternal {
			scheme = "internal"
		}
		kinds, schemes = append(kinds, kind), append(schemes, scheme)
	}
	return kinds, schemes
}

func (c *comparison) firewall() []Difference {
	named := func(s *side) map[string]*cluster.SecurityGroup {
		return byName(s, s.SecurityGroups, func(group *cluster.SecurityGroup) string { return s.anonymous(group.Name) })
	}
	first, second := named(c.first), named(c.second)

	var differences []Difference
	for _, name := range list.Keys(first, second) {
		a, b := first[name], second[name]
		if a == nil || b == nil {
			differences = append(differences, under(review.Firewall, name, c.onlyIn(a != nil))...)
			continue
		}
		rules := slices.Concat(
			c.entries("accepts", c.first.rules(a, false), c.second.rules(b, false)),
			c.entries("reaches", c.first.rules(a, true), c.second.rules(b, true)),
		)
		differences = append(differences, under(review.Firewall, name, rules...)...)
	}
	return differences
}

func (s *side) rules(group *cluster.SecurityGroup, isEgress bool) []string {
	var rules []string
	for _, rule := range group.Rules.Value {
		if rule.Egress == isEgress {
			rules = append(rules, s.peer(rule.Peer)+" on "+rule.Ports)
		}
	}
	return rules
}

// peer calls the cluster's own ranges by name, since the settings say how those differ.
func (s *side) peer(peer string) string {
	if peer == s.spec.At("networkCIDR").Text() {
		return "the VPC"
	}
	for _, subnet := range s.spec.At("subnets").Items() {
		if peer == subnet.At("cidr").Text() {
			return "a subnet"
		}
	}
	return s.anonymous(peer)
}

func (c *comparison) roles() []Difference {
	nameOf := func(role *cluster.Role) string { return role.Name }
	first, second := byName(c.first, c.first.Roles, nameOf), byName(c.second, c.second.Roles, nameOf)

	var differences []Difference
	for _, name := range list.Keys(first, second) {
		a, b := first[name], second[name]
		if a == nil || b == nil {
			differences = append(differences, under(review.IAM, name, c.onlyIn(a != nil))...)
			continue
		}
		actions := c.entries("actions", c.first.actions(a), c.second.actions(b))
		differences = append(differences, under(review.IAM, name, actions...)...)
	}
	return differences
}

func (s *side) actions(role *cluster.Role) []string {
	return list.Map(review.Actions(role.Policies), s.anonymous)
}
