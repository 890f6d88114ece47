//go:build kops

package e2e

import (
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

const batch = "minSize: 1; maxSize: 1"

// inGroup adds a line to the spec of a group.
func (s *site) inGroup(name, line string) *site {
	s.t.Helper()
	return s.editSpec(`(?m)^  name: `+name+`\nspec:\n`, "$0  "+line+"\n")
}

func (s *site) onBranch(name string, edit func()) {
	s.t.Helper()
	s.sh(0, "git switch -qc "+name)
	edit()
	s.generate().commit(name).sh(0, "git switch -q main")
}

func TestKopsChangePage(t *testing.T) {
	t.Parallel()
	page := readManual(t, "docs/change.md")
	s := madeByKops(t, lab.NewKops(), "ops.example.com", "--dns", "public", "--zones", "us-east-1a,us-east-1b").generatedAndAdopted()
	s.requireNoChanges()

	s.onBranch("batch-group", func() { s.addGroup("batch", batch) })
	s.onBranch("rejected", func() {
		s.inGroup("nodes-us-east-1a", "rollingUpdate: {drainAndTerminate: false, maxUnavailable: 100%}")
	})
	contains(t, s.ok("diff", "main...rejected").stdout, "rollingUpdate.maxUnavailable unset -> 100%")
	page.follow(s.inGroup("nodes-us-east-1a", "rootVolumeSize: 200"), "1. Edit the spec, and generate", "2. Review the pull request")
	s.sh(0, "git switch -q main")
	s.requireStored()

	page.follow(s, "3. Merge, apply and roll")
	s.requireStored()

	// Whichever side of the record somebody takes, the merge does not pass.
	for _, side := range []string{"ours", "theirs"} {
		s.sh(0, "git merge -q --no-edit -X "+side+" batch-group")
		s.run(2, "diff", "HEAD~1").finding(diag.CodeStaleOutput)
		s.sh(0, "git reset -q --hard HEAD~1")
	}
	page.follow(s, "When two branches have changed the spec")
	s.sh(0, "git switch -q main && git merge -q batch-group")
	s.terraform("apply", "-auto-approve")
	s.requireStored()
	contains(t, s.sh(0, "kops rolling-update cluster").stdout, "batch", "nodes-us-east-1a", "nodes-us-east-1b")

	page.follow(s.removeGroup("nodes-us-east-1b"), "Remove an instance group")
	s.commit("Remove a group").requireStored()

	s.sh(0, "kops edit cluster --set spec.kubelet.maxPods=70 && kops get instancegroup batch -o yaml | sed s/batch/stray/ | kops create -f -")
	edited := s.ok("check")
	edited.finding(diag.CodeDrift, "kops edit")
	edited.finding(diag.CodeUnmanaged, "stray")

	page.follow(s.editSpec(`(?m)^      name: a$`, "$0\n      volumeSize: 40"), "Grow the etcd volumes")
}

func TestKopsRollbackPage(t *testing.T) {
	t.Parallel()
	page := readManual(t, "docs/rollback.md")
	s := madeByKops(t, lab.OldKops, "a.example.com", "--dns", "public", "--zones", "us-east-1a,us-east-1b", "--set", "spec.certManager.enabled=true")

	// It was adopted without generate, and moves over.
	s.adopted("--pin", "all").commit("Adopt")
	s.generatedAndAdopted().requireNoChanges()
	s.run(2, "diff", "HEAD", "HEAD~1", "--allow", "destroy:*").finding(diag.CodeOutage, "--forget")

	s.sh(0, "git tag good")
	inAWS := func() string {
		return s.aws(`import hashlib
s3, groups = client("s3", "us-east-1"), client("autoscaling", "us-east-1").describe_auto_scaling_groups()["AutoScalingGroups"]
keys = [o["Key"] for o in s3.list_objects_v2(Bucket="kops-state")["Contents"]]
digests = [(key, hashlib.sha256(s3.get_object(Bucket="kops-state", Key=key)["Body"].read()).hexdigest()) for key in keys if "/instancegroup/" not in key and not key.endswith("/config")]
print(sorted(group["AutoScalingGroupName"] for group in groups), *digests, sep="\n")`)
	}
	apply := func() {
		s.terraform("apply", "-auto-approve", "-refresh=false")
		s.requireStored()
	}
	good := inAWS()
	s.editSpec(`(certManager:\n    enabled:) true`, "$1 false").generate().commit("Turn cert-manager off")
	apply()
	page.follow(s, "Revert, prove and apply")
	s.requireStored()
	equal(t, "AWS after the revert of a setting", inAWS(), good)

	for _, change := range []func(){
		func() { s.removeGroup("nodes-us-east-1b").addGroup("batch", batch).generate() },
		func() { s.useKops(lab.NewKops()).generate("--upgrade-kops").useKops(lab.OldKops) },
	} {
		change()
		s.commit("Change")
		apply()
		equal(t, "the change has reached AWS", inAWS() != good, true)
		s.sh(0, "git revert --no-edit HEAD")
		s.ok("diff", "good", "--strict")
		apply()
		equal(t, "AWS after the revert", inAWS(), good)
	}
	s.ok("generate", "--check")

	page.follow(s.editSpec(`(?m)^      name: a$`, "$0\n      volumeSize: 40").generate().commit("Grow etcd"), "What cannot be rolled back")
}

func TestKopsRollbackOfAMergeAndOfKops(t *testing.T) {
	t.Parallel()
	s := madeByKops(t, lab.OldKops, "a.example.com", "--dns", "public").renderedByKops().commit("Adopt")
	s.sh(0, "git checkout -qb upgrade")
	s.useKops(lab.NewKops()).renderedByKops().commit("Upgrade kOps")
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
	s := madeByKops(t, lab.NewKops(), "a.example.com", "--dns", "public").renderedByKops().commit("Adopt")
	s.aws(`iam = client("iam")
iam.create_role(RoleName="own", AssumeRolePolicyDocument="{}")
iam.create_instance_profile(InstanceProfileName="own")
iam.add_role_to_instance_profile(InstanceProfileName="own", RoleName="own")`)

	// kops-controller has to admit one more role.
	s.addGroup("batch", batch+"; iam: {profile: 'arn:aws:iam::123456789012:instance-profile/own'}").renderedByKops()
	o := s.ok("diff")
	o.finding(diag.CodeRollingUpdate, "kubectl delete pods --context a.example.com --namespace kube-system --selector k8s-app=kops-controller")
	contains(t, o.Review.Steps.String(), "restart its pods")
	equal(t, "a roll is advised", strings.Contains(o.stdout, "kops rolling-update"), false)
	contains(t, s.sh(0, "cat data/*addons-kops-controller*").stdout, "k8s-app: kops-controller", "type: OnDelete")
}
