package cli

import (
	"strings"
	"testing"
)

func TestDiffTakesDirectoriesRevisionsAndRanges(t *testing.T) {
	inRepository(t)
	expect(t, "diff --dir prod --strict", 0, "Nothing differs", "!no plan was made")
	expect(t, "diff --dir prod --strict -v", 0, "drift: no plan was made")
	sh(t, `cp -r prod ../old; git switch -qc topic; image ami-0b; commit B
		git switch -q main; image ami-0c; commit C; git switch -q topic; image ami-0d`)
	const untouched = "sha256sum .git/index; git --no-optional-locks status --short"
	before := sh(t, untouched)
	for operands, want := range map[string]string{
		"":             "ami-0b -> ami-0d",
		"main":         "ami-0c -> ami-0d",
		"main topic":   "ami-0c -> ami-0b",
		"main..":       "ami-0c -> ami-0b",
		"main...":      "ami-785db401 -> ami-0b",
		"topic...main": "ami-785db401 -> ami-0c",
		"../old prod":  "ami-785db401 -> ami-0d",
		"../old main":  "ami-785db401 -> ami-0c",
	} {
		expect(t, "diff --dir prod "+operands, 0, want, "Passed")
	}
	for _, format := range []string{"text", "json", "markdown", "junit", "sarif", "github"} {
		expect(t, "diff --dir prod --strict --format "+format, 2, "--strict permits no change")
	}
	expect(t, "diff main... --dir prod --strict", 2, "kops-adopt diff main...", "The change is refused")
	if after := sh(t, untouched); after != before {
		t.Errorf("the index or the working tree has changed:\n%s%s", before, after)
	}
}

func TestDiffHonoursVariablesModulesAndMoves(t *testing.T) {
	inRepository(t)
	sh(t, `tag var.own; echo 'variable "own" {}' >prod/variables.tf; echo 'own = "first"' >prod.tfvars; commit Variable
		echo 'own = "second"' >prod.tfvars; echo 'variable "added" {}' >>prod/variables.tf`)
	expect(t, "diff --dir prod --var-file prod.tfvars --var added=1", 0, "1 to change")
	expect(t, "diff --dir prod --var-file "+pipeWith(t, `own = "x"`), 0, "Nothing differs")
	expect(t, "diff --dir prod", 0, "Nothing differs", "only Terraform can tell aws_sqs_queue.own.tags")
	expect(t, "diff --dir prod --var misspelt=1", 1, "neither side declares")

	sh(t, `tag 1; commit Plain; mkdir queue; mv prod/own.tf queue; echo 'module "q" { source = "../queue" }' >prod/q.tf`)
	expect(t, "diff --dir prod", 2, "destroy")
	sh(t, `printf 'moved {\nfrom = aws_sqs_queue.own\nto = module.q.aws_sqs_queue.own\n}\n' >>prod/q.tf`)
	expect(t, "diff --dir prod", 0, "0 to add, 0 to change, 0 to destroy")
	sh(t, `commit Module; sed -i 's#../queue#example/queue/aws#' prod/q.tf`)
	expect(t, "diff --dir prod", 1, "do not tell what becomes of the resources of module.q")
	sh(t, `echo 'resource "other_thing" "x" { size = 1 }' >prod/x.tf; commit Remote; sed -i s/1/2/ prod/x.tf`)
	expect(t, "diff --dir prod", 0, "module.q: the module is not in the repository", "whether it would replace other_thing.x")
}

func TestDiffSaysThatTheChangeEditsItsPolicy(t *testing.T) {
	inRepository(t)
	sh(t, `tag 1; commit Queue; rm prod/own.tf; touch ../empty.hcl`)
	expect(t, "diff --dir prod", 2, "!policy-edited")
	expect(t, "diff --dir prod --allow destroy:aws_sqs_queue.own", 0)
	sh(t, `printf 'allow "destroy" {\naddresses = ["aws_sqs_queue.own"]\nreason = "Mine"\n}\n' >prod/.kops-adopt.hcl`)
	expect(t, "diff --dir prod", 0, "policy-edited")
	expect(t, "diff --dir prod --policy prod/.kops-adopt.hcl", 0, "policy-edited")
	expect(t, "diff --dir prod --fail-on policy-edited", 2)
	expect(t, "diff --dir prod --policy ../empty.hcl", 2, "!policy-edited")
	sh(t, `git add prod/.kops-adopt.hcl; git commit -qm Policy`)
	expect(t, "diff --dir prod", 0, "!policy-edited")
}

