package cli

import "testing"

func TestDiffSaysNothingUntrue(t *testing.T) {
	const onVolumes = `on() { sed -i "/^resource \"aws_ebs_volume\"/a $1" prod/kubernetes.tf; }; `
	for name, c := range map[string]struct {
		script, flags string
		status        int
		want          []string
	}{
		"another name": {
			`sed -i s/demo.example.com/next.example.com/g prod/kubernetes.tf prod/data/*`, "--strict", 2, []string{"destroyed", "made anew", "!Nothing differs"},
		},
		"made again": {
			`sed -i 's/^metadata:/&\n  creationTimestamp: "2026-01-01T00:00:00Z"/' prod/data/*.spec; commit Dated
			sed -i s/2026-01/2026-02/ prod/data/*.spec; sed -i 's/"7000000/"7111111/; /^    MI/d' prod/data/nodeupconfig*`,
			"", 2, []string{"made anew", "!promoted"},
		},
		"a move":    {`mkdir clusters; git mv prod clusters/prod`, "--strict", 0, []string{"Nothing differs", "!etcd-create"}},
		"a trigger": {onVolumes + `on 'lifecycle { replace_triggered_by = [aws_sqs_queue.own] }'; tag 1; commit Trigger; tag 2`, "", 2, []string{"etcd-replace", "!untouched"}},
		"a region":  {`sed -i 's/^  region = "eu-west-1"/  region = "eu-west-2"/' prod/kubernetes.tf`, "", 2, []string{"etcd-replace", "region"}},
		"a provisioner": {
			onVolumes + `on 'provisioner "local-exec" { command = "true" }'`, "", 0, []string{"unreviewed", "provisioner", "!Nothing differs"},
		},
		"an unknown value through a local": {
			`echo 'locals { own = timestamp() }' >prod/l.tf; tag local.own; commit Local; sed -i s/timestamp/uuid/ prod/l.tf`,
			"--strict", 2, []string{"aws_sqs_queue.own"},
		},
		"a final newline after the SSH key": {`echo >>prod/data/public_key`, "--strict", 0, []string{"Nothing differs"}},
		"a pointer of LFS": {
			`printf 'version https://git-lfs.github.com/spec/v1\noid sha256:0\n' >prod/data/etcd-main.yaml; commit LFS`, "", 1, []string{"Git LFS"},
		},
		"git-crypt": {`printf '\0GITCRYPT\0x' >prod/data/cluster-completed.spec; commit Crypt`, "--strict", 1, []string{"git-crypt", "!Nothing differs"}},
		"a number in a SecureString": {
			`printf 'resource "aws_ssm_parameter" "p" {\ntype = "SecureString"\nvalue = 111222\n}\n' >prod/p.tf; commit PIN; sed -i s/111222/333444/ prod/p.tf`,
			"-v", 0, []string{"aws_ssm_parameter.p", "!111222", "!333444"},
		},
		"the state, once Git no longer ignores it": {
			`echo '*.tfstate' >.gitignore; tag 1; commit Ignore; echo SECRET >prod/terraform.tfstate; : >.gitignore; tag 'file("terraform.tfstate")'`,
			"-v", 0, []string{"!SECRET"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			inRepository(t)
			sh(t, c.script)
			expect(t, "diff --dir prod "+c.flags, c.status, c.want...)
		})
	}
}
