package adopt_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/pinning"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/report"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/testing/fake"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

const queueHCL = `resource "aws_sqs_queue" "q" { name = "q" }` + "\n"

// pinnedCheckout has `encrypted` pinned on both volumes, and an argument that kOps does not write on a queue.
func pinnedCheckout(t *testing.T) *fake.Checkout {
	t.Helper()
	checkout := checkoutOf(t, Files{"a.tf": clusterHCL + queueHCL})
	checkout.Live["aws_sqs_queue"] = []cloud.Object{{ID: "q", Attributes: attrs.OfStrings(map[string]string{"name": "q"})}}
	checkout.Differences = map[addrs.Address][]tfplan.Diff{
		Address("aws_sqs_queue.q"): {{Path: "delay_seconds", Before: cty.NumberIntVal(5), After: cty.Zero}},
	}
	pinAll := func(options *adopt.ImportOptions) { options.Choices.Pin = pinning.PinAll }
	requireResult(t, runImport(t.Context(), &fake.Run{Checkout: checkout}, pinAll), diag.ResultOK)
	return checkout
}

func pinsOn(t *testing.T, checkout *fake.Checkout) string {
	t.Helper()
	existing, err := override.Parse(checkout.Disk.Files)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, block := range existing.Blocks {
		for _, pin := range block.Pins {
			names = append(names, block.ID.Name+"."+string(pin.Path))
		}
	}
	return strings.Join(slices.Sorted(slices.Values(names)), " ")
}

const (
	eventsPins = "events.encrypted events.prevent_destroy "
	volumePins = eventsPins + "main.encrypted main.prevent_destroy"
)

func TestTidy(t *testing.T) {
	for name, c := range map[string]struct {
		hcl       string
		awsAgrees bool
		broken    string // the call that fails
		result    diag.Result
		left      string
	}{
		"all are needed":         {hcl: clusterHCL + queueHCL, left: volumePins + " q.delay_seconds"},
		"a resource is gone":     {hcl: clusterHCL, left: volumePins},
		"without Terraform":      {hcl: clusterHCL, broken: "Terraform.Find", left: volumePins},
		"without AWS":            {hcl: clusterHCL, broken: "Cloud.Identify", left: volumePins},
		"AWS has caught up":      {hcl: clusterHCL + queueHCL, awsAgrees: true, left: volumePins},
		"but no plan shows it":   {hcl: clusterHCL + queueHCL, awsAgrees: true, broken: "Sandbox.Plan", left: volumePins + " q.delay_seconds"},
		"the spec has caught up": {hcl: strings.Replace(clusterHCL, "= false", "= true", 1), broken: "Sandbox.Plan", left: eventsPins + "main.prevent_destroy"},
		"a volume is renamed":    {hcl: strings.Replace(clusterHCL, `"main"`, `"new"`, 1), result: diag.ResultRefused, left: volumePins},
		"no cluster is declared": {hcl: queueHCL, result: diag.ResultError, left: volumePins + " q.delay_seconds"},
	} {
		checkout := pinnedCheckout(t)
		checkout.Disk.Config = Files{"a.tf": c.hcl}.Load(t)
		if c.awsAgrees {
			checkout.Differences = nil
		}
		run := &fake.Run{Checkout: checkout, Hook: func(call string) error { return map[string]error{c.broken: errBroken}[call] }}
		r := adopt.TidyPins(t.Context(), envOf(run), adopt.PinsOptions{})
		if got := pinsOn(t, checkout); got != c.left || r.Result != cmp.Or(c.result, diag.ResultOK) || (len(r.Skipped) > 0) != (c.broken != "") {
			t.Errorf("%s: %s, with %s left; skipped %v", name, r.Result, got, r.Skipped)
		}
		if checkout.Store.Writes != 1 {
			t.Errorf("%s: the state was written", name)
		}
	}
}