func TestDiffComparesTwoClusters(t *testing.T) {
	inRepository(t)
	sh(t, `cp -r prod staging; sed -i s/demo/stage/g staging/kubernetes.tf staging/data/*; commit Staging`)
	expect(t, "diff prod staging --strict", 0, "Nothing differs")
	expect(t, "diff prod staging --since HEAD~1", 1, "There is no stage.example.com in staging of HEAD~1")

	sh(t, `image ami-0b staging; commit Image; sed -i 's/"t3.large"/"m5.large"/' */kubernetes.tf`)
	expect(t, "diff prod staging", 0, "ami-785db401 vs ami-0b", "not judged")
	expect(t, "diff prod staging --strict --format json", 2, `"second": "ami-0b"`)
	expect(t, "diff prod staging --since HEAD --strict", 0, "Both got the same change", "!ami-")
	sh(t, `image ami-0c`)
	expect(t, "diff prod staging --since HEAD --strict --format markdown", 2, "ami-0c vs ami-0b")

	sh(t, `echo '[' | tee prod/data/cluster-completed.spec >staging/data/cluster-completed.spec`)
	expect(t, "diff prod staging", 0, "the cluster spec: some cannot be read")
}

func TestDiffWarnsOfAStaleOutput(t *testing.T) {
	inRepository(t)
	sh(t, `cp prod/data/cluster-completed.spec prod/spec.yml; echo '{{ no YAML' >prod/other.yaml; commit Spec`)
	expect(t, "diff --dir prod", 0, "!stale-output")
	sh(t, `sed -i 's/kubernetesVersion: .*/kubernetesVersion: 1.34.9/' prod/spec.yml`)
	expect(t, "diff --dir prod", 0, "stale-output", "spec.yml", "1.34.9")
	expect(t, "diff --dir prod --fail-on stale-output", 2)
	sh(t, `sed -i 's/^  cloudProvider/\tcloudProvider/' prod/spec.yml`)
	expect(t, "diff --dir prod", 0, "stale-output", "not valid YAML near line")
}

func TestDiffExplainsBadInput(t *testing.T) {
	inRepository(t)
	sh(t, `git tag prod; cp -r prod ../other; sed -i s/demo.example.com/other.example.com/g ../other/kubernetes.tf
		image ami-0b; commit B; git clone -q --depth 1 "file://$PWD" ../shallow
		git config uploadpack.allowFilter true; git clone -q --filter=blob:none "file://$PWD" ../partial`)
	expect(t, "diff nonsense --dir prod", 1, `no revision "nonsense"`, "git fetch")
	expect(t, "diff HEAD~1 --dir ../shallow/prod", 1, "shallow", "git fetch --unshallow")
	expect(t, "log --dir ../shallow/prod", 0, "shallow", "!first appears")
	expect(t, "diff --dir ../other", 1, "lies in no Git repository")
	expect(t, "diff prod", 1, "both a directory and a revision", "diff ./prod", "prod~0")
	expect(t, "diff prod~0 --dir prod", 0)
	expect(t, "diff --dir prod --since HEAD", 1, "--since is for two different clusters")
	expect(t, "diff ./prod ../other --since HEAD", 1, "lies in no Git repository")
	expect(t, "diff a b c", 1, "too many")
	expect(t, "diff --dir nowhere", 1, "There is no kOps cluster")

	expect(t, "diff HEAD~1 --dir ../partial/prod", 1, "lacks files", "git fetch --refetch --no-filter")
	expect(t, "log --dir ../partial/prod", 1, "lacks files")
	sh(t, "git -C ../partial fetch -q --refetch --no-filter")
	expect(t, "diff HEAD~1 --dir ../partial/prod", 0)

	sh(t, "mv prod new")
	expect(t, "diff --dir new", 0, "Nothing differs")
	expect(t, "diff --dir prod", 0, "Nothing differs")
	sh(t, "sed -i s/demo.example.com/new.example.com/g new/kubernetes.tf")
	expect(t, "diff --dir new", 2, "There is no cluster in new of HEAD, so all of new.example.com is new")
	expect(t, "diff --dir prod", 2, "all of demo.example.com is gone", "etcd-destroy")
	t.Setenv("PATH", t.TempDir())
	expect(t, "diff --dir new", 1, "no git on the PATH")
	expect(t, "diff ../other ../other", 0, "Nothing differs")
}

