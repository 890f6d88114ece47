package facts

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// resource is a resource as the configuration has it, or as one side of a plan does.
type resource struct {
	address  addrs.Address
	provider string
	isTagged bool // with the cluster's tag
	isEtcd   bool
	valueAt  catalog.Values
	// referencesAt returns the resources that the configuration names at a path, even those with no ID yet.
	referencesAt func(addrs.Path) []addrs.Address
}

func (r resource) text(path addrs.Path) string {
	text, _ := attrs.AsText(r.valueAt(path))
	return text
}

// matters reports whether resources of a type can decide what is asked.
func matters(resourceType string) bool {
	return len(catalog.UsesOf(resourceType)) > 0 || resourceType == policyType
}

func declaredResources(w workspace.Workspace) []resource {
	var resources []resource
	for _, declared := range w.Config.Resources {
		if matters(declared.Address.Type) {
			resources = append(resources, asDeclared(w, declared))
		}
	}
	return resources
}

func asDeclared(w workspace.Workspace, declared tfconfig.Declared) resource {
	evaluator := w.Config.Static()
	return resource{
		address:  declared.Address,
		provider: declared.Provider,
		isTagged: declared.Kops,
		isEtcd:   w.Etcd.IsDisk(declared.Address, declared.Tags),
		valueAt: func(path addrs.Path) cty.Value {
			value, _ := evaluator.Value(declared.Address, path) // what is unknown here, the plan will tell
			return value
		},
		referencesAt: func(path addrs.Path) []addrs.Address { return evaluator.References(declared.Address, path) },
	}
}

// plannedResources returns each resource as it is before the apply, and as it is after.
func plannedResources(w workspace.Workspace, plan *tfplan.Plan) []resource {
	declared := map[addrs.Address]resource{}
	for _, found := range declaredResources(w) {
		declared[found.address] = found
	}
	clusters := w.Config.Clusters()

	var resources []resource
	for _, change := range plan.Changes {
		if !matters(change.Address.Type) {
			continue
		}
		cluster := cmp.Or(clusterOf(change.Before), clusterOf(change.After))
		planned, isDeclared := declared[change.Address]
		if !isDeclared {
			planned = undeclared(change.Address, cluster, clusters)
		}
		planned.isTagged = planned.isTagged || cluster != ""
		planned.isEtcd = w.Etcd.IsChanged(change)
		for _, side := range []attrs.Attributes{change.Before, change.After} {
			planned.valueAt = func(path addrs.Path) cty.Value { return path.In(side) }
			resources = append(resources, planned)
		}
	}
	return resources
}

// undeclared has no provider block of its own, and so takes that of its cluster, or else of the first.
func undeclared(address addrs.Address, cluster string, clusters []tfconfig.Cluster) resource {
	found := resource{address: address, referencesAt: func(addrs.Path) []addrs.Address { return nil }}
	own := slices.IndexFunc(clusters, func(c tfconfig.Cluster) bool { return c.Name == cluster })
	if len(clusters) > 0 {
		found.provider = clusters[max(own, 0)].Provider
	}
	return found
}

func clusterOf(attributes attrs.Attributes) string {
	return cmp.Or(attributes.Tags()[attrs.ClusterTag], catalog.GroupTags(attributes)[attrs.ClusterTag])
}
