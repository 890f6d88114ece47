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

// killedDuring runs a fleet's import, and kills its first process when a's Terraform is about to run some command.
// It returns once a's process has ended too.
func (s *site) killedDuring(terraformCommand string) {
	s.t.Helper()
	kill := `echo $PPID >child.pid && kill -KILL "$(cat parent.pid)" && sleep 1`
	s.sh(0, `
		kops-adopt import a b --yes --jobs 1 --terraform `+s.intercept(terraformCommand, 1, kill)+` &
		echo $! >parent.pid
		wait || true
		while grep -qs '^State:.[^Z]' "/proc/$(cat child.pid)/status"; do sleep 0.1; done`)
	s.requireNoWorkingCopies()
	equal(s.t, "b has a state", s.exists("b/"+stateFile), false)
}

func TestLongFleetStopsWhenItsParentIsKilled(t *testing.T) {
	t.Parallel()
	s := fixture(t).volumesOnly().twoDirectories()
	s.killedDuring("plan")
	equal(t, "a has a state", s.exists("a/"+stateFile), false)

	s.killedDuring("state push")
	equal(t, "in a's state", len(s.parseState(s.read("a/"+stateFile)).ids()), 2)
	s.ok("check", "a")
}