func TestDiffReadsNothingOutsideTheRepository(t *testing.T) {
	// Each script leads to a file of the test's, which makes the queue's tag differ from "before" if it is read.
	for name, c := range map[string]struct{ script, flags, want string }{
		"a path":           {`tag 'file("../../outside/text")'`, "", "only Terraform can tell"},
		"an absolute path": {`tag "file(\"$PWD/../outside/text\")"`, "", "only Terraform can tell"},
		"the home":         {`tag 'file("~/text")'`, "", "only Terraform can tell"},
		"the home's name":  {`tag 'pathexpand("~/x")'`, "", "only Terraform can tell"},
		"a link":           {`ln -s ../../outside prod/link; tag 'file("link/text")'`, "", "only Terraform can tell"},
		"a loop":           {`ln -s link prod/link; tag 'file("link")'`, "", "only Terraform can tell"},
		"Git's files":      {`cp ../outside/text .git; tag 'file("../.git/text")'`, "", "only Terraform can tell"},
		"an ignored file":  {`cp ../outside/text .; echo text >.gitignore; tag 'file("../text")'`, "", "only Terraform can tell"},
		"the environment":  {`tag var.own`, "", "only Terraform can tell"},
		"a linked file":    {`ln -s ../../outside/main.tf prod`, "", "leads outside"},
		"a linked root":    {`rm -r prod; ln -s ../outside prod`, "", "leads outside"},
		"a module":         {`echo 'module "m" { source = "../../outside" }' >prod/m.tf`, "", "not in the repository"},
		"a manifest": {`echo 'module "m" { source = "a/b/c" }' >prod/m.tf; mkdir -p prod/.terraform/modules
			echo '{"Modules": [{"Key": "m", "Dir": "../../outside"}]}' >prod/.terraform/modules/modules.json`, "", "not in the repository"},
		"variables":       {`tag var.own; ln -s ../../outside/terraform.tfvars prod`, "", "leads outside"},
		"named variables": {`tag var.own; ln -s ../outside/terraform.tfvars .`, "--var-file terraform.tfvars", "leads outside"},
		"the policy":      {`ln -s ../../outside/text prod/.kops-adopt.hcl`, "", "leads outside"},
		"a named policy":  {`ln -s ../outside/text policy.hcl`, "--policy policy.hcl", "leads outside"},
	} {
		t.Run(name, func(t *testing.T) {
			inRepository(t)
			outside := strings.TrimSpace(sh(t, `tag '"before"'; echo 'variable "own" {}' >prod/variables.tf; commit Before
				mkdir ../outside; cd ../outside; echo private >text; echo 'own = "private"' >terraform.tfvars
				echo 'resource "aws_sqs_queue" "private" {}' >main.tf; pwd`))
			t.Setenv("HOME", outside)
			t.Setenv("TF_VAR_own", "private")
			sh(t, c.script+"; commit After")
			for _, sides := range []string{"HEAD~1", "HEAD~1 HEAD"} {
				_, stdout, stderr := run(t, strings.Fields("diff --dir prod --format json "+sides+" "+c.flags)...)
				if output := stdout + stderr; strings.Contains(output, "private") || !strings.Contains(output, c.want) {
					t.Errorf("%s: want %q, and nothing private:\n%s", sides, c.want, output)
				}
			}
		})
	}
}

func TestDiffBoundsEachDirectoryOutsideARepository(t *testing.T) {
	inRepository(t)
	sh(t, `echo a >text; ln -s ../text prod/link; tag 'file("link")'; commit Link; echo b >text`)
	expect(t, "diff --dir prod", 0, "1 to change", "!only Terraform can tell")
	sh(t, `rm -rf .git`)
	expect(t, "diff prod prod", 0, "only Terraform can tell aws_sqs_queue.own.tags")
}

func TestDiffAndLogRunNothingOfTheRepository(t *testing.T) {
	inRepository(t)
	sh(t, `echo '* filter=own diff=own' >.gitattributes; git mv prod moved; image ami-0b moved; commit Move; image ami-0c moved
		printf '#!/bin/sh\ntouch %s/../ran\n' "$PWD" >../program; chmod +x ../program
		for key in core.fsmonitor core.pager diff.external diff.own.textconv diff.own.command gpg.program \
			filter.own.clean filter.own.smudge filter.own.process; do git config $key "$PWD/../program"; done
		git config log.showSignature true; mkdir -p .git/hooks
		for hook in post-index-change post-checkout reference-transaction; do cp ../program .git/hooks/$hook; done`)
	expect(t, "diff --dir moved", 0, "ami-0b -> ami-0c")
	expect(t, "log --dir moved", 0, "ami-785db401 -> ami-0b")
	sh(t, "test ! -e ../ran")
}
