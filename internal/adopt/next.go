package adopt

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/adopt/match"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// offerFlags ends a refusal with the command that goes on, if flags can answer every error.
func (r *recorder) offerFlags() {
	allowing, forgetting := shell.Ours(r.Command), shell.Ours(r.Command)
	errs := r.Findings.Errors()
	canAllow, canForget := len(errs) > 0, len(errs) > 0
	for _, finding := range errs {
		canAllow = canAllow && finding.Allow != ""
		canForget = canForget && finding.Code == diag.CodeOrphan && !r.isEtcd(finding.Address)
		allowing = allowing.Flag("--allow", string(finding.Allow))
		forgetting = forgetting.Flag("--forget", finding.Address.String())
	}
	switch {
	case canAllow && canForget:
		r.Next = diag.Advise("If kOps has dropped the orphans, keep them in the state, for the next apply to destroy:", allowing).
			Then("Or drop them from the state, and leave them running with nothing to manage them:", forgetting)
	case canAllow && r.SuggestedPolicy != "":
		r.Next = diag.Advise("Commit the suggested rules, or allow it all for one run:", allowing)
	case canAllow:
		r.Next = diag.Advise("If all of that is meant, allow it:", allowing)
	case canForget:
		r.Next = diag.Advise("Drop the orphans from the state, and leave them running:", forgetting)
	}
}

func (r *recorder) isEtcd(address addrs.Address) bool {
	return address.Type == etcd.VolumeType && slices.ContainsFunc(r.Resources, func(resource match.Resource) bool {
		return resource.Etcd && resource.Address == address
	})
}

// howToApply never advises a bare `terraform apply`, which would make another plan than the one that was checked.
func howToApply(backend port.BackendInfo, replaced []addrs.Address) diag.Advice {
	if !backend.Hosted {
		return diag.Advise("To apply just what is checked, save the plan:", shell.Ours("check").Flag("--save-plan", "tfplan"))
	}
	if len(replaced) == 0 {
		return diag.Advise("Let a run of the workspace plan and apply it.")
	}
	advice := diag.Advise("Let a run of the workspace plan and apply it, and have that run replace:")
	for _, address := range replaced {
		advice = advice.Quoting(address.String())
	}
	return advice
}
