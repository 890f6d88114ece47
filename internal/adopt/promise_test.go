package adopt_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kops-adopt/kops-adopt/internal/adopt"
	"github.com/kops-adopt/kops-adopt/internal/adopt/prove"
	"github.com/kops-adopt/kops-adopt/internal/adopt/rehearse"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
	"github.com/kops-adopt/kops-adopt/internal/testing/fake"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// start is a checkout that an import has work to do in.
type start struct {
	loaded *config.Config
	state  *tfstate.State
	files  tfconfig.Files
}

func (s start) checkout() *fake.Checkout {
	checkout := fake.NewCheckout(s.loaded, liveCluster())
	checkout.Store.State, checkout.Disk.Files = s.state.Clone(), s.files.Clone()
	return checkout
}

// starts returns a function that draws a start: each resource is unadopted, adopted or renamed, with or without pins.
func starts(t *testing.T) func(*rapid.T) start {
	pins := adoptedCheckout(t).Disk.Files
	generated := Files{"a.tf": clusterHCL}.Load(t)
	renamed := Files{"a.tf": strings.Replace(clusterHCL, `"main"`, `"renamed"`, 1)}.Load(t)
	return func(r *rapid.T) start {
		s := start{loaded: generated, state: tfstate.Empty()}
		if rapid.Bool().Draw(r, "has no state") {
			return s
		}
		entries := []tfstate.Entry{fake.EntryOf(Address("aws_iam_user.deploy"), cloud.Object{ID: "deploy"})}
		if rapid.Bool().Draw(r, "holds the VPC under an old name") {
			entries = append(entries, fake.EntryOf(Address("aws_vpc.old"), tagged("vpc-1", "c")))
		}
		if rapid.Bool().Draw(r, "holds a volume") {
			entries = append(entries, fake.EntryOf(Address("aws_ebs_volume.main"), volume("main")))
			s.files = pins
			s.loaded = rapid.SampledFrom([]*config.Config{generated, renamed}).Draw(r, "configuration")
		}
		s.state = fake.StateOf(entries...)
		return s
	}
}

// promise says how promise 3 is broken at this moment, if it is: the state is as it was or wholly adopted,
// an adopted state has its backup and its pins, and no apply would lose a volume.
func (s start) promise(checkout *fake.Checkout) error {
	state := checkout.Store.State
	if planned, err := checkout.Plan(state, checkout.Disk.Files); err == nil {
		for _, change := range planned.Plan.Changes {
			if change.Address.Type == etcd.VolumeType && change.Action != tfplan.NoOp && change.Action != tfplan.Create {
				return fmt.Errorf("an apply would %s %s", change.Action, change.Address)
			}
		}
	}
	if state.Revision() == s.state.Revision() {
		return nil
	}

	pins, _ := override.Parse(checkout.Disk.Files)
	held := state.Addresses()
	for _, declared := range s.loaded.Resources {
		block := pins.Block(declared.BlockID())
		switch {
		case !held[declared.Address] || len(held) != len(s.loaded.Resources):
			return fmt.Errorf("the state is neither as it was nor adopted: %v", held)
		case declared.Address.Type == etcd.VolumeType && (!block.Guards() || !block.Covers("encrypted")):
			return fmt.Errorf("the state is adopted, and %s lacks its pins", declared.Address)
		}
	}
	if checkout.Store.Writes != 1 || len(checkout.Disk.Backups) == 0 {
		return fmt.Errorf("the state took %d pushes, with %d backups", checkout.Store.Writes, len(checkout.Disk.Backups))
	}
	return nil
}

// fault is a way for a port call to go wrong.
type fault string

const (
	failsOnce   fault = "fails once"
	staysBroken fault = "fails, as do all after it"
	panics      fault = "panics"
	interrupted fault = "is interrupted"
)

var faults = []fault{failsOnce, staysBroken, panics, interrupted}

// on returns a hook that has the fault at the call with this number.
func (f fault) on(number int, interrupt func()) fake.Hook {
	made := 0
	return func(string) error {
		made++
		switch {
		case made < number, made > number && f != staysBroken:
			return nil
		case f == panics:
			panic(errBroken)
		case f == interrupted:
			interrupt()
			return nil
		default:
			return errBroken
		}
	}
}

// The promise is checked after every write too, which is what a kill at that moment would leave.
func TestStateAndPinsAreWrittenTogetherWhateverFails(t *testing.T) {
	draw := starts(t)
	tried := map[string]bool{}
	rapid.Check(t, func(r *rapid.T) {
		s, f := draw(r), rapid.SampledFrom(faults).Draw(r, "fault")
		name := fmt.Sprintf("%p %s %s", s.loaded, s.state.Bytes(), f)
		if tried[name] {
			return
		}
		undisturbed := &fake.Run{Checkout: s.checkout()}
		runImport(t.Context(), undisturbed, forgetting("aws_iam_user.*"))
		for number := range len(undisturbed.Calls) {
			if err := s.importWith(t.Context(), f, number+1); err != nil {
				r.Fatalf("when call %d, %s, %s: %v", number+1, undisturbed.Calls[number], f, err)
			}
		}
		tried[name] = true
	})
	if len(tried) < 20 {
		t.Errorf("only %d cases were tried", len(tried))
	}
}

