package account

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// routineAttribute names attributes that no need reads, and whose change cannot stop a cluster.
type routineAttribute struct {
	resourceType string // empty for every one
	paths        string // each covers all that is below it
	reason       string
	onlyIf       func(attribute) bool
}

const (
	forPeople   = "it is only for people"
	forWatching = "it is only for monitoring"
	forCapacity = "it says how many instances there are, and at which price"
	forDraining = "without it, a node is only not drained before AWS takes it"
	followsOn   = "it repeats what the needs read elsewhere"
	// asKopsMakesIt holds only for a new resource, and with a new version of kOps. Any other change is in doubt.
	asKopsMakesIt = "kOps or the provider sets it"
)

var routineAttributes = []routineAttribute{
	{"", "description", forPeople, nil},
	{"", "name name_prefix", "to change it replaces the resource, which is an error by itself", nil},
	{"", "region vpc_id", asKopsMakesIt, nil},

	{catalog.GroupType, "enabled_metrics metrics_granularity", forWatching, nil},
	{catalog.GroupType, `protect_from_scale_in capacity_rebalance max_instance_lifetime default_cooldown termination_policies warm_pool
		health_check_grace_period mixed_instances_policy.instances_distribution mixed_instances_policy.launch_template.override.weighted_capacity
		mixed_instances_policy.launch_template.override.instance_requirements`, forCapacity, nil},
	{catalog.GroupType, "traffic_source availability_zones", followsOn, nil},
	{catalog.HookType, "autoscaling_group_name default_result heartbeat_timeout lifecycle_transition", forDraining, holdsNoLaunchUp},
	{"aws_autoscaling_schedule", "scheduled_action_name recurrence start_time end_time time_zone", "the needs take it to run", nil},

	{catalog.TemplateType, "monitoring", forWatching, nil},
	{catalog.TemplateType, "credit_specification instance_market_options ebs_optimized", forCapacity, nil},
	{catalog.TemplateType, "tag_specifications latest_version default_version update_default_version", followsOn, nil},
	{catalog.TemplateType, `block_device_mappings.ebs.iops block_device_mappings.ebs.throughput block_device_mappings.ebs.encrypted
		block_device_mappings.ebs.delete_on_termination`, "a node keeps nothing on its disks that has to last", nil},
	{catalog.TemplateType, "block_device_mappings.ebs.volume_type", "EC2 boots from it", isOneOf("gp2 gp3 io1 io2 standard")},
	{catalog.TemplateType, "metadata_options.http_put_response_hop_limit", "no pod loses the metadata service", rises},
	{catalog.TemplateType, `metadata_options.http_put_response_hop_limit metadata_options.http_protocol_ipv6 placement.tenancy
		network_interfaces.ipv6_address_count network_interfaces.delete_on_termination block_device_mappings.ebs.kms_key_id`, asKopsMakesIt, nil},
	{"aws_launch_configuration", "enable_monitoring root_block_device ebs_block_device ephemeral_block_device ebs_optimized placement_tenancy", asKopsMakesIt, nil},
	{"aws_key_pair", "key_name public_key", "it is only for SSH", nil},

	{"aws_vpc", "assign_generated_ipv6_cidr_block enable_dns_hostnames cidr_block instance_tenancy", asKopsMakesIt, nil},
	{"aws_vpc_dhcp_options", "domain_name", asKopsMakesIt, nil},
	{"aws_vpc_ipv4_cidr_block_association", "cidr_block", "it only adds addresses", nil},
	{"aws_subnet", `ipv6_cidr_block assign_ipv6_address_on_creation enable_dns64 private_dns_hostname_type_on_launch
		enable_resource_name_dns_a_record_on_launch enable_resource_name_dns_aaaa_record_on_launch`, asKopsMakesIt, nil},
	{"aws_eip", "vpc domain", "every address is a VPC's", nil},
	{"aws_nat_gateway", "connectivity_type", asKopsMakesIt, isOneOf("public")},
	{catalog.SecurityGroupType, "ingress.description egress.description revoke_rules_on_delete", forPeople, nil},
	{"aws_network_acl", "ingress.icmp_type ingress.icmp_code egress.icmp_type egress.icmp_code", "no need rests on ICMP", nil},

	{"aws_elb", "access_logs", forWatching, nil},
	{"aws_elb", `idle_timeout cross_zone_load_balancing connection_draining connection_draining_timeout health_check.healthy_threshold
		health_check.unhealthy_threshold health_check.interval health_check.timeout`, tunesTheBalancer, nil},
	{"aws_elb", "listener.ssl_certificate_id desync_mitigation_mode", asKopsMakesIt, nil},
	{"aws_lb", "access_logs", forWatching, nil},
	{"aws_lb", "enable_cross_zone_load_balancing enable_deletion_protection", tunesTheBalancer, nil},
	{"aws_lb", "subnets", followsOn, nil},
	{"aws_lb", "load_balancer_type subnet_mapping.allocation_id subnet_mapping.private_ipv4_address dns_record_client_routing_policy", asKopsMakesIt, nil},
	{"aws_lb_listener", "certificate_arn ssl_policy", "the listener's protocol says whether it has a certificate", nil},
	{"aws_lb_listener", "default_action.type", followsOn, isOneOf("forward")},
	{"aws_lb_listener", "default_action.order default_action.forward.stickiness default_action.forward.target_group.weight", tunesTheBalancer, nil},
	{"aws_lb_target_group", `deregistration_delay connection_termination health_check.healthy_threshold health_check.unhealthy_threshold
		health_check.interval health_check.timeout`, tunesTheBalancer, nil},
	{"aws_lb_target_group", "health_check.path health_check.enabled health_check.matcher target_type", asKopsMakesIt, nil},
	{"aws_route53_record", "alias.zone_id", followsOn, nil},
	{"aws_route53_record", "ttl alias.evaluate_target_health", tunesTheBalancer, nil},
	{"aws_route53_zone_association", "zone_id", asKopsMakesIt, nil},

	{"aws_iam_role", "max_session_duration", "EC2 renews an instance's credentials by itself", nil},
	{"aws_iam_role", "path", asKopsMakesIt, nil},
	{"aws_iam_instance_profile", "path", asKopsMakesIt, nil},
	{"aws_iam_policy", "path", asKopsMakesIt, nil},
	{"aws_iam_openid_connect_provider", "thumbprint_list", "AWS trusts S3's certificate by itself", nil},
	{"aws_iam_openid_connect_provider", "client_id_list", "it accepts more audiences", onlyAdds},
	{"aws_iam_openid_connect_provider", "url", asKopsMakesIt, nil},
	{"aws_kms_key", "deletion_window_in_days enable_key_rotation rotation_period_in_days", "the key stays usable", nil},

	{"aws_s3_object", "content_type server_side_encryption", "S3 gives a reader the same bytes", isNotByAKey},
	{"aws_sqs_queue", "policy message_retention_seconds max_message_size visibility_timeout_seconds", forDraining, nil},
	{"aws_cloudwatch_event_rule", "event_pattern event_bus_name state is_enabled", forDraining, nil},
	{"aws_cloudwatch_event_target", "arn rule event_bus_name", forDraining, nil},
}

const tunesTheBalancer = "it tunes a load balancer that works either way"

// holdsNoLaunchUp takes a hook for launches only if it is kOps's own, which nodeup completes.
func holdsNoLaunchUp(a attribute) bool {
	return a.change.After.Text("lifecycle_transition") != "autoscaling:EC2_INSTANCE_LAUNCHING" || a.change.After.Text("name") == "kops-warmpool"
}

func isOneOf(values string) func(attribute) bool {
	return func(a attribute) bool {
		others, _ := words.Compare(strings.Fields(values), a.after)
		return len(others) == 0
	}
}

func isNotByAKey(a attribute) bool { return !slices.Contains(a.after, "aws:kms") }

func onlyAdds(a attribute) bool {
	_, removed := words.Compare(a.before, a.after)
	return len(removed) == 0
}

func rises(a attribute) bool {
	from, _ := strconv.Atoi(cmp.Or(a.before...))
	to, _ := strconv.Atoi(cmp.Or(a.after...))
	return to > from || len(a.after) == 0 // the provider keeps a value that is not set
}
