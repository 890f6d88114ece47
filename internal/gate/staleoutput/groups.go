package staleoutput

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

func lackingOfGroups(s spec, c *cluster.Cluster) []string {
	if len(c.WithRole(cluster.ControlPlane)) == 0 {
		return nil // the output's groups are not in sight
	}
	var phrases []string
	for _, document := range s.groups {
		name, set := nameOf(document), document.At("spec")
		group := c.Group(name)
		if group == nil {
			phrases = append(phrases, "the instance group "+name+" is only in the file")
			continue
		}
		m := matcherOf(document, c)
		for _, phrase := range slices.Concat(lackingOfMachines(set, group), m.lackingOfNodes(set, group, c)) {
			phrases = append(phrases, name+": "+phrase)
		}
	}
	return phrases
}

// droppedGroups names the output's groups that the files lack. That is only sure of a file which is the whole spec,
// with the cluster and its control plane: other groups may be kept anywhere.
func droppedGroups(s spec, all []spec, c *cluster.Cluster) []string {
	has := func(s spec, group *cluster.Group) bool {
		return slices.ContainsFunc(s.groups, func(document *settings.Tree) bool { return nameOf(document) == group.Name })
	}
	controlPlane := c.WithRole(cluster.ControlPlane)
	isWhole := len(s.clusters) > 0 && slices.ContainsFunc(controlPlane, func(g *cluster.Group) bool { return has(s, g) })
	if !isWhole || slices.ContainsFunc(all, func(other spec) bool { return other.mayHideGroups }) {
		return nil
	}
	var names []string
	for _, group := range c.Groups {
		if !slices.ContainsFunc(all, func(other spec) bool { return has(other, group) }) {
			names = append(names, group.Name)
		}
	}
	return names
}

var roles = map[string]cluster.GroupRole{
	"master": cluster.ControlPlane, "controlplane": cluster.ControlPlane, "control-plane": cluster.ControlPlane,
	"apiserver": cluster.APIServer, "node": cluster.Worker, "bastion": cluster.Bastion,
}

// lackingOfMachines compares what the autoscaling group and its template tell.
func lackingOfMachines(set *settings.Tree, group *cluster.Group) []string {
	scaling, template := group.Scaling, group.Template.To
	if scaling == nil || template == nil {
		return nil
	}
	var phrases []string
	compare := func(path, inFile, inOutput string) {
		if inFile != "" && inOutput != "" && inFile != inOutput {
			phrases = append(phrases, contrast(path+" is", inFile, inOutput))
		}
	}
	compare("role", string(roles[strings.ToLower(set.At("role").Text())]), string(group.Role))
	compare("minSize", number(set.At("minSize")), size(scaling.Min))
	compare("maxSize", number(set.At("maxSize")), size(scaling.Max))
	if image := set.At("image").Text(); isImageID(image) && isImageID(template.Image.ID) {
		compare("image", image, template.Image.ID)
	}

	var types []string
	for _, instanceType := range scaling.Types {
		types = append(types, instanceType.Name)
	}
	firstType, _, _ := strings.Cut(set.At("machineType").Text(), ",")
	compare("machineType", names(firstType), template.Type.Name)
	if mixed := set.At("mixedInstancesPolicy", "instances").Texts(); len(types) > 0 {
		compare("mixedInstancesPolicy.instances", names(mixed...), names(types...))
	} else if len(mixed) > 0 {
		compare("mixedInstancesPolicy.instances", names(mixed...), "unset")
	}
	if set.At("maxPrice").Text() != "" && set.At("mixedInstancesPolicy") == nil && !template.Spot {
		phrases = append(phrases, "maxPrice is only in the file")
	}

	// A subnet that is shared, or has no tags, does not have the spec's name in the output.
	isNameless := func(subnet cluster.Ref[cluster.Subnet]) bool {
		return subnet.To == nil || subnet.Name == subnet.Address.Name
	}
	if !slices.ContainsFunc(scaling.Subnets, isNameless) {
		compare("subnets", names(set.At("subnets").Texts()...), names(scaling.Subnets.Names()...))
	}
	return phrases
}

// lackingOfNodes compares what the node configuration and the tags tell.
func (m matcher) lackingOfNodes(set *settings.Tree, group *cluster.Group, c *cluster.Cluster) []string {
	output := map[string]*settings.Tree{}
	if group.Config.State == kopsfile.Read {
		told := c.Settings(group)
		output = map[string]*settings.Tree{
			"kubelet": told.At("kubelet"), "containerd": told.At("containerd"),
			"nodeLabels": told.At("kubelet", "nodeLabels"), "taints": told.At("kubelet", "taints"),
			"sysctlParameters": told.At("sysctlParameters"), "updatePolicy": told.At("UpdatePolicy"),
		}
	}
	if group.Scaling != nil && group.Scaling.Tags.IsKnown {
		tags := map[string]*settings.Tree{}
		for key, value := range group.Scaling.Tags.Value {
			tags[key] = settings.Scalar(value)
		}
		output["cloudLabels"] = settings.Mapping(tags)
	}

	told := map[string]*settings.Tree{}
	for key := range output {
		told[key] = set.At(key)
	}
	return m.lacking(settings.Mapping(told), settings.Mapping(output))
}

func isImageID(image string) bool {
	return strings.HasPrefix(image, "ami-") && settings.IsName(image)
}

// names lists texts that may be shown. It is empty unless each is a plain name.
func names(texts ...string) string {
	if slices.ContainsFunc(texts, func(text string) bool { return !settings.IsName(text) }) {
		return ""
	}
	return words.List(words.Union(texts), len(texts))
}

func number(value *settings.Tree) string {
	n, err := strconv.Atoi(value.Text())
	return size(cluster.Value[int]{Value: n, IsKnown: err == nil})
}

func size(value cluster.Value[int]) string {
	if !value.IsKnown {
		return ""
	}
	return strconv.Itoa(value.Value)
}
