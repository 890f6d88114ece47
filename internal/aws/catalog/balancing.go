package catalog

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

var remade = []Pinnable{
	{Path: "name", Replaces: true, Reason: "kOps keeps the name that it gave the live object, and renaming replaces it"},
	{Path: addrs.TagPath(attrs.RevisionTag), Reason: "kOps tells the current object from its predecessors by this tag"},
}

func elb(actions ...string) []string { return of("elasticloadbalancing", actions...) }

var balancing = []*Kind{
	{
		Type: "aws_elb", Identity: tagIdentity, ImportID: "NAME",
		Replacing:      "name name_prefix internal",
		ReplacesIf:     leavesEverySubnet,
		KeptUnset:      "security_groups health_check subnets internal",
		NamedBy:        "name",
		Find:           findByTags(),
		AlwaysListed:   true,
		Pins:           remade[:1],
		SetBlocks:      []addrs.Path{"listener"},
		Traffic:        []addrs.Path{"listener", "subnets", "instances", "security_groups"},
		ServesServices: true,
		Shown: strings.Fields(`listener health_check access_logs subnets instances security_groups
			availability_zones internal idle_timeout connection_draining
			connection_draining_timeout cross_zone_load_balancing desync_mitigation_mode
			dns_name zone_id source_security_group source_security_group_id`),
		Lists: elb("DescribeLoadBalancers", "DescribeTags"),
		Reads: elb("DescribeLoadBalancerAttributes"),
	},
	{
		Type: "aws_lb", Identity: tagIdentity + "; the highest revision", ImportID: "ARN",
		Replacing:    "name name_prefix internal load_balancer_type",
		KeptUnset:    "security_groups subnets subnet_mapping ip_address_type internal",
		ReplacesIf:   replacesNetworkBalancer,
		Find:         findByTags(),
		HasRevisions: true,
		AlwaysListed: true,
		Pins: append([]Pinnable{{
			Path: "security_groups", Replaces: true, IgnoreOnly: true,
			ReliesOn: RuleType, // without groups of its own, its clients need rules on the instances' groups
			Reason:   "a network load balancer made without security groups cannot be given any",
		}}, remade...),
		ReplacesAtApply: getsItsFirstGroups,
		SetBlocks:       []addrs.Path{"subnet_mapping"},
		Traffic:         []addrs.Path{"subnets", "subnet_mapping", "security_groups", "ip_address_type"},
		Aliases:         []string{"aws_alb"},
		ServesServices:  true,
		Shown: strings.Fields(`load_balancer_type internal ip_address_type subnets subnet_mapping security_groups
			access_logs enable_cross_zone_load_balancing enable_deletion_protection
			enable_zonal_shift dns_record_client_routing_policy
			enforce_security_group_inbound_rules_on_private_link_traffic idle_timeout arn_suffix
			dns_name zone_id`),
		Lists: elb("DescribeLoadBalancers", "DescribeTags"),
		Reads: elb("DescribeLoadBalancerAttributes", "DescribeCapacityReservation"),
	},
	{
		Type: "aws_lb_listener", Identity: "its load balancer and port", ImportID: "ARN",
		Replacing: "load_balancer_arn",
		KeptUnset: "ssl_policy",
		Find:      findInParent("load_balancer_arn", "port"),
		Respellings: []Respelling{{
			Attribute: "default_action", Unless: forwardBlock, Respell: withoutForwardBlock,
			Evidence: "the live listener forwards to its one target group, which needs no forward block",
		}},
		Harmless: []Harmless{{
			Path: forwardBlock, Holds: dropsPlainForward,
			Reason: "AWS names the same target group twice; `kops-adopt import` takes the second out of the state",
		}},
		Traffic: []addrs.Path{"default_action", "port", "protocol"},
		Aliases: []string{"aws_alb_listener"},
		Shown: strings.Fields(`load_balancer_arn port protocol default_action certificate_arn ssl_policy
			alpn_policy tcp_idle_timeout_seconds`),
		Lists: elb("DescribeListeners"),
		Reads: elb("DescribeListenerAttributes"),
	},
	{
		Type: "aws_lb_target_group", Identity: tagIdentity + ", else name; the highest revision", ImportID: "ARN",
		Replacing: "name name_prefix port protocol protocol_version vpc_id target_type ip_address_type",
		KeptUnset: "health_check ip_address_type connection_termination",
		Find: func(s Subject) []Search {
			tagged := byTags(s, "vpc_id")
			name, known := s.Known("name")
			if !known {
				return []Search{tagged}
			}
			return []Search{tagged, {Scope: tagged.Scope, Wants: append([]Want{is("name", name)}, tagged.Wants[1:]...)}}
		},
		HasRevisions: true,
		AlwaysListed: true,
		Pins:         remade,
		Aliases:      []string{"aws_alb_target_group"},
		Shown: strings.Fields(`port protocol target_type ip_address_type health_check stickiness
			connection_termination deregistration_delay preserve_client_ip proxy_protocol_v2
			lambda_multi_value_headers_enabled slow_start load_balancing_cross_zone_enabled
			load_balancer_arns arn_suffix`),
		Lists: elb("DescribeTargetGroups", "DescribeTags"),
		Reads: elb("DescribeTargetGroupAttributes"),
	},
}

// getsItsFirstGroups finds what the provider calls an update only for as long as it does not know the groups.
func getsItsFirstGroups(change tfplan.Change, diff tfplan.Diff) bool {
	isNetwork := change.Before.Text("load_balancer_type") == "network"
	return isNetwork && diff.Path == "security_groups" && attrs.IsZero(diff.Before) && !diff.After.IsKnown()
}

// SoleTargetGroup is the attribute of a live listener that holds the one target group to which it plainly forwards.
const SoleTargetGroup = "sole_target_group"

const forwardBlock addrs.Path = "default_action[0].forward"

func withoutForwardBlock(stored cty.Value, live attrs.Attributes) (cty.Value, bool) {
	actions, target := attrs.Blocks(stored), live.Text(SoleTargetGroup)
	if len(actions) != 1 || target == "" || actions[0].Text("target_group_arn") != target || attrs.IsZero(actions[0].Get("forward")) {
		return cty.NilVal, false
	}
	actions[0]["forward"] = cty.EmptyTupleVal
	return cty.TupleVal([]cty.Value{cty.ObjectVal(actions[0])}), true
}

func dropsPlainForward(live, wanted cty.Value) bool {
	blocks := attrs.Blocks(live)
	if len(blocks) != 1 || !attrs.IsZero(wanted) {
		return false
	}
	isSticky := addrs.Path("stickiness[0].enabled").In(blocks[0]).RawEquals(cty.True)
	return !isSticky && len(attrs.Blocks(blocks[0].Get("target_group"))) == 1
}
