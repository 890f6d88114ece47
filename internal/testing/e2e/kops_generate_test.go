//go:build kops

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

// snapshot stands for every file of the site.
func (s *site) snapshot() string {
	return s.sh(0, "find . -path ./.git -prune -o -path ./.terraform -prune -o -type f -print0 | sort -z | xargs -0 sha256sum").stdout
}

func TestKopsGenerate(t *testing.T) {
	t.Parallel()
	s := madeByKops(t, lab.NewKops(), "a.example.com", "--dns", "public").renderedByKops().commit("By kOps")
	kubeconfig := s.sh(0, `cat "$KUBECONFIG"`).stdout
	equal(t, "files that differ from kOps's own", s.generate().sh(0, "git diff --name-only").stdout, "")
	s.commit("Generate")
	reset := func() { s.sh(0, "git reset -q --hard && git clean -fdq") }

	// With the documented role.
	_, role, _ := strings.Cut(string(must(os.ReadFile("../../../docs/iam.md"))(t)), "## The role that generates")
	noError(t, s.lab.SetFaults(lab.Faults{AllowOnly: grantsIn(t, role, "kops-state", "a.example.com", "")}))
	s.ok("generate", "--check")
	noError(t, s.lab.SetFaults(lab.Faults{}))

	for name, c := range map[string]struct {
		pattern, replacement, env, flag string
		code                            diag.Code
		says                            string
	}{
		"no YAML":       {pattern: `\n  kubelet:`, replacement: "\n\tkubelet:", code: diag.CodeBadSpec, says: "line"},
		"a typo":        {pattern: `\n  kubelet:`, replacement: "$0\n    maxPod: 60", code: diag.CodeBadSpec, says: "kubelet.maxPod"},
		"a false typo":  {pattern: `\n  kubelet:`, replacement: "$0\n    failSwap: false", code: diag.CodeBadSpec, says: "kubelet.failSwap"},
		"another label": {pattern: `cluster: a\.`, replacement: "cluster: b.", code: diag.CodeBadSpec, says: "another cluster"},
		"a refusal":     {pattern: `role: Node`, replacement: "role: Nodes", code: diag.CodeKops, says: "spec.role"},
		"a secret":      {pattern: `\n  kubelet:`, replacement: "\n  encryptionConfig: true$0", code: diag.CodeMissingKey, says: "kops create secret"},
		"a key":         {pattern: `  etcdClusters:`, replacement: "$0\n  - {name: cilium, etcdMembers: [{name: a, instanceGroup: control-plane-us-east-1a}]}", code: diag.CodeMissingKey, says: "kops create keypair"},
		"another kOps":  {env: "LAB_KOPS=" + release(t, lab.OldKops).Folder, code: diag.CodeOtherKops, says: "--upgrade-kops"},
		"no kOps":       {flag: "--kops=nowhere", code: diag.CodeKops, says: "--kops"},
		"no login":      {env: "AWS_ACCESS_KEY_ID=", code: diag.CodeKops, says: "credentials"},
	} {
		t.Log(name)
		user := *s
		user.setenv(strings.Fields(c.env)...)
		if c.pattern != "" {
			s.editSpec(c.pattern, c.replacement)
		}
		before := s.snapshot()
		user.run(c.code.Result().ExitStatus(), append([]string{"generate"}, strings.Fields(c.flag)...)...).finding(c.code, c.says)
		equal(t, name+": the files", s.snapshot(), before)
		s.requireNoWrites()
		s.requireNoWorkingCopies()
		reset()
	}

	s.sh(0, "echo '# mine' >>kubernetes.tf")
	s.editSpec(`t3.medium`, "m5.large").run(diag.CodeHandEdit.Result().ExitStatus(), "generate").finding(diag.CodeHandEdit, "kubernetes.tf")
	reset()

	for _, edit := range [][2]string{{`    anonymousAuth: false\n`, ""}, {`allowContainerRegistry: true`, "allowContainerRegistry: false"}} {
		s.editSpec(edit[0], edit[1]).run(2, "diff").finding(diag.CodeStaleOutput, "kops-adopt generate")
		s.run(2, "generate", "--check")
		reset()
	}
	s.editSpec(`\A`, "# A comment\n").ok("diff", "--strict")

	// The same spec in two files, as Windows saves them.
	first, rest, _ := strings.Cut(strings.ReplaceAll(s.read("cluster.yaml"), "\n", "\r\n"), "---")
	s.write("cluster.yaml", "\ufeff"+first)
	s.write("groups/all.yml", rest)
	equal(t, "what changes", s.generate().sh(0, "git diff --name-only").stdout, "cluster.yaml\nkops-adopt_spec.tf\n")
	reset()

	s.setKubernetes(nextKubernetes)
	before := s.snapshot()
	s.sh(124, "timeout --signal=TERM 0.5 kops-adopt generate")
	equal(t, "the files after a signal", s.snapshot(), before)
	s.requireNoWorkingCopies()
	equal(t, "the kubeconfig", s.sh(0, `cat "$KUBECONFIG"`).stdout, kubeconfig)

	// The command that makes a missing key does.
	reset()
	s.editSpec(`  etcdClusters:`, "$0\n  - {name: cilium, etcdMembers: [{name: a, instanceGroup: control-plane-us-east-1a}]}")
	for range 5 {
		if s.finish(s.command(s.binary, "generate")).status == 0 {
			return
		}
		s.follow(0, s.run(diag.CodeMissingKey.Result().ExitStatus(), "generate").finding(diag.CodeMissingKey).Fix)
	}
	t.Error("the keys are still missing")
}
