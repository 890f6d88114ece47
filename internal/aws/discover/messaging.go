package discover

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
)

const noSuchRule = "ResourceNotFoundException"

// These ask by exact name. kOps lists by prefix, which also finds a cluster with a longer name.
var messagingListers = map[string]lister{
	"aws_sqs_queue":               each((*clients).queue),
	"aws_cloudwatch_event_rule":   each((*clients).eventRule),
	"aws_cloudwatch_event_target": each((*clients).eventTargets),
}

func (c *clients) queue(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	found, err := c.sqs.GetQueueUrl(ctx, &sqs.GetQueueUrlInput{QueueName: &scope.Name})
	if err != nil {
		return nil, unless(err, "QueueDoesNotExist", "AWS.SimpleQueueService.NonExistentQueue")
	}
	attributes, err := c.sqs.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{
		QueueUrl:       found.QueueUrl,
		AttributeNames: []types.QueueAttributeName{types.QueueAttributeNameQueueArn, types.QueueAttributeNameMaximumMessageSize},
	})
	if err != nil {
		return nil, err
	}
	// A queue's name has dashes for the cluster's dots, so only its tags tell a.b from a-b.
	tagged, err := c.sqs.ListQueueTags(ctx, &sqs.ListQueueTagsInput{QueueUrl: found.QueueUrl})
	if err != nil {
		return nil, err
	}
	object := named(&scope.Name, texts{"id": text(found.QueueUrl), "url": text(found.QueueUrl), "arn": attributes.Attributes["QueueArn"]})
	if size, err := cty.ParseNumberVal(attributes.Attributes["MaximumMessageSize"]); err == nil {
		object.Attributes["max_message_size"] = size
	}
	object.Tags = tagged.Tags
	return []cloud.Object{object}, nil
}

func (c *clients) eventRule(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	rule, err := c.events.DescribeRule(ctx, &eventbridge.DescribeRuleInput{Name: &scope.Name})
	if err != nil {
		return nil, unless(err, noSuchRule)
	}
	return []cloud.Object{named(rule.Name, texts{"arn": text(rule.Arn)})}, nil
}

// eventTargets pages by hand, as the SDK has no paginators for EventBridge.
func (c *clients) eventTargets(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	var objects []cloud.Object
	input := &eventbridge.ListTargetsByRuleInput{Rule: &scope.Parent}
	for {
		page, err := c.events.ListTargetsByRule(ctx, input)
		if err != nil {
			return nil, unless(err, noSuchRule)
		}
		for _, target := range page.Targets {
			objects = append(objects, described(scope, texts{"rule": scope.Parent, "target_id": text(target.Id), "arn": text(target.Arn)}))
		}
		if input.NextToken = page.NextToken; text(page.NextToken) == "" {
			return objects, nil
		}
	}
}
