package gate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// allowingAll allows every code for the plan's first resource.
func allowingAll(plan *tfplan.Plan, known etcd.Known) given {
	policy := given{Etcd: known}
	for _, code := range allow.Codes {
		policy.Allow = append(policy.Allow, allow.Of(code, plan.Changes[0].Address))
	}
	return policy
}

func TestEverySourceMakesAVolumeEtcds(t *testing.T) {
	const plain = "aws_ebs_volume.v"
	etcdTags := map[addrs.Address]attrs.Tags{Address(plain): {"k8s.io/etcd/main": "a/a"}}
	for name, c := range map[string]struct {
		address, tags string
		known         etcd.Known
		isEtcd        bool
	}{
		"AWS or the configuration":    {plain, `{}`, etcd.Known{}.With(etcdTags), true},
		"the guard":                   {plain, `{}`, etcd.Known{Guarded: []addrs.BlockID{{Dir: "kops", Type: etcd.VolumeType, Name: "v"}}}, true},
		"kOps's name":                 {plain, `{"Name": "a.etcd-main.c.example.com", "KubernetesCluster": "c.example.com"}`, etcd.Known{}, true},
		"kOps's name and no cluster":  {plain, `{"Name": "a.etcd-other.c"}`, etcd.Known{}, true},
		"kOps's address and no name":  {"module.m.aws_ebs_volume.a-etcd-events-c", `{}`, etcd.Known{}, true},
		"nothing":                     {plain, `{"Name": "data"}`, etcd.Known{}, false},
		"a user's address":            {"aws_ebs_volume.my-etcd-backup-disk", `{}`, etcd.Known{}, false},
		"a cluster with such a name":  {plain, `{"Name": "nodes.etcd-lab.example.com", "KubernetesCluster": "etcd-lab.example.com"}`, etcd.Known{}, false},
		"the guard of another volume": {plain, `{}`, etcd.Known{Guarded: []addrs.BlockID{{Type: etcd.VolumeType, Name: "w"}}}, false},
	} {
		before := `"before": {"size": 20, "tags": ` + c.tags + `}`
		for actions, code := range map[string]string{`"delete"`: "etcd-destroy", `"forget"`: "etcd-forget", `"forget", "create"`: "etcd-replace"} {
			plan := planOf(t, c.address, actions, before)
			if got := summary(judge(plan, allowingAll(plan, c.known)).Errors()); got != map[bool]string{true: "error:" + code}[c.isEtcd] {
				t.Errorf("%s: %s gives %q", name, actions, got)
			}
		}
		resize := planOf(t, c.address, `"update"`, before+`, "after": {"size": 30, "tags": `+c.tags+`}`)
		if got := summary(judge(resize, given{Etcd: c.known})); (got == "error:etcd-update") != c.isEtcd {
			t.Errorf("%s: a resize gives %q", name, got)
		}
	}
}

func TestGuardFollowsAMove(t *testing.T) {
	plan, _ := tfplan.Parse([]byte(`{"format_version": "1.2", "resource_changes": [
		{"address": "aws_ebs_volume.new", "previous_address": "aws_ebs_volume.old", "change": {"actions": ["delete"], "before": {}}}]}`))
	known := etcd.Known{Guarded: []addrs.BlockID{{Type: etcd.VolumeType, Name: "old"}}}
	if got := summary(judge(plan, given{Etcd: known})); got != "error:etcd-destroy" {
		t.Errorf("got %q", got)
	}
}

