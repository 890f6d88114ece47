package catalog

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/addrs"
	"github.com/kops-adopt/kops-adopt/internal/cloud"
	"github.com/kops-adopt/kops-adopt/internal/etcd"
)

const (
	groupType     = "aws_autoscaling_group"
	mixedTemplate = "mixed_instances_policy[0].launch_template[0].launch_template_specification[0]"
	latestReason  = "kOps's direct mode says $Latest, and its Terraform output the version's number"
)

var generatedName = Pinnable{
	Path: "name_prefix", Replaces: true, IgnoreOnly: true,
	Reason: "Terraform does not recognise the suffix that kOps gave the name",
}

func memberField(path addrs.Path, field string) Pinnable {
	return Pinnable{
		Path: path, Replaces: path == "encrypted" || path == "kms_key_id",
		Reason: "the live etcd volume differs; set " + field + " of its etcd member in the cluster spec to end the need",
	}
}

var compute = []*Kind{
	{
		Type: etcd.VolumeType, Identity: "Name, cluster and etcd tags, and zone", ImportID: "vol-…",
		Find:         findVolume,
		AlwaysListed: true,
		Pins: []Pinnable{
			memberField("encrypted", "encryptedVolume"), memberField("kms_key_id", "kmsKeyID"),
			memberField("size", "volumeSize"), memberField("type", "volumeType"),
			memberField("iops", "volumeIOPS"), memberField("throughput", "volumeThroughput"),
		},
		MadeBy: whoMadeVolume,
		Shown: strings.Fields(`availability_zone size type iops throughput encrypted kms_key_id snapshot_id
			multi_attach_enabled outpost_arn final_snapshot`),
		Lists: of("ec2", "DescribeVolumes"),
	},
	keyPair,
	{
		Type: "aws_launch_template", Identity: "name, else the one that its group uses", ImportID: "lt-…",
		Find: findByNameOrGroup("launch_template", "launch_template[0].id", mixedTemplate+".launch_template_id"),
		Pins: []Pinnable{generatedName, {
			Path: "metadata_options[0].http_endpoint", Harmless: true, LiveValues: []string{`""`, "null"},
			Reason: "kOps's direct mode leaves the metadata endpoint at its default, which is enabled",
		}},
		Files:        []addrs.Path{"user_data"},
		UploadsFiles: true,
		Shown: strings.Fields(`image_id instance_type key_name iam_instance_profile block_device_mappings
			ebs_optimized credit_specification cpu_options instance_market_options
			instance_requirements capacity_reservation_specification metadata_options monitoring
			network_interfaces placement private_dns_name_options tag_specifications
			vpc_security_group_ids default_version latest_version update_default_version`),
		Lists: of("ec2", "DescribeLaunchTemplates"),
		Reads: of("ec2", "DescribeLaunchTemplateVersions"),
	},
	{
		Type: "aws_launch_configuration", Identity: "the one that its group uses", ImportID: "NAME",
		Find:         findByNameOrGroup("launch_configuration", "launch_configuration"),
		Pins:         []Pinnable{generatedName},
		Files:        []addrs.Path{"user_data"},
		UploadsFiles: true,
		Shown: strings.Fields(`image_id instance_type key_name iam_instance_profile security_groups
			associate_public_ip_address root_block_device ebs_block_device
			ephemeral_block_device ebs_optimized enable_monitoring metadata_options
			placement_tenancy spot_price`),
		Lists: of("autoscaling", "DescribeLaunchConfigurations"),
		Reads: of("ec2", "DescribeImages"),
	},
	{
		Type: groupType, Identity: "name", ImportID: "NAME",
		Find: findByName("name"),
		Defaults: map[string]cty.Value{
			"wait_for_capacity_timeout":        cty.StringVal("10m"),
			"force_delete":                     cty.False,
			"force_delete_warm_pool":           cty.False,
			"ignore_failed_scaling_activities": cty.False,
		},
		Pins: []Pinnable{
			{Path: "launch_template[0].version", Harmless: true, LiveValues: []string{`"$Latest"`}, Reason: latestReason},
			{Path: mixedTemplate + ".version", Harmless: true, LiveValues: []string{`"$Latest"`}, Reason: latestReason},
			{Path: "health_check_grace_period", Harmless: true, Reason: "kOps sets no grace period, and the provider's default is not AWS's"},
		},
		Traffic: []addrs.Path{"load_balancers", "target_group_arns", "traffic_source"},
		Shown: strings.Fields(`min_size max_size desired_capacity launch_template launch_configuration
			mixed_instances_policy vpc_zone_identifier availability_zones load_balancers
			target_group_arns traffic_source health_check_type health_check_grace_period
			default_cooldown default_instance_warmup capacity_rebalance max_instance_lifetime
			protect_from_scale_in suspended_processes termination_policies enabled_metrics
			metrics_granularity warm_pool instance_refresh instance_maintenance_policy
			service_linked_role_arn tag wait_for_capacity_timeout force_delete
			force_delete_warm_pool ignore_failed_scaling_activities`),
		Lists: of("autoscaling", "DescribeAutoScalingGroups"),
		Reads: of("autoscaling", "DescribeWarmPool"),
	},
	{
		Type: "aws_autoscaling_lifecycle_hook", Identity: "its group and name", ImportID: "GROUP/NAME",
		Find: findInParent("autoscaling_group_name", "name"),
		ID:   joined("/", "autoscaling_group_name", "name"),
		Shown: strings.Fields(`autoscaling_group_name lifecycle_transition default_result heartbeat_timeout
			notification_target_arn role_arn`),
		Lists: of("autoscaling", "DescribeLifecycleHooks"),
	},
	{
		Type: "aws_autoscaling_attachment", Identity: "not looked up: the provider has no importer for it",
		Shown: strings.Fields("autoscaling_group_name elb lb_target_group_arn alb_target_group_arn"),
	},
}

// findVolume leaves the zone out of the candidates, so that a twin in any zone is put to the user.
func findVolume(s Subject) []Search {
	search := byTags(s)
	for _, key := range etcd.MemberTags(s.Tags()) {
		search.Wants = append(search.Wants, is(addrs.TagPath(key)))
	}
	search.Musts = []Want{is("availability_zone", s.Text("availability_zone"))}
	return []Search{search}
}

func whoMadeVolume(volume cloud.Object) string {
	switch {
	case etcd.HasMemberTag(volume.Tags):
		return "an etcd volume that no address is bound to"
	case hasTagUnder(volume, "ebs.csi.aws.com/", "kubernetes.io/created-for/", "CSIVolumeName"):
		return "made by Kubernetes for a PersistentVolume (CSI)"
	case hasTagUnder(volume, "kops.k8s.io/instancegroup", "karpenter."):
		return "a disk of an instance, which its launch template makes"
	default:
		return ""
	}
}

// findByNameOrGroup covers the name_prefix of early kOps versions, which keep several objects under one prefix.
func findByNameOrGroup(field string, referredAt ...addrs.Path) func(Subject) []Search {
	return func(s Subject) []Search {
		if s.Has("name") {
			return []Search{byName(s.Text("name"))}
		}
		var names []string
		for _, path := range referredAt {
			names = append(names, s.ViaReferrers(groupType, path, field)...)
		}
		slices.Sort(names)
		if names = slices.Compact(names); len(names) != 1 {
			s.Decline("it has no name, and no one autoscaling group shows which object it is")
			return nil
		}
		return []Search{byName(names[0])}
	}
}
