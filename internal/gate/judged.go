package gate

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/account"
	"github.com/kops-adopt/kops-adopt/internal/gate/model"
	"github.com/kops-adopt/kops-adopt/internal/gate/needs"
	"github.com/kops-adopt/kops-adopt/internal/gate/stage"
	"github.com/kops-adopt/kops-adopt/internal/gate/staleoutput"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// Judged is a plan in the terms of its clusters, with what became of their needs.
type Judged struct {
	Plan  *tfplan.Plan
	Model *model.Model
	Disks etcd.Known
	// Needs go by the cluster's name.
	Needs    map[string]needs.Outcome
	Findings diag.Findings

	// These are set where Plan is only a first stage of the Whole. Held are the changes that wait for the next.
	Stage string
	Whole *Judged
	Held  []addrs.Address

	notChecked []string
}

// judgeClusters takes each cluster of a plan alone. inStages says that the control plane is rolled before the workers change.
func judgeClusters(plan *tfplan.Plan, evidence Evidence, strict, inStages bool) Judged {
	j := Judged{Plan: plan, Model: model.Of(plan, evidence.Facts), Disks: evidence.Etcd, Needs: map[string]needs.Outcome{}}
	j.Findings = judgePlan(plan, evidence, strict)
	changed := model.Changed(plan)
	for _, pair := range j.Model.Clusters {
		change := needs.Change{Pair: pair, Changed: changed, InStages: inStages, IsPartial: plan.Errored || plan.Incomplete}
		outcome := needs.Judge(change)
		if !change.IsPartial {
			account.For(account.Input{Pair: pair, Plan: plan, Model: j.Model, Outcome: &outcome})
		}
		j.Needs[pair.After.Name] = outcome
		j.notChecked = append(j.notChecked, outcome.NotChecked...)

		explainDroppedPolicies(j.Findings, pair.PoliciesOfNoUse())
		ofNodes := slices.Concat(scaleDowns(pair), rollingUpdates(pair, outcome), pendingRolls(pair, outcome))
		j.Findings = slices.Concat(
			j.Findings,
			withoutDuplicates(slices.Concat(outcome.Findings, ofNodes), plan, evidence),
			staleoutput.Findings(evidence.Specs, pair.After),
		)
	}
	j.Findings = withoutDoubtsOfDamage(j.Findings)
	return j
}

// withoutDoubtsOfDamage says of a damaged file only that, and not what can no longer be told from it.
func withoutDoubtsOfDamage(findings diag.Findings) diag.Findings {
	isDamaged := map[addrs.Address]bool{}
	for _, finding := range findings {
		isDamaged[finding.Address] = isDamaged[finding.Address] || finding.Code == diag.CodeAlteredData
	}
	return findings.Where(func(f *diag.Finding) bool { return f.Code != diag.CodeUnreviewed || !isDamaged[f.Address] })
}

// explainDroppedPolicies takes back the advice to rebind a policy that kOps has no more use for.
func explainDroppedPolicies(findings diag.Findings, policies []addrs.Address) {
	for _, finding := range findings {
		if finding.Code == diag.CodeDestroy && slices.Contains(policies, finding.Address) {
			finding.Message = "The plan destroys it. Since 1.37, kOps writes no policy for a role whose nodes need no permission."
			finding.Fixf("Make sure that no pod or hook of yours has relied on it.")
		}
	}
}

// asFirstStage adds what is wrong with the rest of the whole plan, so that nobody starts what cannot be finished.
func (j Judged) asFirstStage(first *stage.First, evidence Evidence, strict bool) Judged {
	whole := judgeClusters(first.Whole, evidence, strict, first.Name == shell.ControlPlaneStage)
	isIn := func(findings diag.Findings, f *diag.Finding) bool {
		return slices.ContainsFunc(findings, func(other *diag.Finding) bool {
			return other.Code == f.Code && other.Address == f.Address && other.Harm == f.Harm && other.Severity == f.Severity
		})
	}

	for _, finding := range j.Findings {
		isOfNeeds := finding.Code == diag.CodeOutage || finding.Code == diag.CodeVersionSkew
		if isOfNeeds && finding.Severity == diag.SeverityError && !isIn(whole.Findings, finding) {
			finding.Fixf("This comes only of splitting the plan. Apply that part of the change by itself, without --stage.")
		}
	}
	ofTheRest := whole.Findings.Where(func(f *diag.Finding) bool { return !isIn(j.Findings, f) })
	for _, finding := range ofTheRest {
		finding.Message = "In the next stage: " + finding.Message
	}
	j.Findings = slices.Concat(j.Findings, first.PulledIn(j.Plan), ofTheRest)
	for _, finding := range j.Findings {
		if finding.Code == diag.CodeRollingUpdate {
			finding.Fix = nil // the review's steps say which roll is for which stage
		}
	}
	j.notChecked = append(j.notChecked, whole.notChecked...)
	j.Stage, j.Whole, j.Held = first.Name, &whole, first.Held
	return j
}
