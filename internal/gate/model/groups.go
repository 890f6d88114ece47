package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

const (
	configurationType = "aws_launch_configuration"
	scheduleType      = "aws_autoscaling_schedule"
	mixedTemplate     = "mixed_instances_policy.launch_template"
)

var templateTypes = []string{catalog.TemplateType, configurationType}

// group returns a cluster's with a name, which it adds if there is none.
func group(c *cluster.Cluster, name string, part *resource) *cluster.Group {
	found := c.Group(name)
	if found == nil {
		found = &cluster.Group{Name: name, Role: cluster.Worker}
		c.Groups = append(c.Groups, found)
	}
	if !slices.Contains(found.Addresses, part.Address) {
		found.Addresses = append(found.Addresses, part.Address)
	}
	return found
}

// groupOf names the instance group of a resource. One that loses its tags is still what it was.
func groupOf(r *resource) string {
	return cmp.Or(catalog.InstanceGroup(r.Address.Type, r.Before.Redacted()), catalog.InstanceGroup(r.Address.Type, r.Attributes))
}

func (s *side) readGroups(clusterOf func(*resource) *cluster.Cluster) {
	s.templates = makeAll(s.of(templateTypes...), s.template)
	for _, r := range s.of(catalog.TemplateType) {
		if name := groupOf(r); name != "" {
			g := group(clusterOf(r), name, r)
			g.Role, g.Karpenter = roleOf(r), g.Karpenter || isKarpenters(r.tags())
			s.launchFrom(g, target{state: cluster.Found, resource: r})
		}
	}

	schedules := s.children("autoscaling_group_name", catalog.GroupType, scheduleType)
	hooks := s.children("autoscaling_group_name", catalog.GroupType, catalog.HookType)
	attachments := s.family("autoscaling_group_name", catalog.GroupType, "aws_autoscaling_attachment")
	for _, r := range s.of(catalog.GroupType) {
		if groupOf(r) == "" {
			continue
		}
		g := group(clusterOf(r), groupOf(r), r)
		g.Role, g.Karpenter = roleOf(r), false
		g.Scaling = s.scaling(r, schedules[r], attachments)
		g.Addresses = slices.Concat(g.Addresses, addressesOf(hooks[r]), addressesOf(schedules[r]))

		template := s.templateOf(r)
		s.launchFrom(g, template)
		g.Scaling.IsPinned = s.isPinned(r, template)
		if template.state == cluster.Found && template.resource.family() == configurationType {
			g.Addresses = append(g.Addresses, template.resource.Address)
		}
		g.Nodes = s.nodes(r, g.Boot, template)
		g.Outdates = s.isAfter && !r.isFresh && s.getsNewVersion(r, template)
	}
}

func (s *side) templateOf(scaling *resource) target {
	const mixed = mixedTemplate + ".launch_template_specification."
	paths := []string{"launch_template.id", mixed + "launch_template_id", "launch_configuration", "launch_template.name", mixed + "launch_template_name"}
	template := s.firstTarget(scaling, paths, templateTypes...)
	// kOps gives a template the name of its group, which tells it in a plan that has no configuration.
	if byName := s.lookUp(scaling.text("name"), catalog.TemplateType); template.state == cluster.Unknown && byName.state == cluster.Found {
		return byName
	}
	return template
}

func (s *side) launchFrom(g *cluster.Group, template target) {
	g.Template = refTo(template, s.templates)
	g.Boot = kopsfile.File[kopsfile.BootScript]{State: kopsfile.Opaque}
	if template.state == cluster.Found {
		g.Boot = read(s, template.resource, userData(template.resource), kopsfile.ReadBootScript)
	}
}

// isPinned reports whether a group names another version of its template than the latest.
func (s *side) isPinned(scaling *resource, template target) bool {
	plain, mixed := scaling.value("launch_template.version"), scaling.value(mixedTemplate+".launch_template_specification.version")
	if template.state != cluster.Found || template.resource.family() != catalog.TemplateType {
		return false
	}
	latest := template.resource.value("latest_version")
	switch version := cmp.Or(plain.Value, mixed.Value); {
	case !plain.IsKnown || !mixed.IsKnown || version == "$Latest":
		return false
	case version == "" || version == "$Default":
		isFirst := template.resource.isFresh || latest.Value == "1"
		return !isFirst && !template.resource.is("update_default_version") && template.resource.value("default_version") != latest
	default:
		return latest != cluster.Known(version) && (!template.resource.isFresh || version != "1")
	}
}

func roleOf(r *resource) cluster.GroupRole {
	tags, name := r.tags(), r.text("name")
	maps.Copy(tags, r.earlierTags())
	has := func(role string) bool { return tags["k8s.io/role/"+role] != "" }
	switch {
	case has("control-plane") || has("master") || strings.HasSuffix(name, ".masters."+tags[attrs.ClusterTag]):
		return cluster.ControlPlane
	case has("apiserver"):
		return cluster.APIServer
	case has("bastion"):
		return cluster.Bastion
	default:
		return cluster.Worker
	}
}

