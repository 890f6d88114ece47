package adopt_test

import (
	"bytes"
	"context"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/adopt/commit"
	"github.com/kops-adopt/kops-adopt/internal/adopt/prove"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/testing/fake"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

func TestImportWritesOnceAndInOrder(t *testing.T) {
	run := &fake.Run{Checkout: newCheckout(t)}
	r := runImport(t.Context(), run)
	requireResult(t, r, diag.ResultOK)
	if want := "Files.BackUp Files.Write Backend.Pull Backend.Push"; !strings.Contains(strings.Join(run.Calls, " "), want) {
		t.Errorf("the calls are %v, want %s among them", run.Calls, want)
	}
	if !r.StateWritten || run.Disk.Backups[r.Backup] == nil || !slices.Equal(r.Written, []string{tfconfig.OverrideFile}) || !run.Closed {
		t.Errorf("got %+v", r)
	}

	again := &fake.Run{Checkout: run.Checkout}
	if r := runImport(t.Context(), again); r.StateWritten || again.Count("Files.Write")+again.Count("Files.BackUp") > 0 || run.Store.Writes != 1 {
		t.Errorf("a second run writes: %v", again.Calls)
	}
}

func TestRenamedVolumeIsMovedAndOrphanRemoved(t *testing.T) {
	checkout := adoptedCheckout(t)
	addEntries(checkout, "aws_iam_user.deploy", "aws_route.0-0-0-0--0")
	checkout.Disk.Config = Files{"a.tf": strings.Replace(clusterHCL, `"main"`, `"renamed"`, 1)}.Load(t)
	run := &fake.Run{Checkout: checkout}
	requireResult(t, runImport(t.Context(), run, forgetting("aws_iam_user.*", "aws_route.*")), diag.ResultOK)

	if run.Count("Sandbox.Move") != 1 || run.Count("Sandbox.Remove") != 1 || run.Count("Sandbox.ImportBlocks") != 0 {
		t.Errorf("the calls are %v", run.Calls)
	}
	if held := checkout.Store.State.Addresses(); len(held) != 3 || !held[Address("aws_ebs_volume.renamed")] {
		t.Errorf("the state holds %v", held)
	}
	if pins := string(checkout.Disk.Files[tfconfig.OverrideFile]); strings.Contains(pins, `"main"`) || !strings.Contains(pins, `"renamed"`) {
		t.Error(pins)
	}
}

func TestRemovalThatTakesOtherInstancesIsRefused(t *testing.T) {
	checkout := checkoutOf(t, Files{"a.tf": clusterHCL + `resource "own_thing" "t" { for_each = toset(["k"]) }`})
	addEntries(checkout, "own_thing.t", `own_thing.t["k"]`)
	requireResult(t, runImport(t.Context(), &fake.Run{Checkout: checkout}, forgetting("own_thing.t")), diag.ResultRefused, diag.CodeUnpaired)
	requireUntouched(t, checkout)
}

func TestSingleImportsAreExplainedFirst(t *testing.T) {
	unreadable := &port.Failure{Cause: port.PlanStateUnreadable, Finding: diag.Errorf(diag.CodeTerraform, "the state has format 5")}
	run := &fake.Run{Checkout: newCheckout(t), Hook: at("Sandbox.ImportBlocks", 1, func() error { return unreadable })}
	requireResult(t, runImport(t.Context(), run), diag.ResultOK, diag.CodeSlowImport)
	first := slices.Index(run.Steps, "Importing one by one: 1 of 3")
	if first < 1 || !strings.Contains(run.Steps[first-1], "format 5") || run.Count("Sandbox.Import") != 3 {
		t.Errorf("the steps are %q", run.Steps)
	}

	run = &fake.Run{Checkout: newCheckout(t), Hook: at("Sandbox.ImportBlocks", 1, failing)}
	if runImport(t.Context(), run); run.Count("Sandbox.Import") > 0 {
		t.Error("any other failure falls back too")
	}

	run = &fake.Run{Checkout: newCheckout(t)}
	run.Tool.Minor = 4
	if requireResult(t, runImport(t.Context(), run), diag.ResultOK); run.Count("Sandbox.ImportBlocks") > 0 || run.Count("Sandbox.Import") != 3 {
		t.Errorf("before import blocks, the calls are %v", run.Calls)
	}
}

func TestPinThatOnlyAPlanShows(t *testing.T) {
	run := &fake.Run{Checkout: newCheckout(t)}
	run.Differences = map[addrs.Address][]tfplan.Diff{
		Address("aws_ebs_volume.main"): {{Path: "iops", Before: cty.NumberIntVal(4000), After: cty.NumberIntVal(3000)}},
	}
	requireResult(t, runImport(t.Context(), run), diag.ResultOK)
	if run.Count("Sandbox.Plan") != 2 || !bytes.Contains(run.Disk.Files[tfconfig.OverrideFile], []byte("iops = 4000")) {
		t.Errorf("%v\n%s", run.Calls, run.Disk.Files[tfconfig.OverrideFile])
	}
}

func TestPinThatOnlyAPlanShowsCannotBeOutvoted(t *testing.T) {
	checkout := checkoutOf(t, Files{"a.tf": clusterHCL, "override.tf": `resource "aws_ebs_volume" "main" { iops = 3000 }`})
	checkout.Differences = map[addrs.Address][]tfplan.Diff{
		Address("aws_ebs_volume.main"): {{Path: "iops", Before: cty.NumberIntVal(4000), After: cty.NumberIntVal(3000)}},
	}
	r := runImport(t.Context(), &fake.Run{Checkout: checkout})
	if requireUntouched(t, checkout); !diag.HasCode(r.Findings.Err(), diag.CodeOutvoted) {
		t.Errorf("got %v", r.Findings)
	}
}

func TestObjectThatTerraformBindsOtherwiseIsNotWritten(t *testing.T) {
	checkout := newCheckout(t)
	checkout.Refreshed = map[addrs.Address]attrs.Attributes{Address("aws_vpc.v"): {"id": cty.StringVal("vpc-2")}}
	requireResult(t, runImport(t.Context(), &fake.Run{Checkout: checkout}), diag.ResultRefused, diag.CodeUnpaired)
	requireUntouched(t, checkout)
}
func TestDryRunProvesAndWritesNothing(t *testing.T) {
	run := &fake.Run{Checkout: newCheckout(t)}
	r := runImport(t.Context(), run, func(options *adopt.ImportOptions) { options.DryRun = true })
	requireResult(t, r, diag.ResultOK)
	requireUntouched(t, run.Checkout)
	if run.Count("Sandbox.Plan") != 1 || len(run.Disk.Backups) > 0 {
		t.Errorf("got %v", run.Calls)
	}
}

func TestPlanThatFailsTheVerdictIsNotWritten(t *testing.T) {
	checkout := checkoutOf(t, Files{"a.tf": clusterHCL, "a_override.tf": `resource "aws_vpc" "v" { cidr_block = "b" }`})
	checkout.Differences = map[addrs.Address][]tfplan.Diff{
		Address("aws_vpc.v"): {{Path: "cidr_block", Before: cty.StringVal("a"), After: cty.StringVal("b"), Replaces: true}},
	}
	r := runImport(t.Context(), &fake.Run{Checkout: checkout})
	requireResult(t, r, diag.ResultRefused, diag.CodeReplace)
	requireUntouched(t, checkout)
	if r.Plan.Destroy != 1 || r.Findings[0].File != "a.tf" {
		t.Errorf("got %+v, %+v", r.Plan, r.Findings[0])
	}
}

func TestOnlyAProofIsCommitted(t *testing.T) {
	run := &fake.Run{Checkout: newCheckout(t)}
	if _, err := envOf(run).Commit.Proved(t.Context(), prove.Proof{}, commit.Options{}); err == nil || diag.Of(err)[0].Trace != "" {
		t.Errorf("got %v", err)
	}
	for field := range reflect.TypeFor[prove.Proof]().Fields() {
		if field.IsExported() {
			t.Errorf("any package can set a proof's %s", field.Name)
		}
	}
}

func TestPushThatFails(t *testing.T) {
	unreadable := at("Backend.Pull", 3, failing)
	for name, c := range map[string]struct {
		hook                  fake.Hook
		result                diag.Result
		codes                 []diag.Code
		claimsWrite, keepPins bool
		mention               string
	}{
		"before it writes":       {at("Backend.Push", 1, failing), diag.ResultError, []diag.Code{diag.CodeSystem}, false, false, "it broke"},
		"after it has written":   {at(fake.AfterPush, 1, failing), diag.ResultOK, []diag.Code{diag.CodeTerraform}, true, true, "The state was written"},
		"with an unknown result": {both(at(fake.AfterPush, 1, failing), unreadable), diag.ResultError, []diag.Code{diag.CodeTerraform, diag.CodeSystem}, false, true, ".backup"},
	} {
		t.Run(name, func(t *testing.T) {
			run := &fake.Run{Checkout: newCheckout(t), Hook: c.hook}
			r := runImport(t.Context(), run)
			requireResult(t, r, c.result, c.codes...)
			if r.StateWritten != c.claimsWrite || (len(run.Disk.Files) > 0) != c.keepPins || (len(r.Written) > 0) != c.keepPins || !mentions(r.Findings[0], c.mention) {
				t.Errorf("got %+v, with the files %v", r, run.Disk.Files.WritesFirst())
			}
		})
	}
}

func TestLockIsWaitedForWithAFreshLookEachTime(t *testing.T) {
	waiting := func(options *adopt.ImportOptions) { options.Write.LockTimeout = 3 * time.Second }
	locked := func() *fake.Run {
		run := &fake.Run{Checkout: newCheckout(t)}
		run.Store.Locked = true
		return run
	}

	run := locked()
	requireResult(t, runImport(t.Context(), run, waiting), diag.ResultError, diag.CodeStateLocked)
	if requireUntouched(t, run.Checkout); run.Count("Backend.Push") != 4 {
		t.Errorf("the calls are %v", run.Calls)
	}

	run = locked()
	run.Hook = at("Clock.Sleep", 2, func() error { run.Store.Locked = false; return nil })
	requireResult(t, runImport(t.Context(), run, waiting), diag.ResultOK)

	// Terraform would let the push overwrite this state, as it is empty.
	run = locked()
	run.Hook = at("Clock.Sleep", 2, func() error { run.Store.Locked, run.Store.State = false, fake.StateOf(); return nil })
	requireResult(t, runImport(t.Context(), run, waiting), diag.ResultRefused, diag.CodeStateChanged)
	requireUntouched(t, run.Checkout)
}

func TestInterruptKeepsTheBackupsName(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	run := &fake.Run{Checkout: newCheckout(t), Hook: at("Files.Write", 1, func() error { interrupt(); return nil })}
	r := runImport(ctx, run)
	requireResult(t, r, diag.ResultError, diag.CodeInterrupted)
	if requireUntouched(t, run.Checkout); run.Disk.Backups[r.Backup] == nil {
		t.Errorf("the report names the backup %q", r.Backup)
	}
}

func TestPanicBesideTheImportIsReported(t *testing.T) {
	const object = `resource "aws_s3_object" "o" {
  bucket  = "b"
  key     = "c/spec"
  content = "text"
}`
	run := &fake.Run{Checkout: checkoutOf(t, Files{"a.tf": clusterHCL + object})}
	run.Live["aws_s3_object"] = []cloud.Object{{ID: "b/c/spec", Scope: cloud.Scope{Parent: "b", Name: "c/spec"}}}
	// The object's body is read in a goroutine of its own, once matching is over.
	run.Hook = func(call string) error {
		if call == "Cloud.List" && strings.HasPrefix(run.Steps[len(run.Steps)-1], "Importing") {
			panic("in another goroutine")
		}
		return nil
	}
	r := runImport(t.Context(), run)
	requireResult(t, r, diag.ResultError, diag.CodeSystem)
	if requireUntouched(t, run.Checkout); !run.Closed || !mentions(r.Findings[0], "in another goroutine") || r.Findings[0].Trace == "" {
		t.Errorf("got %+v", r.Findings[0])
	}
}

func TestBackendsThatAreRefusedOrWarnedOf(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(*fake.Checkout)
		result  diag.Result
		code    diag.Code
		mention string
	}{
		"encrypted": {func(c *fake.Checkout) {
			c.Disk.Config = Files{"a.tf": clusterHCL + "terraform {\n encryption {}\n}"}.Load(t)
		}, diag.ResultRefused, diag.CodeUnsafeBackend, "in the clear"},
		"hosted":  {func(c *fake.Checkout) { c.Backend.Hosted = true }, diag.ResultRefused, diag.CodeUnsafeBackend, "emit blocks"},
		"no lock": {func(c *fake.Checkout) { c.Backend.Locks = false }, diag.ResultOK, diag.CodeNoLock, "use_lockfile"},
	} {
		t.Run(name, func(t *testing.T) {
			run := &fake.Run{Checkout: newCheckout(t)}
			c.prepare(run.Checkout)
			requireResult(t, adopt.Plan(t.Context(), envOf(run), workspace.Options{}, defaultChoices, ""), c.result, c.code)
			r := runImport(t.Context(), run)
			requireResult(t, r, c.result, c.code)
			if wasRead := run.Count("Backend.Pull") > 0; wasRead != r.OK() || !mentions(r.Findings[0], c.mention) {
				t.Errorf("got %+v after %v", r.Findings[0], run.Calls)
			}
		})
	}
}

