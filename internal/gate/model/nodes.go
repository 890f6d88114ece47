package model

import (
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
)

// nodes returns what AWS says that a group runs. present is the boot script of the group's template.
func (s *side) nodes(scaling *resource, present kopsfile.File[kopsfile.BootScript], template target) cluster.Value[[]cluster.Node] {
	instances, wasRead := s.facts.Instances[scaling.text("name")]
	if s.isAfter || !wasRead {
		return cluster.Value[[]cluster.Node]{}
	}
	var presentUserData string
	if template.state == cluster.Found {
		presentUserData = userData(template.resource).Value
	}
	var nodes []cluster.Node
	for _, instance := range instances {
		nodes = append(nodes, cluster.Node{
			IsOutdated:       instance.IsOutdated,
			HasPresentConfig: hasPresentConfig(instance, presentUserData, present),
		})
	}
	return cluster.Known(nodes)
}

// hasPresentConfig goes by the user data that the instance was launched with. A new template version alone, as for
// another instance type, leaves the node configuration as it was.
func hasPresentConfig(instance cloud.Instance, presentUserData string, present kopsfile.File[kopsfile.BootScript]) cluster.Value[bool] {
	if instance.UserData == "" {
		return cluster.Value[bool]{Value: !instance.IsOutdated, IsKnown: !instance.IsOutdated}
	}
	if instance.UserData == presentUserData {
		return cluster.Known(true)
	}
	launched := kopsfile.Of(instance.UserData, kopsfile.ReadBootScript)
	if launched.State != kopsfile.Read || present.State != kopsfile.Read {
		return cluster.Value[bool]{}
	}
	return cluster.Known(configNamedBy(launched.Content) == configNamedBy(present.Content))
}

// configNamedBy takes the version of Kubernetes for a script of kOps 1.21, which names no hash.
func configNamedBy(script kopsfile.BootScript) string {
	if script.NodeConfig != nil {
		return script.NodeConfig.Kubernetes
	}
	return script.ConfigHash
}
