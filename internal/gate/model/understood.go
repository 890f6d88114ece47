package model

import (
	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
)

// understood lists, for each type that a need rests on, the attributes whose meaning is known: a need reads them,
// or kOps itself sets them and none can stop a node. A path covers all that is below it.
var understood = map[string]string{
	catalog.GroupType: `name min_size max_size desired_capacity launch_template launch_configuration mixed_instances_policy
		vpc_zone_identifier availability_zones load_balancers target_group_arns traffic_source suspended_processes tag
		enabled_metrics metrics_granularity max_instance_lifetime protect_from_scale_in capacity_rebalance warm_pool`,
	catalog.TemplateType: `name name_prefix description image_id instance_type user_data key_name iam_instance_profile
		vpc_security_group_ids network_interfaces.security_groups network_interfaces.associate_public_ip_address
		network_interfaces.delete_on_termination network_interfaces.ipv6_address_count metadata_options monitoring
		block_device_mappings ebs_optimized credit_specification instance_market_options placement.tenancy
		tag_specifications latest_version default_version update_default_version`,
	configurationType: `name name_prefix image_id instance_type user_data key_name iam_instance_profile security_groups
		associate_public_ip_address enable_monitoring root_block_device ebs_block_device ephemeral_block_device spot_price
		ebs_optimized placement_tenancy`,
	scheduleType:                 "*",
	"aws_autoscaling_attachment": "*",
	etcd.VolumeType:              "*", // the etcd rule refuses every change
	keyType:                      "is_enabled description deletion_window_in_days enable_key_rotation rotation_period_in_days",

	vpcType:                            "enable_dns_support assign_generated_ipv6_cidr_block",
	"aws_vpc_dhcp_options":             "domain_name_servers",
	"aws_vpc_dhcp_options_association": "*",
	subnetType: `availability_zone cidr_block ipv6_cidr_block vpc_id map_public_ip_on_launch
		enable_resource_name_dns_a_record_on_launch enable_resource_name_dns_aaaa_record_on_launch private_dns_hostname_type_on_launch`,
	tableType:                          "vpc_id route",
	"aws_route":                        "*",
	"aws_route_table_association":      "*",
	"aws_internet_gateway":             "vpc_id",
	"aws_egress_only_internet_gateway": "vpc_id",
	natType:                            "allocation_id subnet_id",
	"aws_eip":                          "vpc domain",
	aclType:                            "*",
	defaultACLType:                     "*",
	"aws_network_acl_rule":             "*",
	"aws_network_acl_association":      "*",

	catalog.SecurityGroupType:             "name description vpc_id ingress egress revoke_rules_on_delete",
	catalog.RuleType:                      "*",
	"aws_vpc_security_group_ingress_rule": "*",
	"aws_vpc_security_group_egress_rule":  "*",

	classicType: `name listener health_check security_groups subnets idle_timeout access_logs cross_zone_load_balancing
		connection_draining connection_draining_timeout internal`,
	balancerType: `name security_groups subnets subnet_mapping access_logs enable_cross_zone_load_balancing
		enable_deletion_protection ip_address_type internal`,
	"aws_lb_listener": "load_balancer_arn port protocol certificate_arn ssl_policy default_action",
	targetGroupType:   "name port protocol health_check deregistration_delay connection_termination vpc_id",
	recordType:        "name alias records ttl",

	roleType:               "name description assume_role_policy permissions_boundary inline_policy managed_policy_arns max_session_duration",
	catalog.RolePolicyType: "*",
	attachmentType:         "*",
	profileType:            "name role",
	objectType:             "bucket key content acl server_side_encryption content_type",
}
