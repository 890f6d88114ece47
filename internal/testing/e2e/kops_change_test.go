//go:build kops

package e2e

import (
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

const batch = "minSize: 1; maxSize: 1"

func TestKopsChangePage(t *testing.T) {
	t.Parallel()
	page := readManual(t, "docs/change.md")
	s := madeByKops(t, lab.NewKops(), "ops.k8s.local", "--zones", "us-east-1a,us-east-1b", "--set", "spec.certManager.enabled=true")
	s.adopted("--pin", "all").commit("Adopt")
	page.follow(s, "Keep the spec in Git")

	page.follow(s.addGroup("batch", batch), "Add an instance group")
	page.follow(s.commit("Add a group"), "If the files come out otherwise")
	page.follow(s.removeGroup("nodes-us-east-1b"), "Remove an instance group")
	s.commit("Remove a group").sh(0, "git revert --no-edit HEAD")
	s.generate().ok("diff", "--strict")

	s.editSpec(`(certManager:\n    enabled:) true`, "$1 false").generate().commit("Turn cert-manager off")
	s.terraform("apply", "-auto-approve")
	page.follow(s, "Roll back")

	page.follow(s.editSpec(`(?m)^      name: a$`, "$0\n      volumeSize: 40"), "Grow the etcd volumes")
	equal(t, "the size in the state", s.state().attribute("aws_ebs_volume.a-etcd-main-ops-k8s-local", "size"), "40")
	s.remove(allow.FileName)
	page.follow(s.commit("Grow etcd"), "What cannot be rolled back")
}

func TestKopsRollbackOfAMergeAndOfKops(t *testing.T) {
	t.Parallel()
	s := madeByKops(t, lab.OldKops, "a.example.com", "--dns", "public").generate().commit("Adopt")
	s.sh(0, "git branch -M main && git checkout -qb upgrade")
	s.useKops(lab.NewKops()).generate().commit("Upgrade kOps")
	s.sh(0, "git checkout -q main && git merge -q --no-ff --no-edit upgrade && kops update cluster --yes")

	s.useKops(lab.OldKops)
	s.sh(128, "git revert --no-edit HEAD")
	s.sh(0, "git revert --no-edit -m 1 HEAD")
	s.sh(1, "kops update cluster --target=terraform --out=.")
	s.sh(0, "kops update cluster --target=terraform --out=. --allow-kops-downgrade")
	contains(t, s.ok("diff", "--strict").stdout, "Nothing differs")
}

func TestKopsControllerIsRestartedAndNotRolled(t *testing.T) {
	t.Parallel()
	s := madeByKops(t, lab.NewKops(), "a.example.com", "--dns", "public").generate().commit("Adopt")
	s.aws(`iam = client("iam")
iam.create_role(RoleName="own", AssumeRolePolicyDocument="{}")
iam.create_instance_profile(InstanceProfileName="own")
iam.add_role_to_instance_profile(InstanceProfileName="own", RoleName="own")`)

	// kops-controller has to admit one more role.
	s.addGroup("batch", batch+"; iam: {profile: 'arn:aws:iam::123456789012:instance-profile/own'}").generate()
	o := s.ok("diff")
	o.finding(diag.CodeRollingUpdate, "kubectl delete pods --context a.example.com --namespace kube-system --selector k8s-app=kops-controller")
	contains(t, o.Review.Steps.String(), "restart its pods")
	equal(t, "a roll is advised", strings.Contains(o.stdout, "kops rolling-update"), false)
	contains(t, s.sh(0, "cat data/*addons-kops-controller*").stdout, "k8s-app: kops-controller", "type: OnDelete")
}
