//go:build shared

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

func shared(parts ...string) string {
	return filepath.Join(append([]string{lab.Root(), "..", "shared"}, parts...)...)
}

func recording(name string) lab.Cluster { return lab.Cluster{Recording: shared("clusters", name)} }

// recorded is a directory of a cluster that real kOps made, not yet initialised.
func recorded(t *testing.T, name, dir string) *site {
	t.Helper()
	return newSite(t, commonLab(t, recording(name)), shared("clusters", name, dir))
}

// with initialises a site for a set of tools.
func (s *site) with(toolSet string) *site {
	s.t.Helper()
	if toolSet == "current" {
		return s.initialised()
	}
	s.setenv(environ(s.t, s.lab, toolSet)...)
	s.terraform("init")
	return s
}

func TestSharedTerraform15WithProvider5(t *testing.T) {
	t.Parallel()
	s := recorded(t, "minimal-1.36", "tf")
	s.setenv(environ(t, s.lab, "old")...)
	s.ok("import", "--yes", "--pin", "all")
	equal(t, "the state's version", s.state().TerraformVersion, "1.5.7")
	contains(t, s.read(".terraform.lock.hcl"), "5.100.0")
	equal(t, "the plan has no changes", s.requireAdopted().noChanges, true)
	requirePolicyCovers(t, s.lab)
}

func TestSharedTerraformerState(t *testing.T) {
	t.Parallel()
	s := recorded(t, "seed-1.21", "tf")
	original := string(must(os.ReadFile(shared("clusters", "seed-1.21", "terraformer.tfstate")))(t))
	s.write(stateFile, original)
	var old struct {
		Lineage string
		Modules []struct {
			Resources map[string]struct {
				Primary struct{ Attributes map[string]string }
			}
		}
	}
	noError(t, json.Unmarshal([]byte(original), &old))

	s.stops(2, diag.CodeLegacyState, "check")
	refused := s.stops(2, diag.CodeOrphan, "import", "--yes")
	for _, resource := range refused.Resources {
		if resource.Status == match.StatusOrphan {
			contains(t, refused.stdout, resource.Address.String())
		}
	}
	equal(t, "entries that move or are orphans", refused.count(match.StatusMove)+refused.count(match.StatusOrphan), len(old.Modules[0].Resources))

	o := s.ok("import", "--yes", "--forget", "*", "--pin", "all")
	o.finding(diag.CodeMigrationDue, "classic load balancer", "gossip")
	equal(t, "the backup", s.read(o.Backup), original)
	equal(t, "lineage", s.state().Lineage, old.Lineage)
	ids, volumes := s.state().ids(), 0
	equal(t, "in the state", len(ids), 57)
	for _, resource := range old.Modules[0].Resources {
		if name := resource.Primary.Attributes["tags.Name"]; strings.Contains(name, ".etcd-") {
			equal(t, name, ids["aws_ebs_volume."+strings.ReplaceAll(name, ".", "-")], resource.Primary.Attributes["id"])
			volumes++
		}
	}
	equal(t, "etcd volumes", volumes, 6)
	equal(t, "the plan has no changes", s.requireAdopted().noChanges, true)
}

func TestSharedRemadeLoadBalancer(t *testing.T) {
	t.Parallel()
	requireTrafficMoves(t, "current")
}

func requireTrafficMoves(t *testing.T, toolSet string) {
	t.Helper()
	s := recorded(t, "upgraded-nlb-1.36", "tf").with(toolSet)
	s.stops(2, diag.CodeReplace, "plan", "--pin", "none")
	o := s.ok("import", "--yes", "--pin", "all")
	o.finding(diag.CodeNotPinned, "moves traffic")
	equal(t, "outages of a detach from the old load balancer", o.said(diag.CodeOutage), "")
	plan := s.requireAdopted()
	if !slices.ContainsFunc(o.Findings, func(f *diag.Finding) bool {
		return f.Code == diag.CodeTraffic && f.Address.Type == "aws_route53_record" && plan.actions[f.Address.String()] == "update"
	}) {
		t.Errorf("no DNS record is said to move traffic:\n%s", o.stdout)
	}
	for address := range s.state().ids() {
		if strings.HasPrefix(address, "aws_lb.") {
			contains(t, s.state().attribute(address, "tags"), attrs.RevisionTag)
		}
	}
}

func TestSharedEmitData(t *testing.T) {
	t.Parallel()
	s := recorded(t, "seed-1.21", "tf").initialised()
	s.ok("emit", "data")
	s.write("own.tf", `output "ingress" { value = data.aws_elb.ingress_nginx.dns_name }`)
	contains(t, s.terraform("plan", "-no-color"), "data.aws_elb.ingress_nginx: Read complete", `"a6354917323264f0c9be1d2a7c3e5b80`)
}

func TestSharedCorpus(t *testing.T) {
	t.Parallel()
	names := must(filepath.Glob(shared("corpus", "*", "*", "kubernetes.tf*")))(t)
	outcomes := map[diag.Code]int{}
	for _, name := range names {
		s := &site{t: t, dir: filepath.Dir(name), env: []string{"PATH="}, binary: binary}
		content := s.read(filepath.Base(name))
		switch {
		case strings.HasPrefix(content, "locals = {"):
			outcomes[s.run(1, "plan", "--offline").finding(diag.CodeOldSyntax, "0.11").Code]++
		case !strings.Contains(content, `"aws_ebs_volume"`):
			outcomes[s.run(1, "plan", "--offline").finding(diag.CodeOtherCloud, "AWS only").Code]++
		default:
			o := s.ok("plan", "--offline")
			equal(t, name+": understood", o.count(match.StatusDeclared), len(o.Resources))
			if strings.HasSuffix(name, ".tf") {
				equal(t, name+": resources", len(o.Resources), strings.Count(content, "\nresource "))
			}
			outcomes["understood"]++
		}
	}
	equal(t, "kinds of outcome", len(outcomes), 3)
	t.Log(outcomes)
}
