package cluster

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// kopsWithBareWorkers is the first whose workers call AWS only if a setting makes them. It writes no policy otherwise.
const kopsWithBareWorkers = "1.37.0"

// CallsAWS reports whether a group's nodes may need permissions of kOps's. It is true where that cannot be told.
func (c *Cluster) CallsAWS(g *Group) bool {
	// A stage may leave a group on an older nodeup than the cluster's kOps.
	nodeup := cmp.Or(g.Boot.Content.Nodeup, c.Kops.Content)
	switch {
	case !kopsfile.IsAtLeast(nodeup, kopsWithBareWorkers) || c.Spec.State != kopsfile.Read:
		return true
	case g.Role == Bastion:
		return false
	default:
		return g.Role != Worker || c.makesWorkersCallAWS(g)
	}
}

// makesWorkersCallAWS knows the settings for which kOps gives the workers' role an action.
func (c *Cluster) makesWorkersCallAWS(g *Group) bool {
	spec := c.Spec.Content
	config, _ := g.Runs()
	network := spec.At("networking")
	isIPv6 := strings.Contains(spec.At("nonMasqueradeCIDR").Text(), ":")
	return slices.Contains([]bool{
		spec.At("iam", "allowContainerRegistry").Text() == "true",
		spec.At("containerd", "useECRCredentialsForMirrors").Text() == "true",
		strings.HasPrefix(spec.At("assets", "fileRepository").Text(), "s3://"),
		config.Settings.At("NvidiaGPU", "enabled").Text() == "true",
		config.Settings.At("EnableLifecycleHook").Text() == "true",
		slices.Contains([]string{"amazonvpc", "kindnet", "kuberouter"}, kopsfile.CNI(spec)),
		network.At("cilium", "ipam").Text() == "eni",
		network.At("calico") != nil && network.At("calico", "awsSrcDstCheck").Text() != "DoNothing" && !isIPv6,
		isIPv6,
	}, true)
}

// PoliciesOfNoUse returns the policies that kOps no longer writes, as no node with their role calls AWS any more.
func (p Pair) PoliciesOfNoUse() []addrs.Address {
	var addresses []addrs.Address
	for _, role := range p.Before.Roles {
		policy, isThere := role.OwnPolicy()
		users := p.After.WithIAMRole(role.Address)
		if isThere && len(users) > 0 && !slices.ContainsFunc(users, p.After.CallsAWS) {
			addresses = append(addresses, policy.Address)
		}
	}
	return addresses
}

// WithIAMRole returns the groups whose instances have a role.
func (c *Cluster) WithIAMRole(role addrs.Address) []*Group {
	return slices.DeleteFunc(slices.Clone(c.Groups), func(g *Group) bool { return g.IAMRole().Address != role })
}