func (s start) importWith(ctx context.Context, f fault, number int) error {
	checkout := s.checkout()
	var broken error
	previous := ""
	watch := func(call string) error {
		if previous == "Files.Write" || previous == "Backend.Push" {
			broken = cmp.Or(broken, s.promise(checkout))
		}
		previous = call
		return nil
	}
	interruptible, interrupt := context.WithCancel(ctx)
	defer interrupt()
	run := &fake.Run{Checkout: checkout, Hook: both(watch, f.on(number, interrupt))}
	result := runImport(interruptible, run, forgetting("aws_iam_user.*"))

	wasWritten := checkout.Store.Writes > 0
	mayNotKnow := f == staysBroken || f == panics
	switch broken = cmp.Or(broken, s.promise(checkout)); {
	case broken != nil:
		return broken
	case !run.Closed:
		return errors.New("the working copies are left behind")
	case result.OK() && !wasWritten, result.StateWritten && !wasWritten, wasWritten && !result.StateWritten && !mayNotKnow:
		return fmt.Errorf("the report says %s and state_written %v after %d pushes", result.Result, result.StateWritten, checkout.Store.Writes)
	case !wasWritten && !mayNotKnow && len(s.files.ChangesTo(checkout.Disk.Files)) > 0:
		return errors.New("the pins were not put back")
	case (len(checkout.Disk.Backups) > 0) != (result.Backup != ""):
		return errors.New("the report does not name the backup")
	}

	if again := runImport(ctx, &fake.Run{Checkout: checkout}, forgetting("aws_iam_user.*")); !again.OK() || checkout.Store.Writes != 1 {
		return fmt.Errorf("the next run does not finish the adoption: %v", again.Findings)
	}
	return s.promise(checkout)
}

// With blocks, the state never changes, so only the files stand between a renamed volume and an apply.
func TestBlocksAndPinsAreWrittenTogetherWhateverFails(t *testing.T) {
	adopted := adoptedCheckout(t)
	renamed := Files{"a.tf": strings.Replace(clusterHCL, `"main"`, `"renamed"`, 1)}.Load(t)
	emit := func(ctx context.Context, run *fake.Run) *report.Report {
		return adopt.EmitBlocks(ctx, envOf(run), workspace.Options{}, defaultChoices)
	}
	for name, s := range map[string]start{
		"a renamed volume": {renamed, adopted.Store.State, adopted.Disk.Files},
		"no state":         {renamed, tfstate.Empty(), nil},
	} {
		undisturbed := &fake.Run{Checkout: s.checkout()}
		requireResult(t, emit(t.Context(), undisturbed), diag.ResultOK)
		for _, f := range faults {
			for number, call := range undisturbed.Calls {
				checkout := s.checkout()
				ctx, interrupt := context.WithCancel(t.Context())
				emit(ctx, &fake.Run{Checkout: checkout, Hook: f.on(number+1, interrupt)})
				interrupt()
				if err := s.promise(checkout); err != nil {
					t.Errorf("%s, when call %d, %s, %s: %v", name, number+1, call, f, err)
				}
				if emit(t.Context(), &fake.Run{Checkout: checkout}); len(checkout.Disk.Files.ChangesTo(undisturbed.Disk.Files)) > 0 {
					t.Errorf("%s, when call %d, %s, %s: the next run does not finish", name, number+1, call, f)
				}
			}
		}
	}
}

func TestNoStageHoldsAWayToWrite(t *testing.T) {
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(held reflect.Type) {
		if seen[held] {
			return
		}
		seen[held] = true
		switch held.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			visit(held.Elem())
		case reflect.Struct:
			for field := range held.Fields() {
				visit(field.Type)
			}
		case reflect.Interface:
			for method := range held.Methods() {
				if slices.Contains([]string{"Push", "Write", "BackUp", "Export"}, method.Name) {
					t.Errorf("a stage holds a %s, which has %s", held, method.Name)
				}
				for result := range method.Type.Outs() {
					visit(result)
				}
			}
		}
	}
	for _, value := range []any{port.Ports{}, rehearse.Rehearsal{}, prove.Proof{}} {
		visit(reflect.TypeOf(value))
	}
	if !seen[reflect.TypeFor[port.Backend]()] {
		t.Error("the walk did not reach the backend")
	}
}

func TestDroppingNothingKeepsEveryGuard(t *testing.T) {
	run := &fake.Run{Checkout: adoptedCheckout(t)}
	before := run.Disk.Files.Clone()
	sources, err := workspace.ReadSources(t.Context(), run.Ports().Files, config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := envOf(run).Commit.WithoutPins(t.Context(), sources, nil); err != nil || len(before.ChangesTo(run.Disk.Files)) > 0 {
		t.Errorf("got %v, and the files %s", err, run.Disk.Files)
	}
}
