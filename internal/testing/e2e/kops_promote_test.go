//go:build kops

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

func TestKopsPromotionPage(t *testing.T) {
	t.Parallel()
	page, repo := readManual(t, "docs/promote.md"), emptyAccount(t, lab.NewKops())
	clusterIn := func(dir string, flags ...string) *site {
		s := *repo
		s.dir = repo.path(dir)
		noError(t, os.Mkdir(s.dir, 0o755))
		return s.create(dir+".example.com", flags...).generate()
	}
	prod := clusterIn("prod", "--dns", "public", "--zones", "us-east-1a,us-east-1b,us-east-1c", "--control-plane-count", "3", "--node-count", "6")
	staging := clusterIn("staging", "--dns", "none", "--zones", "us-east-1d", "--network-cidr", "172.21.0.0/16")
	prod.editSpec(`  kubernetesVersion`, "  # Raised by promote.\n$0")
	repo.commit("Adopt").sh(0, "git tag v1")

	staging.setKubernetes("1.34.8").editSpec(`(?s)(name: nodes-.*maxSize:) 1`, "$1 3").generate()
	page.follow(repo.commit("Upgrade staging"), "The first promotion")
	contains(t, prod.read("cluster.yaml"), "  # Raised by promote.\n  kubernetesVersion: 1.34.8\n", "maxSize: 2\n  minSize: 2")

	repo.sh(0, "git tag v2")
	prod.editSpec(`\n  kubelet:`, "$0\n    maxPods: 80").generate()
	staging.editSpec(`\n  kubelet:`, "$0\n    maxPods: 60").generate()
	page.follow(repo.commit("Set maxPods"), "When both have changed a setting")
	prod.generate()
	page.follow(repo.commit("Promote"), "Compare the two clusters")

	// A hotfix that stays in production alone.
	prod.editSpec(`\n  kubelet:`, "$0\n    logLevel: 4").generate()
	repo.commit("Hotfix")
	for _, change := range []func(){
		func() { staging.setKubernetes(nextKubernetes) },
		func() { staging.inGroup("nodes-us-east-1d", "rootVolumeSize: 200") },
		func() { staging.editSpec(`\n  kubelet:`, "\n  certManager: {enabled: true}$0") },
		func() { staging.addGroup("batch", batch).editSpec(`\[us-east-1a\]`, "[us-east-1d]") },
		func() { staging.removeGroup("batch") },
	} {
		repo.sh(0, "git tag -f before && git switch -qC topic")
		change()
		staging.generate()
		repo.commit("Change staging").run(2, "diff", "prod", "staging", "--since", "before", "--strict")
		repo.follow(0, repo.ok("promote", "staging", "prod").Next)
		repo.commit("Promote").sh(0, "git switch -q main && git merge -q --squash topic && git commit -qm Squashed && git branch -qD topic")
		repo.ok("diff", "prod", "staging", "--since", "before", "--strict")
	}
	contains(t, prod.read("cluster.yaml"), "logLevel: 4")
	equal(t, "groups with the new disks", strings.Count(prod.read("cluster.yaml"), "rootVolumeSize: 200"), 3)
	equal(t, "production names staging", strings.Count(prod.read("cluster.yaml"), "staging"), 1) // in the comment
	repo.requireNoWrites()
}
