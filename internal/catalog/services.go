package catalog

import (
	"cmp"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

// ObjectType is the family of the resource types whose content and ACL import cannot read back.
const ObjectType = "aws_s3_object"

var services = []*Kind{
	{
		Type: "aws_route53_record", Identity: "its zone, name and type", ImportID: "/hostedzone/ZONE_NAME_TYPE",
		Find: findRecord,
		StateID: func(held model.Attributes) string {
			return RecordID(held["zone_id"], cmp.Or(held["fqdn"], held["name"]), held["type"]) + held["set_identifier"]
		},
		Misspelt: func(held model.Attributes, importID string) bool {
			return strings.HasPrefix(importID, "/") && !strings.HasPrefix(held["zone_id"], "/")
		},
		Traffic: []model.Path{"alias[0].name", "alias[0].zone_id", "records"},
		Lists:   of("route53", "GetHostedZone", "ListResourceRecordSets"),
	},
	{
		Type: "aws_route53_zone_association", Identity: "its zone and VPC", ImportID: "ZONE:VPC",
		Find: func(s Subject) []Search {
			return []Search{{Scope: model.Scope{Parent: ZoneID(s.Text("zone_id"))}, Wants: []Want{is("vpc_id", s.Text("vpc_id"))}}}
		},
		StateID: func(held model.Attributes) string { return ZoneID(held["zone_id"]) + ":" + held["vpc_id"] },
		Pins:    []Pinnable{{Path: "zone_id", Replaces: true, Reason: "the provider reads the zone's ID back without the prefix that kOps writes"}},
		Lists:   of("route53", "GetHostedZone"),
		Reads:   of("route53", "ListHostedZonesByVPC"),
	},
	{
		Type: "aws_sqs_queue", Identity: "name", ImportID: "URL",
		Find:    findByName("name"),
		StateID: joined("", "name"),
		Pins:    []Pinnable{{Path: "max_message_size", Known: true, Reason: "kOps sets no size, and the provider's default is not AWS's"}},
		Lists:   of("sqs", "GetQueueUrl", "GetQueueAttributes", "ListQueueTags"),
	},
	{
		Type: "aws_cloudwatch_event_rule", Identity: "name", ImportID: "NAME",
		Find:    onDefaultBus(findByName("name")),
		StateID: func(held model.Attributes) string { return strings.TrimPrefix(held["id"], "default/") },
		Lists:   of("events", "DescribeRule"),
		Reads:   of("events", "ListTagsForResource"),
	},
	{
		Type: "aws_cloudwatch_event_target", Identity: "its rule and the ARN that it targets", ImportID: "RULE/TARGET_ID",
		Find: onDefaultBus(func(s Subject) []Search {
			if s.Has("target_id") {
				return findInParent("rule", "target_id")(s)
			}
			return findInParent("rule", "arn")(s)
		}),
		StateID: joined("/", "rule", "target_id"),
		Lists:   of("events", "ListTargetsByRule"),
	},
	objectKind(ObjectType),
	objectKind("aws_s3_bucket_object"),
}

func objectKind(resourceType string) *Kind {
	return &Kind{
		Type: resourceType, Identity: "its bucket and key", ImportID: "BUCKET/KEY",
		Find: func(s Subject) []Search {
			return []Search{{Scope: model.Scope{Parent: s.Text("bucket"), Name: objectKey(s.Text("key"))}}}
		},
		StateID: func(held model.Attributes) string { return held["bucket"] + "/" + objectKey(held["key"]) },
		Lists:   of("s3", "ListBucket", "GetObject", "GetObjectAcl", "GetBucketAcl"),
		Reads:   of("s3", "GetObjectTagging"),
	}
}

// objectKey drops leading slashes, as the provider does.
func objectKey(key string) string { return strings.TrimLeft(key, "/") }

func onDefaultBus(find func(Subject) []Search) func(Subject) []Search {
	return func(s Subject) []Search {
		if s.Has("event_bus_name") && s.Text("event_bus_name") != "default" {
			s.Decline("kOps uses only the default event bus")
		}
		return find(s)
	}
}

func findRecord(s Subject) []Search {
	if s.Has("set_identifier") {
		s.Decline("kOps writes no routing policies")
	}
	zone, name, recordType := s.Text("zone_id"), s.Text("name"), s.Text("type")
	return []Search{{
		Scope:    model.Scope{Parent: ZoneID(zone), Name: DNSName(name)},
		Wants:    []Want{is("type", recordType)},
		ImportID: zone + "_" + name + "_" + recordType,
	}}
}

// ZoneID strips the prefix that kOps and parts of the Route 53 API put before a hosted zone's ID.
func ZoneID(zone string) string { return strings.TrimPrefix(zone, "/hostedzone/") }

// DNSName gives the spellings of one name in Route 53 and Terraform one form.
func DNSName(name string) string {
	return strings.ToLower(strings.TrimSuffix(strings.ReplaceAll(name, `\052`, "*"), "."))
}

// RecordID is the Object.ID of a DNS record.
func RecordID(zone, name, recordType string) string {
	return ZoneID(zone) + "_" + DNSName(name) + "_" + recordType
}
