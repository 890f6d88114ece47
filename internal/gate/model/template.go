package model

import (
	"cmp"
	"encoding/base64"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
)

func (s *side) template(r *resource) *cluster.Template {
	profiles := []string{"iam_instance_profile.name", "iam_instance_profile.arn", "iam_instance_profile"}
	public := cmp.Or(r.text("network_interfaces.associate_public_ip_address"), r.text("associate_public_ip_address"))
	data := userData(r)
	keyPair := s.target(r, "key_name", "aws_key_pair")
	return &cluster.Template{
		Part:           r.part(),
		Image:          s.image(r.value("image_id")),
		Type:           s.instanceType(r.value("instance_type")),
		Spot:           r.text("instance_market_options.market_type") == "spot" || r.text("spot_price") != "",
		Profile:        refTo(s.firstTarget(r, profiles, profileType), s.profiles),
		SecurityGroups: s.securityGroupsAt(r, "network_interfaces.security_groups", "vpc_security_group_ids", "security_groups"),
		KeyPair:        refTo[cluster.Part](keyPair, nil),
		PublicAddress:  cluster.Value[bool]{Value: public == "true", IsKnown: public != ""},
		UserDataSize:   cluster.Value[int]{Value: len(data.Value), IsKnown: data.IsKnown},
		Disks:          disksOf(r),
		InstanceTags:   instanceTagsOf(r),
		HasMetadata:    r.text("metadata_options.http_endpoint") != "disabled",
		TakesIMDSv1:    r.text("metadata_options.http_tokens") == "optional",
	}
}

func disksOf(r *resource) []cluster.Disk {
	var disks []cluster.Disk
	for _, mapping := range blocksOf(r, "block_device_mappings") {
		size := mapping.number("ebs.volume_size")
		size.IsKnown = size.Value > 0
		if device := mapping.text("device_name"); mapping.text("virtual_name") == "" {
			disks = append(disks, cluster.Disk{Device: device, GiB: size})
		}
	}
	return disks
}

func instanceTagsOf(r *resource) map[string]string {
	for _, specification := range blocksOf(r, "tag_specifications") {
		if specification.text("resource_type") == "instance" {
			return specification.Tags()
		}
	}
	return nil
}

// userData is not known of a launch configuration, whose state has only a digest of it.
func userData(r *resource) cluster.Value[string] {
	encoded := r.value("user_data")
	decoded, err := base64.StdEncoding.DecodeString(encoded.Value)
	return cluster.Value[string]{Value: string(decoded), IsKnown: encoded.IsKnown && err == nil && r.family() == catalog.TemplateType}
}

func (s *side) image(id cluster.Value[string]) cluster.Image {
	live, wasRead := s.facts.Images[id.Value]
	return cluster.Image{
		ID: id.Value, IsUnset: id.IsKnown && id.Value == "",
		Exists: cluster.Value[bool]{Value: live.Exists, IsKnown: wasRead}, Name: live.Name, Architecture: live.Architecture,
		RootDevice: live.RootDevice, RootGiB: live.RootGiB,
	}
}

func (s *side) instanceType(name cluster.Value[string]) cluster.InstanceType {
	live, wasRead := s.facts.Types[name.Value]
	return cluster.InstanceType{
		Name: name.Value, IsUnset: name.IsKnown && name.Value == "",
		Architectures: live.Architectures, Zones: cluster.Value[[]string]{Value: live.Zones, IsKnown: wasRead},
	}
}
