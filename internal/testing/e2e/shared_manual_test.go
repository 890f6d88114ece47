//go:build shared

package e2e

import (
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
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
		s.storeSpec(s.read("cluster.yaml"))
		s.sh(0, "kops replace -f cluster.yaml")
		s.write("cluster.yaml", shared("clusters", "day2-1.36", "tf-"+name))
	}
	const generate = "kops replace -f cluster.yaml --force && kops update cluster --target=terraform --out=. && "
	edit("add-group")
	page.follow(s, "Add an instance group")
	edit("drop-group")
	page.follow(s, "Remove an instance group")

	// The revert of a removed group stores it again, and that of an added one leaves it over.
	s.sh(0, `git add . && git commit -qm "Remove a group" && git revert --no-edit HEAD && `+generate+"kops-adopt diff --strict")
	edit("add-group")
	s.sh(0, generate+`git add . && git commit -qm "Add a group"`)
	page.follow(s, "If the files come out otherwise")
	s.requireNoWrites()

	edit("drop-cert-manager")
	s.sh(0, generate+`git add . && git commit -qm "Turn cert-manager off" && terraform apply -auto-approve`)
	page.follow(s, "Roll back")
	s.requireNoChanges()

	edit("etcd-grow")
	page.follow(s, "Grow the etcd volumes")
	equal(t, "the size in the state", s.state().attribute("aws_ebs_volume.a-etcd-main-ops-k8s-local", "size"), "40")
	s.remove(allow.FileName)
	s.sh(0, `git commit -qam "Grow etcd"`)
	page.follow(s, "What cannot be rolled back")
}

// beforeEdit is a site of its own, whose cluster.yaml stands for one of a recording's edits.
func beforeEdit(s *site, name, dir string) *site {
	s.t.Helper()
	s.withStubs().storeSpec(shared("clusters", name, "tf"))
	s.write("cluster.yaml", shared("clusters", name, dir))
	return s
}

func TestMatrixUpgradePage(t *testing.T) {
	t.Parallel()
	const name, cluster = "full-1.36", "prod.example.com"
	page := readManual(t, "docs/upgrade.md")

	// With the default pins, the groups name their templates' versions by number, and so change with them.
	s := newSite(t, ownLab(t, recording(name)), shared("clusters", name, "tf")).initialised()
	equal(t, "a note of a migration", s.ok("import", "--yes").said(diag.CodeMigrationDue), "")
	page.follow(beforeEdit(s, name, "tf-k8s-minor"), "Two stages")
	equal(t, "after two stages", s.booting(cluster), "control-plane 1.35.5, node 1.35.5")

	s = beforeEdit(adoptedRecording(t, name).onOwnLab(name), name, "tf-k8s-minor-cp-first")
	page.follow(s, "Two rounds")
	contains(t, s.ok("check").stdout, "so a second round of generate")
	s.storeSpec(shared("clusters", name, "tf-k8s-minor"))
	page.follow(s, "The second round")
	equal(t, "after two rounds", s.booting(cluster), "control-plane 1.35.5, node 1.35.5")
	s.requireQuiet()
}

func TestMatrixMigrationPage(t *testing.T) {
	t.Parallel()
	const name = "legacy-1.36"
	page := readManual(t, "docs/migrate.md")

	withoutBastion := adoptedRecording(t, name)
	withoutBastion.regenerate(name, "tf-no-bastion")
	page.follow(withoutBastion, "Remove the bastion")

	s := beforeEdit(adoptedRecording(t, name).onOwnLab(name), name, "tf-nlb")
	page.follow(s, "Move to a network load balancer")
	s.write("cluster.yaml", shared("clusters", name, "tf-dns-none"))
	page.follow(s, "Turn gossip off")
	equal(t, "at the end", s.booting("legacy.k8s.local"), "control-plane 1.34.7, node 1.34.7 with addresses")
	s.requireQuiet()
}

// onOwnLab moves a site to a replay of its recording that it may change. A replay has the same IDs.
func (s *site) onOwnLab(name string) *site {
	s.t.Helper()
	s.lab = ownLab(s.t, recording(name))
	s.setenv(environ(s.t, s.lab, "current")...)
	return s
}
