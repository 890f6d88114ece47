package allow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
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
// It returns the rules that were of use, each with the clusters of the findings that it accepted.
func (p Policy) Apply(findings diag.Findings, placeOf func(addrs.Address) Place) (used map[Rule][]string) {
	used = map[Rule][]string{}
	for _, finding := range findings {
		if finding.Severity != diag.SeverityError && slices.Contains(p.FailOn, finding.Code) {
			finding.Severity = diag.SeverityError
			finding.Message += " The policy makes this an error."
		}
		for _, rule := range slices.Backward(p.Rules) {
			if place := placeOf(finding.Address); rule.Covers(finding.Code, finding.Harm, place) {
				used[rule] = words.Union(used[rule], []string{place.Cluster})
				rule.accept(finding)
			}
		}
	}
	return used
}

func (r Rule) accept(finding *diag.Finding) {
	finding.Severity = diag.SeverityNote
	finding.AllowedBecause, finding.Fix = ByFlag, diag.Advise("Allowed by --allow.")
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
		return "", fmt.Errorf("%s is only said in passing, and cannot be made an error", code)
	}
	return code, nil
}
