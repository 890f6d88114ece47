package catalog

import (
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// HasProvisionedIOPS reports whether IOPS are a setting for a type of volume.
func HasProvisionedIOPS(volumeType string) bool {
	return slices.Contains([]string{"gp3", "io1", "io2"}, volumeType)
}

// HookType is the resource type of a lifecycle hook.
const HookType = "aws_autoscaling_lifecycle_hook"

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
		Replacing:    "availability_zone encrypted kms_key_id snapshot_id multi_attach_enabled outpost_arn",
		KeptUnset:    "encrypted kms_key_id iops throughput size type",
		Find:         findVolume,
		AlwaysListed: true,
		Pins: []Pinnable{
			memberField("encrypted", "encryptedVolume"), memberField("kms_key_id", "kmsKeyID"),
			memberField("size", "volumeSize"), memberField("type", "volumeType"),
			memberField("iops", "volumeIOPS"), memberField("throughput", "volumeThroughput"),
		},
		MadeBy: whoMadeVolume,
		Phrases: map[addrs.Path]Phrase{
			"size":       func(change tfplan.Change) string { return fromTo("", "size")(change) + " GiB" },
			"type":       fromTo("", "type"),
			"iops":       fromTo("IOPS ", "iops"),
			"throughput": fromTo("throughput ", "throughput"),
		},
		Shown: strings.Fields(`availability_zone size type iops throughput encrypted kms_key_id snapshot_id
			multi_attach_enabled outpost_arn final_snapshot`),
		Lists: of("ec2", "DescribeVolumes"),
	},
	keyPair,
	launchTemplate,
	{
		Type: "aws_launch_configuration", Identity: "the one that its group uses", ImportID: "NAME",
		Replacing: `name name_prefix image_id instance_type user_data key_name iam_instance_profile security_groups spot_price ebs_optimized
			associate_public_ip_address enable_monitoring root_block_device ebs_block_device ephemeral_block_device placement_tenancy`,
		Find:         findByNameOrGroup("launch_configuration", "launch_configuration"),
		Pins:         []Pinnable{generatedName},
		SetBlocks:    []addrs.Path{"ebs_block_device", "ephemeral_block_device"},
		Files:        []addrs.Path{"user_data"},
		UploadsFiles: true,
		Shown: strings.Fields(`image_id instance_type key_name iam_instance_profile security_groups
			associate_public_ip_address root_block_device ebs_block_device
			ephemeral_block_device ebs_optimized enable_monitoring metadata_options
			placement_tenancy spot_price`),
		Lists: of("autoscaling", "DescribeLaunchConfigurations"),
		Reads: of("ec2", "DescribeImages"),
	},
	group,
	{
		Type: HookType, Identity: "its group and name", ImportID: "GROUP/NAME",
		Replacing:     "name",
		KeptUnset:     "default_result",
		NamedBy:       "name",
		Find:          findInParent("autoscaling_group_name", "name"),
		ID:            joined("/", "autoscaling_group_name", "name"),
		InstanceGroup: groupOfHook,
		Shown: strings.Fields(`autoscaling_group_name lifecycle_transition default_result heartbeat_timeout
			notification_target_arn role_arn`),
		Lists: of("autoscaling", "DescribeLifecycleHooks"),
	},
	{
		Type: "aws_autoscaling_attachment", Identity: "not looked up: the provider has no importer for it",
		Replacing: "autoscaling_group_name elb lb_target_group_arn alb_target_group_arn",
		Shown:     strings.Fields("autoscaling_group_name elb lb_target_group_arn alb_target_group_arn"),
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
	case hasTagUnder(volume, attrs.GroupTag, "karpenter."):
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
			names = append(names, s.ViaReferrers(GroupType, path, field)...)
		}
		slices.Sort(names)
		if names = slices.Compact(names); len(names) != 1 {
			s.Decline("it has no name, and no one autoscaling group shows which object it is")
			return nil
		}
		return []Search{byName(names[0])}
	}
}
