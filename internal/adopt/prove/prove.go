// Package prove is the fourth stage: Terraform plans the rehearsal, and the plan is judged as check would judge it.
// It alone makes a Proof, and only a Proof can be committed.
package prove

import (
	"cmp"
	"context"
	"maps"

	"github.com/kops-adopt/kops-adopt/internal/adopt/match"
	"github.com/kops-adopt/kops-adopt/internal/adopt/override"
	"github.com/kops-adopt/kops-adopt/internal/adopt/pinning"
	"github.com/kops-adopt/kops-adopt/internal/adopt/rehearse"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/review"
	"github.com/kops-adopt/kops-adopt/internal/gate/verdict"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/secret"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// maxPlans bounds the search for pins. One more plan finds them all, unless a replacement hides another difference.
const maxPlans = 4

// Verdict is what the last plan showed, whether or not it passed.
type Verdict struct {
	Plan     *verdict.PlanSummary // nil if there was no plan to judge
	Review   *review.Review
	Pins     []override.Pin
	Warnings diag.Findings
	Secrets  secret.Set // that the plan holds
}

// Rehearsed proves a rehearsal. With an error, the Proof is the zero one.
func Rehearsed(ctx context.Context, rehearsal rehearse.Rehearsal, sandbox port.Sandbox, progress port.Progress) (Proof, Verdict, error) {
	w, mapping := rehearsal.Proposal.Workspace, rehearsal.Proposal.Mapping
	state := rehearsal.State.Clone()
	policy := verdict.Policy{
		Existing: mapping.LiveIDs(),
		Etcd:     w.Etcd.With(mapping.LiveTags()),
		Allow:    rehearsal.Proposal.Choices.Allow,
		Standing: w.Policy,
		Adopting: true,
	}
	lost := append(policy.Etcd.Kept(w.Entries, state.Entries()), droppedUnasked(w.Entries, state, mapping)...)
	if err := lost.Err(); err != nil {
		return Proof{}, Verdict{Pins: rehearsal.Pins.List()}, err
	}

	planned, pins, err := planUntilPinned(ctx, rehearsal, sandbox, progress)
	result := Verdict{Pins: pins.List()}
	if planned.Plan != nil {
		result.Secrets = planned.Plan.Secrets
	}
	if err = cmp.Or(w.Config.Err(), err); err != nil {
		return Proof{}, result, err
	}
	findings, err := verdict.JudgeOurs(planned.Plan, planned.Stopped, policy)
	if err != nil {
		return Proof{}, result, err
	}
	findings = append(findings, pins.Outvoted()...)
	if !findings.HasErrors() {
		findings = append(findings, verdict.Paired(planned.Plan, mapping)...)
		findings = append(findings, pins.Unreached(planned.Plan)...)
	}
	result.Plan = verdict.Summarise(planned.Plan)
	result.Plan.Explain(w.Pinner.WhyLeft)
	result.Review = review.Of(planned.Plan, policy.Etcd, findings)
	if result.Warnings, err = findings.Split(); err != nil {
		return Proof{}, result, err
	}

	proof := Proof{
		sources:     w.Sources,
		pulled:      w.Pulled,
		pins:        pins.Files(),
		interimPins: pins.InterimFiles(),
		files:       rehearsal.Files.Clone(),
	}
	if rehearsal.Changed {
		proof.state = withOutputs(state, planned.Refreshed, result.Plan)
	}
	return proof, result, nil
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
			return planned, pins, nil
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
func withOutputs(state, refreshed *tfstate.State, plan *verdict.PlanSummary) *tfstate.State {
	if refreshed != nil {
		state.TakeOutputs(refreshed, len(plan.Changes) == 0)
	}
	return state
}
