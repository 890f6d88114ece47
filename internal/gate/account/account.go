// Package account accounts for every difference of a cluster. Each is read by a need, or is routine by a table here, or
// else is in doubt. The package does no I/O.
package account

import (
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/model"
	"github.com/kops-adopt/kops-adopt/internal/gate/needs"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// Input is one cluster's change, and what the needs have made of it.
type Input struct {
	cluster.Pair
	Plan    *tfplan.Plan
	Model   *model.Model
	Outcome *needs.Outcome // which gets the findings, and is told what they put in doubt
}

// ledger is an Input, with what is worked out once.
type ledger struct {
	Input
	changes     map[addrs.Address]tfplan.Change // redacted; none that is a no-op
	inSpec      []settings.Difference
	changesKops bool
}

// For adds a finding for each difference that is left in doubt.
func For(input Input) {
	l := &ledger{Input: input, changes: map[addrs.Address]tfplan.Change{}}
	for _, change := range input.Plan.Changes {
		if change.Action != tfplan.NoOp && !change.Deposed {
			l.changes[change.Address] = change.Redacted()
		}
	}
	isBeingMade := len(l.Before.Groups) == 0 && len(l.After.Groups) > 0
	if len(l.changes) == 0 || isBeingMade || l.After.Name == "" {
		return
	}
	if l.Before.Spec.State == kopsfile.Read && l.After.Spec.State == kopsfile.Read {
		l.inSpec = settings.Diff(l.Before.Spec.Content, l.After.Spec.Content)
	}

	l.changesKops = input.ChangesKops()
	l.forResources()
	l.forSettings()
	l.forFiles()
}

// doubt adds a finding at a resource. what completes "The plan".
func (l *ledger) doubt(address addrs.Address, what string, harm ...string) {
	l.Outcome.Doubt(address)
	l.add(diag.Warnf(diag.CodeUnreviewed, "The plan %s, and kops-adopt does not know what that means for the cluster.", what).
		At(address).Of(harm...).Fixf(needs.ReviewByHand))
}

func (l *ledger) add(finding *diag.Finding) { l.Outcome.Findings = append(l.Outcome.Findings, finding) }
