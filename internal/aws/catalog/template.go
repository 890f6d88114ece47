package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// TemplateType is the resource type of a launch template.
const TemplateType = "aws_launch_template"

var launchTemplate = &Kind{
	Type: TemplateType, Identity: "name, else the one that its group uses", ImportID: "lt-…",
	Replacing: "name name_prefix",
	KeptUnset: "metadata_options",
	Find:      findByNameOrGroup("launch_template", "launch_template[0].id", mixedTemplate+".launch_template_id"),
	Pins:      []Pinnable{generatedName},
	Harmless: []Harmless{
		awsDefault("metadata_options[0].http_endpoint", "enabled",
			"kOps's direct mode leaves the metadata endpoint at its default, which is enabled"),
		awsDefault("metadata_options[0].http_protocol_ipv6", "disabled",
			"the live template leaves the IPv6 metadata endpoint at its default, which is disabled"),
		{Path: "monitoring", Holds: leavesMonitoringOff, Reason: "the live template leaves detailed monitoring at its default, which is off"},
		{Path: "block_device_mappings", Holds: reordersDevices, Reason: "kOps's direct mode lists the same disks in another order"},
	},
	RollsNodes: func(path addrs.Path) bool {
		ofAllVersions := []addrs.Path{"name", "tags", "tags_all", "latest_version", "default_version", "update_default_version"}
		return !slices.Contains(ofAllVersions, path.Root())
	},
	InstanceGroup: func(template attrs.Attributes) string {
		return groupName(template.Tags(), template.Tags()[attrs.NameTag])
	},
	Phrases: map[addrs.Path]Phrase{
		"key_name":              says("new SSH key"),
		"block_device_mappings": says("its disks change"),
		"network_interfaces":    says("its network settings change"),
		"metadata_options":      says("its metadata options change"),
		"tag_specifications":    says("its instances' tags change"),
		"latest_version":        says(""),
		"default_version":       says(""),
	},
	SetBlocks:    []addrs.Path{"license_specification"},
	Files:        []addrs.Path{"user_data"},
	UploadsFiles: true,
	Shown: strings.Fields(`image_id instance_type key_name iam_instance_profile block_device_mappings
		ebs_optimized credit_specification cpu_options instance_market_options
		instance_requirements capacity_reservation_specification metadata_options monitoring
		network_interfaces placement private_dns_name_options tag_specifications
		vpc_security_group_ids default_version latest_version update_default_version`),
	Lists: of("ec2", "DescribeLaunchTemplates"),
	Reads: of("ec2", "DescribeLaunchTemplateVersions", "DescribeInstanceTypes"),
}

func leavesMonitoringOff(live, wanted cty.Value) bool {
	blocks := attrs.Blocks(wanted)
	return attrs.IsZero(live) && len(blocks) == 1 && attrs.IsZero(blocks[0].Get("enabled"))
}

func reordersDevices(live, wanted cty.Value) bool {
	before, after := spellDevices(live), spellDevices(wanted)
	isReordered := !slices.Equal(before, after)
	slices.Sort(before)
	slices.Sort(after)
	return isReordered && slices.Equal(before, after)
}

// spellDevices spells each disk alike, whether a state, a plan or the configuration gave it.
func spellDevices(mappings cty.Value) []string {
	var devices []string
	for _, mapping := range attrs.Blocks(mappings) {
		settings := maps.Clone(mapping)
		delete(settings, "ebs")
		for _, ebs := range attrs.Blocks(mapping.Get("ebs")) {
			maps.Copy(settings, ebs)
		}
		// Where these are no settings, a plan has them from whichever disk had the same position.
		if !HasProvisionedIOPS(settings.Text("volume_type")) {
			delete(settings, "iops")
		}
		if settings.Text("volume_type") != "gp3" {
			delete(settings, "throughput")
		}
		texts := attrs.KnownMembers(cty.ObjectVal(settings))
		maps.DeleteFunc(texts, func(_, text string) bool { return text == "" || text == "0" })
		devices = append(devices, fmt.Sprint(texts)) // with sorted keys
	}
	return devices
}
