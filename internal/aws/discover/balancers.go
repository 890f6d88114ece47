package discover

import (
	"context"
	"math"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/parallel"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

const (
	balancersPerPage   = 400
	tagsPerCall        = 20
	concurrentTagCalls = 4
)

var balancerListers = map[string]lister{
	"aws_elb":             byClusterTags((*clients).classicBalancers, (*clients).classicTags),
	"aws_lb":              byClusterTags((*clients).balancers, (*clients).balancerTags),
	"aws_lb_target_group": byClusterTags((*clients).targetGroups, (*clients).balancerTags),
	"aws_lb_listener":     each((*clients).listeners),
}

type tagReader func(*clients, context.Context, []string) (map[string]attrs.Tags, error)

// byClusterTags reads the tags of everything in the region, as these APIs cannot filter.
func byClusterTags(listAll func(*clients, context.Context) ([]cloud.Object, error), readTags tagReader) lister {
	return lister{batch: math.MaxInt32, list: func(c *clients, ctx context.Context, scopes []cloud.Scope) ([]cloud.Object, error) {
		all, err := listAll(c, ctx)
		if err != nil {
			return nil, err
		}
		batches := slices.Collect(slices.Chunk(all, tagsPerCall))
		err = parallel.Each(ctx, concurrentTagCalls, batches, func(ctx context.Context, batch []cloud.Object) error {
			return addTags(ctx, c, batch, readTags)
		})

		var objects []cloud.Object
		for _, scope := range scopes {
			for _, object := range ofCluster(slices.Clone(all), scope.Parent) {
				object.Scope = scope
				objects = append(objects, object)
			}
		}
		return objects, err
	}}
}

func addTags(ctx context.Context, c *clients, batch []cloud.Object, readTags tagReader) error {
	tags, err := readTags(c, ctx, mapped(batch, func(o cloud.Object) string { return o.ID }))
	for i := range batch {
		batch[i].Tags = tags[batch[i].ID]
	}
	if other := unless(err, "LoadBalancerNotFound", "TargetGroupNotFound"); err == nil || other != nil || len(batch) == 1 {
		return other
	}
	// One was deleted since the listing, which fails its whole batch.
	for one := range slices.Chunk(batch, 1) {
		if err := addTags(ctx, c, one, readTags); err != nil {
			return err
		}
	}
	return nil
}

func (c *clients) classicBalancers(ctx context.Context) ([]cloud.Object, error) {
	balancers, err := collect(ctx, elb.NewDescribeLoadBalancersPaginator(c.elb, &elb.DescribeLoadBalancersInput{PageSize: aws.Int32(balancersPerPage)}),
		func(page *elb.DescribeLoadBalancersOutput) []elbtypes.LoadBalancerDescription {
			return page.LoadBalancerDescriptions
		})
	return mapped(balancers, func(b elbtypes.LoadBalancerDescription) cloud.Object {
		return cloud.Object{ID: text(b.LoadBalancerName), Created: aws.ToTime(b.CreatedTime), Attributes: attrs.OfStrings(texts{"name": text(b.LoadBalancerName)})}
	}), err
}

func (c *clients) classicTags(ctx context.Context, names []string) (map[string]attrs.Tags, error) {
	answer, err := c.elb.DescribeTags(ctx, &elb.DescribeTagsInput{LoadBalancerNames: names})
	if err != nil {
		return nil, err
	}
	tags := map[string]attrs.Tags{}
	for _, tagged := range answer.TagDescriptions {
		tags[text(tagged.LoadBalancerName)] = tagsOf(tagged.Tags, func(t elbtypes.Tag) (*string, *string) { return t.Key, t.Value })
	}
	return tags, nil
}

func (c *clients) balancers(ctx context.Context) ([]cloud.Object, error) {
	balancers, err := collect(ctx, elbv2.NewDescribeLoadBalancersPaginator(c.elbv2, &elbv2.DescribeLoadBalancersInput{PageSize: aws.Int32(balancersPerPage)}),
		func(page *elbv2.DescribeLoadBalancersOutput) []types.LoadBalancer { return page.LoadBalancers })
	return mapped(balancers, func(b types.LoadBalancer) cloud.Object {
		object := byARN(b.LoadBalancerArn, texts{"name": text(b.LoadBalancerName)})
		object.Created = aws.ToTime(b.CreatedTime)
		return object
	}), err
}

func (c *clients) targetGroups(ctx context.Context) ([]cloud.Object, error) {
	groups, err := collect(ctx, elbv2.NewDescribeTargetGroupsPaginator(c.elbv2, &elbv2.DescribeTargetGroupsInput{PageSize: aws.Int32(balancersPerPage)}),
		func(page *elbv2.DescribeTargetGroupsOutput) []types.TargetGroup { return page.TargetGroups })
	return mapped(groups, func(g types.TargetGroup) cloud.Object {
		object := byARN(g.TargetGroupArn, texts{"name": text(g.TargetGroupName), "vpc_id": text(g.VpcId)})
		for _, balancer := range g.LoadBalancerArns {
			object.Attachment = balancer
		}
		return object
	}), err
}

func (c *clients) balancerTags(ctx context.Context, arns []string) (map[string]attrs.Tags, error) {
	answer, err := c.elbv2.DescribeTags(ctx, &elbv2.DescribeTagsInput{ResourceArns: arns})
	if err != nil {
		return nil, err
	}
	tags := map[string]attrs.Tags{}
	for _, tagged := range answer.TagDescriptions {
		tags[text(tagged.ResourceArn)] = tagsOf(tagged.Tags, func(t types.Tag) (*string, *string) { return t.Key, t.Value })
	}
	return tags, nil
}

func (c *clients) listeners(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	listeners, err := collect(ctx, elbv2.NewDescribeListenersPaginator(c.elbv2, &elbv2.DescribeListenersInput{LoadBalancerArn: &scope.Parent}),
		func(page *elbv2.DescribeListenersOutput) []types.Listener { return page.Listeners })
	return mapped(listeners, func(l types.Listener) cloud.Object {
		return byARN(l.ListenerArn, texts{"port": text(l.Port), catalog.SoleTargetGroup: soleTargetGroup(l.DefaultActions)})
	}), unless(err, "LoadBalancerNotFound")
}

// soleTargetGroup is empty unless all that the actions do is forward to one target group, with no stickiness.
func soleTargetGroup(actions []types.Action) string {
	if len(actions) != 1 || actions[0].Type != types.ActionTypeEnumForward {
		return ""
	}
	if forward := actions[0].ForwardConfig; forward != nil {
		isSticky := forward.TargetGroupStickinessConfig != nil && aws.ToBool(forward.TargetGroupStickinessConfig.Enabled)
		if isSticky || len(forward.TargetGroups) > 1 {
			return ""
		}
	}
	return text(actions[0].TargetGroupArn)
}

func byARN(arn *string, attributes texts) cloud.Object {
	attributes["arn"] = text(arn)
	return cloud.Object{ID: text(arn), Attributes: attrs.OfStrings(attributes)}
}
