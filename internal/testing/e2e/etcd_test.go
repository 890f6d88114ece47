package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

func TestLongTwinVolumes(t *testing.T) {
	t.Parallel()
	s := ownFixture(t)
	ids := strings.Fields(s.aws(`real = volume("a.etcd-main")
twin = lambda zone: ec2.create_volume(AvailabilityZone=zone, Size=20, VolumeType="gp3", Iops=3000, Throughput=125, Encrypted=True,
                                      TagSpecifications=[{"ResourceType": "volume", "Tags": real["Tags"]}])["VolumeId"]
print(real["VolumeId"], twin("eu-west-1a"), twin("eu-west-1b"), volume("b.etcd-main")["VolumeId"])`))
	original, twin, elsewhere, otherMember := ids[0], ids[1], ids[2], ids[3]

	s.stops(2, diag.CodeAmbiguous, "plan")
	o := s.stops(2, diag.CodeAmbiguous, "import", "--yes")
	equal(t, "candidates", len(o.resource(etcdMain).Candidates), 3)
	contains(t, o.stdout, original, twin, "eu-west-1b", "old, detached", "--bind")

	s.stops(2, diag.CodeBadBind, "import", "--yes", "--bind", etcdMain+"="+otherMember)
	s.stops(2, diag.CodeBadBind, "import", "--yes", "--bind", etcdMain+"="+twin, "--bind", etcdEvents+"="+original)
	s.stops(2, diag.CodeConflict, "import", "--yes", "--bind", etcdMain+"="+elsewhere).finding(diag.CodeConflict, "eu-west-1b")
	s.stops(1, diag.CodeUsage, "import", "--yes", "--bind", "aws_ebs_volume.typo="+twin)

	s.ok("import", "--yes", "--bind", etcdMain+"="+twin).finding(diag.CodeEtcdRival)
	equal(t, "the bound volume", s.state().ids()[etcdMain], twin)
	s.requireAdopted()
	equal(t, "without the flag", s.ok("plan").resource(etcdMain).Status, match.StatusInState)

	s.aws(`ec2.delete_volume(VolumeId=volume("a.etcd-events")["VolumeId"])`)
	s.stops(2, diag.CodeConflict, "import", "--yes")
	s.remove(stateFile)
	missing := s.stops(2, diag.CodeEtcdAbsent, "import", "--yes", "--bind", etcdMain+"="+twin)
	equal(t, "a missing volume", missing.resource(etcdEvents).Status, match.StatusAbsent)
}

func TestWrongTarget(t *testing.T) {
	t.Parallel()
	s := fixture(t)
	for _, expectation := range []string{"account=210987654321", "region=us-east-1", "backend=s3", "workspace=prod"} {
		s.stops(2, diag.CodeUnexpectedTarget, "import", "--yes", "--expect", expectation)
	}
	s.ok("plan", "--expect", "account=123456789012", "--expect", "region=eu-west-1", "--expect", "backend=local", "--expect", "workspace=default")

	s.replace("kubernetes.tf", `region = "eu-west-1"`, `region = "eu-west-2"`)
	s.stops(2, diag.CodeNothingMatches, "import", "--yes").finding(diag.CodeEtcdAbsent, "region")
}

func TestLongVolumeThatDiffersIsPinned(t *testing.T) {
	t.Parallel()
	s := ownFixture(t)
	s.aws(`ec2.create_tags(Resources=[volume("a.etcd-cilium")["VolumeId"]], Tags=[{"Key": 'backup "a|b" ${c}\n::<d>', "Value": "%{ daily"}])`)
	s.set(etcdMain, "encrypted", "false")
	s.set(etcdEvents, "size", "10")
	s.set(etcdMainB, "type", `"gp3"`+"\n  kms_key_id = \"arn:aws:kms:eu-west-1:123456789012:alias/etcd\"")

	s.stops(2, diag.CodeEtcdReplace, "plan", "--pin", "none")
	refused := s.stops(2, diag.CodeEtcdReplace, "import", "--yes", "--pin", "none")
	refused.finding(diag.CodeEtcdReplace, "encrypted is true in AWS and false in the configuration", "encryptedVolume")
	refused.finding(diag.CodeEtcdUpdate)

	s.ok("import", "--yes")
	s.requireAdopted()
	s.ok("plan", "--pin", "none") // the pins that are there count

	s.set(etcdEvents, "size", "40")
	stale := s.stops(2, diag.CodeStalePin, "check").finding(diag.CodeStalePin, "size", "10", "40")
	equal(t, "the stale pin's resource", stale.Address.String(), etcdEvents)
	equal(t, "its file", stale.File, tfconfig.OverrideFile)
}

