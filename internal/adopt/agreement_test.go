package adopt_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/check"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/cli/webhook"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/testing/fake"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// planJSON is a plan of some changes, each "ADDRESS ACTIONS REST".
func planJSON(changes ...string) string {
	var entries []string
	for _, change := range changes {
		parts := strings.SplitN(change, " ", 3)
		actions, _ := json.Marshal(strings.Split(parts[1], ","))
		entries = append(entries, fmt.Sprintf(`{"address": %q, "change": {"actions": %s, %s}}`, parts[0], actions, parts[2]))
	}
	return `{"format_version": "1.2", "resource_changes": [` + strings.Join(entries, ",") + `]}`
}

func parsed(t *testing.T, document string) *tfplan.Plan {
	t.Helper()
	plan, err := tfplan.Parse([]byte(document))
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// verdictOf is whether a report passes, and the codes of the errors, or if there is none, of all findings.
func verdictOf(r *report.Report) string {
	var codes []diag.Code
	for _, finding := range r.Findings {
		if r.OK() || finding.Severity == diag.SeverityError {
			codes = append(codes, finding.Code)
		}
	}
	return fmt.Sprint(r.OK(), slices.Compact(slices.Sorted(slices.Values(codes))))
}

func askWebhook(t *testing.T, policy gate.Policy, plan string) string {
	t.Helper()
	handler := webhook.NewHandler(webhook.Options{
		MaxBody: 1 << 20, Policy: policy, Log: slog.New(slog.DiscardHandler),
		Standing: func() (allow.Policy, error) { return policy.Standing, nil },
	})
	request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(plan))
	request.TLS = &tls.ConnectionState{VerifiedChains: [][]*x509.Certificate{{}}}
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, request)
	var reply webhook.Reply
	if err := json.Unmarshal(response.Body.Bytes(), &reply); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(reply.Passed, reply.Codes)
}

func TestEveryCommandGivesTheSameVerdict(t *testing.T) {
	const (
		deletes   = `aws_iam_user.u delete "before": {"id": "u"}`
		opens     = `aws_security_group_rule.r create "after": {"type": "ingress", "protocol": "-1", "cidr_blocks": ["0.0.0.0/0"]}`
		detaches  = `aws_lb_listener.l update "before": {"port": 80}, "after": {"port": 81}`
		losesDisk = `aws_ebs_volume.v delete "before": {"id": "vol-9", "tags": {"k8s.io/etcd/x": "a/a"}}`
		balancer  = `"before": {"load_balancer_type": "network", "security_groups": []}, "after": {}, "after_unknown": {"security_groups": true}`
	)
	// Terraform shows that the listener goes with the balancer only in a plan that is made with -replace.
	withoutReplace := planJSON(`aws_lb.l update ` + balancer)
	withReplace := planJSON(`aws_lb.l delete,create `+balancer, `aws_lb_listener.l delete,create "before": {}, "after": {}`)
	rule := func(code, address, more string) string {
		return fmt.Sprintf("allow %q {\naddresses = [%q]\nreason = \"r\"\n%s\n}\n", code, address, more)
	}

	for name, c := range map[string]struct{ plan, policy, flag, want string }{
		"no change":              {planJSON(), "", "", "true []"},
		"a destroy":              {planJSON(deletes), "", "", "false [destroy]"},
		"allowed by a flag":      {planJSON(deletes), "", "destroy:aws_iam_user.u", "true [destroy]"},
		"allowed by a rule":      {planJSON(deletes), rule("destroy", "aws_iam_user.*", ""), "", "true [destroy]"},
		"a rule that expired":    {planJSON(deletes), rule("destroy", "aws_iam_user.*", `until = "2020-01-01"`), "", "false [destroy]"},
		"a flag for nothing":     {planJSON(), "", "destroy:a.b", "true [unused-allow]"},
		"warnings":               {planJSON(opens, detaches), "", "", "true [exposure traffic]"},
		"one is failed on":       {planJSON(opens, detaches), `fail_on = ["traffic"]`, "", "false [traffic]"},
		"failed on, and allowed": {planJSON(detaches), `fail_on = ["traffic"]`, "traffic:*", "true [traffic]"},
		"an etcd volume":         {planJSON(losesDisk), rule("destroy", "*", ""), "etcd-destroy:*", "false [etcd-destroy]"},
		"a replacement is due":   {withReplace, rule("replace", "aws_lb.l", ""), "", "false [replace]"},
		"and wholly allowed":     {withReplace, rule("replace", "aws_lb*", ""), "", "true [replace]"},
	} {
		var policy gate.Policy
		var err error
		if policy.Standing, err = allow.ParseFile("p.hcl", []byte(c.policy), time.Now()); err != nil {
			t.Fatal(err)
		}
		if flag, err := allow.Parse(c.flag); err == nil {
			policy.Allow = allow.Rules{flag}
		}
		options := workspace.Options{Policy: policy}
		planning := func(checkout *fake.Checkout) *fake.Run {
			checkout.Extra = func(replace []addrs.Address) []tfplan.Change {
				if c.plan == withReplace && len(replace) == 0 {
					return parsed(t, withoutReplace).Changes
				}
				return parsed(t, c.plan).Changes
			}
			return &fake.Run{Checkout: checkout}
		}

		saving := planning(adoptedCheckout(t))
		importing := func(o *adopt.ImportOptions) { o.Policy.Standing, o.Choices.Allow = policy.Standing, policy.Allow }
		for command, got := range map[string]string{
			"check":       verdictOf(check.Run(t.Context(), checkEnvOf(planning(adoptedCheckout(t))), check.Options{Options: options})),
			"--save-plan": verdictOf(check.Run(t.Context(), checkEnvOf(saving), check.Options{Options: options, PlanFile: "tfplan"})),
			"--plan-json": verdictOf(check.Plan(t.Context(), checkEnvOf(planning(adoptedCheckout(t))), options, parsed(t, c.plan))),
			"import":      verdictOf(runImport(t.Context(), planning(newCheckout(t)), importing)),
			"webhook":     askWebhook(t, policy, c.plan),
		} {
			if got != c.want {
				t.Errorf("%s: %s gives %s, want %s", name, command, got, c.want)
			}
		}
		if isSaved := saving.Disk.Files["tfplan"] != nil; isSaved != strings.HasPrefix(c.want, "true") {
			t.Errorf("%s: the plan is saved: %v", name, isSaved)
		}
	}
}

func TestPlanRefusesTheEtcdRulesThatImportDoes(t *testing.T) {
	tagged := strings.Replace(clusterHCL, `"k8s.io/etcd/main" = "a/a"`, `"k8s.io/etcd/main" = "a/a", team = "x"`, 1)
	standing, _ := allow.ParseFile("p.hcl", []byte("allow \"etcd-update\" {\naddresses = [\"*\"]\nreason = \"r\"\n}"), time.Time{})
	options := workspace.Options{Policy: gate.Policy{Standing: standing}}
	run := &fake.Run{Checkout: checkoutOf(t, Files{"a.tf": tagged})}
	requireResult(t, adopt.Plan(t.Context(), envOf(run), options, defaultChoices, ""), diag.ResultRefused, diag.CodeEtcdUpdate)
	requireResult(t, runImport(t.Context(), run, func(o *adopt.ImportOptions) { o.Options = options }), diag.ResultRefused, diag.CodeEtcdUpdate)
}
