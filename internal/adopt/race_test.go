package adopt_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/testing/fake"
)

// racer is an import that only makes a port call when it is given its turn.
type racer struct {
	run     *fake.Run
	waiting chan string // the call that it is about to make; closed when it has ended
	turn    chan struct{}
	result  *report.Report
	cutOff  bool // its push failed without Terraform saying whether it wrote
}

func startRacer(ctx context.Context, checkout *fake.Checkout, f fault, number int) *racer {
	r := &racer{waiting: make(chan string), turn: make(chan struct{})}
	ctx, interrupt := context.WithCancel(ctx)
	faulty := f.on(number, interrupt)
	r.run = &fake.Run{Checkout: checkout, Hook: func(call string) error {
		r.waiting <- call
		<-r.turn
		err := faulty(call)
		r.cutOff = r.cutOff || call == "Backend.Push" && err != nil
		return err
	}}
	go func() {
		defer close(r.waiting)
		defer interrupt()
		r.result = runImport(ctx, r.run, forgetting("aws_iam_user.*"))
	}()
	return r
}

// advance lets it make one call, and reports whether it has more to make.
func (r *racer) advance() bool {
	r.turn <- struct{}{}
	_, hasMore := <-r.waiting
	return hasMore
}

func TestTwoImportsAtOnce(t *testing.T) {
	draw := starts(t)
	outcomes := map[string]int{}
	rapid.Check(t, func(r *rapid.T) {
		s := draw(r)
		first, second := s.checkout(), s.checkout()
		second.Store = first.Store
		inOneDirectory := rapid.Bool().Draw(r, "in one directory")
		if inOneDirectory {
			second.Disk = first.Disk
		}
		var racers []*racer
		for _, checkout := range []*fake.Checkout{first, second} {
			// A run makes about twenty calls, so half of the runs have no fault.
			f, number := rapid.SampledFrom(faults).Draw(r, "fault"), 40-rapid.IntRange(0, 39).Draw(r, "calls after it")
			racers = append(racers, startRacer(t.Context(), checkout, f, number))
			<-racers[len(racers)-1].waiting
		}

		// The turns are drawn first, so that no racer is left waiting when a draw ends the case.
		turns := rand.New(rand.NewPCG(rapid.Uint64().Draw(r, "turns"), 0))
		var writer *racer
		var broken error
		for running := slices.Clone(racers); len(running) > 0; {
			i, writes := turns.IntN(len(running)), first.Store.Writes
			current := running[i]
			if !current.advance() {
				running = slices.Delete(running, i, i+1)
			}
			if first.Store.Writes > writes {
				writer = current
			}
			if writer != nil {
				broken = cmp.Or(broken, s.promise(writer.run.Checkout))
			}
		}
		if broken = cmp.Or(broken, checkClaims(racers, writer, inOneDirectory)); broken != nil {
			r.Fatalf("%v\n%v\n%v", broken, racers[0].run.Calls, racers[1].run.Calls)
		}
		for _, racer := range racers {
			for _, finding := range racer.result.Findings {
				outcomes[string(finding.Code)]++
			}
		}
	})
	if outcomes["state-changed"] < 20 || outcomes["config-changed"] < 10 {
		t.Errorf("the imports hardly ever met: %v", outcomes)
	}
}

// checkClaims requires that the one which wrote says so, unless it could not find out, and that the other does not.
func checkClaims(racers []*racer, writer *racer, inOneDirectory bool) error {
	for _, r := range racers {
		claims := r.result.StateWritten
		// If a push breaks off and another checkout writes the very same state before our next look, nothing tells the
		// two apart. The report then has a warning; docs/safety.md states this limit.
		cannotTell := r.cutOff && !inOneDirectory && slices.ContainsFunc(r.result.Findings, func(f *diag.Finding) bool {
			return f.Code == diag.CodeTerraform && f.Severity == diag.SeverityWarning
		})
		switch {
		case r != writer && claims && !cannotTell:
			return errors.New("a run claims a write that was not its own")
		case r == writer && !claims && r.result.Result != diag.ResultError:
			return fmt.Errorf("the run that wrote says %s, and not that it wrote", r.result.Result)
		}
	}
	return nil
}

func TestLoserInAnotherCheckoutKeepsItsPins(t *testing.T) {
	winner, loser := newCheckout(t), &fake.Run{Checkout: newCheckout(t)}
	loser.Store = winner.Store
	loser.Hook = at("Backend.Push", 1, func() error {
		requireResult(t, runImport(t.Context(), &fake.Run{Checkout: winner}), diag.ResultOK)
		return nil
	})
	r := runImport(t.Context(), loser)
	if requireResult(t, r, diag.ResultRefused, diag.CodeStateChanged); r.StateWritten {
		t.Error("both claim the write")
	}
	requireResult(t, runCheck(t, &fake.Run{Checkout: loser.Checkout}), diag.ResultOK)
}
