package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/needs"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// The advice on rolls, which a review's steps repeat.
const (
	AfterTheApply       = "After the apply:"
	ReplaceOutdated     = "Replace the outdated nodes, with --yes:"
	NotWithoutAddresses = "Replace no worker while its boot script lacks the API's addresses: the new one could not join."
	notBeforeTheSteps   = "Replace no node before the review's steps say so."
)

// RestartTheController is the step after an apply that changes kops-controller.
func RestartTheController(c *cluster.Cluster) diag.Advice {
	return diag.Advise("Once kOps has applied the new kops-controller, which takes a minute or two, restart its pods:",
		shell.RestartController(c.Name))
}

// AwaitsARoll reports whether a finding refuses a change until the control plane is rolled.
func AwaitsARoll(finding *diag.Finding) bool {
	return finding.Code == diag.CodeVersionSkew && finding.Severity == diag.SeverityError && finding.HasCure
}

// AdvisesStages reports whether a finding is of an upgrade that should begin with the control plane.
func AdvisesStages(finding *diag.Finding) bool {
	isStage := func(command shell.Command) bool { return command.Has("--stage") }
	return finding.Code == diag.CodeVersionSkew && slices.ContainsFunc(finding.Fix.Commands(), isStage)
}

// scaleDowns finds the groups whose instances AWS terminates at the apply.
func scaleDowns(pair cluster.Pair) diag.Findings {
	var findings diag.Findings
	for _, after := range pair.After.Groups {
		before := pair.Before.Group(after.Name)
		if before == nil || before.Scaling == nil || after.Scaling == nil || after.Scaling.Fresh {
			continue
		}
		if running, most := before.Scaling.Desired.Value, after.Scaling.Max; most.IsKnown && most.Value < running {
			findings = append(findings,
				diag.Warnf(diag.CodeScaleDown, "The plan lowers max_size below the %s running, so AWS terminates %d at once, with no drain.",
					words.Count(running, "instance"), running-most.Value).
					At(after.Scaling.Address).Of("max_size", fmt.Sprint(before.Scaling.Max.Value, "..", most.Value)).
					Fixf("Drain the nodes and scale the group down first, or raise maxSize in its spec."))
		}
	}
	return findings
}

// rollingUpdates finds the nodes that the change outdates.
func rollingUpdates(pair cluster.Pair, outcome needs.Outcome) diag.Findings {
	var fix diag.Advice
	switch commands := pair.RollingUpdate(); {
	case slices.ContainsFunc(outcome.Findings, AwaitsARoll): // which has the one step that is due
	case slices.ContainsFunc(outcome.Findings, AdvisesStages): // which has the safe order
	case pair.MovesTheAPI():
		fix = diag.Advise(notBeforeTheSteps)
	case pair.RollsWorkersWithoutAddresses():
		fix = diag.Advise(NotWithoutAddresses)
	case len(commands) > 0:
		fix = diag.Advise(AfterTheApply, commands...)
	}
	var findings diag.Findings
	add := func(finding *diag.Finding, isOfControlPlane bool) {
		if isOfControlPlane {
			finding = finding.Warning()
		}
		findings = append(findings, finding.Advising(fix))
	}
	for _, after := range pair.After.Groups {
		if after.Outdates {
			add(diag.Notef(diag.CodeRollingUpdate, "The group gets a new launch template version, so kOps will want to replace its nodes.").
				At(cmp.Or(after.Template.Address, after.Scaling.Address)), after.Role == cluster.ControlPlane)
		}
	}
	for _, addon := range pair.After.Addons {
		address := addon.Addresses[len(addon.Addresses)-1]
		if roles, nodes := pair.RolledBy(addon.Folder); len(roles) > 0 {
			add(diag.Notef(diag.CodeRollingUpdate, "Once kOps has applied add-on %s, it will want %s replaced.", addon.Name, nodes).
				At(address), slices.Contains(roles, cluster.ControlPlane))
		}
		if addon.Name == cluster.Controller && pair.ControllerNeedsARestart() {
			findings = append(findings,
				diag.Notef(diag.CodeRollingUpdate, "kops-controller reads its configuration only as it starts, and no rolling update restarts it.").
					At(address).Advising(RestartTheController(pair.After)))
		}
	}
	return findings
}

// pendingRolls finds the nodes that an earlier apply has outdated, and that nobody has replaced.
func pendingRolls(pair cluster.Pair, outcome needs.Outcome) diag.Findings {
	var findings diag.Findings
	var pending []string
	for _, before := range pair.Before.Groups {
		outdated := len(list.Where(before.Nodes.Value, func(node cluster.Node) bool { return node.IsOutdated }))
		after := pair.After.Group(before.Name)
		if outdated == 0 || after == nil || after.Scaling == nil || after.Scaling.Fresh {
			continue
		}
		pending = append(pending, before.Name)
		findings = append(findings,
			diag.Notef(diag.CodePendingRoll, "It has %s that kOps wants to replace, so a rolling update is due.",
				words.Count(outdated, "instance")).At(before.Scaling.Address))
	}

	command := shell.RollingUpdate(pair.After.Name, pending...)
	fix := diag.Advise(ReplaceOutdated, command)
	switch {
	case pair.MovesTheAPI():
		fix = diag.Advise(notBeforeTheSteps)
	case pair.After.AwaitsAddresses():
		fix = diag.Advise(NotWithoutAddresses)
	case outcome.Boot.IsLost || outcome.Boot.IsInDoubt:
		fix = diag.Advise("First make sure that new nodes can boot, which another finding puts in doubt. Then run this, with --yes:", command)
	}
	for _, finding := range findings {
		finding.Fix, finding.HasCure = fix, true
	}
	return findings
}
