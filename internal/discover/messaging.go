package discover

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

const noSuchRule = "ResourceNotFoundException"

// These ask by exact name. kOps lists by prefix, which also finds a cluster with a longer name.
var messagingListers = map[string]lister{
	"aws_sqs_queue":               each((*clients).queue),
	"aws_cloudwatch_event_rule":   each((*clients).eventRule),
	"aws_cloudwatch_event_target": each((*clients).eventTargets),
}

func (c *clients) queue(ctx context.Context, scope model.Scope) ([]model.Object, error) {
	found, err := c.sqs.GetQueueUrl(ctx, &sqs.GetQueueUrlInput{QueueName: &scope.Name})
	if err != nil {
		return nil, unless(err, "QueueDoesNotExist", "AWS.SimpleQueueService.NonExistentQueue")
	}
	described, err := c.sqs.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{
		QueueUrl: found.QueueUrl, AttributeNames: []types.QueueAttributeName{types.QueueAttributeNameQueueArn},
	})
	if err != nil {
		return nil, err
	}
	// A queue's name has dashes for the cluster's dots, so only its tags tell a.b from a-b.
	tagged, err := c.sqs.ListQueueTags(ctx, &sqs.ListQueueTagsInput{QueueUrl: found.QueueUrl})
	if err != nil {
		return nil, err
	}
	object := named(&scope.Name, model.Attributes{"id": text(found.QueueUrl), "url": text(found.QueueUrl), "arn": described.Attributes["QueueArn"]})
	object.Tags = tagged.Tags
	return []model.Object{object}, nil
}

func (c *clients) eventRule(ctx context.Context, scope model.Scope) ([]model.Object, error) {
	rule, err := c.events.DescribeRule(ctx, &eventbridge.DescribeRuleInput{Name: &scope.Name})
	if err != nil {
		return nil, unless(err, noSuchRule)
	}
	return []model.Object{named(rule.Name, model.Attributes{"arn": text(rule.Arn)})}, nil
}

// eventTargets pages by hand, as the SDK has no paginators for EventBridge.
func (c *clients) eventTargets(ctx context.Context, scope model.Scope) ([]model.Object, error) {
	var objects []model.Object
	input := &eventbridge.ListTargetsByRuleInput{Rule: &scope.Parent}
	for {
		page, err := c.events.ListTargetsByRule(ctx, input)
		if err != nil {
			return nil, unless(err, noSuchRule)
		}
		for _, target := range page.Targets {
			objects = append(objects, model.Object{
				ID: scope.Parent + "/" + text(target.Id), Attributes: model.Attributes{"arn": text(target.Arn), "target_id": text(target.Id)},
			})
		}
		if input.NextToken = page.NextToken; text(page.NextToken) == "" {
			return objects, nil
		}
	}
}
