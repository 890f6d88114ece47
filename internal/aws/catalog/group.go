package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// GroupType is the resource type of an instance group.
const GroupType = "aws_autoscaling_group"

const mixedTemplate = "mixed_instances_policy[0].launch_template[0].launch_template_specification[0]"

// The two places where a group may name its launch template's version.
const (
	TemplateVersion      addrs.Path = "launch_template[0].version"
	MixedTemplateVersion addrs.Path = mixedTemplate + ".version"
)

func latestVersion(path addrs.Path) Harmless {
	latest := cty.StringVal("$Latest")
	return Harmless{
		Path: path, Reason: "kOps's direct mode says $Latest, and its Terraform output the version's number",
		Holds: func(live, wanted cty.Value) bool {
			return live.RawEquals(latest) && !wanted.RawEquals(latest) && !wanted.IsNull()
		},
	}
}

var group = &Kind{
	Type: GroupType, Identity: "name", ImportID: "NAME",
	Replacing:     "name name_prefix initial_lifecycle_hook",
	KeptUnset:     "desired_capacity load_balancers target_group_arns vpc_zone_identifier availability_zones health_check_type default_cooldown",
	NamedBy:       "name",
	Find:          findByName("name"),
	AlwaysListed:  true,
	Survey:        ClusterGroups,
	Leftover:      undeclaredGroup,
	InstanceGroup: func(group attrs.Attributes) string { return groupName(GroupTags(group), group.Text("name")) },
	Phrases: map[addrs.Path]Phrase{
		"launch_template":        says(""), // it follows from its template
		"mixed_instances_policy": says("its mix of instances changes"),
		"warm_pool":              says("its warm pool changes"),
	},
	Defaults: map[string]cty.Value{
		"wait_for_capacity_timeout":        cty.StringVal("10m"),
		"force_delete":                     cty.False,
		"force_delete_warm_pool":           cty.False,
		"ignore_failed_scaling_activities": cty.False,
	},
	Harmless: []Harmless{
		latestVersion(TemplateVersion),
		latestVersion(MixedTemplateVersion),
		providerDefault("health_check_grace_period", 300, "kOps sets no grace period, and the provider's default is not AWS's"),
	},
	SetBlocks: []addrs.Path{"tag", "initial_lifecycle_hook", "traffic_source"},
	Traffic:   []addrs.Path{"load_balancers", "target_group_arns", "traffic_source"},
	Shown: strings.Fields(`min_size max_size desired_capacity launch_template launch_configuration
			mixed_instances_policy vpc_zone_identifier availability_zones load_balancers
			target_group_arns traffic_source health_check_type health_check_grace_period
			default_cooldown default_instance_warmup capacity_rebalance max_instance_lifetime
			protect_from_scale_in suspended_processes termination_policies enabled_metrics
			metrics_granularity warm_pool instance_refresh instance_maintenance_policy
			service_linked_role_arn tag wait_for_capacity_timeout force_delete
			force_delete_warm_pool ignore_failed_scaling_activities`),
	Lists: of("autoscaling", "DescribeAutoScalingGroups"),
	Reads: of("autoscaling", "DescribeWarmPool"),
}

// GroupTags returns the tags of an autoscaling group, which has them as blocks.
func GroupTags(group attrs.Attributes) attrs.Tags {
	tags := attrs.Tags{}
	for _, tag := range attrs.Blocks(group.Get("tag")) {
		tags[tag.Text("key")] = tag.Text("value")
	}
	return tags
}

// TemplateID returns the ID of the launch template that an autoscaling group uses, if it is known.
func TemplateID(group attrs.Attributes) string {
	plain, _ := attrs.AsText(addrs.Path("launch_template[0].id").In(group))
	mixed, _ := attrs.AsText(addrs.Path(mixedTemplate + ".launch_template_id").In(group))
	return cmp.Or(plain, mixed)
}

// SwapsTemplate reports whether an update points a group at another launch template, wherever it names one.
func SwapsTemplate(change tfplan.Change) bool {
	return slices.ContainsFunc(change.Diffs, func(diff tfplan.Diff) bool {
		namesTemplate := diff.Path.Root() == "launch_template" || diff.Path.Root() == "mixed_instances_policy"
		return namesTemplate && !slices.Equal(templatesOf(change.Before), templatesOf(change.After))
	})
}

// templatesOf returns the ID of a group's template, and of each that one of its instance types has in its place.
func templatesOf(group attrs.Attributes) []string {
	ids := []string{TemplateID(group)}
	for _, override := range attrs.Blocks(addrs.Path("mixed_instances_policy[0].launch_template[0].override").In(group)) {
		for _, own := range attrs.Blocks(override.Get("launch_template_specification")) {
			ids = append(ids, own.Text("launch_template_id"))
		}
	}
	return ids
}

// groupName takes kOps's NAME.CLUSTER or NAME.masters.CLUSTER where the tag is missing.
func groupName(tags attrs.Tags, fullName string) string {
	if tags[attrs.ClusterTag] == "" {
		return ""
	}
	return cmp.Or(tags[attrs.GroupTag], strings.TrimSuffix(strings.TrimSuffix(fullName, "."+tags[attrs.ClusterTag]), ".masters"))
}

func groupOfHook(hook attrs.Attributes) string {
	if name, isNamedAfterIt := strings.CutSuffix(hook.Text("name"), TerminationHookSuffix); isNamedAfterIt {
		return name
	}
	name, _, _ := strings.Cut(hook.Text("autoscaling_group_name"), ".")
	return name
}

// TerminationHookSuffix ends the names of the hooks that kOps makes for the node termination handler.
const TerminationHookSuffix = "-NTHLifecycleHook"

func undeclaredGroup(object, _ cloud.Object) (reason string, warning *diag.Finding) {
	name := groupName(object.Tags, object.ID)
	return "an instance group that the configuration does not declare",
		diag.Warnf(diag.CodeUnmanaged, "Instance group %s (%s) runs in this cluster, and Terraform does not know it.", name, object.ID).
			Fixf("Delete it. Or, if it is in the cluster spec, generate the configuration again and adopt it:").Run(shell.Ours("import"))
}
