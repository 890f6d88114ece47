//go:build shared

package e2e

import (
	"fmt"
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
