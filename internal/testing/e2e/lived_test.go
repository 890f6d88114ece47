package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// What years in AWS leave on a cluster, and kOps's direct mode never minded.
func TestLongClusterThatHasLived(t *testing.T) {
	t.Parallel()
	s := ownFixture(t)
	s.aws(`disk = lambda name, size: {"DeviceName": name, "Ebs": {"VolumeSize": size, "VolumeType": "gp2"}}
ec2.create_launch_template_version(LaunchTemplateName="nodes.demo.example.com", LaunchTemplateData=ec2.describe_launch_template_versions(
    LaunchTemplateName="nodes.demo.example.com")["LaunchTemplateVersions"][0]["LaunchTemplateData"] | {"BlockDeviceMappings": [disk("/dev/xvde", 20), disk("/dev/xvdd", 10)]})
ec2.modify_volume(VolumeId=volume("a.etcd-main")["VolumeId"], VolumeType="gp2")
ec2.modify_subnet_attribute(SubnetId=ec2.describe_subnets(Filters=[{"Name": "cidr-block", "Values": ["172.20.0.0/22"]}])["Subnets"][0]["SubnetId"], MapPublicIpOnLaunch={"Value": True})
client("iam").update_role(RoleName="nodes.demo.example.com", Description="by hand", MaxSessionDuration=7200)`)
	disk := func(name string, size int) string {
		return fmt.Sprintf("\n  block_device_mappings {\n    device_name = %q\n    ebs {\n      volume_size = %d\n      volume_type = \"gp2\"\n    }\n  }", name, size)
	}
	s.set(template, "instance_type", `"t3.medium"`+disk("/dev/xvdd", 10)+disk("/dev/xvde", 20)+"\n  monitoring { enabled = false }")
	sameRule := regexp.MustCompile(blockPattern(httpsRule) + `\}\n`).FindString(s.read("kubernetes.tf"))
	s.write("masters.tf", strings.Replace(sameRule, "nodes-https", "masters-https", 1))

	s.ok("import", "--yes").finding(diag.CodeSharedRule, httpsRule, "revokes the rule for both")
	plan := s.requireAdopted()
	equal(t, "templates that get a new version", plan.updatedTemplates(), "")
	equal(t, "the role, without --pin all", plan.actions["aws_iam_role.nodes-demo-example-com"], "update")
	contains(t, strings.Join(strings.Fields(s.read(tfconfig.OverrideFile)), " "), "iops = null")

	// As the first release left a listener.
	s.editState(func(st *state) {
		instance, group := st.resource(listener).Instances[0], st.attribute("aws_lb_target_group.tcp-demo-example-com", "arn")
		forward := `"forward": [{"stickiness": [], "target_group": [{"arn": ` + group + `, "weight": 0}]}]`
		instance["attributes"] = regexp.MustCompile(`"forward": ?\[\]`).ReplaceAllLiteral(instance["attributes"], []byte(forward))
	})
	contains(t, s.state().attribute(listener, "default_action"), "weight")
	equal(t, "the listener is mended", s.ok("import", "--yes", "--pin", "all").StateWritten, true)
	s.requireNoChanges()

	// The pin of the disks' order does not hide a larger disk, and a pin goes once AWS agrees with the provider.
	s.aws(`client("iam").update_role(RoleName="nodes.demo.example.com", Description="by hand", MaxSessionDuration=3600)`)
	s.set(template, "volume_size", "50")
	stale := s.ok("pins").finding(diag.CodeStalePin, "block_device_mappings")
	s.follow(0, stale.Fix)
	s.ok("pins", "tidy")
	pins := s.read(tfconfig.OverrideFile)
	equal(t, "the needless pin is left", strings.Contains(pins, "max_session_duration"), false)
	contains(t, pins, "description", "map_public_ip_on_launch")
	equal(t, "the plan", fmt.Sprint(s.plan().actions), fmt.Sprint(map[string]string{template: "update"}))
}

// ignore_changes cannot index a set, so the catalog has to know each.
func TestCatalogKnowsEverySetOfBlocks(t *testing.T) {
	t.Parallel()
	var schemas struct {
		Providers map[string]struct {
			Resources map[string]struct {
				Block struct {
					Nested map[string]struct {
						Mode string `json:"nesting_mode"`
					} `json:"block_types"`
				}
			} `json:"resource_schemas"`
		} `json:"provider_schemas"`
	}
	noError(t, json.Unmarshal([]byte(fixture(t).terraform("providers", "schema", "-json")), &schemas))
	equal(t, "providers", len(schemas.Providers), 1)
	for _, provider := range schemas.Providers {
		for _, kind := range catalog.Kinds {
			for name, nested := range provider.Resources[kind.Type].Block.Nested {
				equal(t, kind.Type+"."+name+" is a set", slices.Contains(kind.SetBlocks, addrs.Path(name)), nested.Mode == "set")
			}
		}
	}
}
