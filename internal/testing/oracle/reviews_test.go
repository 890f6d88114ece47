package oracle

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// oneLine undoes the wrapping.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestWhatTheReviewNames(t *testing.T) {
	for want, edit := range map[string]func(draft){
		"1.34.7 -> 1.34.8 on the control plane and the workers": kubernetes("1.34.8"),
		"1.34.7 -> 1.34.6 on the workers":                       func(d draft) { d.regenerate("nodeupconfig-nodes*", `1\.34\.7`, "1.34.6") },
		"3.6.12 -> 3.6.13":                                      func(d draft) { d.rewrite("data/*spec*", `3\.6\.12`, "3.6.13") },
		"containerd 2.2.4 -> 2.2.5":                             func(d draft) { d.regenerate("*", `2\.2\.4`, "2.2.5") },
		"v1.18.6 -> v1.18.7":                                    func(d draft) { d.rewrite("data/addon-cilium*", `v1\.18\.6`, "v1.18.7") },
		"kubelet.maxPods unset -> 60":                           func(d draft) { d.regenerate("nodeupconfig-nodes*", "KubeletConfig:", "${0}\n  maxPods: 60") },
		"later.text is set":                                     func(d draft) { d.rewrite("data/*.spec", atTheSpec, "${0}  later: {text: hello}\n") },
		"-> ami-1e749f67 (ubuntu-noble)":                        func(d draft) { d.override(template+".$NODES", `image_id = "ami-1e749f67"`) },
		"which the group's own list overrides":                  func(d draft) { d.override(template+".$NODES", `instance_type = "m5.large"`) },
		"its pods stay":                                         func(d draft) { d.remove("aws_s3_object", `[\w-]*addons-dns-controller[\w-]*`) },
		"burst new, run by Karpenter": func(d draft) {
			d.add("aws_s3_object.own", `bucket = "b"; key = "$NAME/igconfig/node/burst/nodeupscript.sh"; content = "#!/bin/bash"`)
		},
		"gains ec2:*; loses kms:CreateGrant, kms:Decrypt and s3:GetObject": func(d draft) {
			d.override("aws_iam_role_policy.$NODES", `policy = jsonencode({ Statement = { Effect = "Allow", Action = "ec2:*", Resource = "*" } })`)
		},
		"new key pairs are staged": stageCA,
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			before, after := fixture().draft(t), fixture().draft(t)
			edit(after)
			if got := reviewText(after.assess(before)); !strings.Contains(oneLine(got), want) {
				t.Errorf("it is not in:\n%s", got)
			}
		})
	}
}

// kOps's hashes are of the bytes, so a checkout with CRLF is a finding. The review is the same.
func TestCRLFGivesTheSameReview(t *testing.T) {
	review := func(lineEnd string) string {
		before, after := fixture().draft(t), fixture().draft(t)
		kubernetes("1.34.8")(after)
		stageCA(after)
		after.rewrite("data/addon-cilium*", `v1\.18\.6`, "v1.18.7")
		for _, d := range []draft{before, after} {
			d.regenerate("*", `\n`, lineEnd)
			d.rewrite("*.tf", `\n`, lineEnd)
		}
		return reviewText(after.assess(before))
	}
	if diff := cmp.Diff(review("\n"), review("\r\n")); diff != "" {
		t.Error(diff)
	}
}
