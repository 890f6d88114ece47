package gate

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/gate/plansummary"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

func planOf(t *testing.T, address, actions, change string) *tfplan.Plan {
	t.Helper()
	plan, err := tfplan.Parse(fmt.Appendf(nil, `{"format_version": "1.2", "resource_changes": [{"address": %q, "change": {"actions": [%s], %s}}]}`, address, actions, change))
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// given is the evidence and the policy of a test in one value.
type given struct {
	Existing         map[addrs.Address]string
	Etcd             etcd.Known
	Strict, Adopting bool
	Allow            allow.Rules
	Standing         allow.Policy
}

func judge(plan *tfplan.Plan, g given) diag.Findings {
	policy := Policy{Strict: g.Strict, Adopting: g.Adopting, Allow: g.Allow, Standing: g.Standing}
	return Assess(Change{Plan: plan}, Evidence{Existing: g.Existing, Etcd: g.Etcd}, policy).Findings
}

func summary(findings diag.Findings) string {
	var parts []string
	for _, finding := range findings {
		parts = append(parts, string(finding.Severity)+":"+string(finding.Code))
	}
	return strings.Join(parts, " ")
}

// The end-to-end tests cover each row on real plans; these are the edges that Terraform is hard to bring to.
func TestEdges(t *testing.T) {
	const etcd, volume = `{"tags": {"k8s.io/etcd/main": "a/a"}}`, "aws_ebs_volume.v"
	for name, c := range map[string]struct{ address, actions, change, want string }{
		"create, then forget":          {volume, `"create", "forget"`, `"before": ` + etcd, "error:etcd-replace"},
		"an etcd tag only in tags_all": {volume, `"delete"`, `"before": {"tags_all": {"k8s.io/etcd/x": ""}}`, "error:etcd-destroy"},
		"becoming an etcd volume":      {volume, `"update"`, `"before": {}, "after": ` + etcd, "error:etcd-retag"},
		"tags that are unknown":        {volume, `"update"`, `"before": ` + etcd + `, "after": {}, "after_unknown": {"tags": true}`, "error:etcd-retag"},
		"an update with no difference": {volume, `"update"`, `"before": ` + etcd + `, "after": ` + etcd, "error:etcd-update"},
		"a snapshot with etcd tags":    {"aws_ebs_snapshot.s", `"delete"`, `"before": ` + etcd, "error:destroy"},
		"forgetting anything else":     {"a.b", `"forget"`, `"before": {}`, ""},
		"no action":                    {"a.b", ``, `"before": {}`, "error:unknown-action"},
		"a read of a managed resource": {"a.b", `"read"`, `"before": {}`, "error:unknown-action"},
		"attaching a target group":     {"aws_autoscaling_group.g", `"update"`, `"before": {"target_group_arns": ["a"]}, "after": {"target_group_arns": ["b", "a"]}`, ""},
		"detaching one":                {"aws_autoscaling_group.g", `"update"`, `"before": {"target_group_arns": ["a", "b"]}, "after": {"target_group_arns": ["b"]}`, "warning:traffic"},
		"detaching the last":           {"aws_autoscaling_group.g", `"update"`, `"before": {"load_balancers": ["a"]}, "after": {"load_balancers": null}`, "warning:traffic"},
		"a listener's second spelling": {"aws_lb_listener.l", `"update"`, `"before": {"default_action": [{"forward": [{"target_group": [{"arn": "a"}]}]}]}, "after": {"default_action": [{"forward": []}]}`, ""},
		"a listener's weights":         {"aws_lb_listener.l", `"update"`, `"before": {"default_action": [{"forward": [{"target_group": [{"arn": "a"}, {"arn": "b"}]}]}]}, "after": {"default_action": [{"forward": []}]}`, "warning:traffic"},
		"an NLB's first groups":        {"aws_lb.l", `"update"`, `"before": {"load_balancer_type": "network", "security_groups": []}, "after": {}, "after_unknown": {"security_groups": true}`, "error:replace warning:traffic"},
		"an NLB's next groups":         {"aws_lb.l", `"update"`, `"before": {"load_balancer_type": "network", "security_groups": ["a"]}, "after": {}, "after_unknown": {"security_groups": true}`, "warning:traffic"},
		"moving a gateway":             {"aws_internet_gateway.g", `"update"`, `"before": {"vpc_id": "a"}, "after": {}, "after_unknown": {"vpc_id": true}`, "warning:traffic"},
	} {
		if got := summary(judge(planOf(t, c.address, c.actions, c.change), given{})); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestEtcdTagThatOnlyTheStateHad(t *testing.T) {
	plan, _ := tfplan.Parse([]byte(`{"format_version": "1.2",
		"resource_drift":   [{"address": "aws_ebs_volume.v", "change": {"actions": ["update"], "before": {"tags": {"k8s.io/etcd/main": "a/a"}}}}],
		"resource_changes": [{"address": "aws_ebs_volume.v", "change": {"actions": ["delete"], "before": {"tags": {}}}}]}`))
	if got := summary(judge(plan, given{})); got != "error:etcd-destroy" {
		t.Errorf("got %q", got)
	}
}

func TestDuplicateCannotBeAllowed(t *testing.T) {
	plan := planOf(t, "aws_ebs_volume.v", `"create"`, `"after": {"tags": {"k8s.io/etcd/main": "a/a"}}`)
	address := plan.Changes[0].Address
	policy := given{Existing: map[addrs.Address]string{address: "vol-1"}}
	for _, info := range diag.Codes {
		policy.Allow = append(policy.Allow, allow.Of(info.Code, address))
	}
	if got := summary(judge(plan, policy)); !strings.HasPrefix(got, "error:duplicate warning:unused-allow") {
		t.Errorf("got %q", got)
	}
}

func TestContentsAreWithheld(t *testing.T) {
	for address, change := range map[string]string{
		"aws_s3_object.o":       `"before": {"content": "SECRET"}, "after": {"content": "SECRET2"}`,
		"aws_launch_template.t": `"before": {"user_data": "SECRET"}, "after": {"user_data": "SECRET2"}, "replace_paths": [["user_data"]]`,
		"aws_vpc.marked":        `"before": {"tags": {"a": "SECRET"}}, "after": {"tags": {"a": "SECRET2"}}, "before_sensitive": {"tags": true}`,
		"aws_vpc.unlisted":      `"before": {"added_by_a_later_provider": "SECRET"}, "after": {"added_by_a_later_provider": "SECRET2"}`,
		"helm_release.other":    `"before": {"values": "SECRET"}, "after": {"values": "SECRET2"}, "replace_paths": [["values"]]`,
	} {
		plan := planOf(t, address, `"delete", "create"`, change)
		if text, _ := json.Marshal([]any{judge(plan, given{}), plansummary.Of(plan)}); strings.Contains(string(text), "SECRET") || !strings.Contains(string(text), "not shown") {
			t.Errorf("%s: %s", address, text)
		}
	}
}

func TestKept(t *testing.T) {
	volume := func(name, id string) []tfstate.Entry {
		return []tfstate.Entry{{Address: addrs.Address{Type: etcd.VolumeType, Name: name}, Attributes: attrs.OfFlat(map[string]string{"id": id, "tags.k8s.io/etcd/main": "a/a"})}}
	}
	if findings := (etcd.Known{}).Kept(volume("old", "vol-1"), volume("new", "vol-1")); len(findings) > 0 {
		t.Errorf("a move is refused: %v", findings)
	}
	if got := summary((etcd.Known{}).Kept(volume("old", "vol-1"), volume("old", "vol-2"))); got != "error:etcd-forget" {
		t.Errorf("another volume at the address gives %q", got)
	}
}

func TestEveryPartOfAPlanIsRead(t *testing.T) {
	const action = `module.m.action.aws_lambda_invoke.notify["k"]`
	invokes := fmt.Sprintf(`"action_invocations": [{"address": %q, "lifecycle_action_trigger": {"triggering_resource_address": "a.b"}}]`, action)
	allowed, _ := allow.Parse("action:" + action)
	const outputs = `"output_changes": {"same": {"actions": ["no-op"]}, "vpc_id": {"actions": ["update"], "after": "SECRET"}}`
	for _, c := range []struct {
		part          string
		policy        given
		want, mention string
	}{
		{invokes, given{}, "error:action", "when a.b changes"},
		{invokes, given{Allow: allow.Rules{allowed}}, "note:action", ""},
		{`"deferred_action_invocations": [{"reason": "unknown"}]`, given{}, "error:plan-incomplete", ""},
		{`"deferred_action_invocations": [ ], "later_part": {}`, given{}, "", ""},
		{`"later_part": [{"does": "something"}]`, given{}, "warning:unknown-action", "later_part"},
		{outputs, given{}, "", ""},
		{outputs, given{Strict: true}, "note:state-only", "1 output: vpc_id."},
		{`"resource_changes": [{"address": "a.b", "previous_address": "a.c", "change": {"actions": ["no-op"], "importing": {}}}]`,
			given{Strict: true}, "note:state-only note:state-only", "from a.c"},
		{`"resource_changes": [{"address": "a.b", "change": {"actions": ["forget", "create"]}}]`, given{}, "error:replace", ""},
	} {
		plan, err := tfplan.Parse([]byte(`{"format_version": "1.2", "planned_values": {}, ` + c.part + `}`))
		if err != nil {
			t.Fatal(err)
		}
		findings := judge(plan, c.policy)
		if got := summary(findings); got != c.want || c.mention != "" && !strings.Contains(findings[0].Message, c.mention) {
			t.Errorf("%s: got %q, %v", c.part, got, findings)
		}
		if counts := plansummary.Of(plan); counts.Destroy > 0 {
			t.Errorf("%s: %s", c.part, counts.Counts())
		}
	}
}

// longListPlan adds one target group to a list, and replaces a resource for each key of a map.
func longListPlan(elements int) []byte {
	var arns, before, after, forcing []string
	for i := range elements {
		arns = append(arns, fmt.Sprintf(`"arn%d"`, i))
		before, after = append(before, fmt.Sprintf(`"k%d": 1`, i)), append(after, fmt.Sprintf(`"k%d": 2`, i))
		forcing = append(forcing, fmt.Sprintf(`["m", "k%d"]`, i))
	}
	list := func(items []string) string { return strings.Join(items, ",") }
	return fmt.Appendf(nil, `{"format_version": "1.2", "resource_changes": [
		{"address": "aws_autoscaling_group.g", "change": {"actions": ["update"], "before": {"target_group_arns": [%s]}, "after": {"target_group_arns": ["new", %[1]s]}}},
		{"address": "a.b", "change": {"actions": ["delete", "create"], "before": {"m": {%s}}, "after": {"m": {%s}}, "replace_paths": [%s]}}]}`,
		list(arns), list(before), list(after), list(forcing))
}

func judgeAndSummarise(data []byte) {
	plan, _ := tfplan.Parse(data)
	judge(plan, given{})
	plansummary.Of(plan)
}

// Allocations stand in for time, which a test must not measure.
func TestLongListsTakeLinearWork(t *testing.T) {
	work := func(elements int) float64 {
		data := longListPlan(elements)
		return testing.AllocsPerRun(1, func() { judgeAndSummarise(data) })
	}
	if ratio := work(2000) / work(500); ratio > 5 {
		t.Errorf("four times the elements take %.1f times the work", ratio)
	}
}

func BenchmarkLongLists(b *testing.B) {
	for _, elements := range []int{4_000, 40_000} {
		data := longListPlan(elements)
		b.Run(fmt.Sprint(elements), func(b *testing.B) {
			for b.Loop() {
				judgeAndSummarise(data)
			}
		})
	}
}

func TestRevokingASharedRuleIsSaid(t *testing.T) {
	const rule = `{"security_group_id": "sg-1", "type": "ingress", "protocol": "tcp", "from_port": 22, "to_port": %d, "cidr_blocks": ["10.0.0.0/8"]}`
	for port, want := range map[int]string{22: "error:destroy warning:shared-rule", 23: "error:destroy"} {
		plan, _ := tfplan.Parse(fmt.Appendf(nil, `{"format_version": "1.2", "resource_changes": [
			{"address": "aws_security_group_rule.a", "change": {"actions": ["delete"], "before": `+rule+`}},
			{"address": "aws_security_group_rule.b", "change": {"actions": ["no-op"], "before": `+rule+`}}]}`, 22, port))
		if got := summary(judge(plan, given{})); got != want {
			t.Errorf("port %d: got %q", port, got)
		}
	}
}

func TestValuesCanBeRead(t *testing.T) {
	const group, arn = "aws_autoscaling_group.g", "arn:aws:elasticloadbalancing:r:1:targetgroup/"
	long := strings.Repeat("x", 300)
	for _, c := range []struct{ address, before, after, want string }{
		{group, `{"target_group_arns": ["` + arn + `old/1", "` + arn + `kept/2"]}`, `{"target_group_arns": ["` + arn + `kept/2", "` + arn + `new/3"]}`,
			`target_group_arns loses "old", and gains "new"`},
		{group, `{"tag": [{"key": "a", "value": "1"}, {"key": "b", "value": "1"}]}`, `{"tag": [{"key": "b", "value": "1"}, {"key": "c", "value": "1"}]}`,
			`tag loses {key = "a", value = "1"}, and gains {key = "c", value = "1"}`},
		{group, `{"service_linked_role_arn": "arn:aws:iam::1:role/r"}`, `{"service_linked_role_arn": "arn:aws:iam::2:role/r"}`, `"arn:aws:iam::2:role/r"`},
		{group, `{"description": "` + long + `one"}`, `{"description": "` + long + `two"}`, `xxone" to …xx`},
		{"aws_iam_role_policy.p", `{"policy": "{}"}`, `{"policy": "{\"Statement\": {\"Action\": \"s3:Get*\"}}"}`, "policy gains s3:Get*"},
		{"aws_launch_template.t", `{"user_data": "a"}`, `{"user_data": "b"}`, "user_data changes (not shown)"},
		{"own.resource", `{"days": 7}`, `{"days": 30}`, "days from 7 to 30"},
	} {
		change := planOf(t, c.address, `"update"`, `"before": `+c.before+`, "after": `+c.after).Changes[0]
		if got := plansummary.Describe(change, change.Diffs); !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestDriftIsToldFromAnEdit(t *testing.T) {
	for name, c := range map[string]struct{ stored, change, want string }{
		"the plan undoes it":   {`{"max_size": 2}`, `["update"], "before": {"max_size": 12}, "after": {"max_size": 2}`, "warning:drift"},
		"another value is set": {`{"max_size": 2, "desired_capacity": 1}`, `["update"], "before": {"max_size": 2, "desired_capacity": 2}, "after": {"max_size": 3, "desired_capacity": 2}`, ""},
		"it was deleted":       {`{"max_size": 2}`, `["create"], "after": {"max_size": 2}`, "warning:drift"},
		"null became false":    {`{"capacity_rebalance": null}`, `["update"], "before": {"capacity_rebalance": false}, "after": {"capacity_rebalance": true}`, ""},
	} {
		plan, _ := tfplan.Parse([]byte(`{"format_version": "1.2",
			"resource_drift":   [{"address": "aws_autoscaling_group.g", "change": {"actions": ["update"], "before": ` + c.stored + `}}],
			"resource_changes": [{"address": "aws_autoscaling_group.g", "change": {"actions": ` + c.change + `}}]}`))
		if got := summary(judge(plan, given{})); got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
		failing := given{Standing: allow.Policy{FailOn: []diag.Code{diag.CodeDrift}}}
		if got := summary(judge(plan, failing)); got != strings.Replace(c.want, "warning", "error", 1) {
			t.Errorf("%s, with fail_on: got %q", name, got)
		}
	}
}

func TestFindingWithNoAddressGetsNoWildcard(t *testing.T) {
	evidence := Evidence{Findings: diag.Findings{diag.Warnf(diag.CodeUnmanaged, "A group runs.").Fixf("Delete it.")}}
	policy := Policy{Standing: allow.Policy{FailOn: []diag.Code{diag.CodeUnmanaged}}}
	got := Assess(Change{Plan: planOf(t, "a.b", `"delete"`, `"before": {}`)}, evidence, policy)
	said := fmt.Sprint(got.SuggestedPolicy, got.Findings[0].Allow, got.Findings[0].Fix)
	if summary(got.Findings) != "error:unmanaged error:destroy" || strings.Contains(said, "*") || !strings.Contains(said, `"a.b"`) {
		t.Errorf("got %s, and %s", summary(got.Findings), said)
	}
}
