// Package plansummary words a plan by resource and attribute, with contents and secrets withheld.
package plansummary

import (
	"fmt"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// Summary is what applying a plan would do.
type Summary struct {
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
func (s Summary) Counts() string {
	return fmt.Sprintf("%d to add, %d to change, %d to destroy", s.Add, s.Change, s.Destroy)
}

// Of sums a plan up, counting as Terraform does.
func Of(plan *tfplan.Plan) *Summary {
	summary := &Summary{Changes: []Change{}}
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

func (s *Summary) count(change tfplan.Change) {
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
	for _, diff := range Readable(change) {
		// A replacement makes every computed value unknown, which says nothing.
		isNoise := change.Action == tfplan.Replace && !diff.Replaces && !diff.After.IsKnown()
		if !isNoise {
			listed.Attributes = append(listed.Attributes, explain(change, diff))
		}
	}
	return listed
}

// Explain gives a reason to each known change of a value that has none.
func (s *Summary) Explain(why func(addrs.Address, addrs.Path) string) {
	for _, change := range s.Changes {
		for i, attribute := range change.Attributes {
			if attribute.Reason == "" && attribute.After != unknownValue && !attribute.Traffic {
				change.Attributes[i].Reason = why(change.Address, attribute.Path)
			}
		}
	}
}
