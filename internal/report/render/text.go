package render

import (
	"fmt"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/plansummary"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// renderText starts from what the reader must decide: what happens to the cluster, what is wrong, and what to do next.
func renderText(r *report.Report, style Style) string {
	p := &page{Style: style}
	p.whatHappens(r)
	p.steps(r)
	if style.Verbose || !isAboutAChange(r) {
		p.inventory(r)
		p.resourceChanges(r)
	} else if r.Review == nil && r.Target.Account != "" {
		p.target(r.Target) // what went wrong may be that it is the wrong one
	}
	p.findings(notInReview(r, p.Verbose), r.Next)
	p.skipped(skipsToShow(r, style.Verbose))
	p.suggestedPolicy(r)
	// A pipeline's log is read from its end, so a verdict comes last.
	if r.IsVerdict() {
		p.next(nextToShow(r))
		p.outcome(r)
	} else {
		p.outcome(r)
		p.next(r.Next)
	}
	return p.String()
}

// isAboutAChange reports whether the review is what a report is read for. The other commands list what they adopt.
func isAboutAChange(r *report.Report) bool {
	return r.IsVerdict() || r.Command == "generate" || r.Command == "promote"
}

// whatHappens is the review, the promotion or the comparison.
func (p *page) whatHappens(r *report.Report) {
	p.review(r.Review)
	p.sections(promotionSections(r.Promotion))
	if sides := r.Compared; sides != nil {
		p.differences(sides.Old.Name, sides.New.Name, sides.Differences)
	}
}

// inventory is what a command acts on, and what it has found there.
func (p *page) inventory(r *report.Report) {
	p.target(r.Target)
	p.compared(r.Compared)
	p.etcdVolumes(r.Resources)
	p.counts(r.Resources)
	p.particulars(r.Resources)
	p.leftOut(r.LeftOut)
	p.pins(r.Pins)
	p.existingPins(r)
	p.fills(r.Fills)
}

func (p *page) resourceChanges(r *report.Report) {
	p.changes(predictedTitle, r.PredictedUpdates)
	if r.Plan != nil {
		p.changes(changesTitle(r), r.Plan.Changes)
	}
}

// skipsToShow leaves out the checks that the command never makes. The verdict still counts them.
func skipsToShow(r *report.Report, verbose bool) []string {
	return list.Where(r.Skipped, func(skipped string) bool { return verbose || !isAboutAChange(r) || !diag.IsRoutineSkip(skipped) })
}

// nextToShow leaves out a next step that the review's steps have given.
func nextToShow(r *report.Report) diag.Advice {
	if r.OK() && showsSteps(r) && areIn(r.Next.Commands(), r.Review.Steps) {
		return nil
	}
	return r.Next
}

// areIn reports whether there are commands, and some advice has them all.
func areIn(commands []shell.Command, advice diag.Advice) bool {
	lacking, _ := words.Compare(list.Map(advice.Commands(), shell.Command.String), list.Map(commands, shell.Command.String))
	return len(commands) > 0 && len(lacking) == 0
}

// notInReview leaves out of the findings what the review says: which nodes are to be replaced, and the steps.
func notInReview(r *report.Report, verbose bool) diag.Findings {
	var findings diag.Findings
	for _, finding := range r.Findings {
		shown := *finding
		if finding.Code == diag.CodeRollingUpdate && finding.AllowedBecause == "" && r.Review != nil {
			if finding.Severity == diag.SeverityNote && !verbose {
				continue
			}
			if finding.Severity == diag.SeverityWarning && !verbose {
				shown.Address, shown.Source = addrs.Address{}, diag.Source{}
				shown.Message = "kOps will want to replace the nodes of the control plane."
			}
			shown.Fix = slices.DeleteFunc(slices.Clone(finding.Fix), func(step diag.Step) bool { return step.Text == gate.AfterTheApply })
		}
		if showsSteps(r) && finding.Allow == "" && areIn(finding.Fix.Commands(), r.Review.Steps) {
			shown.Fix = diag.Advise("Follow the steps above.")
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
	p.written(r)
}

func (p *page) written(r *report.Report) {
	if r.Backup != "" {
		p.line(0, "Backup: "+r.Backup)
	}
	for _, name := range r.Written {
		if p.Verbose || r.Command != "generate" { // which writes dozens
			p.line(0, "Wrote:  "+name)
		}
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
		p.item(2, skipped)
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