func TestVolumesInADownloadedModule(t *testing.T) {
	downloaded := func(hcl string) *fake.Run {
		return &fake.Run{Checkout: checkoutOf(t, Files{
			"a.tf":                            `module "m" { source = "git::https://example.com/m" }`,
			".terraform/modules/m/a.tf":       hcl,
			".terraform/modules/modules.json": `{"Modules": [{"Key": "m", "Dir": ".terraform/modules/m"}]}`,
		})}
	}
	run := downloaded(strings.ReplaceAll(clusterHCL, "= false", "= true"))
	requireResult(t, runImport(t.Context(), run), diag.ResultOK, diag.CodeUnguarded, diag.CodeUnguarded)
	if len(run.Disk.Files) > 0 {
		t.Errorf("%v were written", run.Disk.Files.WritesFirst())
	}

	run = downloaded(clusterHCL)
	requireResult(t, runImport(t.Context(), run), diag.ResultRefused, diag.CodeUnguarded, diag.CodeUnguarded, diag.CodeEtcdReplace, diag.CodeEtcdReplace)
}

func TestQuestions(t *testing.T) {
	const user = "aws_iam_user.deploy"
	for answers, c := range map[string]struct {
		result     diag.Result
		codes      []diag.Code
		keepsEntry bool
	}{
		"no":          {diag.ResultRefused, []diag.Code{diag.CodeOrphan}, true},
		"forget no":   {diag.ResultRefused, []diag.Code{diag.CodeDeclined}, true},
		"forget yes":  {diag.ResultOK, nil, false},
		"yes yes":     {diag.ResultOK, nil, false},
		"destroy yes": {diag.ResultOK, []diag.Code{diag.CodeDestroy}, true},
	} {
		checkout := newCheckout(t)
		addEntries(checkout, user)
		var questions []adopt.Question
		r := runImport(t.Context(), &fake.Run{Checkout: checkout}, func(options *adopt.ImportOptions) {
			options.Ask = func(_ context.Context, question adopt.Question) (string, error) {
				questions = append(questions, question)
				return strings.Fields(answers)[len(questions)-1], nil
			}
		})
		requireResult(t, r, c.result, c.codes...)
		if r.StateWritten != r.OK() || len(questions) != len(strings.Fields(answers)) || !strings.Contains(questions[0].Text, user) {
			t.Errorf("%s: asked %v, and wrote: %v", answers, questions, r.StateWritten)
		}
		if checkout.Store.State.Addresses()[Address(user)] != c.keepsEntry {
			t.Errorf("%s: the entry is kept: %v", answers, !c.keepsEntry)
		}
	}
}

