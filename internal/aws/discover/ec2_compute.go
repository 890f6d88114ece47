package discover

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
)

var computeListers = map[string]lister{
	etcd.VolumeType:       inOrOwnedByCluster((*clients).volumes),
	catalog.VolumeByID:    filteredBy("volume-id", nameOf, (*clients).volumes),
	"aws_key_pair":        filteredBy("key-name", nameOf, (*clients).keyPairs),
	"aws_launch_template": filteredBy("launch-template-name", nameOf, (*clients).launchTemplates),
}

func (c *clients) volumes(ctx context.Context, filters []types.Filter) ([]cloud.Object, error) {
	volumes, err := collect(ctx, ec2.NewDescribeVolumesPaginator(c.ec2, &ec2.DescribeVolumesInput{Filters: filters}),
		func(page *ec2.DescribeVolumesOutput) []types.Volume { return page.Volumes })
	volumes = slices.DeleteFunc(volumes, func(v types.Volume) bool {
		return v.State == types.VolumeStateDeleting || v.State == types.VolumeStateDeleted
	})
	return mapped(volumes, func(v types.Volume) cloud.Object {
		if !catalog.HasProvisionedIOPS(string(v.VolumeType)) {
			v.Iops = nil // what AWS reports follows from the size, and is no setting
		}
		object := ec2Object(v.VolumeId, v.Tags, texts{
			"availability_zone": text(v.AvailabilityZone), "encrypted": text(v.Encrypted), "kms_key_id": text(v.KmsKeyId),
			"size": text(v.Size), "type": string(v.VolumeType), "iops": text(v.Iops), "throughput": text(v.Throughput),
		})
		object.Created, object.Attachment = aws.ToTime(v.CreateTime), cloud.Detached
		for _, attachment := range v.Attachments {
			object.Attachment = text(attachment.InstanceId)
		}
		return object
	}), err
}

func (c *clients) keyPairs(ctx context.Context, filters []types.Filter) ([]cloud.Object, error) {
	answer, err := c.ec2.DescribeKeyPairs(ctx, &ec2.DescribeKeyPairsInput{Filters: filters, IncludePublicKey: aws.Bool(true)})
	if err != nil {
		return nil, err
	}
	return mapped(answer.KeyPairs, func(k types.KeyPairInfo) cloud.Object {
		return ec2Object(k.KeyName, k.Tags, texts{"public_key": text(k.PublicKey)})
	}), nil
}

func (c *clients) launchTemplates(ctx context.Context, filters []types.Filter) ([]cloud.Object, error) {
	input := &ec2.DescribeLaunchTemplatesInput{Filters: filters, MaxResults: aws.Int32(filterValues)} // a page holds a whole batch
	templates, err := collect(ctx, ec2.NewDescribeLaunchTemplatesPaginator(c.ec2, input),
		func(page *ec2.DescribeLaunchTemplatesOutput) []types.LaunchTemplate { return page.LaunchTemplates })
	return mapped(templates, func(t types.LaunchTemplate) cloud.Object {
		object := ec2Object(t.LaunchTemplateId, t.Tags, texts{
			"name":                       text(t.LaunchTemplateName),
			catalog.LatestVersionNumber:  text(t.LatestVersionNumber),
			catalog.DefaultVersionNumber: text(t.DefaultVersionNumber),
		})
		object.Scope.Name = text(t.LaunchTemplateName)
		return object
	}), err
}
