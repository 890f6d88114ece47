//go:build shared && matrix

package e2e

import (
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// Two clusters that share a VPC, and the fixture in another region.
func TestMatrixFleetOfThree(t *testing.T) {
	t.Parallel()
	l := ownLab(t, recording("shared-vpc-1.36"))
	top := newSite(t, l, shared("clusters", "shared-vpc-1.36"))
	must(l.Python("../../../testdata/cluster/create.py", top.path("demo")))(t)
	noError(t, l.ResetCalls())
	in := func(dir string) *site {
		s := *top
		s.dir = top.path(dir)
		return &s
	}
	dirs := []string{"demo", "tf", "tf-next"}
	for _, dir := range dirs {
		in(dir).initialised()
	}

	demo := in("demo")
	generated := demo.read("kubernetes.tf")
	demo.set(etcdMain, `"k8s.io/etcd/main"`, `"a/a,b,c"`)
	first := top.run(2, append([]string{"import", "--yes", "--pin", "all"}, dirs...)...)
	equal(t, "the results", first.results(), "demo refused, tf ok, tf-next ok")
	equal(t, "the refused cluster has a state", demo.exists(stateFile), false)
	demo.write("kubernetes.tf", generated)
	demo.ok("import", "--yes")
	demo.requireAdopted()

	for _, dir := range dirs[1:] {
		equal(t, dir+" has no changes", in(dir).requireAdopted().noChanges, true)
		equal(t, "in the state of "+dir, len(in(dir).state().ids()), 84)
	}
	requireLeftOut(t, in("tf"), outcome{Report: *first.Clusters[1].Report}, "aws_ebs_volume", "aws_ebs_volume", "aws_ebs_volume", "aws_elb", "aws_security_group")
	equal(t, "the shorter name's state holds its neighbour", strings.Contains(in("tf").read(stateFile), ".next."), false)

	demo.undeclare(hook)
	checked := top.run(2, append([]string{"check"}, dirs...)...)
	equal(t, "the results", checked.results(), "demo refused, tf ok, tf-next ok")
	equal(t, "why", checked.Clusters[0].Findings.Errors()[0].Code, diag.CodeDestroy)
	equal(t, "findings of the others", len(checked.Clusters[1].Findings)+len(checked.Clusters[2].Findings), 0)
	contains(t, strings.Join(strings.Fields(checked.stdout), " "), "demo demo.example.com refused 0", "2 of 3 ok, 1 refused.")
}
