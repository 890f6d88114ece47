package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/gate/needs"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// way is what one cluster needs done around the apply.
type way struct {
	cures  []shell.Command // that end an error, and keep the change
	before diag.Advice
	allow  []shell.Name    // the errors that the change cannot do without
	stage  string          // to which the apply should be held
	rolls  []shell.Command // that are due right after the apply
	after  diag.Advice     // all that follows the apply, if that is more than the rolls
	// rest are the rolls of the workers, where the way goes on with a second apply.
	rest []shell.Command

	// instead is what to do where the change must not be applied as it is. No other step is listed then.
	instead diag.Advice
}

func (r *reader) pair() cluster.Pair { return cluster.Pair{Before: r.before, After: r.after} }

func (r *reader) way(findings diag.Findings) way {
	if i := slices.IndexFunc(findings, gate.AwaitsARoll); i >= 0 {
		return way{instead: findings[i].Fix[:1]}
	}

	var w way
	switch pair := r.pair(); {
	case pair.MovesTheAPI():
		w = r.moveTheAPI(findings)
	case pair.RollsWorkersWithoutAddresses():
		w.after = diag.Advise(gate.NotWithoutAddresses + " The finding about them says how to get them.")
	default:
		w.rolls = pair.RollingUpdate(cluster.NamesOf(r.held)...)
	}
	isOwnUpgrade := r.before.Kubernetes() != r.after.Kubernetes() || needs.RaisesWorkers(r.pair())
	if i := slices.IndexFunc(findings, gate.AdvisesStages); i >= 0 && isOwnUpgrade && w.after == nil && r.whole == nil {
		w.after, w.rest = needs.RollTheControlPlane(r.after), []shell.Command{shell.RollingUpdate(r.after.Name)}
	}
	w.before = append(w.before, r.drainRemovedGroups()...)
	if losesItsBastion(r.pair()) {
		w.before = append(w.before, r.retireTheBastion()...)
	}

	isRaised := r.before.Kubernetes() != r.after.Kubernetes()
	if isRaised && w.after == nil && r.whole == nil && r.staysBehind(cluster.NamesOf(r.after.WithRole(cluster.Worker))) {
		w.after = rollSteps(w.rolls).Then("Once the control plane runs the new version, start the second round:",
			shell.Generate(r.after.Name), shell.SavePlan().OfLaterPlan())
	}
	if endsClientCertificates(r.pair()) && !r.pair().MovesTheAPI() {
		export := diag.Advise("Export every kubeconfig again. With --admin, it calls port 8443:", shell.ExportKubeconfig(r.after.Name))
		w.after = append(export, w.afterTheApply()...)
	}
	if r.pair().ControllerNeedsARestart() {
		w.after = append(gate.RestartTheController(r.after), w.afterTheApply()...)
	}
	return w
}

// drainRemovedGroups is for the workers that the apply terminates.
func (r *reader) drainRemovedGroups() diag.Advice {
	var drains []shell.Command
	for _, g := range r.before.WithRole(cluster.Worker) {
		if after := r.after.Group(g.Name); g.Scaling != nil && r.changes[g.Scaling.Address].Action == tfplan.Delete && (after == nil || after.Scaling == nil) {
			drains = append(drains, shell.Drain(r.after.Name, g.Name))
		}
	}
	if len(drains) == 0 || len(r.after.Groups) == 0 {
		return nil
	}
	return diag.Advise("Drain the nodes that are removed. The apply terminates them at once:", drains...)
}

func (w way) afterTheApply() diag.Advice {
	if w.after == nil {
		return rollSteps(w.rolls)
	}
	return w.after
}

func rollSteps(commands []shell.Command) diag.Advice {
	if len(commands) == 0 {
		return nil
	}
	return diag.Advise(gate.ReplaceOutdated, commands...)
}

