package discover

import (
	"context"
	"math"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

const noSuchZone = "NoSuchHostedZone"

var dnsListers = map[string]lister{
	// One batch, so that the calls go one after another: Route 53 allows an account five a second.
	"aws_route53_record":           global(lister{batch: math.MaxInt32, list: (*clients).records}),
	"aws_route53_zone_association": global(each((*clients).zoneAssociations)),
}

func (c *clients) records(ctx context.Context, scopes []cloud.Scope) ([]cloud.Object, error) {
	var objects []cloud.Object
	origins := map[string]string{}
	for _, scope := range scopes {
		if origins[scope.Parent] == "" {
			zone, err := c.route53.GetHostedZone(ctx, &route53.GetHostedZoneInput{Id: &scope.Parent})
			if unless(err, noSuchZone) != nil {
				return nil, err
			} else if err != nil || zone.HostedZone == nil {
				continue
			}
			origins[scope.Parent] = catalog.DNSName(text(zone.HostedZone.Name))
		}
		// The provider takes a name outside the zone as relative to it.
		name := scope.Name
		if !strings.HasSuffix(name, origins[scope.Parent]) {
			name = addrs.Join(name, origins[scope.Parent])
		}
		found, err := c.recordsNamed(ctx, scope, name)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// recordsNamed starts the zone's listing at a name, and stops where that name ends.
func (c *clients) recordsNamed(ctx context.Context, scope cloud.Scope, name string) ([]cloud.Object, error) {
	var objects []cloud.Object
	pages := route53.NewListResourceRecordSetsPaginator(c.route53, &route53.ListResourceRecordSetsInput{
		HostedZoneId: &scope.Parent, StartRecordName: aws.String(name + "."), MaxItems: aws.Int32(20),
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, set := range page.ResourceRecordSets {
			if catalog.DNSName(text(set.Name)) != name {
				return objects, nil
			}
			if set.SetIdentifier == nil {
				objects = append(objects, described(scope, texts{"zone_id": scope.Parent, "fqdn": name, "type": string(set.Type)}))
			}
		}
	}
	return objects, nil
}

func (c *clients) zoneAssociations(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	zone, err := c.route53.GetHostedZone(ctx, &route53.GetHostedZoneInput{Id: &scope.Parent})
	if err != nil {
		return nil, unless(err, noSuchZone)
	}
	return mapped(zone.VPCs, func(v types.VPC) cloud.Object {
		return described(scope, texts{"zone_id": scope.Parent, "vpc_id": text(v.VPCId)})
	}), nil
}
