package cluster

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/shell"
)

// Controller is the add-on that admits new nodes.
const Controller = "kops-controller"

// IsAppliedAgain reports whether kOps applies an add-on that it has installed before. It goes by the channel's hash alone.
func (p Pair) IsAppliedAgain(folder string) bool {
	before, wasListed := p.Before.Channel.Content[folder]
	after, isListed := p.After.Channel.Content[folder]
	return wasListed && isListed && before.Hash != after.Hash
}

// RolledBy returns the roles whose nodes kOps marks for replacement as it applies an add-on's new manifest, and those
// nodes in words. Where an add-on asks for the control plane, kOps marks none: it looks for a label that it no longer sets.
func (p Pair) RolledBy(folder string) (roles []GroupRole, nodes string) {
	if !p.IsAppliedAgain(folder) {
		return nil, ""
	}
	switch p.After.Channel.Content[folder].Rolls {
	case "all":
		return []GroupRole{ControlPlane, APIServer, Worker}, "every node"
	case "worker", "workers":
		return []GroupRole{Worker}, "every worker"
	default:
		return nil, ""
	}
}

// ControllerNeedsARestart reports whether kops-controller changes, and no roll replaces its pods. They read their
// configuration once, and their DaemonSet replaces none by itself.
func (p Pair) ControllerNeedsARestart() bool {
	addon := p.After.Addon(Controller)
	if addon == nil || !p.IsAppliedAgain(addon.Folder) {
		return false
	}
	due := p.groupsToRoll()
	return slices.ContainsFunc(p.After.WithRole(ControlPlane), func(g *Group) bool { return !slices.Contains(due, g) })
}

// Surviving is how many of a group's instances outlast the apply.
func Surviving(before, after *Group) int {
	if before.Scaling == nil || after.Scaling == nil || after.Scaling.Fresh {
		return 0
	}
	return min(before.Scaling.Instances(), after.Scaling.Instances())
}

// keepsInstances reports whether a group may have an instance from before the apply.
func (p Pair) keepsInstances(after *Group) bool {
	switch before := p.Before.Group(after.Name); {
	case before == nil:
		return false
	case after.Karpenter || Surviving(before, after) > 0:
		return true
	case before.Scaling == nil || after.Scaling == nil || after.Scaling.Fresh || after.Scaling.Max == Known(0):
		return false
	case before.Nodes.IsKnown:
		return len(before.Nodes.Value) > 0 || before.Scaling.HasWarmPool
	default:
		return true // an autoscaler may have raised it from none
	}
}

// groupsToRoll returns those whose nodes kOps will want to replace.
func (p Pair) groupsToRoll() []*Group {
	var marked []GroupRole
	for _, addon := range p.After.Addons {
		roles, _ := p.RolledBy(addon.Folder)
		marked = append(marked, roles...)
	}
	return list.Where(p.After.Groups, func(g *Group) bool {
		return (g.Outdates || slices.Contains(marked, g.Role)) && p.keepsInstances(g)
	})
}

// RollingUpdate returns the one command for a cluster, or none, less the groups that wait for a later stage.
// It names groups only where others need no update.
func (p Pair) RollingUpdate(held ...string) []shell.Command {
	due := list.Where(p.groupsToRoll(), func(g *Group) bool { return !slices.Contains(held, g.Name) })
	switch len(due) {
	case 0:
		return nil
	case len(list.Where(p.After.Groups, p.keepsInstances)):
		return []shell.Command{shell.RollingUpdate(p.After.Name)}
	default:
		return []shell.Command{shell.RollingUpdate(p.After.Name, NamesOf(due)...)}
	}
}

// RollsWorkersWithoutAddresses reports whether a roll would replace workers by ones that cannot find the API.
func (p Pair) RollsWorkersWithoutAddresses() bool {
	return p.After.AwaitsAddresses() && slices.ContainsFunc(p.groupsToRoll(), p.After.LacksAPIAddresses)
}