func TestTagThatAVolumeLacksIsRefused(t *testing.T) {
	t.Parallel()
	s := fixture(t)
	s.replace("kubernetes.tf", `provider "aws" \{\n  region`, "provider \"aws\" {\n  default_tags { tags = { Team = \"platform\" } }\n  region")
	s.stops(2, diag.CodeEtcdUpdate, "import", "--yes").finding(diag.CodeEtcdUpdate, "Team", "default_tags", "aws ec2 create-tags")

	s = fixture(t)
	s.set(etcdMain, `"k8s.io/etcd/main"`, `"a/a,b,c"`)
	s.stops(2, diag.CodeEtcdRetag, "import", "--yes", "--pin", "all")
}

func TestRenamedVolumeIsCaughtAndRebound(t *testing.T) {
	t.Parallel()
	s := adoptedFixture(t)
	id, pins := s.state().ids()[etcdMain], s.read(tfconfig.OverrideFile)
	s.replace("kubernetes.tf", `"a-etcd-main-demo`, `"ebs-a-etcd-main-demo`)
	const renamed = "aws_ebs_volume.ebs-a-etcd-main-demo-example-com"

	s.stops(2, diag.CodeStalePin, "check").finding(diag.CodeStalePin, "etcd volume", "kops-adopt import")
	s.remove(tfconfig.OverrideFile)
	s.stops(2, diag.CodeEtcdDestroy, "check").finding(diag.CodeDuplicate, id)
	s.write(tfconfig.OverrideFile, pins)

	moved := s.ok("import", "--yes").resource(renamed)
	equal(t, "status", moved.Status, match.StatusMove)
	equal(t, "from", moved.From.String(), etcdMain)
	equal(t, "the volume", s.state().ids()[renamed], id)
	contains(t, s.read(tfconfig.OverrideFile), `"ebs-a-etcd-main-demo`)
	s.requireNoChanges()
}

func TestEtcdVolumeIsNeverForgotten(t *testing.T) {
	t.Parallel()
	s := adoptedFixture(t)
	s.undeclare(etcdCilium)
	s.stops(2, diag.CodeOrphan, "import", "--yes")
	for _, pattern := range []string{"*", "aws_ebs_volume.*", etcdCilium} {
		s.stops(2, diag.CodeEtcdForget, "import", "--yes", "--forget", pattern).finding(diag.CodeEtcdForget, "terraform state rm "+etcdCilium)
	}

	// The state's tags may be out of date; the live ones count too.
	s.editState(func(st *state) {
		instance := st.resource(etcdCilium).Instances[0]
		instance["attributes"] = []byte(strings.ReplaceAll(string(instance["attributes"]), "k8s.io/etcd/", "untagged/"))
	})
	s.stops(2, diag.CodeEtcdForget, "import", "--yes", "--forget", "*")

	s = adoptedFixture(t)
	s.editState(func(st *state) {
		other := *st.resource(etcdMain)
		other.Name, other.Instances = "other", []map[string]json.RawMessage{{
			"attributes": []byte(`{"id": "vol-0123", "tags": {"KubernetesCluster": "other.example.com", "k8s.io/etcd/main": "a/a"}}`),
		}}
		st.Resources = append(st.Resources, other)
	})
	s.stops(2, diag.CodeEtcdForget, "import", "--yes", "--forget", "*").finding(diag.CodeEtcdForget, "vol-0123", "terraform state rm aws_ebs_volume.other")
}
