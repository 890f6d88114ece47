package catalog

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

// KeyPairType is the resource type whose public key import cannot read back.
const KeyPairType = "aws_key_pair"

const (
	groupType     = "aws_autoscaling_group"
	mixedTemplate = "mixed_instances_policy[0].launch_template[0].launch_template_specification[0]"
	latestReason  = "kOps's direct mode says $Latest, and its Terraform output the version's number"
)

var generatedName = Pinnable{Path: "name_prefix", Replaces: true, Ignore: true, Reason: "Terraform does not recognise the suffix that kOps gave the name"}

func memberField(path model.Path, field string) Pinnable {
	return Pinnable{
		Path: path, Replaces: path == "encrypted" || path == "kms_key_id",
		Reason: "the live etcd volume differs; set " + field + " of its etcd member in the cluster spec to end the need",
	}
}

var compute = []*Kind{
	{
		Type: model.VolumeType, Identity: "Name, cluster and etcd tags, and zone", ImportID: "vol-…",
		Find:     findVolume,
		Surveyed: true,
		Pins: []Pinnable{
			memberField("encrypted", "encryptedVolume"), memberField("kms_key_id", "kmsKeyID"),
			memberField("size", "volumeSize"), memberField("type", "volumeType"),
			memberField("iops", "volumeIOPS"), memberField("throughput", "volumeThroughput"),
		},
		Lists: of("ec2", "DescribeVolumes"),
	},
	{
		Type: KeyPairType, Identity: "name", ImportID: "NAME",
		Find:  findByName("key_name"),
		Lists: of("ec2", "DescribeKeyPairs"),
	},
	{
		Type: "aws_launch_template", Identity: "name, else the one that its group uses", ImportID: "lt-…",
		Find: findByNameOrGroup("launch_template", "launch_template[0].id", mixedTemplate+".launch_template_id"),
		Pins: []Pinnable{generatedName, {
			Path: "metadata_options[0].http_endpoint", Known: true, Live: []string{`""`, "null"},
			Reason: "kOps's direct mode leaves the metadata endpoint at its default, which is enabled",
		}},
		Lists: of("ec2", "DescribeLaunchTemplates"),
		Reads: of("ec2", "DescribeLaunchTemplateVersions"),
	},
	{
		Type: "aws_launch_configuration", Identity: "the one that its group uses", ImportID: "NAME",
		Find:  findByNameOrGroup("launch_configuration", "launch_configuration"),
		Pins:  []Pinnable{generatedName},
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
			{Path: "launch_template[0].version", Known: true, Live: []string{`"$Latest"`}, Reason: latestReason},
			{Path: mixedTemplate + ".version", Known: true, Live: []string{`"$Latest"`}, Reason: latestReason},
			{Path: "health_check_grace_period", Known: true, Reason: "kOps sets no grace period, and the provider's default is not AWS's"},
		},
		Traffic: []model.Path{"load_balancers", "target_group_arns", "traffic_source"},
		Lists:   of("autoscaling", "DescribeAutoScalingGroups"),
		Reads:   of("autoscaling", "DescribeWarmPool"),
	},
	{
		Type: "aws_autoscaling_lifecycle_hook", Identity: "its group and name", ImportID: "GROUP/NAME",
		Find:    findInParent("autoscaling_group_name", "name"),
		StateID: joined("/", "autoscaling_group_name", "name"),
		Lists:   of("autoscaling", "DescribeLifecycleHooks"),
	},
	{Type: "aws_autoscaling_attachment", Identity: "not looked up: the provider has no importer for it"},
}

// findVolume leaves the zone out of the candidates, so that a twin in any zone is put to the user.
func findVolume(s Subject) []Search {
	search := byTags(s)
	for _, key := range s.Tags().EtcdKeys() {
		search.Wants = append(search.Wants, is("tag:"+key))
	}
	search.Musts = []Want{is("availability_zone", s.Text("availability_zone"))}
	return []Search{search}
}

// findByNameOrGroup covers the name_prefix of early kOps versions, which keep several objects under one prefix.
func findByNameOrGroup(field string, referredAt ...model.Path) func(Subject) []Search {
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
