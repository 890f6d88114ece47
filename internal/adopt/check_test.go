package adopt_test

import (
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/adopt/open"
	"github.com/kops-adopt/kops-adopt/internal/allow"
	"github.com/kops-adopt/kops-adopt/internal/cloud"
	. "github.com/kops-adopt/kops-adopt/internal/config/configtest"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/etcd"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/port/fake"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/verdict"
)

func runCheck(t *testing.T, run *fake.Run) *report.Report {
	t.Helper()
	return adopt.Check(t.Context(), run.Ports(), open.Options{}, verdict.Policy{})
}

func TestCheck(t *testing.T) {
	requireResult(t, runCheck(t, &fake.Run{Checkout: adoptedCheckout(t)}), diag.ResultOK)
	requireResult(t, runCheck(t, &fake.Run{Checkout: newCheckout(t)}), diag.ResultRefused, diag.CodeDuplicate, diag.CodeDuplicate, diag.CodeDuplicate)

	unpinned := adoptedCheckout(t)
	clear(unpinned.Disk.Files)
	requireResult(t, runCheck(t, &fake.Run{Checkout: unpinned}), diag.ResultRefused, diag.CodeEtcdReplace, diag.CodeEtcdReplace)

	renamed := &fake.Run{Checkout: adoptedCheckout(t)}
	renamed.Disk.Config = Files{"a.tf": strings.Replace(clusterHCL, `"main"`, `"renamed"`, 1)}.Load(t)
	if requireResult(t, runCheck(t, renamed), diag.ResultRefused, diag.CodeStalePin); renamed.Count("Backend.Plan") > 0 {
		t.Error("Terraform is run on an override that stops it")
	}
}

func TestCheckWhenAWSGivesNoAnswer(t *testing.T) {
	denied := at("Cloud.List", 2, failing)
	subnet := &fake.Run{Checkout: adoptedCheckout(t), Hook: denied}
	subnet.Disk.Config = Files{"a.tf": clusterHCL + `resource "aws_subnet" "s" { tags = { Name = "s", KubernetesCluster = "c" } }`}.Load(t)
	requireResult(t, runCheck(t, subnet), diag.ResultError, diag.CodeUnknown)

	empty := &fake.Run{Checkout: newCheckout(t), Hook: at("Cloud.List", 1, failing)}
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
		return adopt.Check(t.Context(), run.Ports(), open.Options{}, verdict.Policy{Allow: allow.Rules{allowed}})
	}
	requireResult(t, check("vol-data", nil), diag.ResultOK, diag.CodeDestroy)
	requireResult(t, check("vol-cilium", nil), diag.ResultRefused, diag.CodeUnusedAllow, diag.CodeEtcdDestroy)
	requireResult(t, check("vol-data", at("Cloud.List", 1, failing)), diag.ResultError, diag.CodeDestroy, diag.CodeSystem)
}
