package adopt_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/check"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/testing/fake"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

func runCheck(t *testing.T, run *fake.Run) *report.Report {
	t.Helper()
	return check.Run(t.Context(), checkEnvOf(run), check.Options{})
}

func TestCheck(t *testing.T) {
	requireResult(t, runCheck(t, &fake.Run{Checkout: adoptedCheckout(t)}), diag.ResultOK)
	requireResult(t, runCheck(t, &fake.Run{Checkout: newCheckout(t)}), diag.ResultRefused, diag.CodeDuplicate, diag.CodeDuplicate, diag.CodeDuplicate)

	unpinned := adoptedCheckout(t)
	clear(unpinned.Disk.Files)
	requireResult(t, runCheck(t, &fake.Run{Checkout: unpinned}), diag.ResultRefused,
		diag.CodeUnguarded, diag.CodeUnguarded, diag.CodeEtcdReplace, diag.CodeEtcdReplace)

	renamed := &fake.Run{Checkout: adoptedCheckout(t)}
	renamed.Disk.Config = Files{"a.tf": strings.Replace(clusterHCL, `"main"`, `"renamed"`, 1)}.Load(t)
	if requireResult(t, runCheck(t, renamed), diag.ResultRefused, diag.CodeStalePin); renamed.Count("Backend.Plan") > 0 {
		t.Error("Terraform is run on an override that stops it")
	}
}

func noListing(call string) error { return map[string]error{"Cloud.List": errBroken}[call] }

func TestCheckWhenAWSGivesNoAnswer(t *testing.T) {
	// A read that is denied leaves a check out. One that fails might not the next time, so there is no verdict.
	denied := &fake.Run{Checkout: adoptedCheckout(t)}
	denied.Denied = []string{catalog.ClusterGroups}
	if quiet := runCheck(t, denied); quiet.Result != diag.ResultOK || !strings.Contains(quiet.Summary, "skipped") {
		t.Errorf("got %q, with %v skipped", quiet.Summary, quiet.Skipped)
	}
	requireResult(t, runCheck(t, &fake.Run{Checkout: adoptedCheckout(t), Hook: noListing}), diag.ResultError, diag.CodeUnknown)

	subnet := &fake.Run{Checkout: adoptedCheckout(t), Hook: noListing}
	subnet.Disk.Config = Files{"a.tf": clusterHCL + `resource "aws_subnet" "s" { tags = { Name = "s", KubernetesCluster = "c" } }`}.Load(t)
	requireResult(t, runCheck(t, subnet), diag.ResultError, diag.CodeUnknown)

	empty := &fake.Run{Checkout: newCheckout(t), Hook: noListing}
	requireResult(t, runCheck(t, empty), diag.ResultRefused, diag.CodeUnknown, diag.CodeEtcdCreate, diag.CodeEtcdCreate)
}

func TestCheckTellsVerdictsFromFailures(t *testing.T) {
	for cause, code := range map[port.Cause]diag.Code{
		port.LegacyProvider: diag.CodeLegacyState, port.DestroyPrevented: diag.CodePlanIncomplete, port.OtherCause: diag.CodeTerraform,
	} {
		failure := &port.Failure{Cause: cause, Finding: diag.Errorf(diag.CodeTerraform, "it stopped")}
		run := &fake.Run{Checkout: newCheckout(t), Hook: at("Backend.Plan", 1, func() error { return failure })}
		requireResult(t, runCheck(t, run), code.Result(), code)
	}
}

// The provider ignores the tags, so neither the state nor the plan has them, and the block and its guard are gone.
func TestCheckAsksAWSWhichVolumesAreEtcds(t *testing.T) {
	allowed, _ := allow.Parse("destroy:aws_ebs_volume.old")
	check := func(id string, hook fake.Hook) *report.Report {
		run := &fake.Run{Checkout: adoptedCheckout(t), Hook: hook}
		run.Live[etcd.VolumeType] = append(run.Live[etcd.VolumeType], volume("cilium"), tagged("vol-data", "data"))
		held := fake.EntryOf(Address("aws_ebs_volume.old"), cloud.Object{ID: id})
		run.Store.State = fake.StateOf(append(run.Store.State.Entries(), held)...)
		return check.Run(t.Context(), checkEnvOf(run), check.Options{Options: workspace.Options{Policy: gate.Policy{Allow: allow.Rules{allowed}}}})
	}
	requireResult(t, check("vol-data", nil), diag.ResultOK, diag.CodeDestroy)
	requireResult(t, check("vol-cilium", nil), diag.ResultRefused, diag.CodeUnusedAllow, diag.CodeEtcdDestroy)
	requireResult(t, check("vol-data", noListing), diag.ResultError, diag.CodeDestroy, diag.CodeSystem)
}

