package e2e

import (
	"maps"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The third oracle: the same edits, planned by diff and by Terraform, give each resource the same action.
func TestLongDiffPlansAsTerraformDoes(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]func(*site){
		"in place": func(s *site) {
			s.set(template, "image_id", `"ami-1e749f67"`)
			s.set(nodes, "max_size", "5")
			s.set(listener, "protocol", `"UDP"`)
			s.set(etcdMain, "size", "40")
			s.set(hook, "heartbeat_timeout", "600")
			s.write("data/addon-cilium.yaml", s.read("data/addon-cilium.yaml")+"# edited\n")
			s.write("own.tf", `resource "aws_sqs_queue" "own" { name = "own" }`)
		},
		"other spellings": func(s *site) {
			s.write("data/public_key", s.read("data/public_key")+"\n")
			s.write("data/role_policy.json", " "+s.read("data/role_policy.json"))
			s.replace("kubernetes.tf", `(protocol += )"-1"`, `$1"all"`)
			s.replace("kubernetes.tf", `(?s)("aws_route53_record".*? name += "api\.demo\.example\.com)"`, `$1."`)
		},
		"made anew": func(s *site) {
			s.set(httpsRule, "from_port", "442")
			s.set(keyPair, "key_name", `"other"`)
			s.set(discovery, "key", `"other.json"`)
			s.replace("kubernetes.tf", `(resource "aws_sqs_queue" .*)`, "$1\n  lifecycle { replace_triggered_by = ["+httpsRule+"] }")
			s.undeclare(hook)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := adoptedFixture(t).withStubs()
			s.sh(0, "git init -q && git add *.tf data && git commit -qm Adopt")
			edit(s)

			fromFiles := map[string]string{}
			for _, change := range s.run(s.finish(s.command(s.binary, "diff")).status, "diff").Plan.Changes {
				fromFiles[change.Address.String()] = string(change.Action)
			}
			planned := s.plan().actions
			maps.DeleteFunc(planned, func(_, action string) bool { return action == "noop" })
			t.Logf("%d actions", len(planned))
			if diff := cmp.Diff(planned, fromFiles); diff != "" {
				t.Errorf("Terraform (-) and diff (+) disagree:\n%s", diff)
			}
		})
	}
}
