// Package verdict decides whether a plan passes. `import`, `emit`, `check` and `webhook` all ask it.
package verdict

import (
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/adopt/match"
	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/gate/review"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Policy is what is known and permitted beyond the plan itself.
type Policy struct {
	Existing map[addrs.Address]string // the IDs of the live objects that fit addresses
	Etcd     etcd.Known
	Strict   bool
	Allow    allow.Rules  // by --allow
	Standing allow.Policy // by the policy file and --fail-on
	// Adopting is set for the plan that proves an adoption, in which nothing may be allowed of an etcd volume.
	Adopting bool
}

// Judge returns what is wrong with a plan; it passes if none of that is an error.
// The policy also decides on the findings that other sources have made.
func Judge(plan *tfplan.Plan, policy Policy, ofOthers ...*diag.Finding) diag.Findings {
	if wrong := WrongState(plan); wrong != nil {
		return diag.Findings{wrong}
	}
	findings := slices.Clone(diag.Findings(ofOthers))
	for _, change := range plan.Changes {
		findings = append(findings, policy.judge(change)...)
	}
	findings = append(findings, sharedRules(plan)...)
	findings = append(findings, policy.ofWhatIsNew(review.Findings(plan), plan)...)
	findings = append(findings, policy.Etcd.JudgeContainers(plan)...)
	findings = append(findings, judgeInvocations(plan)...)
	if policy.Strict {
		findings = append(findings, stateChanges(plan)...)
	}
	for _, member := range plan.Unread {
		findings = append(findings, diag.Warnf(diag.CodeUnknownAction, "The plan has a part, %q, that kops-adopt does not know, and did not judge.", member).
			Fixf("Upgrade kops-adopt, or review that part by hand."))
	}
	switch {
	case plan.Errored:
		findings = append(findings, diag.Errorf(diag.CodePlanIncomplete, "Terraform stopped on an error, so the plan is only a part.").
			Fixf("Mend what this reports, and plan again:").Run(shell.Terraform("plan")))
	case plan.Incomplete:
		findings = append(findings, diag.Errorf(diag.CodePlanIncomplete, "The plan covers only a part of the configuration.").
			Fixf("Plan again without -target, -exclude and deferred changes."))
	}
	return policy.applyRules(findings, plan)
}

// JudgeOurs is Judge for a plan that we had Terraform make. Where Terraform stopped on an error, that error is
// the outcome, unless the plan shows its reason, as it does for prevent_destroy.
func JudgeOurs(plan *tfplan.Plan, stopped error, policy Policy, ofOthers ...*diag.Finding) (diag.Findings, error) {
	findings := Judge(plan, policy, ofOthers...)
	if stopped == nil {
		return findings, nil
	}
	findings = findings.Where(func(f *diag.Finding) bool { return f.Code != diag.CodePlanIncomplete })
	ofThePlan := findings.Where(func(f *diag.Finding) bool { return !slices.Contains(ofOthers, f) })
	if !ofThePlan.HasErrors() {
		return nil, stopped
	}
	return append(findings, diag.Warnf(diag.CodePlanIncomplete, "%v", stopped)), nil
}

// ofWhatIsNew drops the findings about what the plan creates and AWS has already, which is only a duplicate.
func (p Policy) ofWhatIsNew(findings diag.Findings, plan *tfplan.Plan) diag.Findings {
	isDuplicate := map[addrs.Address]bool{}
	for _, change := range plan.Changes {
		_, exists := p.Existing[change.Address]
		isDuplicate[change.Address] = exists && change.Action == tfplan.Create
	}
	return findings.Where(func(f *diag.Finding) bool { return !isDuplicate[f.Address] })
}

func (p Policy) judge(change tfplan.Change) diag.Findings {
	var findings diag.Findings
	if id, exists := p.Existing[change.Address]; exists && change.Action == tfplan.Create {
		findings = append(findings, diag.Errorf(diag.CodeDuplicate, "To be created, but it exists: %s", id).
			Fixf("Do not apply. Adopt what exists first:").Run(shell.Ours("import")))
	} else {
		findings = p.judgeAction(change)
	}
	if len(findings) == 0 && p.Strict && change.Action != tfplan.NoOp {
		findings = append(findings,
			diag.Errorf(diag.CodeChange, "The plan would %s it%s, and --strict permits no change.", change.Action, paths(change.Diffs)).
				Fixf("Apply the change, or keep the live values:").Run(shell.Ours("import").Flag("--pin", "all")))
	}
	if moving := trafficDiffs(change); len(moving) > 0 {
		findings = append(findings, diag.Warnf(diag.CodeTraffic, "Applying the plan moves traffic: %s.", describe(change, moving)).
			Fixf("Make sure that the new path serves before you apply."))
	}
	if undoing := drift(change); undoing != nil {
		findings = append(findings, undoing)
	}
	for _, finding := range findings {
		finding.Address = change.Address
	}
	return findings
}

// judgeAction works from an allow-list: what it does not recognise is an error.
func (p Policy) judgeAction(change tfplan.Change) diag.Findings {
	describeDiffs := func(diffs []tfplan.Diff) string { return describe(change, diffs) }
	var findings diag.Findings
	switch {
	case change.Action == tfplan.NoOp:
		return nil
	case !change.Action.IsKnown():
		return diag.Findings{
			diag.Errorf(diag.CodeUnknownAction, "The plan's action %s is not one that kops-adopt can judge.", change.Action).
				Fixf("Upgrade kops-adopt, or review this plan by hand."),
		}
	case p.Etcd.IsChanged(change):
		return diag.Findings{etcd.Judge(change, describeDiffs)}
	case change.Action == tfplan.Delete:
		findings = append(findings, diag.Errorf(diag.CodeDestroy, "The plan destroys it.").
			Fixf("If it was renamed, rebind it:").Run(shell.Ours("import")))
	case change.Action == tfplan.Replace:
		findings = append(findings, diag.Errorf(diag.CodeReplace, "The plan replaces it%s.", change.WhyReplaced(describeDiffs)).
			Fixf("Make the configuration agree with the live value."))
	case len(replacingAtApply(change)) > 0:
		findings = append(findings, diag.Errorf(diag.CodeReplace, "The plan calls this an update, but it has to be replaced, "+
			"with all that is part of it: %s. An apply stops half-way unless its plan is made with -replace=%s.",
			describeDiffs(replacingAtApply(change)), change.Address).
			Fixf("Make the configuration agree with the live value."))
	}
	if mayBeEtcd := etcd.JudgeUnknown(change); mayBeEtcd != nil {
		findings = append(findings, mayBeEtcd)
	}
	return findings
}

func replacingAtApply(change tfplan.Change) []tfplan.Diff {
	return change.DiffsWhere(func(diff tfplan.Diff) bool { return catalog.ReplacesAtApply(change, diff) })
}

// ReplacedAtApply lists the resources for which a plan has to be made with -replace, or its apply stops half-way.
func ReplacedAtApply(plan *tfplan.Plan) []addrs.Address {
	var addresses []addrs.Address
	for _, change := range plan.Changes {
		if len(replacingAtApply(change)) > 0 {
			addresses = append(addresses, change.Address)
		}
	}
	return addresses
}

// WrongState refuses a plan that was made against another cluster's state. It is nil for any other.
func WrongState(plan *tfplan.Plan) *diag.Finding {
	var clusters []string
	var all, undeclared []tfstate.Entry
	for _, change := range plan.Changes {
		entry := tfstate.Entry{Address: change.Address, Attributes: change.Before}
		all = append(all, entry)
		if change.Action == tfplan.Delete {
			undeclared = append(undeclared, entry)
		} else if cluster := change.After.Tags()[attrs.ClusterTag]; cluster != "" && (etcd.Known{}).IsChanged(change) {
			clusters = append(clusters, cluster)
		}
	}
	return match.WrongState(clusters, all, undeclared)
}

func judgeInvocations(plan *tfplan.Plan) diag.Findings {
	var findings diag.Findings
	for _, invocation := range plan.Invocations {
		when := ""
		if invocation.Trigger != "" {
			when = " when " + invocation.Trigger + " changes"
		}
		findings = append(findings,
			diag.Errorf(diag.CodeAction, "The plan invokes this action%s, and does not say what that does.", when).
				At(invocation.Address).
				Fixf("Find out what it does."))
	}
	return findings
}

// stateChanges mentions what an apply would change in the state alone.
func stateChanges(plan *tfplan.Plan) diag.Findings {
	var notes diag.Findings
	if len(plan.ChangedOutputs) > 0 {
		notes = append(notes, diag.Notef(diag.CodeStateOnly, "The plan changes %s: %s.",
			words.Count(len(plan.ChangedOutputs), "output"), strings.Join(plan.ChangedOutputs, ", ")))
	}
	for _, change := range plan.Changes {
		if !change.MovedFrom.IsZero() {
			notes = append(notes, diag.Notef(diag.CodeStateOnly, "The plan moves it from %s.", change.MovedFrom).At(change.Address))
		}
		if change.Importing {
			notes = append(notes, diag.Notef(diag.CodeStateOnly, "The plan imports it.").At(change.Address))
		}
	}
	return notes
}

func paths(diffs []tfplan.Diff) string {
	if len(diffs) == 0 {
		return ""
	}
	names := make([]string, len(diffs))
	for i, diff := range diffs {
		names[i] = string(diff.Path)
	}
	return " (" + strings.Join(names, ", ") + ")"
}
