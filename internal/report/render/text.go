package render

import (
	"fmt"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/plansummary"
	"github.com/kops-adopt/kops-adopt/internal/report"
)

// renderText is for somebody about to touch production: what happens to the cluster first, and last the outcome.
func renderText(r *report.Report, style Style) string {
	p := &page{Style: style}
	p.review(r.Review)
	p.steps(r)
	if sides := r.Compared; sides != nil {
		p.differences(sides.Old.Name, sides.New.Name, sides.Differences)
	}
	p.target(r.Target)
	p.compared(r.Compared)
	p.etcdVolumes(r.Resources)
	p.counts(r.Resources)
	p.particulars(r.Resources)
	p.leftOut(r.LeftOut)
	p.pins(r.Pins)
	p.existingPins(r)
	p.fills(r.Fills)
	p.changes(predictedTitle, r.PredictedUpdates)
	if r.Plan != nil {
		p.changes(changesTitle(r), r.Plan.Changes)
	}
	p.findings(notInReview(r, p.Verbose), r.Next)
	p.skipped(r.Skipped)
	p.suggestedPolicy(r)

	// A pipeline's log is read from its end, so a verdict comes last.
	if r.IsVerdict() {
		p.next(r.Next)
		p.outcome(r)
	} else {
		p.outcome(r)
		p.next(r.Next)
	}
	return p.String()
}

// notInReview leaves out the notes of rolling updates, of which the review says all, and that command from any other.
func notInReview(r *report.Report, verbose bool) diag.Findings {
	var findings diag.Findings
	for _, finding := range r.Findings {
		shown := *finding
		if finding.Code == diag.CodeRollingUpdate && finding.AllowedBecause == "" && r.Review != nil {
			if finding.Severity == diag.SeverityNote && !verbose {
				continue
			}
			shown.Fix = slices.DeleteFunc(slices.Clone(finding.Fix), func(step diag.Step) bool { return step.Text == gate.AfterTheApply })
		}
		findings = append(findings, &shown)
	}
	return findings
}

func (p *page) outcome(r *report.Report) {
	colour := map[bool]string{true: green, false: red}[r.OK()]
	if r.IsVerdict() { // its verdict is the last line, whole
		p.gap()
		p.WriteString(p.paint(colour, logSafe(Printable(conclusion(r)))) + "\n")
		return
	}
	p.heading(colour, conclusion(r))
	if r.Backup != "" {
		p.line(0, "Backup: "+r.Backup)
	}
	for _, name := range r.Written {
		p.line(0, "Wrote:  "+name)
	}
}

func (p *page) next(advice diag.Advice) {
	if len(advice) > 0 {
		p.gap()
		p.advice(0, "Next: ", advice)
	}
}

// Preview renders what somebody should know before agreeing to a write.
func Preview(r *report.Report, style Style) string {
	p := &page{Style: style}
	p.review(r.Review)
	p.steps(r)
	p.target(r.Target)
	p.pins(r.Pins)
	p.changes(changesTitle(r), r.Plan.Changes)
	p.findings(notInReview(r, false), nil)
	p.skipped(r.Skipped)
	return p.String()
}

// Errors renders only what stopped a command, for stderr.
func Errors(r *report.Report, style Style) string {
	p := &page{Style: style}
	p.findings(r.Findings.Errors(), nil)
	return p.String()
}

func (p *page) target(target report.Target) {
	if len(target.Rows()) > 0 {
		p.gap()
	}
	for _, row := range target.Rows() {
		p.line(0, fmt.Sprintf("%-10s %s", row[0], row[1]))
	}
}

// compared goes on with the rows of the target.
func (p *page) compared(sides *report.Compared) {
	if sides != nil && !sides.TwoClusters {
		p.line(0, fmt.Sprintf("%-10s %s", "From", sides.Old.Name))
		p.line(0, fmt.Sprintf("%-10s %s", "To", sides.New.Name))
	}
}

func (p *page) skipped(checks []string) {
	if len(checks) > 0 {
		p.heading(bold, "Not checked")
	}
	for _, skipped := range checks {
		p.prose(2, skipped)
	}
}

// changes lists together the resources that change alike.
func (p *page) changes(title string, changes []plansummary.Change) {
	if len(changes) > 0 {
		p.heading(bold, title)
	}
	for _, group := range alike(changes) {
		some(p, 2, group, func(c plansummary.Change) { p.line(2, string(c.Action)+" "+c.Address.String()) })
		for _, attribute := range group[0].Attributes {
			first, details := describeAttribute(attribute)
			p.prose(6, first)
			for _, detail := range details {
				p.prose(8, detail)
			}
		}
	}
}
