package allow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// Policy is what a team has said of findings, in its file or by flags.
type Policy struct {
	Rules   Rules
	FailOn  []diag.Code   // warnings and notes with these codes are errors
	Expired diag.Findings // a warning for each rule that is past its date
}

// With returns the policy with more rules, which come first.
func (p Policy) With(rules Rules) Policy {
	p.Rules = slices.Concat(rules, p.Rules)
	return p
}

// Apply makes errors of the findings that the policy fails on, and notes of those that it accepts.
// groups names the instance group of each resource that is part of one. It returns the rules that were of use.
func (p Policy) Apply(findings diag.Findings, groups map[addrs.Address]string) (used map[Rule]bool) {
	used = map[Rule]bool{}
	for _, finding := range findings {
		if finding.Severity != diag.SeverityError && slices.Contains(p.FailOn, finding.Code) {
			finding.Severity = diag.SeverityError
			finding.Message += " The policy makes this an error."
		}
		for _, rule := range slices.Backward(p.Rules) {
			if rule.Covers(finding.Code, finding.Address, groups[finding.Address]) {
				used[rule] = true
				rule.accept(finding)
			}
		}
	}
	return used
}

func (r Rule) accept(finding *diag.Finding) {
	finding.Severity = diag.SeverityNote
	finding.AllowedBecause, finding.Fix = "--allow", diag.Advise("Allowed by --allow.")
	if r.Reason != "" {
		finding.AllowedBecause = r.Reason
		finding.Fixf("Allowed by %s:%d: %q.", r.Source.File, r.Source.Line, r.Reason)
	}
}

// ParseFailOn reads a code to fail on.
func ParseFailOn(text string) (diag.Code, error) {
	code := diag.Code(strings.TrimSpace(text))
	if _, known := code.Info(); !known {
		return "", fmt.Errorf("%q is no finding code; docs/findings.md lists them", text)
	}
	if code.Weight() == diag.Aside {
		return "", fmt.Errorf("%s is a warning about the run and not about the cluster, and cannot be made an error", code)
	}
	return code, nil
}
