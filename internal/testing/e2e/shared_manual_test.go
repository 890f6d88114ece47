//go:build shared

package e2e

import (
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
)

func TestMatrixChangePage(t *testing.T) {
	t.Parallel()
	page := readManual(t, "docs/change.md")
	s := adoptedRecording(t, "day2-1.36").onOwnLab("day2-1.36").withStubs()
	s.storeSpec(shared("clusters", "day2-1.36", "tf"))
	s.write(".gitignore", ".terraform/\n*.tfstate*\ntfplan\n")
	s.sh(0, "git init -q && git add . && git commit -qm Adopt")
	page.follow(s, "Keep the spec in Git")

	// edit starts again from the last commit, and edits the spec as the section says.
	edit := func(name string) {
		s.sh(0, "git reset -q --hard && git clean -qfd")
		s.write("cluster.yaml", shared("clusters", "day2-1.36", "tf-"+name))
	}
	edit("add-group")
	page.follow(s, "Add an instance group")
	edit("drop-group")
	page.follow(s, "Remove an instance group")
	edit("k8s-upgrade")
	page.follow(s, "Upgrade Kubernetes")
	s.requireNoWrites()

	edit("drop-cert-manager")
	s.sh(0, `kops replace -f cluster.yaml && kops update cluster --target=terraform --out=.
git add . && git commit -qm "Turn cert-manager off" && terraform apply -auto-approve`)
	page.follow(s, "Roll back")
	s.requireNoChanges()

	edit("etcd-grow")
	page.follow(s, "Grow the etcd volumes")
	equal(t, "the size in the state", s.state().attribute("aws_ebs_volume.a-etcd-main-ops-k8s-local", "size"), "40")
	s.remove(allow.FileName)
	s.sh(0, `git commit -qam "Grow etcd"`)
	page.follow(s, "What cannot be rolled back")
}

// onOwnLab moves a site to a replay of its recording that it may change. A replay has the same IDs.
func (s *site) onOwnLab(name string) *site {
	s.t.Helper()
	s.lab = ownLab(s.t, recording(name))
	s.setenv(environ(s.t, s.lab, "current")...)
	return s
}
