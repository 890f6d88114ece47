package discover

import (
	"context"
	"encoding/base64"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// machineListers list what instances are made of.
var machineListers = map[string]lister{
	catalog.MachineImages:     filteredBy("image-id", nameOf, (*clients).images),
	catalog.InstanceTypes:     filteredBy("instance-type", nameOf, (*clients).instanceTypes),
	catalog.TemplateUserData:  each((*clients).userData),
	catalog.DetachedInstances: each((*clients).detachedInstances),
}

// images includes the deprecated ones, which still launch.
func (c *clients) images(ctx context.Context, filters []types.Filter) ([]cloud.Object, error) {
	input := &ec2.DescribeImagesInput{Filters: filters, IncludeDeprecated: aws.Bool(true)}
	images, err := collect(ctx, ec2.NewDescribeImagesPaginator(c.ec2, input),
		func(page *ec2.DescribeImagesOutput) []types.Image { return page.Images })
	// AWS goes on listing an image for a while after it was deregistered.
	images = slices.DeleteFunc(images, func(image types.Image) bool {
		return image.State == types.ImageStateDeregistered || image.State == types.ImageStateDisabled
	})
	return mapped(images, func(image types.Image) cloud.Object {
		attributes := texts{"name": text(image.Name), "architecture": string(image.Architecture), "root_device": text(image.RootDeviceName)}
		for _, disk := range image.BlockDeviceMappings {
			if disk.Ebs != nil && text(disk.DeviceName) == text(image.RootDeviceName) {
				attributes["root_size"] = strconv.Itoa(int(aws.ToInt32(disk.Ebs.VolumeSize)))
			}
		}
		return named(image.ImageId, attributes)
	}), err
}

// instanceTypes fails as a whole without the zones: a type that has none is one that cannot be launched.
func (c *clients) instanceTypes(ctx context.Context, filters []types.Filter) ([]cloud.Object, error) {
	zones, err := c.offeringZones(ctx, filters)
	if err != nil {
		return nil, err
	}
	input := &ec2.DescribeInstanceTypesInput{Filters: filters}
	known, err := collect(ctx, ec2.NewDescribeInstanceTypesPaginator(c.ec2, input),
		func(page *ec2.DescribeInstanceTypesOutput) []types.InstanceTypeInfo { return page.InstanceTypes })
	return mapped(known, func(info types.InstanceTypeInfo) cloud.Object {
		object := named(aws.String(string(info.InstanceType)), nil)
		object.Attributes["architectures"] = attrs.ListOf(architecturesOf(info)...)
		object.Attributes["zones"] = attrs.ListOf(zones[info.InstanceType]...)
		return object
	}), err
}

// architecturesOf needs no translation: EC2 has the same words for those of a type and of an image.
func architecturesOf(info types.InstanceTypeInfo) []string {
	if info.ProcessorInfo == nil {
		return nil
	}
	return mapped(info.ProcessorInfo.SupportedArchitectures, func(a types.ArchitectureType) string { return string(a) })
}

func (c *clients) offeringZones(ctx context.Context, filters []types.Filter) (map[types.InstanceType][]string, error) {
	input := &ec2.DescribeInstanceTypeOfferingsInput{Filters: filters, LocationType: types.LocationTypeAvailabilityZone}
	offerings, err := collect(ctx, ec2.NewDescribeInstanceTypeOfferingsPaginator(c.ec2, input),
		func(page *ec2.DescribeInstanceTypeOfferingsOutput) []types.InstanceTypeOffering {
			return page.InstanceTypeOfferings
		})
	zones := map[types.InstanceType][]string{}
	for _, offering := range offerings {
		zones[offering.InstanceType] = append(zones[offering.InstanceType], text(offering.Location))
	}
	return zones, err
}

// userData asks for one version at a time: a call takes only one template, and fails on any version that is gone.
func (c *clients) userData(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	input := &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: &scope.Parent, Versions: []string{scope.Name}}
	versions, err := collect(ctx, ec2.NewDescribeLaunchTemplateVersionsPaginator(c.ec2, input),
		func(page *ec2.DescribeLaunchTemplateVersionsOutput) []types.LaunchTemplateVersion {
			return page.LaunchTemplateVersions
		})
	if err != nil {
		return nil, unless(err, "InvalidLaunchTemplateId.NotFound", "InvalidLaunchTemplateId.VersionNotFound")
	}
	var objects []cloud.Object
	for _, version := range versions {
		if version.LaunchTemplateData == nil {
			continue
		}
		decoded, err := base64.StdEncoding.DecodeString(text(version.LaunchTemplateData.UserData))
		if err != nil {
			return nil, err
		}
		objects = append(objects, described(scope, texts{"user_data": string(decoded)}))
	}
	return objects, nil
}

// detachedTag has the name of the group from which a rolling update has taken an instance, to replace it.
const detachedTag = "kops.k8s.io/detached-from-asg"

// detachedInstances are those that a rolling update has left behind as it stopped.
func (c *clients) detachedInstances(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	input := &ec2.DescribeInstancesInput{Filters: []types.Filter{
		{Name: aws.String("tag:" + attrs.ClusterTag), Values: []string{scope.Parent}},
		{Name: aws.String("tag-key"), Values: []string{detachedTag}},
		{Name: aws.String("instance-state-name"), Values: []string{"pending", "running", "stopping", "stopped"}},
	}}
	reservations, err := collect(ctx, ec2.NewDescribeInstancesPaginator(c.ec2, input),
		func(page *ec2.DescribeInstancesOutput) []types.Reservation { return page.Reservations })
	var objects []cloud.Object
	for _, reservation := range reservations {
		for _, instance := range reservation.Instances {
			tags := tagsOf(instance.Tags, func(t types.Tag) (*string, *string) { return t.Key, t.Value })
			objects = append(objects, named(instance.InstanceId, texts{"group": tags[detachedTag]}))
		}
	}
	return objects, err
}
