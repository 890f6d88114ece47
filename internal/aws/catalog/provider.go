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
	return slices.Contains(strings.Fields(kind.Replacing), string(diff.Path.Root())) || kind.ReplacesIf != nil && kind.ReplacesIf(change, diff)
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
		return attrs.IsList(before) && attrs.IsList(after) && after.LengthInt() <= before.LengthInt()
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
