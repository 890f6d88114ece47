package adopt

import (
	"github.com/kops-adopt/kops-adopt/internal/adopt/commit"
	"github.com/kops-adopt/kops-adopt/internal/adopt/open"
	"github.com/kops-adopt/kops-adopt/internal/adopt/propose"
	"github.com/kops-adopt/kops-adopt/internal/adopt/prove"
	"github.com/kops-adopt/kops-adopt/internal/adopt/rehearse"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/plansummary"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/secret"
)

// recorder copies what each stage returns into the report. No stage sees it.
type recorder struct {
	*report.Report
	sources     open.Sources
	planSecrets secret.Set
	state       commit.Outcome
}

func (r *recorder) recordWorkspace(workspace open.Workspace) {
	r.sources = workspace.Sources
	r.Target = workspace.Target
	r.Add(workspace.Warnings...)
}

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
	r.recordAssessment(verdict.Assessment)
	r.Pins = verdict.Pins
}

// recordAssessment leaves the errors to the use case, which ends with them.
func (r *recorder) recordAssessment(assessment gate.Assessment) {
	r.Plan, r.Review, r.SuggestedPolicy = assessment.Plan, assessment.Review, assessment.SuggestedPolicy
	r.Skipped = append(r.Skipped, assessment.NotChecked...)
	r.planSecrets = assessment.Secrets
	warnings, _ := assessment.Findings.Split()
	r.Add(warnings...)
}

func (r *recorder) recordReceipt(receipt commit.Receipt) {
	r.state = receipt.State
	r.StateWritten = receipt.State == commit.Written
	r.Backup = receipt.Backup
	r.Written = receipt.Files
	r.Add(receipt.Warnings...)
}

// interrupted keeps only the target and what was written. What the signal cut short has failed for no other reason,
// and would mislead.
func (r *recorder) interrupted() {
	kept := report.New(r.Command)
	kept.Target, kept.Backup, kept.Written = r.Target, r.Backup, r.Written
	kept.Add(diag.Errorf(diag.CodeInterrupted, "Interrupted. The state is as it was.").Fixf("Run the command again."))
	r.Report = kept
}

// secrets are the sensitive values that the stages have met so far.
func (r *recorder) secrets() secret.Set {
	var all secret.Set
	all.AddAll(r.planSecrets)
	if r.sources.Config != nil {
		all.AddAll(r.sources.Config.Secrets)
	}
	return all
}

// hideSecrets leaves out the parts that hold only our own words and the user's paths.
func (r *recorder) hideSecrets() {
	r.secrets().HideIn(&r.Target, &r.Resources, &r.LeftOut, &r.Findings, &r.Pins, &r.Fills, &r.Plan, &r.Review,
		&r.PredictedUpdates, &r.ExistingPins, &r.Skipped, &r.Compared)
}

// locateFindings gives each finding about a declared resource its file and line. The others belong to the cluster's file.
func (r *recorder) locateFindings() {
	if r.sources.Pinner == nil {
		return
	}
	for _, declared := range r.sources.Config.Resources {
		if declared.Kops && r.ClusterFile == "" {
			r.ClusterFile = declared.Source.File
		}
	}
	for _, finding := range r.Findings {
		if declared := r.sources.Pinner.Declared(finding.Address); declared != nil && finding.File == "" {
			finding.Source = declared.Source
		}
	}
}
