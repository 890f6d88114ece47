package verdict

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/gate/review"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// applyRules has the policy decide on the findings, and offers a rule for each error that could be accepted.
func (p Policy) applyRules(findings diag.Findings, plan *tfplan.Plan) diag.Findings {
	policy := p.Standing.With(p.Allow)
	policy.Rules = slices.DeleteFunc(policy.Rules, func(rule allow.Rule) bool { return p.whyNotAllowable(rule.Code) != "" })
	used := policy.Apply(findings, review.InstanceGroups(plan))

	// A standing rule that matches nothing is waiting for its day; a flag is a mistake.
	var unused diag.Findings
	for _, expired := range policy.Expired {
		unused = append(unused, expired.Warning())
	}
	for _, rule := range p.Allow {
		if why := p.whyNotAllowable(rule.Code); why != "" {
			unused = append(unused, diag.Warnf(diag.CodeUnusedAllow, "--allow %s has no effect: %s.", rule, why).Fixf("Remove the flag."))
		} else if !used[rule] {
			unused = append(unused, diag.Warnf(diag.CodeUnusedAllow, "--allow %s matches nothing in this plan.", rule).
				Fixf("Remove the flag, so that it cannot let a later plan through."))
		}
	}
	policy.Apply(unused, nil)

	for _, finding := range findings.Errors() {
		if p.whyNotAllowable(finding.Code) == "" {
			allow.Of(finding.Code, finding.Address).Offer(finding, "If it is meant, allow it:")
		}
	}
	return append(findings, unused...)
}

func (p Policy) whyNotAllowable(code diag.Code) string {
	switch {
	case !slices.Contains(allow.Codes, code):
		return string(code) + " cannot be allowed"
	case p.Adopting && slices.Contains(etcd.AllowableCodes(), code):
		return "an adoption never touches an etcd volume, and only check takes " + string(code)
	default:
		return ""
	}
}

// Suggest writes the rules for a policy file that would accept the errors. While an etcd volume is at stake in a way
// that nothing allows, the plan as a whole is wrong, and it suggests none.
func Suggest(plan *tfplan.Plan, findings diag.Findings) string {
	if slices.ContainsFunc(findings.Errors(), func(f *diag.Finding) bool { return etcd.Concerns(f) && f.Allow == "" }) {
		return ""
	}
	return allow.Suggest(findings, review.InstanceGroups(plan))
}