func TestVolumeThatMayBeEtcds(t *testing.T) {
	const volume = "aws_ebs_volume.v"
	for name, c := range map[string]struct{ address, actions, change, want string }{
		"all tags unknown":       {volume, `"create"`, `"after": {}, "after_unknown": {"tags": true}`, "error:etcd-create"},
		"the etcd tag's value":   {volume, `"create"`, `"after": {"tags": {}}, "after_unknown": {"tags": {"k8s.io/etcd/main": true}}`, "error:etcd-create"},
		"another tag's value":    {volume, `"create"`, `"after": {"tags": {"Name": "data"}}, "after_unknown": {"tags": {"Owner": true}}`, ""},
		"only tags_all":          {volume, `"create"`, `"after": {"tags": null}, "after_unknown": {"tags_all": true}`, ""},
		"an update":              {volume, `"update"`, `"before": {}, "after": {}, "after_unknown": {"tags": true}`, "error:etcd-update"},
		"a replacement":          {volume, `"delete", "create"`, `"before": {}, "after": {}, "after_unknown": {"tags": true}`, "error:replace error:etcd-create"},
		"an element of a list":   {"digitalocean_volume.v", `"create"`, `"after": {"tags": [null]}, "after_unknown": {"tags": [true]}`, "error:etcd-create"},
		"something that is none": {"aws_vpc.v", `"create"`, `"after": {}, "after_unknown": {"tags": true}`, ""},
	} {
		if got := summary(judge(planOf(t, c.address, c.actions, c.change), given{})); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestNoCloudsDiskCanBeLostOrShrunk(t *testing.T) {
	for resourceType, c := range map[string]struct{ size, marks string }{
		"aws_ebs_volume":           {"size", `"tags": {"k8s.io/etcd/main": "a/a"}`},
		"google_compute_disk":      {"size", `"labels": null, "effective_labels": {"k8s-io-etcd-main": "a-2fa"}`},
		"azurerm_managed_disk":     {"disk_size_gb", `"tags": {"k8s.io_etcd_main": "a/a"}`},
		"hcloud_volume":            {"size", `"labels": {"kops.k8s.io/volume-role": "main"}`},
		"scaleway_instance_volume": {"size_in_gb", `"tags": ["own", "noprefix=kops.k8s.io/etcd=main"]`},
		"digitalocean_volume":      {"size", `"tags": ["etcdCluster-main"]`},
	} {
		disk := func(size int) string { return fmt.Sprintf(`{%q: %d, %s}`, c.size, size, c.marks) }
		for _, change := range []struct{ actions, before, after, want string }{
			{`"delete"`, disk(20), "null", "error:etcd-destroy"},
			{`"forget"`, disk(20), "null", "error:etcd-forget"},
			{`"create", "delete"`, disk(20), disk(20), "error:etcd-replace"},
			{`"update"`, disk(20), fmt.Sprintf(`{%q: 20}`, c.size), "error:etcd-retag"},
			{`"update"`, disk(100), disk(20), "error:etcd-shrink"},
			{`"update"`, disk(20), disk(100), ""},
			{`"delete"`, `{"name": "data"}`, "null", ""},
		} {
			plan := planOf(t, resourceType+".v", change.actions, `"before": `+change.before+`, "after": `+change.after)
			if got := summary(judge(plan, allowingAll(plan, etcd.Known{})).Errors()); got != change.want {
				t.Errorf("%s, %v: got %q", resourceType, change, got)
			}
		}
	}
}

func TestGoogleLabelsThatOnlyComeUnderTerraform(t *testing.T) {
	const labels = `{"k8s-io-etcd-main": "a"}`
	plan := planOf(t, "google_compute_disk.v", `"update"`,
		`"before": {"effective_labels": `+labels+`}, "after": {"labels": `+labels+`, "effective_labels": `+labels+`}`)
	if got := summary(judge(plan, given{})); got != "error:etcd-update" {
		t.Errorf("got %q", got)
	}
}

func TestAzureGroupTakesItsDisksAlong(t *testing.T) {
	for group, want := range map[string]string{"Cluster": "error:etcd-destroy", "other": ""} {
		plan, _ := tfplan.Parse([]byte(`{"format_version": "1.2", "resource_changes": [
			{"address": "azurerm_resource_group.g", "change": {"actions": ["delete"], "before": {"name": "` + group + `"}}},
			{"address": "azurerm_managed_disk.d", "change": {"actions": ["no-op"],
				"before": {"resource_group_name": "cluster", "tags": {"k8s.io_etcd_main": "a/a"}}}}]}`))
		if got := summary(judge(plan, allowingAll(plan, etcd.Known{})).Errors()); got != want {
			t.Errorf("%s: got %q", group, got)
		}
	}
}

func TestChangesOfTags(t *testing.T) {
	const master, plane = `, "k8s.io/role/master": "1"`, `, "k8s.io/role/control-plane": "1"`
	const ofVolume = " --region us-west-2 --resources vol-1 --tags "
	for name, c := range map[string]struct{ after, want, fix string }{
		"a role is added": {master + plane, "error:etcd-update", "--allow etcd-update:aws_ebs_volume.v"},
		"a role is swapped": {plane, "error:etcd-retag", "aws ec2 create-tags" + ofVolume + `'[{"Key":"k8s.io/role/control-plane","Value":"1"}]'` +
			"\n  aws ec2 delete-tags" + ofVolume + `'[{"Key":"k8s.io/role/master"}]'`},
		"a role changes its value": {`, "k8s.io/role/master": "0"`, "error:etcd-retag", `"Value":"0"`},
		"a cluster is added":       {master + `, "kubernetes.io/cluster/x": "owned"`, "error:etcd-retag", "kubernetes.io/cluster/x"},
	} {
		volume := func(tags string) string {
			return `{"id": "vol-1", "availability_zone": "us-west-2-lax-1a", "tags": {"k8s.io/etcd/main": "a/a"` + tags + `}}`
		}
		findings := judge(planOf(t, "aws_ebs_volume.v", `"update"`, `"before": `+volume(master)+`, "after": `+volume(c.after)), given{})
		if summary(findings) != c.want || !strings.Contains(findings[0].Fix.String(), c.fix) {
			t.Errorf("%s: got %s, with the fix %s", name, summary(findings), findings[0].Fix)
		}
	}
}

func TestAdoptionAllowsNothingOfEtcd(t *testing.T) {
	const volume = `{"tags": {"k8s.io/etcd/main": "a/a"}}`
	plan := planOf(t, "aws_ebs_volume.v", `"update"`, `"before": `+volume+`, "after": `+volume)
	policy := allowingAll(plan, etcd.Known{})
	policy.Adopting = true
	if errs := judge(plan, policy).Errors(); summary(errs) != "error:etcd-update" || errs[0].Allow != "" {
		t.Errorf("got %v", errs)
	}
}
