package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/needs"
	"github.com/kops-adopt/kops-adopt/internal/gate/plansummary"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// judgePlan returns what is wrong with a plan, before any rule has allowed it.
func judgePlan(plan *tfplan.Plan, evidence Evidence, strict bool) diag.Findings {
	var findings diag.Findings
	for _, change := range plan.Changes {
		findings = append(findings, judgeChange(change, evidence, strict)...)
	}
	takeBackRenames(findings, plan)
	findings = append(findings, damagedFiles(plan, evidence)...)
	findings = append(findings, judgeEdits(plan, strict)...)
	findings = append(findings, sharedRules(plan)...)
	findings = append(findings, evidence.Etcd.JudgeContainers(plan)...)
	findings = append(findings, judgeInvocations(plan)...)
	if strict {
		findings = append(findings, stateChanges(plan)...)
	}
	for _, member := range plan.Unread {
		findings = append(findings,
			diag.Warnf(diag.CodeUnknownAction, "The plan has a part, %q, that kops-adopt does not know, and did not judge.", member).
				Fixf("Upgrade kops-adopt, or review that part by hand."))
	}
	return findings
}

// takeBackRenames keeps the advice to rebind a resource only where the plan creates one that could be the same object.
func takeBackRenames(findings diag.Findings, plan *tfplan.Plan) {
	created := list.Where(plan.Changes, func(change tfplan.Change) bool { return change.Action == tfplan.Create })
	mayBeRenamed := map[addrs.Address]bool{}
	for _, old := range plan.Changes {
		if old.Action == tfplan.Delete {
			mayBeRenamed[old.Address] = slices.ContainsFunc(created, func(other tfplan.Change) bool { return catalog.MayBeSame(old, other) })
		}
	}
	for _, finding := range findings {
		if finding.Code == diag.CodeDestroy && !mayBeRenamed[finding.Address] {
			finding.Fixf("Make sure that nothing uses it any more.")
		}
	}
}

// damagedFiles finds what Git or an editor has done to kOps's files, where the files themselves were not at hand.
func damagedFiles(plan *tfplan.Plan, evidence Evidence) diag.Findings {
	if slices.ContainsFunc(evidence.Findings, func(f *diag.Finding) bool { return f.Code == diag.CodeAlteredData }) {
		return nil
	}
	damaged := map[string][]addrs.Address{}
	for _, change := range plan.Changes {
		if change.Action != tfplan.NoOp {
			damage := catalog.Damage(change)
			damaged[damage] = append(damaged[damage], change.Address)
		}
	}
	delete(damaged, "")
	return list.Map(list.Keys(damaged), func(damage string) *diag.Finding {
		return kopsfile.Altered(damage, len(damaged[damage])).At(damaged[damage][0])
	})
}

// judgeEdits is for the differences of two configurations that change no resource's arguments.
func judgeEdits(plan *tfplan.Plan, strict bool) diag.Findings {
	var findings diag.Findings
	for _, edit := range plan.Edits {
		var finding *diag.Finding
		switch {
		case strict:
			finding = diag.Errorf(diag.CodeChange, "%s, and --strict permits no change.", edit.Text).Fixf("If that is meant, leave --strict out.")
		case edit.MayDoAnything:
			finding = diag.Warnf(diag.CodeUnreviewed, "%s, and the files do not tell what an apply then does.", edit.Text).Fixf(needs.ReviewByHand)
		default:
			continue
		}
		findings = append(findings, finding.At(edit.Address).In(edit.Source).Of(edit.Name))
	}
	return findings
}

// judgeExtent refuses a plan that is only a part.
func judgeExtent(plan *tfplan.Plan) diag.Findings {
	switch {
	case plan.Errored:
		return diag.Findings{diag.Errorf(diag.CodePlanIncomplete, "Terraform stopped on an error, so the plan is only a part.").
			Fixf("Mend what this reports, and plan again:").Run(shell.Terraform("plan"))}
	case plan.Incomplete:
		return diag.Findings{diag.Errorf(diag.CodePlanIncomplete, "The plan covers only a part of the configuration.").
			Fixf("Plan again without -target, -exclude and deferred changes. To upgrade the control plane first, use --stage: " +
				"a -target on its groups leaves out their node configuration, and their new nodes do not boot.").
			Run(shell.SaveStage(shell.ControlPlaneStage))}
	default:
		return nil
	}
}

// withoutDuplicates drops the findings about what the plan creates and AWS has already, which is only a duplicate.
func withoutDuplicates(findings diag.Findings, plan *tfplan.Plan, evidence Evidence) diag.Findings {
	isDuplicate := map[addrs.Address]bool{}
	for _, change := range plan.Changes {
		_, exists := evidence.Existing[change.Address]
		isDuplicate[change.Address] = exists && change.Action == tfplan.Create
	}
	return findings.Where(func(f *diag.Finding) bool { return !isDuplicate[f.Address] })
}

