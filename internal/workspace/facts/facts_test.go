package facts

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

const etcdTags = `"tags": {"KubernetesCluster": "c", "k8s.io/etcd/main": "a/a"}`

func TestOnlyWhatTheClusterUsesIsAsked(t *testing.T) {
	for name, c := range map[string]struct {
		configuration string
		changes       []tfplan.Change
		want          []string
	}{
		"both sides of a template": {
			changes: append(usingRoleA(`"image_id": "ami-1"`, `"image_id": "ami-2", "instance_type": "t"`),
				unchanged("aws_launch_template.foreign", `"image_id": "ami-3", "instance_type": "u"`)),
			want: []string{"aws instance types: t", "aws machine images: ami-1", "aws machine images: ami-2"},
		},
		"no image that EC2 resolves": {changes: usingRoleA(`"image_id": "resolve:ssm:/x"`, `"image_id": "resolve:ssm:/y"`)},
		"a launch configuration": {
			changes: []tfplan.Change{
				groupOn(`"launch_configuration": "old"`), unchanged("aws_launch_configuration.a", `"name": "old", "image_id": "ami-1"`),
			},
			want: []string{"aws machine images: ami-1"},
		},
		"a mix of types": {
			changes: []tfplan.Change{
				groupOn(`"mixed_instances_policy": [{"launch_template": [{
					"launch_template_specification": [{"launch_template_id": "lt-2"}], "override": [{"instance_type": "t"}]
				}]}]`),
				unchanged("aws_launch_template.b", `"id": "lt-2", "image_id": "ami-2"`),
			},
			want: []string{"aws instance types: t", "aws machine images: ami-2"},
		},
		"a template, as its own provider block": {
			configuration: `resource "aws_launch_template" "a" { provider = aws.other }`,
			changes: []tfplan.Change{
				groupOn(`"launch_template": [{"name": "a.c"}]`),
				change("aws_launch_template.a", `"name": "a.c"`, `"name": "a.c", "image_id": "ami-1"`),
			},
			want: []string{"aws.other machine images: ami-1"},
		},
		"the keys of etcd": {
			changes: []tfplan.Change{
				unchanged("aws_ebs_volume.a", etcdTags+`, "kms_key_id": "key"`),
				unchanged("aws_ebs_volume.b", strings.Replace(etcdTags, "main", "events", 1)+`, "kms_key_id": "alias/aws/ebs"`),
				unchanged("aws_ebs_volume.c", strings.Replace(etcdTags, "main", "cilium", 1)+`, "kms_key_id": ""`),
				unchanged("aws_ebs_volume.data", tagged+`, "kms_key_id": "other"`),
			},
			want: []string{"aws KMS keys: key"},
		},
		"the policies of the cluster's roles": {
			changes: append(usingRoleA(tagged, tagged),
				unchanged("aws_iam_role.a", `"name": "a", "permissions_boundary": "p1", "managed_policy_arns": ["p2", "own"]`),
				unchanged("aws_iam_role_policy_attachment.a", `"role": "a", "policy_arn": "p3"`),
				unchanged("aws_iam_policy.own", `"arn": "own"`),
				unchanged("aws_iam_role.foreign", `"name": "b", "permissions_boundary": "p4"`),
				unchanged("aws_iam_role_policy_attachment.foreign", `"role": "b", "policy_arn": "p5"`),
			),
			want: []string{"aws managed IAM policies: p1", "aws managed IAM policies: p2", "aws managed IAM policies: p3"},
		},
	} {
		w := newWorld(t, c.configuration)
		w.read(t, c.changes...)
		equal(t, name, w.asked, c.want)
	}
}

var usingEverything = append(
	usingRoleA(`"image_id": "ami-1", "instance_type": "t"`, `"image_id": "ami-2", "instance_type": "typo"`),
	change("aws_ebs_volume.a", etcdTags+`, "kms_key_id": "on"`, etcdTags+`, "kms_key_id": "off"`),
	unchanged("aws_iam_role.a", `"name": "a", "permissions_boundary": "p"`),
)

func everything() cloud.Facts {
	return cloud.Facts{
		Images:   map[string]cloud.Image{"ami-1": {Exists: true, Name: "n", Architecture: "arm64", RootDevice: "/dev/xvda", RootGiB: 8}, "ami-2": {}},
		Types:    map[string]cloud.InstanceType{"t": {Architectures: []string{"arm64"}, Zones: []string{"a"}}, "typo": {}},
		Keys:     map[string]bool{"on": true, "off": false},
		Policies: map[string]string{"p": "{}"},
		Instances: map[string][]cloud.Instance{
			"a.masters.c": {
				{ID: "i-1", TemplateID: "lt-1", TemplateVersion: "1", IsOutdated: true, UserData: "old"},
				{ID: "i-2", TemplateID: "lt-1", TemplateVersion: "2"},
			},
			"nodes.c": {{ID: "i-3", TemplateID: "lt-2", TemplateVersion: "1", IsOutdated: true}},
			"empty.c": nil,
		},
	}
}