// isKarpenters knows the templates that kOps made for Karpenter up to 1.33.
func isKarpenters(tags attrs.Tags) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(tags)), func(key string) bool { return strings.Contains(key, "karpenter.sh/") })
}

// getsNewVersion reports whether a group launches from something else after the apply. kOps compares versions of a
// template, and not their contents.
func (s *side) getsNewVersion(scaling *resource, template target) bool {
	latest := ""
	if template.state == cluster.Found {
		makesVersion := func(diff tfplan.Diff) bool { return catalog.RollsNodes(catalog.TemplateType, diff.Path) }
		if template.resource.isFresh || slices.ContainsFunc(template.resource.Diffs, makesVersion) {
			return true
		}
		latest = template.resource.Before.Text("latest_version")
	}
	number := func(version cty.Value) string {
		if text, isKnown := attrs.AsText(version); isKnown && text != "$Latest" {
			return text
		}
		return latest
	}
	return catalog.SwapsTemplate(scaling.Change) || slices.ContainsFunc(scaling.Diffs, func(diff tfplan.Diff) bool {
		isVersion := diff.Path == catalog.TemplateVersion || diff.Path == catalog.MixedTemplateVersion
		from, to := number(diff.Before), number(diff.After)
		return diff.Path == "launch_configuration" || isVersion && from != "" && to != "" && from != to
	})
}

func (s *side) scaling(r *resource, schedules []*resource, attachments family) *cluster.Scaling {
	suspended := r.texts("suspended_processes").Value
	scaling := &cluster.Scaling{
		Part:        r.part(),
		Sizes:       sizesOf(r),
		Launches:    !slices.Contains(suspended, "Launch"),
		HasWarmPool: len(blocksOf(r, "warm_pool")) > 0,
		Registers:   !slices.Contains(suspended, "AddToLoadBalancer"),
		Tags:        cluster.Value[map[string]string]{Value: map[string]string{}, IsKnown: r.Get("tag").IsWhollyKnown()},
		Subnets:     refsTo(s.targets(r, "vpc_zone_identifier", subnetType), s.subnets),
		Targets:     refsTo(s.attached(r, attachments, "target_group_arns", targetGroupType), s.targetGroups),
		Balancers:   refsTo(s.attached(r, attachments, "load_balancers", classicType), s.balancers),
	}
	for _, tag := range blocksOf(r, "tag") {
		if tag.text("propagate_at_launch") != "false" {
			scaling.Tags.Value[tag.text("key")] = tag.text("value")
		}
	}
	if len(scaling.Subnets) == 0 && (!s.isAfter || !r.Alters("vpc_zone_identifier")) {
		scaling.Zones = r.texts("availability_zones").Value
	}
	for _, name := range r.texts(mixedTemplate + ".override.instance_type").Value {
		scaling.Types = append(scaling.Types, s.instanceType(cluster.Known(name)))
	}
	if len(r.texts(mixedTemplate+".override.instance_requirements.vcpu_count.min").Value) > 0 {
		scaling.Types = append(scaling.Types, cluster.InstanceType{})
	}
	onDemand := r.number("mixed_instances_policy.instances_distribution.on_demand_percentage_above_base_capacity")
	scaling.Spot = onDemand.IsKnown && onDemand.Value < 100
	for _, schedule := range schedules {
		scaling.Schedules = append(scaling.Schedules, cluster.Schedule{Part: schedule.part(), Sizes: sizesOf(schedule)})
	}
	return scaling
}

// sizesOf takes a group or a schedule, which says -1 for a size that it leaves alone.
func sizesOf(r *resource) cluster.Sizes {
	size := func(name string) cluster.Value[int] {
		number := r.number(name)
		number.IsKnown = number.IsKnown && number.Value >= 0
		return number
	}
	return cluster.Sizes{Min: size("min_size"), Max: size("max_size"), Desired: size("desired_capacity")}
}

// attached returns a group's load balancers or target groups, be they in its own list or attached apart.
func (s *side) attached(r *resource, attachments family, attribute, ofType string) []target {
	inline := func(r *resource) []target { return s.targets(r, attribute, ofType) }
	alone := func(r *resource) []target {
		paths := map[string][]string{classicType: {"elb"}, targetGroupType: {"lb_target_group_arn", "alb_target_group_arn"}}[ofType]
		if found := s.firstTarget(r, paths, ofType); found.state != cluster.Unset {
			return []target{found}
		}
		return nil
	}
	key := func(t target) string { return fmt.Sprintf("%p %s", t.resource, t.text) }
	return container[target]{r, attribute, inline, alone, key}.entries(s, attachments.now[r], attachments.before[r]).Value
}
