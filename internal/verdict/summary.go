package verdict

import (
	"cmp"
	"fmt"

	"github.com/kops-adopt/kops-adopt/internal/addrs"
	"github.com/kops-adopt/kops-adopt/internal/attrs"
	"github.com/kops-adopt/kops-adopt/internal/etcd"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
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
	for _, diff := range change.Diffs {
		// A replacement makes every computed value unknown, which says nothing.
		isNoise := change.Action == tfplan.Replace && !diff.Replaces && !diff.After.IsKnown()
		if !isNoise {
			listed.Attributes = append(listed.Attributes, explain(change, diff))
		}
	}
	return listed
}

// Clusters names the clusters whose etcd volumes a plan covers.
func Clusters(plan *tfplan.Plan) string {
	var names []string
	for _, change := range plan.Changes {
		if (etcd.Known{}).IsChanged(change) {
			names = append(names, cmp.Or(change.Before.Tags()[attrs.ClusterTag], change.After.Tags()[attrs.ClusterTag]))
		}
	}
	return words.Distinct(names)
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
