// Package prove is the fourth stage: Terraform plans the rehearsal, and the plan is judged as check would judge it.
// It alone makes a Proof, and only a Proof can be committed.
package prove

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/adopt/rehearse"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/plansummary"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/pinning"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
	"github.com/kops-adopt/kops-adopt/internal/workspace/facts"
)

// maxPlans bounds the search for pins. One more plan finds them all, unless a replacement hides another difference.
const maxPlans = 4

// Verdict is what the last plan showed, whether or not it passed.
type Verdict struct {
	gate.Assessment
	Pins []override.Pin
}

// Rehearsed proves a rehearsal. With an error, the Proof is the zero one.
func Rehearsed(ctx context.Context, rehearsal rehearse.Rehearsal, sandbox port.Sandbox, progress port.Progress) (Proof, Verdict, error) {
	w, mapping := rehearsal.Proposal.Workspace, rehearsal.Proposal.Mapping
	state := rehearsal.State.Clone()
	disks := w.Etcd.With(mapping.LiveTags())
	lost := append(disks.Kept(w.Entries, state.Entries()), droppedUnasked(w.Entries, state, mapping)...)
	if err := lost.Err(); err != nil {
		return Proof{}, Verdict{Pins: rehearsal.Pins.List()}, err
	}

	planned, pins, err := planUntilPinned(ctx, rehearsal, sandbox, progress)
	verdict := Verdict{Pins: pins.List()}
	if err = cmp.Or(w.Config.Err(), err); err != nil {
		return Proof{}, verdict, err
	}

	change := gate.Change{Plan: planned.Plan, Stopped: planned.Stopped}
	evidence := gate.Evidence{Existing: mapping.LiveIDs(), Etcd: disks, Findings: pins.Outvoted(), Secrets: w.Config.Secrets}
	evidence = facts.AddTo(ctx, evidence, w, planned.Plan)
	verdict.Assessment = gate.Assess(change, evidence, w.Policy.ForAdoption(rehearsal.Proposal.Choices.Allow))
	if verdict.Plan != nil {
		verdict.Plan.Explain(w.Pinner.WhyLeft)
	}
	if verdict.Passed() {
		verdict.Findings = slices.Concat(verdict.Findings, unpaired(planned.Plan, mapping), pins.Unreached(planned.Plan))
	}
	if err := verdict.Findings.Err(); err != nil {
		return Proof{}, verdict, err
	}

	proof := Proof{
		sources:     w.Sources,
		backend:     w.Backend,
		pulled:      w.Pulled,
		pins:        pins.Files(),
		interimPins: pins.InterimFiles(),
		files:       rehearsal.Files.Clone(),
	}
	if rehearsal.Changed {
		proof.state = withOutputs(state, planned.Refreshed, verdict.Plan)
	}
	return proof, verdict, nil
}

// planUntilPinned plans again for as long as a plan calls for another pin. The last plan was made with the pins.
func planUntilPinned(ctx context.Context, rehearsal rehearse.Rehearsal, sandbox port.Sandbox, progress port.Progress) (port.Planned, pinning.PinSet, error) {
	progress("Proving it with a full plan")
	pins := rehearsal.Pins
	for plans := 1; ; plans++ {
		files := rehearsal.Files.Clone()
		maps.Copy(files, pins.Files())
		planned, err := sandbox.Plan(ctx, rehearsal.State, files)
		if err != nil {
			return port.Planned{}, pins, err
		}
		more := pins.WithPinsFor(planned.Plan, rehearsal.Proposal.Mapping)
		if more.Len() == pins.Len() || plans == maxPlans {
			// The plan that counts is the one that check will hand on to the apply.
			if due := gate.ReplacedAtApply(planned.Plan); len(due) > 0 {
				planned, err = sandbox.Plan(ctx, rehearsal.State, files, due...)
			}
			return planned, pins, err
		}
		pins = more
		progress("Proving it again, with more pins")
	}
}

// droppedUnasked finds the entries that Terraform's commands took along: `state rm a.b` takes a.b["key"] too.
func droppedUnasked(before []tfstate.Entry, after *tfstate.State, mapping match.Mapping) diag.Findings {
	var findings diag.Findings
	accounted := after.Addresses()
	edits := mapping.Edits()
	for _, address := range edits.Removals {
		accounted[address] = true
	}
	for _, move := range edits.Moves {
		accounted[move.From] = accounted[move.From] || accounted[move.To] // with blocks, it has yet to move
	}
	for _, entry := range before {
		if !entry.Address.Data && !accounted[entry.Address] {
			findings = append(findings, diag.Errorf(diag.CodeUnpaired, "Editing the copy dropped this entry, which nobody named.").
				At(entry.Address).Fixf("Move or remove the other instances of its resource yourself, and import again."))
		}
	}
	return findings
}

// withOutputs gives the outputs the plan's values. Those are only the present ones if it changes nothing.
func withOutputs(state, refreshed *tfstate.State, plan *plansummary.Summary) *tfstate.State {
	if refreshed != nil {
		state.TakeOutputs(refreshed, len(plan.Changes) == 0)
	}
	return state
}
