//go:build kops && shared && matrix

package e2e

import (
	"maps"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// followMigration runs only the steps that check prints, and returns what could boot between the two applies.
func (s *site) followMigration() (refused outcome, between string) {
	s.t.Helper()
	volumes := s.state().ids()
	maps.DeleteFunc(volumes, func(address, _ string) bool { return !strings.HasPrefix(address, "aws_ebs_volume.") })

	above := s.renderedByKops().fromAbove()
	refused = above.run(2, "check", "--dir", "tf")
	equal(s.t, "a rule is suggested for the deleted name", strings.Contains(refused.SuggestedPolicy, "control-plane"), false)
	above.followAll(refused.Review.Steps[:2])
	between = s.booting()
	above.followAll(refused.Review.Steps[2:])

	equal(s.t, "a pin is left", strings.Contains(s.read(tfconfig.OverrideFile), "load_balancers"), false)
	for address, id := range volumes {
		equal(s.t, address, s.state().ids()[address], id)
	}
	s.requireQuiet()
	return refused, between
}

func TestMatrixBothMigrationsAtOnce(t *testing.T) {
	t.Parallel()
	s := emptyAccount(t, lab.OldKops)
	s.create("legacy.k8s.local", append(s.existingVPC(), gossip...)...).adopted()
	equal(t, "a second import repeats the note", s.ok("import", "--yes").said(diag.CodeMigrationDue), "")

	refused, between := s.setNetworkBalancer().setNoDNS().followMigration()
	equal(t, "check repeats the note", refused.said(diag.CodeMigrationDue), "")
	equal(t, "after the first apply", between, "control-plane 1.34.7 not rolled, node 1.34.7 not rolled")
	equal(t, "at the end", s.booting(), "control-plane 1.34.7, node 1.34.7 with addresses")
}

// The old kOps would never write the addresses here, so no worker could join again.
func TestMatrixMigrationInAVPCOfItsOwn(t *testing.T) {
	t.Parallel()
	s := madeByKops(t, lab.OldKops, "legacy.k8s.local", gossip...).adopted()
	stranded := s.setNetworkBalancer().renderedByKops().run(2, "check")
	contains(t, stranded.stdout, "cannot join from the apply on")
	contains(t, stranded.Review.Steps.String(), "set topology.dns.type to None as well, and use kOps 1.37")
	equal(t, "a step leads to an apply", strings.Contains(stranded.Review.Steps.String(), "tfplan"), false)

	s.setNoDNS().useKops(lab.NewKops()).followMigration()
	equal(t, "at the end", s.booting(), "control-plane 1.34.7, node 1.34.7 with addresses")
}

func TestMatrixMigrationsWithAHostedZone(t *testing.T) {
	t.Parallel()
	s := emptyAccount(t, lab.OldKops)
	s.create("a.example.com", append(append(s.existingVPC(), "--dns", "public"), classic...)...).adopted()
	server := func() string { return s.sh(0, `grep server: "$KUBECONFIG"`).stdout }
	old := server()

	refused, _ := s.setNetworkBalancer().followMigration()
	contains(t, oneLine(refused.stdout), "those that kOps exported name the old load balancer")
	contains(t, refused.Review.Steps[2].Commands[0].String(), "kops export kubeconfig")
	equal(t, "the steps have --cloudonly", strings.Contains(refused.Review.Steps.String(), "--cloudonly"), false)
	equal(t, "the kubeconfig names the old balancer", server() == old, false)

	leaving := s.setNoDNS().renderedByKops().run(2, "check").requireNoDoubt()
	contains(t, oneLine(leaving.stdout), "old workers lose the API once the control plane is rolled, unless they are replaced first")
	saved := s.follow(0, s.follow(0, leaving.Next).Next)
	s.followAll(saved.Next[:2])
	equal(t, "after the first roll", s.booting(), "control-plane 1.34.7 not rolled, node 1.34.7 with addresses")
	s.followAll(saved.Next[2:])
	s.requireQuiet()
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
