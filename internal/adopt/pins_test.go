package adopt_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/adopt/open"
	"github.com/kops-adopt/kops-adopt/internal/adopt/override"
	"github.com/kops-adopt/kops-adopt/internal/adopt/pinning"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/testing/fake"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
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
		r := adopt.DropPins(t.Context(), envOf(&fake.Run{Checkout: checkout}), open.Options{}, []string{pattern})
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
