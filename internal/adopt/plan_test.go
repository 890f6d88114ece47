package adopt_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/adopt/mappingfile"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/report"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/testing/fake"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

func TestOfflineExpectsOnlyWhatTheConfigurationSays(t *testing.T) {
	offline := func(field, value string) *report.Report {
		run := &fake.Run{Checkout: checkoutOf(t, Files{"a.tf": clusterHCL + `provider "aws" { region = "r" }`})}
		return adopt.PlanOffline(t.Context(), envOf(run), workspace.Options{Expect: []workspace.Expectation{{Field: field, Value: value}}})
	}
	r := offline("account", "1")
	if requireResult(t, r, diag.ResultOK); len(r.Skipped) != 1 || !strings.Contains(r.Skipped[0], "account") {
		t.Errorf("skipped: %q", r.Skipped)
	}
	requireResult(t, offline("region", "r"), diag.ResultOK)
	requireResult(t, offline("region", "other"), diag.ResultRefused, diag.CodeUnexpectedTarget)
}

func TestApprovedMappingIsCarriedOutOnce(t *testing.T) {
	run := &fake.Run{Checkout: newCheckout(t)}
	requireResult(t, adopt.Plan(t.Context(), envOf(run), workspace.Options{}, defaultChoices, "mapping.json"), diag.ResultOK)
	approved, err := mappingfile.Read(bytes.NewReader(run.Disk.Files["mapping.json"]))
	if err != nil || run.Store.Writes > 0 {
		t.Fatal(err, run.Calls)
	}
	withMapping := func(options *adopt.ImportOptions) { options.Approved = approved }

	run.Live[etcd.VolumeType][0].ID = "vol-restored"
	requireResult(t, runImport(t.Context(), run, withMapping), diag.ResultRefused, diag.CodeMappingOutdated)
	run.Live = liveCluster()
	for range 2 {
		requireResult(t, runImport(t.Context(), run, withMapping), diag.ResultOK)
	}
	if run.Store.Writes != 1 {
		t.Errorf("%d pushes", run.Store.Writes)
	}
}

func TestBlocksAreWrittenAfterTheirPins(t *testing.T) {
	emit := func(run *fake.Run) *report.Report {
		return adopt.EmitBlocks(t.Context(), envOf(run), workspace.Options{}, defaultChoices)
	}
	run := &fake.Run{Checkout: newCheckout(t)}
	r := emit(run)
	if requireResult(t, r, diag.ResultOK); !slices.Equal(r.Written, []string{tfconfig.OverrideFile, tfconfig.BlocksFile}) || run.Store.Writes > 0 {
		t.Errorf("wrote %v, with %d pushes", r.Written, run.Store.Writes)
	}

	run = &fake.Run{Checkout: newCheckout(t)}
	run.Store.State = fake.StateOf(fake.EntryOf(Address("aws_vpc.old"), tagged("vpc-1", "c")))
	requireResult(t, emit(run), diag.ResultOK)
	if blocks := string(run.Disk.Files[tfconfig.BlocksFile]); !strings.Contains(blocks, "aws_vpc.old") {
		t.Errorf("nothing moves the VPC in %s", blocks)
	}

	run = &fake.Run{Checkout: newCheckout(t), Hook: at("Files.Write", 1, failing)}
	requireResult(t, emit(run), diag.ResultError, diag.CodeSystem)
	requireUntouched(t, run.Checkout)
}
