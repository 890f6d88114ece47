package catalog

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// What the provider would plan, for where there is no provider to ask.

// Replaces reports whether changing a value replaces the object. Of a type with no entry, that is not known.
func Replaces(change tfplan.Change, diff tfplan.Diff) bool {
	kind := Lookup(change.Address.Type)
	if kind == nil {
		return false
	}
	return diff.Path == "region" || slices.Contains(strings.Fields(kind.Replacing), string(diff.Path.Root())) || kind.ReplacesIf != nil && kind.ReplacesIf(change, diff)
}

// MayBeSame reports whether a resource that a plan creates could be the object that it deletes, at another address.
func MayBeSame(deleted, created tfplan.Change) bool {
	if Family(deleted.Address.Type) != Family(created.Address.Type) {
		return false
	}
	if deleted.Address.Type == RuleType && len(deleted.Before.List("ipv6_cidr_blocks")) != len(created.After.List("ipv6_cidr_blocks")) {
		return false
	}
	asUpdate := tfplan.Change{Address: created.Address, Action: tfplan.Update, Before: deleted.Before, After: created.After}
	return !slices.ContainsFunc(tfplan.Between(deleted.Before, created.After), func(diff tfplan.Diff) bool {
		return diff.After.IsKnown() && !attrs.IsZero(diff.Before) && !attrs.IsZero(diff.After) && Replaces(asUpdate, diff)
	})
}

// Canonical spells the text of an argument as the provider compares it.
func Canonical(resourceType, argument, text string) string {
	if kind := Lookup(resourceType); kind != nil && kind.Canonical[argument] != nil {
		return kind.Canonical[argument](text)
	}
	return text
}

// IsRegional reports whether the objects of a type lie in a region, which the provider cannot move them out of.
func IsRegional(resourceType string) bool {
	isGlobal := slices.ContainsFunc([]string{"aws_iam_", "aws_route53_", "aws_cloudfront_"}, func(prefix string) bool { return strings.HasPrefix(resourceType, prefix) })
	return strings.HasPrefix(resourceType, "aws_") && !isGlobal
}

// KeepsUnset reports whether an argument keeps its value where a configuration stops setting it.
func KeepsUnset(resourceType, argument string) bool {
	kind := Lookup(resourceType)
	return kind != nil && slices.Contains(strings.Fields(kind.KeptUnset), argument)
}

// replacesNetworkBalancer knows that one cannot gain its first security group, lose its last, or give up a subnet.
func replacesNetworkBalancer(change tfplan.Change, diff tfplan.Diff) bool {
	if change.Before.Text("load_balancer_type") != "network" || !diff.After.IsKnown() {
		return false
	}
	switch diff.Path.Root() {
	case "security_groups":
		return attrs.IsZero(change.Before.Get("security_groups")) != attrs.IsZero(change.After.Get("security_groups"))
	case "subnet_mapping", "subnets":
		before, after := change.Before.Get(string(diff.Path.Root())), change.After.Get(string(diff.Path.Root()))
		return attrs.IsList(before) && attrs.IsList(after) && after.LengthInt() < before.LengthInt()
	default:
		return false
	}
}

// leavesEverySubnet knows that a classic load balancer cannot be without one, even for a moment.
func leavesEverySubnet(change tfplan.Change, diff tfplan.Diff) bool {
	before, after := change.Before.Get("subnets"), change.After.Get("subnets")
	if diff.Path.Root() != "subnets" || !attrs.IsList(before) {
		return false
	}
	return !after.IsKnown() || attrs.IsList(after) && !slices.ContainsFunc(before.AsValueSlice(), func(subnet cty.Value) bool {
		return slices.ContainsFunc(after.AsValueSlice(), subnet.RawEquals)
	})
}

// changesDomain leaves out an address that only comes to name its domain, as kOps's do from 1.29 on.
func changesDomain(change tfplan.Change, diff tfplan.Diff) bool {
	return diff.Path == "domain" && change.Before.Text("domain") != "" && change.After.Text("domain") != ""
}

// becomesDedicated knows that AWS can only take that back.
func becomesDedicated(_ tfplan.Change, diff tfplan.Diff) bool {
	return diff.Path == "instance_tenancy" && diff.After.RawEquals(cty.StringVal("dedicated"))
}

// losesItsIPv6Range knows that AWS keeps the range of a subnet that assigns addresses from it.
func losesItsIPv6Range(change tfplan.Change, diff tfplan.Diff) bool {
	hasOne := diff.Before.IsKnown() && !attrs.IsZero(diff.Before)
	return diff.Path == "ipv6_cidr_block" && hasOne && change.Before.Text("assign_ipv6_address_on_creation") == "true"
}
