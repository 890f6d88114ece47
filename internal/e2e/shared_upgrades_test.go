//go:build shared

package e2e

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// regenerate puts what kOps wrote into another directory of a recording in place of the site's.
func (s *site) regenerate(name, dir string) {
	s.t.Helper()
	s.remove("kubernetes.tf")
	s.remove("data")
	noError(s.t, os.CopyFS(s.dir, os.DirFS(shared("clusters", name, dir))))
}

func TestSharedUpgradeByThePrintedCommands(t *testing.T) {
	t.Parallel()
	requireUpgrade(t, "base-gossip-1.28", "needed")
}

func requireUpgrade(t *testing.T, name, pin string) {
	t.Helper()
	l := ownLab(t, recording(name))
	s := newSite(t, l, l.Config).with("old")
	adopted := s.ok("import", "--yes", "--pin", pin)
	plan := s.requireAdopted()
	equal(t, "templates that get a new version", plan.updatedTemplates(), "")
	equal(t, "the plan has no changes", plan.noChanges, pin == "all")
	volumes := s.state().ids()
	maps.DeleteFunc(volumes, func(address, _ string) bool { return !strings.HasPrefix(address, "aws_ebs_volume.") })

	s.regenerate(name, "tf-next")
	o := s.follow(2, adopted.Next)
	if name == "base-gossip-1.28" {
		orphaned := s.follow(2, o.finding(diag.CodeDuplicate).Fix)
		replaced := s.follow(2, orphaned.Next)
		// A pin would leave the API's load balancer without the group that its rules move to.
		replaced.finding(diag.CodeReplace, "security_groups")
		o = s.follow(0, replaced.Next)
	}
	contains(t, s.requireReview(name, 2).said(diag.CodeReplace), "aws_lb.")
	passed := s.follow(0, o.Next)
	s.requireNoWrites()
	s.follow(0, passed.Next)

	quiet := s.ok("check")
	quiet.requireFindings()
	equal(t, "changes after the apply", len(quiet.Plan.Changes), 0)
	s.requireNoChanges()
	for address, id := range volumes {
		equal(t, address, s.state().ids()[address], id)
	}
}

func TestSharedLeftoversOfAnUpgrade(t *testing.T) {
	t.Parallel()
	requireLeftovers(t, "current")
}

func requireLeftovers(t *testing.T, toolSet string) {
	t.Helper()
	const bastions = "aws_launch_template.bastions-old-example-com"
	s := recorded(t, "aged-1.36", "tf").with(toolSet)
	o := s.ok("import", "--yes")
	equal(t, "templates that get a new version", s.requireAdopted().updatedTemplates(), bastions)
	equal(t, "the group that rolls", o.finding(diag.CodeRollingUpdate, "--instance-group bastions").Address.String(), bastions)

	open := o.Findings.Where(func(f *diag.Finding) bool { return f.Code == diag.CodeUnmanaged })
	contains(t, fmt.Sprint(open), "tcp 22 from 0.0.0.0/0", "tcp 22 from ::/0")
	equal(t, "left out", len(o.LeftOut), 10)
	for _, object := range o.LeftOut {
		contains(t, object.Reason, "earlier")
		equal(t, object.ID+" can be pruned", strings.Contains(object.Reason, "--prune"), !strings.Contains(object.ID, "_icmp"))
	}
}
