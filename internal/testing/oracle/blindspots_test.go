package oracle

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// mayPass lists what can be deleted or blanked with no finding, by "TYPE" or "TYPE.ATTRIBUTE", and why.
// A delete or a replacement is an error by itself, so here it counts only if the gate also sees what follows from it.
var mayPass = map[string]string{
	"aws_autoscaling_group":                     "another group has workers",
	"aws_autoscaling_group.min_size":            "a lower minimum stops no instance",
	"aws_autoscaling_group.enabled_metrics":     forWatching,
	"aws_autoscaling_group.metrics_granularity": forWatching,
	"aws_launch_template.monitoring":            forWatching,
	"aws_launch_template.block_device_mappings": "the image's own disk is used",
	"aws_launch_template.instance_type":         "the group has a list of types",
	"aws_launch_template.key_name":              forSSH,
	"aws_launch_template.metadata_options":      keptByTheProvider,
	"aws_launch_template.tag_specifications":    "the group tags its instances too",
	"aws_key_pair.tags":                         forSSH,
	"aws_elb":                                   forSSH,

	"aws_autoscaling_lifecycle_hook":                        forDraining,
	"aws_autoscaling_lifecycle_hook.autoscaling_group_name": forDraining,
	"aws_autoscaling_lifecycle_hook.default_result":         forDraining,
	"aws_autoscaling_lifecycle_hook.heartbeat_timeout":      forDraining,
	"aws_autoscaling_lifecycle_hook.lifecycle_transition":   forDraining,
	"aws_cloudwatch_event_rule":                             forDraining,
	"aws_cloudwatch_event_rule.event_pattern":               forDraining,
	"aws_cloudwatch_event_rule.tags":                        forDraining,
	"aws_cloudwatch_event_target":                           forDraining,
	"aws_sqs_queue":                                         forDraining,
	"aws_sqs_queue.message_retention_seconds":               forDraining,
	"aws_sqs_queue.policy":                                  forDraining,
	"aws_sqs_queue.tags":                                    forDraining,

	"aws_lb_target_group.connection_termination": "it is about connections to an instance that leaves",
	"aws_lb_target_group.deregistration_delay":   "it is about connections to an instance that leaves",
	"aws_lb_target_group.health_check":           keptByTheProvider,

	"aws_eip.domain":                           keptByTheProvider,
	"aws_route":                                forIPv6,
	"aws_route53_record":                       forIPv6,
	"aws_egress_only_internet_gateway":         forIPv6,
	"aws_vpc.assign_generated_ipv6_cidr_block": forIPv6,
	"aws_vpc_dhcp_options_association":         "without options, instances still ask Amazon's DNS",
	"aws_vpc_ipv4_cidr_block_association":      "AWS refuses it while a subnet lies in the range",
	"aws_security_group_rule":                  "the rule is for SSH, ICMP, IPv6 or ports that no need uses",

	"aws_subnet.enable_resource_name_dns_a_record_on_launch": "nodes are reached by address",
	"aws_subnet.private_dns_hostname_type_on_launch":         keptByTheProvider,

	"aws_s3_object":                        "no need reads the file, and what it has installed stays",
	"aws_s3_object.content":                "kOps itself empties the manifest of an add-on, whose pods stay",
	"aws_s3_object.acl":                    forServiceAccounts,
	"aws_s3_object.server_side_encryption": keptByTheProvider,

	"aws_iam_role_policy_attachment":                  "the policy is the user's own",
	"aws_iam_openid_connect_provider":                 forServiceAccounts,
	"aws_iam_openid_connect_provider.client_id_list":  forServiceAccounts,
	"aws_iam_openid_connect_provider.thumbprint_list": forServiceAccounts,
	"aws_iam_openid_connect_provider.tags":            forServiceAccounts,
}

const (
	forWatching        = "it is only for monitoring"
	forSSH             = "it is only for SSH"
	forDraining        = "without it, a node is only not drained before AWS takes it"
	forIPv6            = "the cluster runs on IPv4"
	forServiceAccounts = "the roles of service accounts are not modelled"
	keptByTheProvider  = "the provider keeps the value where it is not set"
)

// The second oracle: delete each resource in turn, and blank each of its attributes.
func TestNoBlindSpot(t *testing.T) { requireNoBlindSpot(t, fixture(), false) }

// requireNoBlindSpot also requires, if the list is exact, that each of its entries is needed.
func requireNoBlindSpot(t *testing.T, s subject, isExact bool) {
	base := planOf(t, s.dir, s.dir)
	passed, mutations := map[string][]string{}, 0
	try := func(i int, what string, change tfplan.Change) {
		mutations++
		plan := &tfplan.Plan{Changes: slices.Clone(base.Changes)}
		plan.Changes[i] = change
		isNoticed := slices.ContainsFunc(assess(plan, liveFacts()).Findings, func(f *diag.Finding) bool {
			return f.Code != diag.CodeDestroy && f.Code != diag.CodeRollingUpdate
		})
		if !isNoticed {
			passed[what] = append(passed[what], change.Address.Name)
		}
	}

	for i, change := range base.Changes {
		try(i, change.Address.Type, tfplan.Change{Address: change.Address, Action: tfplan.Delete, Before: change.Before})
		for _, name := range slices.Sorted(maps.Keys(change.Before)) {
			if slices.Contains([]string{"id", "arn", "dns_name", "zone_id", "latest_version", "desired_capacity"}, name) {
				continue // AWS gives these
			}
			blanked := change
			blanked.Action, blanked.After = tfplan.Update, maps.Clone(change.Before)
			blanked.After[name] = blankOf(change.Before[name])
			if blanked.Diffs = tfplan.Between(blanked.Before, blanked.After); len(blanked.Diffs) == 0 {
				continue
			}
			if blanked.Diffs[0].Replaces = catalog.Replaces(blanked, blanked.Diffs[0]); blanked.Diffs[0].Replaces {
				blanked.Action = tfplan.Replace
			}
			try(i, change.Address.Type+"."+name, blanked)
		}
	}

	t.Logf("%d mutations", mutations)
	for _, what := range slices.Sorted(maps.Keys(passed)) {
		if mayPass[what] == "" {
			t.Errorf("%s passes with no finding: %s", what, words.List(passed[what], 30))
		}
	}
	for what := range mayPass {
		if isExact && passed[what] == nil && !slices.Contains(onlyInTheFixture, what) {
			t.Errorf("%s is noticed, and can leave the list", what)
		}
	}
}

// onlyInTheFixture are the entries for what the real cluster does not have.
var onlyInTheFixture = strings.Fields(`aws_launch_template.instance_type aws_elb aws_egress_only_internet_gateway
	aws_vpc_ipv4_cidr_block_association aws_s3_object.acl aws_iam_role_policy_attachment aws_iam_openid_connect_provider
	aws_iam_openid_connect_provider.client_id_list aws_iam_openid_connect_provider.thumbprint_list aws_iam_openid_connect_provider.tags`)

func blankOf(value cty.Value) cty.Value {
	switch {
	case attrs.IsList(value):
		return cty.EmptyTupleVal
	case attrs.IsMap(value):
		return cty.EmptyObjectVal
	case value.Type() == cty.Bool:
		return cty.False
	case value.Type() == cty.Number:
		return cty.Zero
	default:
		return cty.StringVal("")
	}
}
