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
	"golang.org/x/sync/errgroup"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

const (
	balancersPerPage = 400
	tagsPerCall      = 20
)

var balancerListers = map[string]lister{
	"aws_elb":             byClusterTags((*clients).classicBalancers, (*clients).classicTags),
	"aws_lb":              byClusterTags((*clients).balancers, (*clients).balancerTags),
	"aws_lb_target_group": byClusterTags((*clients).targetGroups, (*clients).balancerTags),
	"aws_lb_listener":     each((*clients).listeners),
}

type tagReader func(*clients, context.Context, []string) (map[string]model.Tags, error)

// byClusterTags reads the tags of everything in the region, as these APIs cannot filter.
func byClusterTags(listAll func(*clients, context.Context) ([]model.Object, error), readTags tagReader) lister {
	return lister{batch: math.MaxInt32, list: func(c *clients, ctx context.Context, scopes []model.Scope) ([]model.Object, error) {
		all, err := listAll(c, ctx)
		if err != nil {
			return nil, err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(4)
		for batch := range slices.Chunk(all, tagsPerCall) {
			group.Go(func() error { return addTags(ctx, c, batch, readTags) })
		}
		err = group.Wait()

		var objects []model.Object
		for _, scope := range scopes {
			for _, object := range ofCluster(slices.Clone(all), scope.Parent) {
				object.Scope = scope
				objects = append(objects, object)
			}
		}
		return objects, err
	}}
}

func addTags(ctx context.Context, c *clients, batch []model.Object, readTags tagReader) error {
	tags, err := readTags(c, ctx, mapped(batch, func(o model.Object) string { return o.ID }))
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

func (c *clients) classicBalancers(ctx context.Context) ([]model.Object, error) {
	balancers, err := collect(ctx, elb.NewDescribeLoadBalancersPaginator(c.elb, &elb.DescribeLoadBalancersInput{PageSize: aws.Int32(balancersPerPage)}),
		func(page *elb.DescribeLoadBalancersOutput) []elbtypes.LoadBalancerDescription {
			return page.LoadBalancerDescriptions
		})
	return mapped(balancers, func(b elbtypes.LoadBalancerDescription) model.Object {
		return model.Object{ID: text(b.LoadBalancerName), Created: aws.ToTime(b.CreatedTime), Attributes: model.Attributes{"name": text(b.LoadBalancerName)}}
	}), err
}

func (c *clients) classicTags(ctx context.Context, names []string) (map[string]model.Tags, error) {
	answer, err := c.elb.DescribeTags(ctx, &elb.DescribeTagsInput{LoadBalancerNames: names})
	if err != nil {
		return nil, err
	}
	tags := map[string]model.Tags{}
	for _, described := range answer.TagDescriptions {
		tags[text(described.LoadBalancerName)] = tagsOf(described.Tags, func(t elbtypes.Tag) (*string, *string) { return t.Key, t.Value })
	}
	return tags, nil
}

func (c *clients) balancers(ctx context.Context) ([]model.Object, error) {
	balancers, err := collect(ctx, elbv2.NewDescribeLoadBalancersPaginator(c.elbv2, &elbv2.DescribeLoadBalancersInput{PageSize: aws.Int32(balancersPerPage)}),
		func(page *elbv2.DescribeLoadBalancersOutput) []types.LoadBalancer { return page.LoadBalancers })
	return mapped(balancers, func(b types.LoadBalancer) model.Object {
		object := byARN(b.LoadBalancerArn, model.Attributes{"name": text(b.LoadBalancerName)})
		object.Created = aws.ToTime(b.CreatedTime)
		return object
	}), err
}

func (c *clients) targetGroups(ctx context.Context) ([]model.Object, error) {
	groups, err := collect(ctx, elbv2.NewDescribeTargetGroupsPaginator(c.elbv2, &elbv2.DescribeTargetGroupsInput{PageSize: aws.Int32(balancersPerPage)}),
		func(page *elbv2.DescribeTargetGroupsOutput) []types.TargetGroup { return page.TargetGroups })
	return mapped(groups, func(g types.TargetGroup) model.Object {
		object := byARN(g.TargetGroupArn, model.Attributes{"name": text(g.TargetGroupName), "vpc_id": text(g.VpcId)})
		for _, balancer := range g.LoadBalancerArns {
			object.Attachment = balancer
		}
		return object
	}), err
}

func (c *clients) balancerTags(ctx context.Context, arns []string) (map[string]model.Tags, error) {
	answer, err := c.elbv2.DescribeTags(ctx, &elbv2.DescribeTagsInput{ResourceArns: arns})
	if err != nil {
		return nil, err
	}
	tags := map[string]model.Tags{}
	for _, described := range answer.TagDescriptions {
		tags[text(described.ResourceArn)] = tagsOf(described.Tags, func(t types.Tag) (*string, *string) { return t.Key, t.Value })
	}
	return tags, nil
}

func (c *clients) listeners(ctx context.Context, scope model.Scope) ([]model.Object, error) {
	listeners, err := collect(ctx, elbv2.NewDescribeListenersPaginator(c.elbv2, &elbv2.DescribeListenersInput{LoadBalancerArn: &scope.Parent}),
		func(page *elbv2.DescribeListenersOutput) []types.Listener { return page.Listeners })
	return mapped(listeners, func(l types.Listener) model.Object {
		return byARN(l.ListenerArn, model.Attributes{"port": text(l.Port)})
	}), unless(err, "LoadBalancerNotFound")
}

func byARN(arn *string, attributes model.Attributes) model.Object {
	attributes["arn"] = text(arn)
	return model.Object{ID: text(arn), Attributes: attributes}
}