// Whatever a policy file and the flags say, in whichever way the plan loses or hides an etcd volume.
func TestNoPolicyPassesTheLossOfAVolume(t *testing.T) {
	const address = "aws_ebs_volume.main"
	tags := func(edit ...string) string {
		return strings.NewReplacer(edit...).Replace(`{"id": "vol-1", "size": 20, "tags": {"KubernetesCluster": "c", "k8s.io/etcd/main": "a/a", ` +
			`"k8s.io/role/master": "1", "kops.k8s.io/instancegroup": "g"}}`)
	}
	losses := []string{
		`"actions": ["delete"]`, `"actions": ["forget"]`,
		`"actions": ["delete", "create"], "after": ` + tags(), `"actions": ["create", "delete"], "after": ` + tags(),
		`"actions": ["create", "forget"], "after": ` + tags(),
		`"actions": ["update"], "after": ` + tags("a/a", "b/b"), `"actions": ["update"], "after": ` + tags("etcd/main", "other"),
		`"actions": ["update"], "after": ` + tags("role/master", "role/control-plane"), `"actions": ["update"], "after": ` + tags(`"c"`, `"d"`),
		`"actions": ["update"], "after": {}, "after_unknown": {"tags": true}`,
	}
	var codes []string
	for _, info := range diag.Codes {
		codes = append(codes, string(info.Code))
	}
	patterns := []string{"*", address, "aws_ebs_volume.*", "*.main"}
	checkout := adoptedCheckout(t)

	rapid.Check(t, func(rt *rapid.T) {
		plan, err := tfplan.Parse(fmt.Appendf(nil, `{"format_version": "1.2", "resource_changes": [{"address": %q, "change": {"before": %s, %s}}]}`,
			address, tags(), rapid.SampledFrom(losses).Draw(rt, "loss")))
		if err != nil {
			rt.Fatal(err)
		}
		policy := gate.Policy{Strict: rapid.Bool().Draw(rt, "strict")}
		for _, code := range rapid.SliceOfN(rapid.SampledFrom(codes), 0, 40).Draw(rt, "codes") {
			pattern := rapid.SampledFrom(patterns).Draw(rt, "pattern")
			flag, _ := allow.Parse(code + ":" + pattern)
			policy.Allow = append(policy.Allow, flag)

			subject := rapid.SampledFrom([]string{fmt.Sprintf("addresses = [%q]", pattern), `instance_group = "g"`}).Draw(rt, "subject")
			file, err := allow.ParseFile("p.hcl", fmt.Appendf(nil, "allow %q {\n%s\nreason = \"r\"\n}", code, subject), time.Time{})
			if (err == nil) != slices.Contains(allow.Codes, diag.Code(code)) {
				rt.Fatalf("a rule for %s gives %v", code, err)
			}
			// As if the file's own refusal were not there.
			policy.Standing = policy.Standing.With(append(file.Rules, allow.Rule{Code: diag.Code(code), Addresses: "*", Reason: "r"}))
		}

		r := check.Plan(t.Context(), checkEnvOf(&fake.Run{Checkout: checkout}), workspace.Options{Policy: policy}, plan)
		if r.Result != diag.ResultRefused || r.SuggestedPolicy != "" || r.Next != nil {
			rt.Fatalf("got %s, %v, and the advice %q %q", r.Result, r.Findings, r.SuggestedPolicy, r.Next)
		}
	})
}

func TestImportReadsThePolicy(t *testing.T) {
	checkout := newCheckout(t)
	addEntries(checkout, "aws_iam_user.deploy")
	policy, _ := allow.ParseFile("p.hcl", []byte("allow \"destroy\" {\naddresses = [\"aws_iam_user.*\"]\nreason = \"Retired\"\n}"), time.Time{})
	r := runImport(t.Context(), &fake.Run{Checkout: checkout}, func(options *adopt.ImportOptions) { options.Policy.Standing = policy })
	requireResult(t, r, diag.ResultOK, diag.CodeDestroy)
	if !mentions(r.Findings[0], "p.hcl:1", "Retired") || r.Plan.Destroy != 1 {
		t.Errorf("got %+v", r.Findings[0])
	}
}

func TestPolicyThatFailsOnAPendingRollNeedsTheInstances(t *testing.T) {
	options := check.Options{}
	options.Policy.Standing.FailOn = []diag.Code{diag.CodePendingRoll}
	run := &fake.Run{Checkout: adoptedCheckout(t), Hook: noListing}
	requireResult(t, check.Run(t.Context(), checkEnvOf(run), options), diag.ResultError, diag.CodeUnknown)
}

func TestStageThatHoldsNothingBackTakesOnePlan(t *testing.T) {
	run := &fake.Run{Checkout: adoptedCheckout(t)}
	got := check.Run(t.Context(), checkEnvOf(run), check.Options{Stage: shell.ControlPlaneStage, PlanFile: "tfplan"})
	if requireResult(t, got, diag.ResultOK); run.Count("Backend.Plan") != 1 || len(got.Stage.HeldBack) > 0 || len(got.Written) != 1 {
		t.Errorf("%d plans, the stage %v, and %v written", run.Count("Backend.Plan"), got.Stage, got.Written)
	}
}
