//go:build kops

package e2e

import (
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

var (
	classic = []string{"--api-loadbalancer-type", "public", "--api-loadbalancer-class", "classic"}
	gossip  = append([]string{"--dns", "private"}, classic...)
)

func (s *site) setNetworkBalancer() *site { return s.editSpec("class: Classic", "class: Network") }

func (s *site) setNoDNS() *site {
	return s.editSpec(`(  topology:\n(?:    .*\n)*?    dns:\n      type:) .*`, "$1 None")
}

func TestKopsMigrationPage(t *testing.T) {
	t.Parallel()
	page, s := readManual(t, "docs/migrate.md"), emptyAccount(t, lab.OldKops)
	s.create("legacy.k8s.local", append(append(s.existingVPC(), "--topology", "private", "--bastion"), gossip...)...).generate()
	s.ok("import", "--yes").finding(diag.CodeMigrationDue, "classic load balancer", "gossip", "docs/migrate.md")

	page.follow(s.setNetworkBalancer(), "Move to a network load balancer")
	equal(t, "with the new balancer", s.booting(), "control-plane 1.34.7, node 1.34.7 with addresses")
	page.follow(s.setNoDNS(), "Turn gossip off")
	equal(t, "without gossip", s.booting(), "control-plane 1.34.7, node 1.34.7 with addresses")
	s.requireQuiet()

	s.commit("Migrate")
	page.follow(s.removeGroup("bastions"), "Remove the bastion")
}
