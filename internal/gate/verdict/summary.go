package verdict

import (
	"fmt"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// PlanSummary is what applying a plan would do.
type PlanSummary struct {
	Import  int      `json:"import"`
	Add     int      `json:"add"`
	Change  int      `json:"change"`
	Destroy int      `json:"destroy"`
	Changes []Change `json:"changes"`
}

// Change is what a plan does to one resource.
type Change struct {
	Address    addrs.Address     `json:"address"`
	Action     tfplan.Action     `json:"action"`
	Attributes []AttributeChange `json:"attributes,omitempty"`
}

// Counts words the plan's totals as Terraform does.
func (s PlanSummary) Counts() string {
	return fmt.Sprintf("%d to add, %d to change, %d to destroy", s.Add, s.Change, s.Destroy)
}

// Summarise sums a plan up, counting as Terraform does.
func Summarise(plan *tfplan.Plan) *PlanSummary {
	summary := &PlanSummary{Changes: []Change{}}
	for _, change := range plan.Changes {
		summary.count(change)
		if change.Action != tfplan.NoOp {
			summary.Changes = append(summary.Changes, list(change))
		}
	}
	for _, invocation := range plan.Invocations {
		summary.Changes = append(summary.Changes, Change{Address: invocation.Address, Action: "invoke"})
	}
	return summary
}

func (s *PlanSummary) count(change tfplan.Change) {
	if change.Importing {
		s.Import++
	}
	switch change.Action {
	case tfplan.Create, tfplan.Replace:
		s.Add++
	case tfplan.Update:
		s.Change++
	}
	if change.Destroys() {
		s.Destroy++
	}
}

func list(change tfplan.Change) Change {
	listed := Change{Address: change.Address, Action: change.Action}
	for _, diff := range readable(change) {
		// A replacement makes every computed value unknown, which says nothing.
		isNoise := change.Action == tfplan.Replace && !diff.Replaces && !diff.After.IsKnown()
		if !isNoise {
			listed.Attributes = append(listed.Attributes, explain(change, diff))
		}
	}
	return listed
}

// Explain gives a reason to each known change of a value that has none.
func (s *PlanSummary) Explain(why func(addrs.Address, addrs.Path) string) {
	for _, change := range s.Changes {
		for i, attribute := range change.Attributes {
			if attribute.Reason == "" && attribute.After != unknownValue && !attribute.Traffic {
				change.Attributes[i].Reason = why(change.Address, attribute.Path)
			}
		}
	}
}

// Passed says what was checked, and no more: a plan that passes may still be unwise.
func (s PlanSummary) Passed(findings diag.Findings, skipped int) string {
	line := "Passed: " + s.Counts()
	if s.Destroy == 1 {
		line += " (allowed)"
	} else if s.Destroy > 1 {
		line += fmt.Sprintf(" (all %d allowed)", s.Destroy)
	}
	if warnings := len(findings.Where(func(f *diag.Finding) bool { return f.Severity == diag.SeverityWarning })); warnings > 0 {
		line += "; " + words.Count(warnings, "warning")
	}
	if skipped > 0 {
		line += "; " + words.Count(skipped, "check") + " skipped"
	}
	return line + "."
}
