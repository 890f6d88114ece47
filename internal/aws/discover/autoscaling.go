package discover

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// namesPerCall is the most that Auto Scaling takes by default.
const namesPerCall = 50

var autoscalingListers = map[string]lister{
	"aws_autoscaling_group":          {batch: namesPerCall, list: (*clients).groupsByName},
	catalog.ClusterGroups:            each((*clients).groupsOfCluster),
	catalog.WarmPools:                each((*clients).warmPool),
	"aws_launch_configuration":       {batch: namesPerCall, list: (*clients).launchConfigurations},
	"aws_autoscaling_lifecycle_hook": each((*clients).lifecycleHooks),
}

func (c *clients) groupsByName(ctx context.Context, scopes []cloud.Scope) ([]cloud.Object, error) {
	return c.groups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: mapped(scopes, nameOf)})
}

func (c *clients) groupsOfCluster(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	tagged := types.Filter{Name: aws.String("tag:" + attrs.ClusterTag), Values: []string{scope.Parent}}
	groups, err := c.groups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{Filters: []types.Filter{tagged}, MaxRecords: aws.Int32(100)})
	return ofCluster(groups, scope.Parent), err
}

func (c *clients) groups(ctx context.Context, input *autoscaling.DescribeAutoScalingGroupsInput) ([]cloud.Object, error) {
	groups, err := collect(ctx, autoscaling.NewDescribeAutoScalingGroupsPaginator(c.autoscaling, input),
		func(page *autoscaling.DescribeAutoScalingGroupsOutput) []types.AutoScalingGroup {
			return page.AutoScalingGroups
		})
	// A group only has a status while it is being deleted.
	groups = slices.DeleteFunc(groups, func(g types.AutoScalingGroup) bool { return text(g.Status) != "" })
	return mapped(groups, func(g types.AutoScalingGroup) cloud.Object {
		object := named(g.AutoScalingGroupName, texts{"arn": text(g.AutoScalingGroupARN), "launch_configuration": text(g.LaunchConfigurationName)})
		object.Tags = tagsOf(g.Tags, func(t types.TagDescription) (*string, *string) { return t.Key, t.Value })
		object.Attributes["health_check_grace_period"] = cty.NumberIntVal(int64(aws.ToInt32(g.HealthCheckGracePeriod)))
		template, versionPath := g.LaunchTemplate, catalog.TemplateVersion
		if mixed := g.MixedInstancesPolicy; mixed != nil && mixed.LaunchTemplate != nil {
			template, versionPath = mixed.LaunchTemplate.LaunchTemplateSpecification, catalog.MixedTemplateVersion
		}
		if template != nil {
			object.Attributes["launch_template"] = cty.StringVal(text(template.LaunchTemplateName))
			object.Attributes[string(versionPath)] = cty.StringVal(text(template.Version))
		}
		object.Launches = cloud.Launches{
			Present:     originOf(g.LaunchConfigurationName, template),
			Running:     runningInstances(g.Instances),
			HasWarmPool: g.WarmPoolConfiguration != nil,
		}
		return object
	}), err
}

func (c *clients) warmPool(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	input := &autoscaling.DescribeWarmPoolInput{AutoScalingGroupName: &scope.Parent}
	instances, err := collect(ctx, autoscaling.NewDescribeWarmPoolPaginator(c.autoscaling, input),
		func(page *autoscaling.DescribeWarmPoolOutput) []types.Instance { return page.Instances })
	return []cloud.Object{{ID: scope.Parent, Launches: cloud.Launches{Running: runningInstances(instances)}}}, err
}

// runningInstances leaves out those that are terminating or terminated. One on standby counts, as it does for kOps.
func runningInstances(instances []types.Instance) map[string]cloud.Origin {
	running := map[string]cloud.Origin{}
	for _, instance := range instances {
		if !strings.Contains(string(instance.LifecycleState), "Terminat") {
			running[text(instance.InstanceId)] = originOf(instance.LaunchConfigurationName, instance.LaunchTemplate)
		}
	}
	return running
}

func originOf(configuration *string, template *types.LaunchTemplateSpecification) cloud.Origin {
	if text(configuration) != "" || template == nil {
		return cloud.Origin{Configuration: text(configuration)}
	}
	return cloud.Origin{
		TemplateID:   text(template.LaunchTemplateId),
		TemplateName: text(template.LaunchTemplateName),
		Version:      text(template.Version),
	}
}

func (c *clients) launchConfigurations(ctx context.Context, scopes []cloud.Scope) ([]cloud.Object, error) {
	input := &autoscaling.DescribeLaunchConfigurationsInput{LaunchConfigurationNames: mapped(scopes, nameOf)}
	configurations, err := collect(ctx, autoscaling.NewDescribeLaunchConfigurationsPaginator(c.autoscaling, input),
		func(page *autoscaling.DescribeLaunchConfigurationsOutput) []types.LaunchConfiguration {
			return page.LaunchConfigurations
		})
	return mapped(configurations, func(l types.LaunchConfiguration) cloud.Object { return named(l.LaunchConfigurationName, nil) }), err
}

func (c *clients) lifecycleHooks(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	answer, err := c.autoscaling.DescribeLifecycleHooks(ctx, &autoscaling.DescribeLifecycleHooksInput{AutoScalingGroupName: &scope.Parent})
	if err != nil && strings.Contains(err.Error(), scope.Parent+" not found") {
		return nil, unless(err, "ValidationError") // the group is gone, which has no code of its own
	} else if err != nil {
		return nil, err
	}
	return mapped(answer.LifecycleHooks, func(h types.LifecycleHook) cloud.Object {
		return described(scope, texts{"autoscaling_group_name": scope.Parent, "name": text(h.LifecycleHookName)})
	}), nil
}

// named is an object whose name is its ID.
func named(name *string, attributes texts) cloud.Object {
	return cloud.Object{ID: text(name), Scope: cloud.Scope{Name: text(name)}, Attributes: attrs.OfStrings(attributes)}
}
