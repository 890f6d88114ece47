package cli

import (
	"slices"
	"strings"
	"testing"
)

// regenerate is the fixture's stand-in for an edit of the spec.
func regenerate(arguments string) string {
	return "(cd prod && python3 " + fixturePath + "/regenerate.py " + arguments + ")"
}

func TestTextLeavesTheRestToVerbose(t *testing.T) {
	inRepository(t)
	sh(t, "image ami-0b")
	expect(t, "diff --dir prod", 0, "ami-785db401 -> ami-0b", "checks skipped", "!update aws_", "!the working tree", "!AWS was not read", "!unguarded")
	expect(t, "diff --dir prod -v", 0, "update aws_launch_template", "the working tree", "AWS was not read")
	expect(t, "diff --dir prod --format json", 0, "aws_launch_template", "AWS was not read")
}

func TestUpgradeLeadsWithTheSafeOrderInEveryFormat(t *testing.T) {
	inRepository(t)
	sh(t, regenerate("--kubernetes 1.35.5"))
	for _, format := range []string{"text", "markdown", "github", "junit", "sarif"} {
		output := expect(t, "diff --dir prod --format "+format, 0, "!After the apply")
		if stage := strings.Index(output, "--stage control-plane"); stage < 0 || stage > strings.Index(output, "kops rolling-update") {
			t.Errorf("%s advises a roll before the stage:\n%s", format, output)
		}
	}
	if steps := reportOf(t, "diff", "--dir", "prod").Review.Steps; !strings.Contains(steps[:1].String(), "--stage control-plane") {
		t.Errorf("the steps are %s", steps)
	}
}

func TestRefusedChangeGetsNoAdviceToRoll(t *testing.T) {
	inRepository(t)
	sh(t, regenerate("--kubernetes 1.36.1"))
	expect(t, "diff --dir prod", 2, "one minor version at a time", "!kops rolling-update")
}

func TestRootVolumeIsSaidInGiB(t *testing.T) {
	inRepository(t)
	sh(t, `sed -i '/^resource "aws_launch_template"/a block_device_mappings {\nebs { volume_size = 128 }\n}' prod/kubernetes.tf; commit Before
		sed -i 's/volume_size = 128/volume_size = 200/' prod/kubernetes.tf`)
	expect(t, "diff --dir prod", 0, "root volume 128 GiB -> 200 GiB", "!disks change")
}

func TestOnlyAnAdoptedClusterIsUnguarded(t *testing.T) {
	inRepository(t)
	sh(t, `printf '# Written by kops-adopt (format 1).\nresource "aws_ebs_volume" "a-etcd-main-demo-example-com" {\n  lifecycle {\n    prevent_destroy = true\n  }\n}\n' >prod/kops-adopt_override.tf
		commit Guard; rm prod/kops-adopt_override.tf`)
	expect(t, "diff --dir prod", 0, "unguarded", "a-etcd-main")
}

func TestPinnedLatestVersionIsNoDoubt(t *testing.T) {
	inRepository(t)
	sh(t, `sed -n '1,/^}/p' `+fixturePath+`/../formats/override-1.tf >prod/kops-adopt_override.tf
		sed -i 's/launch_template\[0\].version/mixed_instances_policy[0].launch_template[0].launch_template_specification[0].version/' prod/kops-adopt_override.tf
		commit Pin; image ami-0b`)
	expect(t, "diff --dir prod", 0, "3 nodes will need replacing", "!unreviewed")
}

func TestDiffAndLogAtTheRoot(t *testing.T) {
	inRepository(t)
	sh(t, `mkdir -p more/staging; cp -r prod more/staging/kops; sed -i s/demo/stage/g more/staging/kops/kubernetes.tf more/staging/kops/data/*
		echo 'module "kops" { source = "./kops" }' >more/staging/main.tf; echo 'locals {}' >more/other.tf; commit Staging
		image ami-0b; commit One; image ami-0c more/staging/kops; commit Two`)
	expect(t, "diff HEAD~2", 0, "== more/staging ", "== prod", "-> ami-0b", "-> ami-0c", "2 of 2 ok")
	expect(t, "log --oneline", 0, "more/staging all 2: image ami-785db401 -> ami-0c", "prod all 2: image ami-785db401 -> ami-0b", "!Listed")

	sh(t, `git mv prod moved`)
	expect(t, "diff --strict", 0, "== moved", "!== prod", "2 of 2 ok")
	sh(t, `git rm -qrf moved`)
	expect(t, "diff", 2, "== prod", "etcd-destroy", "1 refused")
}

func TestLogMarksWhatTheGateWouldHaveRefused(t *testing.T) {
	inRepository(t)
	sh(t, `tag 1; commit Add; rm prod/own.tf; commit Unapproved; tag 1; commit Again; rm prod/own.tf
		printf 'allow "destroy" {\naddresses = ["aws_sqs_queue.own"]\nreason = "Mine"\n}\n' >prod/.kops-adopt.hcl; commit Approved
		rm prod/.kops-adopt.hcl; commit Tidy; image ami-0b; commit Image`)
	expect(t, "log --dir prod", 0, "Unapproved REFUSED the gate would have refused it for destroy", `Approved Other aws_sqs_queue: own is removed (allowed: "Mine")`)
	lines := strings.Split(strings.TrimSpace(expect(t, "log --dir prod --oneline", 0)), "\n")
	if len(lines) != 6 || !strings.Contains(lines[3], "REFUSED") || slices.ContainsFunc(lines, func(line string) bool { return len(line) > 80 }) {
		t.Errorf("got %q", lines)
	}
}

func TestWithoutDataTheRestIsReviewed(t *testing.T) {
	inRepository(t)
	sh(t, `echo data/ >.gitignore; git rm -qr --cached prod/data; commit Ignore; image ami-0b`)
	expect(t, "diff --dir prod", 0, "-> ami-0b", "Git does not have data/", "!untouched", "!as before", "!Error")
	expect(t, "diff --dir prod --fail-on unreviewed", 2)

	sh(t, "commit Image")
	expect(t, "log --dir prod HEAD~1..", 0, "-> ami-0b", "only the Terraform files")
	expect(t, "diff --dir prod", 0, "Nothing differs outside data/")
	expect(t, "diff --dir prod --strict", 1, "cannot show that nothing differs")
	expect(t, "diff --dir prod HEAD~2", 1, "does not exist")

	sh(t, "rm .gitignore; commit Data")
	expect(t, "diff --dir prod HEAD~1 HEAD", 0, "Nothing differs outside data/")
}