func judgeChange(change tfplan.Change, evidence Evidence, strict bool) diag.Findings {
	var findings diag.Findings
	if id, exists := evidence.Existing[change.Address]; exists && change.Action == tfplan.Create {
		findings = append(findings, diag.Errorf(diag.CodeDuplicate, "To be created, but it exists: %s", id).
			Fixf("Do not apply. Adopt what exists first:").Run(shell.Ours("import")))
	} else {
		findings = judgeAction(change, evidence.Etcd)
	}
	if len(findings) == 0 && strict && change.Action != tfplan.NoOp && !catalog.OnlyCountsAnEdit(change) {
		findings = append(findings, refuseAnyChange(change, evidence))
	}
	if moving := plansummary.TrafficDiffs(change); len(moving) > 0 {
		findings = append(findings, diag.Warnf(diag.CodeTraffic, "Applying the plan moves traffic: %s.", plansummary.Describe(change, moving)).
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

func refuseAnyChange(change tfplan.Change, evidence Evidence) *diag.Finding {
	finding := diag.Errorf(diag.CodeChange, "The plan would %s it%s, and --strict permits no change.", change.Action, paths(change.Diffs))
	if evidence.IsOnlyFiles {
		return finding.Fixf("The review says what differs. If that is meant, leave --strict out.")
	}
	return finding.Fixf("Apply the change, or take it back. Where only AWS differs from the files, keep its values:").
		Run(shell.Ours("import").Flag("--pin", "all"))
}

// judgeAction works from an allow-list: what it does not recognise is an error.
func judgeAction(change tfplan.Change, disks etcd.Known) diag.Findings {
	describeDiffs := func(diffs []tfplan.Diff) string { return plansummary.Describe(change, diffs) }
	var findings diag.Findings
	switch {
	case change.Action == tfplan.NoOp:
		return nil
	case !change.Action.IsKnown():
		return diag.Findings{
			diag.Errorf(diag.CodeUnknownAction, "The plan's action %s is not one that kops-adopt can judge.", change.Action).
				Fixf("Upgrade kops-adopt, or review this plan by hand."),
		}
	case disks.IsChanged(change):
		return diag.Findings{etcd.Judge(change, describeDiffs)}
	case change.Action == tfplan.Delete:
		findings = append(findings, diag.Errorf(diag.CodeDestroy, "The plan destroys it.").
			Fixf("If it was renamed, rebind it:").Run(shell.Ours("import")))
	case change.Action == tfplan.Replace:
		findings = append(findings, diag.Errorf(diag.CodeReplace, "The plan replaces it%s.", whyReplaced(change, describeDiffs)).
			Fixf("Make the configuration agree with the live value."))
	case len(replacingAtApply(change)) > 0:
		findings = append(findings, diag.Errorf(diag.CodeReplace, "The plan calls this an update, but it has to be replaced, "+
			"with all that is part of it: %s. An apply stops half-way unless its plan is made with -replace for it.",
			describeDiffs(replacingAtApply(change))).
			Fixf("Make the configuration agree with the live value."))
	}
	if mayBeEtcd := etcd.JudgeUnknown(change); mayBeEtcd != nil {
		findings = append(findings, mayBeEtcd)
	}
	return findings
}

// whyReplaced also explains a plan that was made with -replace, where Terraform names no cause.
func whyReplaced(change tfplan.Change, describe func([]tfplan.Diff) string) string {
	asUpdate := change
	asUpdate.Action = tfplan.Update
	if causes := replacingAtApply(asUpdate); len(causes) > 0 {
		return cmp.Or(change.WhyReplaced(describe), ": "+describe(causes))
	}
	return change.WhyReplaced(describe)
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

// wrongState refuses a plan that was made against another cluster's state. It is nil for any other.
func wrongState(plan *tfplan.Plan) *diag.Finding {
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
	return etcd.WrongState(clusters, all, undeclared)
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

// sharedRules finds the rules that the plan revokes at one address while another keeps them.
func sharedRules(plan *tfplan.Plan) diag.Findings {
	ruleOf := func(change tfplan.Change) string {
		if change.Address.Type != catalog.RuleType || change.Before.Text("security_group_id") == "" {
			return ""
		}
		return catalog.ObjectID(catalog.RuleType, change.Before)
	}
	keepers := map[string]addrs.Address{}
	for _, change := range plan.Changes {
		if rule := ruleOf(change); rule != "" && !change.Destroys() && change.Action != tfplan.Forget {
			keepers[rule] = change.Address
		}
	}
	var findings diag.Findings
	for _, change := range plan.Changes {
		if keeper, isKept := keepers[ruleOf(change)]; isKept && change.Destroys() {
			findings = append(findings,
				diag.Warnf(diag.CodeSharedRule, "Destroying it revokes the rule for %s too, until the apply after that.", keeper).At(change.Address).
					Fixf("If its block is gone, drop it from the state instead:").
					Run(shell.Ours("import").Flag("--forget", change.Address.String())))
		}
	}
	return findings
}
