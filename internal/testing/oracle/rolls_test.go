package oracle

import (
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/review"
)

func TestWarmPoolOfAnEmptyGroupIsRolled(t *testing.T) {
	before, after := fixture().draft(t), fixture().draft(t)
	for _, d := range []draft{before, after} {
		d.override(scaling+".$NODES", "min_size = 0; max_size = 2; warm_pool {; min_size = 1;}")
	}
	after.override(template+".$NODES", `image_id = "ami-1e749f67"`)
	requireSaid(t, reviewText(after.assess(before)), "its warm pool will need replacing", "--instance-group nodes")
}

func TestControllerIsRestartedAndNotRolled(t *testing.T) {
	withController := func(hash string) draft {
		d := fixture().draft(t)
		d.add("aws_s3_object.controller", `bucket = "b"; key = "$NAME/addons/kops-controller.addons.k8s.io/a.yaml"; content = "kind: ConfigMap\nx: `+hash+`"`)
		d.appendTo("data/bootstrap-channel.yaml", "  - {manifest: kops-controller.addons.k8s.io/a.yaml, manifestHash: "+hash+", needsRollingUpdate: control-plane}")
		return d
	}
	reviewed := review.Of(withController("b").assess(withController("a")))
	requireSaid(t, reviewed.Steps.String(), "--selector k8s-app=kops-controller")
	if len(reviewed.RollingUpdate) > 0 {
		t.Errorf("a roll is advised: %v", reviewed.RollingUpdate)
	}
}

func withNoDNS(d draft) { d.rewrite("data/*.spec", `(dns:\n +type:) Public`, "$1 None") }

func withAddresses(d draft) {
	d.rewrite("data/user_data-nodes", "(?m)^CloudProvider:", "APIServerIPs:\n- 172.20.0.10\nCloudProvider:")
}

func TestStandingRiskPrintsNoMigration(t *testing.T) {
	d := fixture().draft(t)
	withNoDNS(d)
	assessment := d.assess(d)
	if got := verdictOfNeeds(assessment); got != "warning at-risk" || len(review.Of(assessment).Steps) > 0 {
		t.Errorf("got %q, and:\n%s", got, reviewText(assessment))
	}
}

func TestLeavingAHostedZone(t *testing.T) {
	before, after := fixture().draft(t), fixture().draft(t)
	withNoDNS(after)
	withAddresses(after)
	requireSaid(t, reviewText(after.assess(before)), "old workers lose the API once the control plane is rolled", "Replace the workers first")

	before.add("aws_route53_record.internal", `name = "api.internal.$NAME"; type = "A"; alias {; name = aws_lb.api-$C.dns_name;}`)
	requireSaid(t, goldenText(after.assess(before)), "look the API up by a DNS record which is deleted")
}

func TestReplacedBalancerEndsTheKubeconfigs(t *testing.T) {
	before, after := fixture().draft(t), fixture().draft(t)
	after.override("aws_lb.api-$C", "internal = true")
	requireSaid(t, reviewText(after.assess(before)), "fail from the apply until each is exported again", "kops export kubeconfig")
}

func TestGenerationAloneIsNoChange(t *testing.T) {
	before, after := fixture().draft(t), fixture().draft(t)
	after.rewrite("data/*.spec", "metadata:\n", "${0}  generation: 2\n")
	strictly := func() gate.Assessment {
		return gate.Assess(gate.Change{Plan: planOf(t, before.dir, after.dir)}, gate.Evidence{IsOnlyFiles: true}, gate.Policy{Strict: true})
	}
	if counted := strictly(); !counted.Passed() {
		t.Errorf("got %v", counted.Findings)
	}

	after.rewrite("data/*.spec", "networkCIDR: .*", "${0}\n  sshKeyName: other")
	if edited := withCode(strictly(), diag.CodeChange); len(edited) != 1 || strings.Contains(edited[0].Fix.String(), "import") {
		t.Errorf("with another edit: %v", edited)
	}
}