// follow puts the ways of all clusters in order around the one apply. It lists no steps for a plain apply and roll.
func (r *Review) follow(ways []way, input gate.Judged) {
	var all way
	isPlain := len(input.Held) == 0
	for _, w := range ways {
		isPlain = isPlain && len(w.before)+len(w.after) == 0
		all.instead = append(all.instead, w.instead...)
		all.cures, all.allow = append(all.cures, w.cures...), append(all.allow, w.allow...)
		all.before, all.after = append(all.before, w.before...), append(all.after, w.afterTheApply()...)
		all.stage, all.rest = cmp.Or(all.stage, w.stage), append(all.rest, w.rest...)
		r.RollingUpdate = append(r.RollingUpdate, w.rolls...)
	}
	if slices.ContainsFunc(input.Findings, gate.AdvisesStages) {
		all.stage = cmp.Or(all.stage, shell.ControlPlaneStage)
	}
	r.FirstStage = cmp.Or(input.Stage, all.stage)
	if len(all.instead) > 0 {
		r.Steps, r.stepsToApply = all.instead, len(all.instead)
		return
	}
	if isPlain {
		return
	}

	if len(all.cures) > 0 {
		r.Steps = diag.Advise("Have the apply take the groups off the old load balancer, which kOps's files do not:", all.cures...)
	}
	r.Steps = append(r.Steps, all.before...)
	r.Steps = append(r.Steps, applyStep(all, r.FirstStage, input.Findings)...)
	r.allowsErrors = len(all.allow) > 0 && len(all.allow) == len(input.Findings.Errors())
	r.stepsToApply = len(r.Steps)
	r.Steps = append(r.Steps, all.after...)
	if len(all.rest) > 0 {
		r.Steps = r.Steps.Then(needs.ApplyTheRest, append([]shell.Command{shell.SavePlan(), shell.ApplyPlan()}, all.rest...)...)
	}
	if input.Stage == shell.ControlPlaneStage {
		r.Steps = r.Steps.Then("Then go on with what is held back:", checkTheRest(input))
	}
}

// applyStep allows only what the change cannot do without. Any other error is the user's to decide on.
func applyStep(w way, stage string, findings diag.Findings) diag.Advice {
	save := shell.SaveStage(stage)
	for _, rule := range w.allow {
		save = save.Flag("--allow", string(rule))
	}
	text := "Apply the plan:"
	switch {
	case len(findings.Errors()) > len(w.cures)+len(w.allow):
		text = "Mend or approve the errors below, and apply the plan:"
	case len(w.allow) > 0:
		text = "Allow what the move cannot do without, and apply the plan:"
	}
	if len(w.rest) > 0 {
		text = strings.Replace(text, "the plan:", "all but the workers' part:", 1)
	}
	return diag.Advise(text, save, shell.ApplyPlan())
}

// checkTheRest takes along only the --allow flags that the next stage has a use for.
func checkTheRest(input gate.Judged) shell.Command {
	command := shell.SavePlan().OfLaterPlan()
	for _, finding := range input.Findings {
		if finding.AllowedBecause == allow.ByFlag && slices.Contains(input.Held, finding.Address) {
			command = command.Flag("--allow", allow.For(finding).String())
		}
	}
	return command
}

// StepsBeforeTheApply returns those that come before the step which saves and applies the plan.
func (r *Review) StepsBeforeTheApply() diag.Advice {
	return slices.Clone(r.Steps[:max(0, r.stepsToApply-1)])
}

// StepsAfterTheApply returns those that are left once the reviewed plan is applied.
func (r *Review) StepsAfterTheApply() diag.Advice { return r.Steps[r.stepsToApply:] }

// PastTheErrors returns the step that allows the errors, if each is one that the change cannot do without.
func (r *Review) PastTheErrors() diag.Advice {
	if r == nil || !r.allowsErrors {
		return nil
	}
	return diag.Advice{r.Steps[r.stepsToApply-1]}
}

// BeginInStages is the next step for a change that has a FirstStage.
func (r *Review) BeginInStages() diag.Advice {
	return diag.Advise("Apply it in stages. Save the plan of the first:", shell.SaveStage(r.FirstStage))
}

// AwaitsStages reports whether the plan is a whole upgrade, and the steps are those of its two stages.
func (r *Review) AwaitsStages() bool {
	return slices.ContainsFunc(r.Steps, func(step diag.Step) bool { return step.Text == needs.ApplyTheRest })
}