func TestDrop(t *testing.T) {
	for pattern, left := range map[string]string{
		"aws_sqs_queue.q":               volumePins,
		"*.delay_seconds":               volumePins,
		"aws_ebs_volume.main.encrypted": eventsPins + "main.prevent_destroy q.delay_seconds",
		"*":                             "events.prevent_destroy main.prevent_destroy",
		"*.prevent_destroy":             "",
		"typo":                          "",
	} {
		checkout := pinnedCheckout(t)
		before := pinsOn(t, checkout)
		r := adopt.DropPins(t.Context(), envOf(&fake.Run{Checkout: checkout}), workspace.Options{}, []string{pattern})
		if got := pinsOn(t, checkout); got != cmp.Or(left, before) || r.OK() != (left != "") {
			t.Errorf("%s: %s, with %s left", pattern, r.Result, got)
		}
	}
}

func TestListingPinsWritesNothing(t *testing.T) {
	checkout := pinnedCheckout(t)
	checkout.Differences = nil
	run := &fake.Run{Checkout: checkout}
	var needs []string
	for _, pin := range adopt.Pins(t.Context(), envOf(run), adopt.PinsOptions{}).ExistingPins {
		needs = append(needs, string(pin.Need))
	}
	if got := strings.Join(needs, " "); got != "guard needed guard needed unneeded" || run.Count("Files.Write") > 0 {
		t.Errorf("got %s, and %d writes", got, run.Count("Files.Write"))
	}
}

func TestDetach(t *testing.T) {
	const groups = `
resource "aws_autoscaling_group" "a" { name = "a" }
resource "aws_autoscaling_group" "set" {
  name           = "set"
  load_balancers = ["own"]
}
resource "aws_autoscaling_group" "several" {
  count = 2
  name  = "several-${count.index}"
}`
	checkout := checkoutOf(t, Files{"a.tf": clusterHCL + groups})
	attached := attrs.Attributes{"name": cty.StringVal("a"), "load_balancers": attrs.ListOf("old")}
	checkout.Live["aws_autoscaling_group"] = []cloud.Object{{ID: "a", Attributes: attached}}
	requireResult(t, runImport(t.Context(), &fake.Run{Checkout: checkout}), diag.ResultOK, slices.Repeat([]diag.Code{diag.CodeAbsent}, 3)...)
	detach := func(lists ...string) *report.Report {
		return adopt.Detach(t.Context(), envOf(&fake.Run{Checkout: checkout}), workspace.Options{}, lists)
	}
	requirePins := func(when, want string) {
		t.Helper()
		if got := pinsOn(t, checkout); got != want {
			t.Errorf("%s, the pins are %q, want %q", when, got, want)
		}
	}

	const list = "aws_autoscaling_group.a.load_balancers"
	for name, code := range map[string]diag.Code{
		"": diag.CodeUsage, "aws_autoscaling_group.a": diag.CodeUsage, "aws_autoscaling_group.a.max_size": diag.CodeUsage,
		"aws_ebs_volume.main.load_balancers":              diag.CodeUsage,
		"aws_autoscaling_group.other.load_balancers":      diag.CodeNoPin,
		"aws_autoscaling_group.set.load_balancers":        diag.CodeNoPin,
		"aws_autoscaling_group.several[0].load_balancers": diag.CodeNoPin,
	} {
		requireResult(t, detach(list, name), code.Result(), code)
		requirePins("after "+name, volumePins)
	}

	requireResult(t, detach(list), diag.ResultOK)
	requireResult(t, detach(list, "aws_autoscaling_group.a.target_group_arns"), diag.ResultOK)
	requirePins("at first", "a.load_balancers a.target_group_arns "+volumePins)
	if !runImport(t.Context(), &fake.Run{Checkout: checkout}).OK() {
		t.Error("import refuses the pins")
	}
	requirePins("after an import", "a.load_balancers a.target_group_arns "+volumePins)

	checkout.Refreshed = map[addrs.Address]attrs.Attributes{Address("aws_autoscaling_group.a"): attached}
	adopt.TidyPins(t.Context(), envOf(&fake.Run{Checkout: checkout}), adopt.PinsOptions{})
	if got := pinsOn(t, checkout); !strings.HasPrefix(got, "a.load_balancers events.") {
		t.Errorf("tidy has left %q, where only the load balancer is still attached", got)
	}
}
