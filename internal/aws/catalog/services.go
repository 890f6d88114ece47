package catalog

import (
	"cmp"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

var services = []*Kind{
	{
		Type: "aws_route53_record", Identity: "its zone, name and type", ImportID: "/hostedzone/ZONE_NAME_TYPE",
		Replacing: "zone_id name type",
		Canonical: map[string]func(string) string{"name": DNSName, "zone_id": zoneID},
		Find:      findRecord,
		ID: func(held attrs.Attributes) string {
			name := DNSName(cmp.Or(held.Text("fqdn"), held.Text("name")))
			return zoneID(held.Text("zone_id")) + "_" + name + "_" + held.Text("type") + held.Text("set_identifier")
		},
		NeedsReimport: func(held attrs.Attributes, importID string) bool {
			return strings.HasPrefix(importID, "/") && !strings.HasPrefix(held.Text("zone_id"), "/")
		},
		Traffic: []addrs.Path{"alias[0].name", "alias[0].zone_id", "records"},
		Shown:   strings.Fields("zone_id type ttl alias fqdn set_identifier health_check_id allow_overwrite"),
		Lists:   of("route53", "GetHostedZone", "ListResourceRecordSets"),
	},
	{
		Type: "aws_route53_zone_association", Identity: "its zone and VPC", ImportID: "ZONE:VPC",
		Replacing: "zone_id vpc_id",
		Find: func(s Subject) []Search {
			return []Search{{Scope: cloud.Scope{Parent: zoneID(s.Text("zone_id"))}, Wants: []Want{is("vpc_id", s.Text("vpc_id"))}}}
		},
		ID: func(held attrs.Attributes) string { return zoneID(held.Text("zone_id")) + ":" + held.Text("vpc_id") },
		Pins: []Pinnable{{
			Path: "zone_id", Replaces: true, PlanOnly: true,
			Reason: "the provider reads the zone's ID back without the prefix that kOps writes",
		}},
		Shown: strings.Fields("zone_id vpc_region"),
		Lists: of("route53", "GetHostedZone"),
		Reads: of("route53", "ListHostedZonesByVPC"),
	},
	{
		Type: "aws_sqs_queue", Identity: "name", ImportID: "URL",
		Replacing: "name fifo_queue",
		KeptUnset: "policy",
		Find:      findByName("name"),
		ID:        joined("", "name"),
		Harmless:  []Harmless{providerDefault("max_message_size", 256<<10, "kOps sets no size, and the provider's default is not AWS's")},
		Files:     []addrs.Path{"policy"},
		Policies:  []addrs.Path{"policy"},
		Shown: strings.Fields(`url max_message_size message_retention_seconds delay_seconds
			receive_wait_time_seconds visibility_timeout_seconds fifo_queue
			content_based_deduplication sqs_managed_sse_enabled kms_master_key_id
			kms_data_key_reuse_period_seconds`),
		Lists: of("sqs", "GetQueueUrl", "GetQueueAttributes", "ListQueueTags"),
	},
	{
		Type: "aws_cloudwatch_event_rule", Identity: "name", ImportID: "NAME",
		Replacing: "name event_bus_name",
		NamedBy:   "name",
		Find:      onDefaultBus(findByName("name")),
		ID:        func(held attrs.Attributes) string { return strings.TrimPrefix(held.Text("id"), "default/") },
		Files:     []addrs.Path{"event_pattern"},
		Shown:     strings.Fields("event_bus_name event_pattern schedule_expression state is_enabled role_arn force_destroy"),
		Lists:     of("events", "DescribeRule"),
		Reads:     of("events", "ListTagsForResource"),
	},
	{
		Type: "aws_cloudwatch_event_target", Identity: "its rule and the ARN that it targets", ImportID: "RULE/TARGET_ID",
		Replacing: "rule target_id event_bus_name",
		Find: onDefaultBus(func(s Subject) []Search {
			if s.Has("target_id") {
				return findInParent("rule", "target_id")(s)
			}
			return findInParent("rule", "arn")(s)
		}),
		ID: joined("/", "rule", "target_id"),
		Shown: strings.Fields(`rule target_id event_bus_name role_arn retry_policy dead_letter_config sqs_target
			force_destroy`),
		Lists: of("events", "ListTargetsByRule"),
	},
}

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
		Scope:    cloud.Scope{Parent: zoneID(zone), Name: DNSName(name)},
		Wants:    []Want{is("type", recordType)},
		ImportID: zone + "_" + name + "_" + recordType,
	}}
}

// zoneID strips the prefix that kOps and parts of the Route 53 API put before a hosted zone's ID.
func zoneID(zone string) string { return strings.TrimPrefix(zone, "/hostedzone/") }

// DNSName gives the spellings of one name in Route 53 and Terraform one form.
func DNSName(name string) string {
	return strings.ToLower(strings.TrimSuffix(strings.ReplaceAll(name, `\052`, "*"), "."))
}
