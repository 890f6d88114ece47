package e2e

import (
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

func (o outcome) results() string {
	var results []string
	for _, cluster := range o.Clusters {
		results = append(results, cluster.Dir+" "+string(cluster.Result))
	}
	return strings.Join(results, ", ")
}

// twoDirectories returns the directory above two copies of a site, called a and b.
func (s *site) twoDirectories() *site {
	s.t.Helper()
	above := s.fromAbove()
	above.sh(0, "cp -R tf a && mv tf b")
	return above
}

func TestFleetImportAsksForEach(t *testing.T) {
	t.Parallel()
	s := fixture(t).volumesOnly().twoDirectories()
	s.stops(1, diag.CodeUsage, "import", "a", "b").finding(diag.CodeUsage, "--yes")

	o := s.atTerminal("no\nyes\n", "import", "a", "b")
	equal(t, "exit status", o.status, 2)
	equal(t, "questions", strings.Count(o.stdout, "Write this?"), 2)
	equal(t, "a has a state", s.exists("a/"+stateFile), false)
	equal(t, "in b's state", len(s.parseState(s.read("b/"+stateFile)).ids()), 2)
}

func TestFleetCommandLines(t *testing.T) {
	t.Parallel()
	s := fixture(t).volumesOnly().twoDirectories()
	below := s.stops(1, diag.CodeNoCluster, "plan").finding(diag.CodeNoCluster, "below it")
	equal(t, "the results", s.follow(0, below.Fix).results(), "a ok, b ok")

	equal(t, "the results", s.run(1, "plan", "missing", "a", "./a/", "b", "--jobs", "1").results(), "missing error, a ok, b ok")
	equal(t, "the results", s.run(2, "plan", "a", "b", "--expect", "region=us-east-1").results(), "a refused, b refused")
	s.ok("plan", "--dir", "missing", "--dir", "b").finding(diag.CodeUsage, "only the last counts: b", "kops-adopt plan missing b")
	s.stops(1, diag.CodeUsage, "plan", "a", "b", "--out", "mapping.json").finding(diag.CodeUsage, "for one cluster")
	s.stops(1, diag.CodeUsage, "plan", "a", "--dir", "b")
	s.setenv("TF_DATA_DIR=" + s.path("data"))
	s.stops(1, diag.CodeUsage, "plan", "a", "b").finding(diag.CodeUsage, "TF_DATA_DIR")
}
