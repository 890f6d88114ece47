package record

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// offerFlags ends a refusal with the commands that go on: cures if there are any, or else flags that answer every error.
func (r *Recorder) offerFlags() {
	allowing, forgetting := shell.Ours(r.Command), shell.Ours(r.Command)
	if r.Stage != nil {
		allowing = allowing.Flag("--stage", r.Stage.Name)
	}
	errs := r.Findings.Errors()
	canAllow, canForget := len(errs) > 0, len(errs) > 0
	for _, finding := range errs {
		canAllow = canAllow && finding.Allow != ""
		canForget = canForget && finding.Code == diag.CodeOrphan && !r.isEtcd(finding.Address)
		allowing = allowing.Flag("--allow", string(finding.Allow))
		forgetting = forgetting.Flag("--forget", finding.Address.String())
	}
	switch cures := curesOf(errs); {
	case len(cures) > 0:
		r.Next = cures
	case canAllow && canForget:
		r.Next = diag.Advise("If kOps has dropped the orphans, keep them in the state, for the next apply to destroy:", allowing).
			Then("Or drop them from the state, and leave them running with nothing to manage them:", forgetting)
	case r.Command == "check" && r.Review.PastTheErrors() != nil:
		r.Next = r.Review.PastTheErrors()
	case r.Command == "check" && canAllow && len(errs) == 1 && errs[0].Code == diag.CodeVersionSkew && r.Review.FirstStage != "":
		r.Next = r.Review.BeginInStages()
	case canAllow && r.SuggestedPolicy != "":
		r.Next = diag.Advise("Commit the suggested rules, or allow it all for one run:", allowing)
	case canAllow:
		r.Next = diag.Advise("If all of that is meant, allow it:", allowing)
	case canForget:
		r.Next = diag.Advise("Drop the orphans from the state, and leave them running:", forgetting)
	}
}

// curesOf has one step for the findings whose cures are worded alike, with each command once.
func curesOf(errs diag.Findings) diag.Advice {
	var cures diag.Advice
	for _, finding := range errs.Where(func(f *diag.Finding) bool { return f.HasCure }) {
		cure := finding.Fix[0]
		i := slices.IndexFunc(cures, func(step diag.Step) bool { return step.Text == cure.Text })
		if i < 0 {
			i, cures = len(cures), cures.Then(cure.Text)
		}
		for _, command := range cure.Commands {
			if !slices.Contains(cures[i].Verbatim(), command.String()) {
				cures[i].Commands = append(cures[i].Commands, command)
			}
		}
	}
	return cures
}

func (r *Recorder) isEtcd(address addrs.Address) bool {
	return address.Type == etcd.VolumeType && slices.ContainsFunc(r.Resources, func(resource match.Resource) bool {
		return resource.Etcd && resource.Address == address
	})
}
