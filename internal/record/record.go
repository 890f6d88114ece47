// Package record gathers what the steps of a command return into its report. Every command ends through Run.
package record

import (
	"context"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/secret"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// Recorder is a report in the making.
type Recorder struct {
	*report.Report
	Sources workspace.Sources // which findings point into
	Secrets secret.Set        // beside those of the sources
	// MayHaveWritten is set once a signal can no longer be said to have left all as it was.
	MayHaveWritten bool
}

// Run takes a use case to its end, after a panic too. It then removes Terraform's working copies, if it has one.
func Run(ctx context.Context, command string, terraform port.Terraform, useCase func(*Recorder) error) *report.Report {
	r := &Recorder{Report: report.New(command)}
	err := recovering(func() error { return useCase(r) })
	if err != nil && ctx.Err() != nil && !r.MayHaveWritten {
		r.interrupted()
	} else {
		r.Add(diag.Of(err)...)
	}

	if terraform != nil {
		if err := terraform.Close(); err != nil {
			r.Add(diag.Warnf(diag.CodeSystem, "A working copy of the state was left behind: %v.", err).Fixf("Delete it."))
		}
	}

	r.offerFlags()
	r.locateFindings()
	r.HideSecrets()
	if r.Sources.Config != nil {
		r.PlainVariables = r.Sources.PlainVariables()
		r.OutputDirs, r.UsesGenerate = r.Sources.Config.OutputDirs(), r.Sources.UsesGenerate()
	}
	return r.Report
}

func recovering(do func() error) (err error) {
	defer diag.Recover(&err)
	return do()
}

// Workspace records as much of one as was found.
func (r *Recorder) Workspace(w workspace.Workspace) {
	r.Sources = w.Sources
	r.Target = w.Target
	r.Add(w.Warnings...)
}

// Assessment records a verdict with its review. It leaves the errors to the use case, which ends with them.
func (r *Recorder) Assessment(assessment gate.Assessment) {
	r.Plan, r.Review, r.SuggestedPolicy = assessment.Plan, review.Of(assessment), assessment.SuggestedPolicy
	r.Skipped = append(r.Skipped, assessment.NotChecked...)
	r.Secrets.AddAll(assessment.Secrets)
	warnings, _ := assessment.Findings.Split()
	r.Add(warnings...)
}

// Conclude records the verdict with which a command ends, and returns its errors.
func (r *Recorder) Conclude(assessment gate.Assessment) error {
	aboutTheRun := len(r.Findings.Warnings())
	r.Assessment(assessment)
	if !assessment.Passed() {
		return assessment.Findings.Err()
	}
	r.Summary = assessment.Conclusion(aboutTheRun)
	return nil
}

// interrupted keeps only the target and what was written. What the signal cut short has failed for no other reason,
// and would mislead.
func (r *Recorder) interrupted() {
	kept := report.New(r.Command)
	kept.Target, kept.Backup, kept.Written = r.Target, r.Backup, r.Written
	unharmed := "The state is as it was."
	if r.Command == "generate" || r.Command == "promote" {
		unharmed = "No file was changed."
	}
	kept.Add(diag.Errorf(diag.CodeInterrupted, "Interrupted. %s", unharmed).Fixf("Run the command again."))
	r.Report = kept
}

// HideSecrets takes the sensitive values that have been met so far out of the report. It leaves out the parts that
// hold only our own words and the user's paths.
func (r *Recorder) HideSecrets() {
	if r.Sources.Config != nil {
		r.Secrets.AddAll(r.Sources.Config.Secrets)
	}
	r.Secrets.HideIn(&r.Target, &r.Resources, &r.LeftOut, &r.Findings, &r.Pins, &r.Fills, &r.Plan, &r.Review,
		&r.PredictedUpdates, &r.ExistingPins, &r.Skipped, &r.Compared)
}

// locateFindings gives each finding about a declared resource its file and line. The others belong to the cluster's file.
func (r *Recorder) locateFindings() {
	if r.Sources.Pinner == nil {
		return
	}
	for _, declared := range r.Sources.Config.Resources {
		if declared.Kops && r.ClusterFile == "" {
			r.ClusterFile = declared.Source.File
		}
	}
	for _, finding := range r.Findings {
		if declared := r.Sources.Pinner.Declared(finding.Address); declared != nil && finding.File == "" {
			finding.Source = declared.Source
		}
	}
}
