package adopt

import (
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/adopt/match"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/verdict"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// offerFlags ends a refusal with the command that goes on, if flags can answer every error.
func (r *recorder) offerFlags() {
	var allowing, forgetting strings.Builder
	errs := r.Findings.Errors()
	canAllow, canForget := len(errs) > 0, len(errs) > 0
	for _, finding := range errs {
		canAllow = canAllow && finding.Allow != ""
		canForget = canForget && finding.Code == diag.CodeOrphan && !r.isEtcd(finding.Address)
		allowing.WriteString(" --allow " + words.ShellQuote(finding.Allow))
		forgetting.WriteString(" --forget " + words.ShellQuote(finding.Address.String()))
	}

	again := "\n  kops-adopt " + r.Command
	switch {
	case canAllow && canForget:
		r.Next = "If kOps has dropped the orphans, keep them in the state, for the next apply to destroy:" + again + allowing.String() +
			"\nOr drop them from the state, and leave them running with nothing to manage them:" + again + forgetting.String()
	case canAllow && r.SuggestedPolicy != "":
		r.Next = "Commit the suggested rules, or allow it all for one run:" + again + allowing.String()
	case canAllow:
		r.Next = "If all of that is meant, allow it:" + again + allowing.String()
	case canForget:
		r.Next = "Drop the orphans from the state, and leave them running:" + again + forgetting.String()
	}
}

func (r *recorder) isEtcd(address addrs.Address) bool {
	return address.Type == etcd.VolumeType && slices.ContainsFunc(r.Resources, func(resource match.Resource) bool {
		return resource.Etcd && resource.Address == address
	})
}

// afterCheck is empty for a plan that changes nothing.
func afterCheck(plan *tfplan.Plan, summary *verdict.PlanSummary) string {
	if len(summary.Changes) == 0 {
		return ""
	}
	next := "Apply it:\n  terraform apply"
	for _, address := range verdict.ReplacedAtApply(plan) {
		next += " " + words.ShellQuote("-replace="+address.String())
	}
	return next
}