func TestEditedMeanwhile(t *testing.T) {
	edited := Files{"a.tf": clusterHCL + "\n"}.Load(t)
	run := &fake.Run{Checkout: newCheckout(t)}
	run.Hook = at("Files.Configuration", 2, func() error { run.Disk.Config = edited; return nil })
	requireResult(t, runImport(t.Context(), run), diag.ResultRefused, diag.CodeConfigChanged)
	requireUntouched(t, run.Checkout)
}

func TestLaterOverrideFileCannotOutvoteAPin(t *testing.T) {
	const main = `resource "aws_ebs_volume" "main" `
	for name, c := range map[string]struct{ file, content, outvoted string }{
		"a value":              {"override.tf", main + `{ encrypted = false }`, "encrypted"},
		"the guard":            {"kubernetes_override.tf", main + "{\n lifecycle { prevent_destroy = false }\n}", "prevent_destroy"},
		"the guard, in JSON":   {"z_override.tf.json", `{"resource": {"aws_ebs_volume": {"main": {"lifecycle": {"prevent_destroy": false}}}}}`, "prevent_destroy"},
		"an ignored tag":       {"override.tf", main + "{\n lifecycle { ignore_changes = [size] }\n}", "ignore_changes"},
		"an earlier file":      {"a_override.tf", main + "{\n encrypted = false\n lifecycle { prevent_destroy = false }\n}", ""},
		"the same values":      {"override.tf", main + "{\n encrypted = true\n lifecycle { prevent_destroy = true }\n}", ""},
		"a list that covers":   {"override.tf", main + "{\n lifecycle { ignore_changes = [tags] }\n}", ""},
		"a list that is empty": {"override.tf", main + "{\n lifecycle { ignore_changes = [] }\n}", ""},
	} {
		t.Run(name, func(t *testing.T) {
			checkouts := map[string]*fake.Checkout{"plan": newCheckout(t), "import": newCheckout(t), "check": newCheckout(t)}
			for _, checkout := range checkouts {
				checkout.Live[etcd.VolumeType][0].Tags["Backup"] = "daily"
			}
			runImport(t.Context(), &fake.Run{Checkout: checkouts["check"]})
			for _, checkout := range checkouts {
				checkout.Disk.Config = Files{"a.tf": clusterHCL, c.file: c.content}.Load(t)
			}
			for _, r := range []*report.Report{
				adopt.Plan(t.Context(), envOf(&fake.Run{Checkout: checkouts["plan"]}), workspace.Options{}, defaultChoices, ""),
				runImport(t.Context(), &fake.Run{Checkout: checkouts["import"]}),
				runCheck(t, &fake.Run{Checkout: checkouts["check"]}),
			} {
				if c.outvoted == "" {
					requireResult(t, r, diag.ResultOK)
					continue
				}
				requireResult(t, r, diag.ResultRefused, diag.CodeOutvoted)
				if finding := r.Findings[0]; finding.File != c.file || !mentions(finding, c.file, c.outvoted) {
					t.Errorf("%s: got %+v", r.Command, finding)
				}
			}
		})
	}
}

func TestPinsAloneAreNotWrittenForAStateThatHasChanged(t *testing.T) {
	run := &fake.Run{Checkout: adoptedCheckout(t)}
	clear(run.Disk.Files)
	run.Hook = at("Files.TryLock", 1, func() error { addEntries(run.Checkout, "a.theirs"); return nil })
	requireResult(t, runImport(t.Context(), run), diag.ResultRefused, diag.CodeStateChanged)
	requireUntouched(t, run.Checkout)
}
