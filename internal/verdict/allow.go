package verdict

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/allow"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/etcd"
)

// applyRules turns what the rules accept into notes, and offers a rule for each error that could be accepted.
func (p Policy) applyRules(findings diag.Findings) diag.Findings {
	var unused diag.Findings
	for _, rule := range p.Allow {
		if why := p.whyNotAllowable(rule.Code); why != "" {
			unused = append(unused, diag.Warnf(diag.CodeUnusedAllow, "--allow %s has no effect: %s.", rule, why).Fixf("Remove the flag."))
			continue
		}
		accepted := findings.Where(func(finding *diag.Finding) bool { return rule.Covers(finding.Code, finding.Address) })
		for _, finding := range accepted {
			finding.Severity, finding.Fix = diag.SeverityNote, "Allowed by --allow."
		}
		if len(accepted) == 0 {
			unused = append(unused, diag.Warnf(diag.CodeUnusedAllow, "--allow %s matches nothing in this plan.", rule).
				Fixf("Remove the flag, so that it cannot let a later plan through."))
		}
	}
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