func TestFactsAreReadAsGiven(t *testing.T) {
	w := newWorld(t, "")
	w.Live.Give("c", everything())
	facts, failures := w.read(t, usingEverything...)
	equal(t, "facts", facts, everything())
	equal(t, "failures", failures, nil)
}

func TestWhatIsDeniedIsOnlyMissing(t *testing.T) {
	for source, remove := range map[string]func(*cloud.Facts){
		catalog.MachineImages:    func(f *cloud.Facts) { f.Images = nil },
		catalog.InstanceTypes:    func(f *cloud.Facts) { f.Types = nil },
		catalog.EncryptionKeys:   func(f *cloud.Facts) { f.Keys = nil },
		catalog.ManagedPolicies:  func(f *cloud.Facts) { f.Policies = nil },
		catalog.TemplateUserData: func(f *cloud.Facts) { f.Instances["a.masters.c"][0].UserData = "" },
		catalog.ClusterGroups:    func(f *cloud.Facts) { f.Instances = nil },
	} {
		w := newWorld(t, "")
		w.Live.Give("c", everything())
		w.Denied = []string{source}
		facts, failures := w.read(t, usingEverything...)

		want := everything()
		remove(&want)
		equal(t, source, facts, want)
		if source == catalog.ClusterGroups {
			source = instancesSource
		}
		equal(t, source, failures, []Failure{{source, "Access is denied."}})
	}
}

func TestWhatAWSLacks(t *testing.T) {
	facts, failures := newWorld(t, "").read(t, usingEverything...)
	equal(t, "facts", facts, cloud.Facts{
		Images: map[string]cloud.Image{"ami-1": {}, "ami-2": {}},
		Types:  map[string]cloud.InstanceType{"t": {}, "typo": {}},
		Keys:   map[string]bool{"on": false, "off": false},
	})
	equal(t, "failures", failures, []Failure{{catalog.ManagedPolicies, errNoPolicy.Error() + "."}})
}

func TestTypeIsUnreadIfAnyRegionIs(t *testing.T) {
	w := newWorld(t, `resource "aws_launch_template" "b" { provider = aws.other }`)
	w.Live.Give("c", everything())
	w.deniedTo = "aws.other"
	const members = `"tags": {"KubernetesCluster": "c", "kops.k8s.io/instancegroup": "%s"}, "instance_type": "t"`
	facts, failures := w.read(t,
		unchanged("aws_launch_template.a", fmt.Sprintf(members, "a")), unchanged("aws_launch_template.b", fmt.Sprintf(members, "b")))
	equal(t, "types", facts.Types, nil)
	equal(t, "failures", failures, []Failure{{catalog.InstanceTypes, "denied"}})
}

func TestPrefetchAsksWhatTheConfigurationShows(t *testing.T) {
	w := newWorld(t, `
		locals { tags = { KubernetesCluster = "c" } }
		resource "aws_launch_template" "a" {
		  image_id = "ami-1"
		  iam_instance_profile { name = aws_iam_instance_profile.a.id }
		}
		resource "aws_iam_instance_profile" "a" { role = aws_iam_role.a.name }
		resource "aws_launch_template" "foreign" { image_id = "ami-2" }
		resource "aws_autoscaling_group" "a" {
		  name = "a.c"
		  mixed_instances_policy {
		    launch_template {
		      launch_template_specification { launch_template_id = aws_launch_template.a.id }
		      override { instance_type = "t" }
		      override { instance_type = "u" }
		    }
		  }
		  tag {
		    key   = "KubernetesCluster"
		    value = "c"
		  }
		}
		resource "aws_iam_role" "a" { name = "a" }
		resource "aws_iam_role_policy_attachment" "a" {
		  role       = aws_iam_role.a.name
		  policy_arn = "p"
		}
		resource "aws_ebs_volume" "a" {
		  kms_key_id = "key"
		  tags       = merge(local.tags, { "k8s.io/etcd/main" = "a/a" })
		}`)
	want := []string{
		"aws KMS keys: key", "aws instance types: t", "aws instance types: u", "aws machine images: ami-1",
		"aws managed IAM policies: p",
	}
	Prefetch(t.Context(), w.opened, Expected(w.opened))
	equal(t, "asked ahead", w.asked, want)

	w.read(t, usingRoleA(`"image_id": "ami-1"`, `"image_id": "ami-1"`)...)
	equal(t, "asked in all", w.asked, want)
}
