package adopt

import (
	"github.com/kops-adopt/kops-adopt/internal/adopt/commit"
	"github.com/kops-adopt/kops-adopt/internal/adopt/propose"
	"github.com/kops-adopt/kops-adopt/internal/adopt/prove"
	"github.com/kops-adopt/kops-adopt/internal/adopt/rehearse"
	"github.com/kops-adopt/kops-adopt/internal/gate/plansummary"
	"github.com/kops-adopt/kops-adopt/internal/record"
)

// recorder copies what each stage returns into the report. No stage sees it.
type recorder struct{ *record.Recorder }

func (r *recorder) recordProposal(proposal propose.Proposal) {
	r.Resources = proposal.Mapping.Resources
	r.LeftOut = proposal.Mapping.LeftOut
	r.Pins = proposal.Pins.List()
	r.Skipped = append(r.Skipped, proposal.Skipped...)
	r.Add(proposal.Warnings...)
}

func (r *recorder) recordPrediction(proposal propose.Proposal) {
	predicted := plansummary.Of(proposal.PredictedUpdates)
	predicted.Explain(proposal.Workspace.Pinner.WhyLeft)
	r.PredictedUpdates = predicted.Changes
}

func (r *recorder) recordRehearsal(rehearsal rehearse.Rehearsal) {
	r.Fills = rehearsal.Fills
	r.Skipped = append(r.Skipped, rehearsal.Skipped...)
	r.Add(rehearsal.Warnings...)
}

func (r *recorder) recordVerdict(verdict prove.Verdict) {
	r.Assessment(verdict.Assessment)
	r.Pins = verdict.Pins
}

func (r *recorder) recordReceipt(receipt commit.Receipt) {
	r.MayHaveWritten = receipt.State != commit.NotWritten
	r.StateWritten = receipt.State == commit.Written
	r.Backup = receipt.Backup
	r.Written = receipt.Files
	r.Add(receipt.Warnings...)
}
