package gate

import (
	"slices"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/secret"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Policy is what the user has said may pass.
type Policy struct {
	Strict   bool
	Allow    allow.Rules  // by --allow
	Standing allow.Policy // by the policy file and --fail-on
	// Adopting is set for an adoption, in which nothing may be allowed of an etcd volume.
	Adopting bool
	// Now is the day from which a suggested rule holds.
	Now time.Time
}

// ForAdoption returns the policy for an adoption with these values of --allow.
func (p Policy) ForAdoption(flags allow.Rules) Policy {
	p.Adopting, p.Allow = true, flags
	return p
}

// InForce returns the rules that count, the flags' first.
func (p Policy) InForce() allow.Policy {
	all := p.Standing.With(p.Allow)
	if p.Adopting { // what was broken before an adoption never blocks it
		all.FailOn = slices.DeleteFunc(slices.Clone(all.FailOn), func(code diag.Code) bool {
			return code == diag.CodeAtRisk || code == diag.CodePendingRoll
		})
	}
	all.Rules = slices.DeleteFunc(all.Rules, func(rule allow.Rule) bool { return p.whyNotAllowable(rule.Code) != "" })
	return all
}

// Screen decides on evidence before there is a plan, as Assess would with one. It lets `plan` end as `import` will.
func (p Policy) Screen(evidence Evidence, cluster string) diag.Findings {
	p.InForce().Apply(evidence.Findings, func(address addrs.Address) allow.Place { return allow.Place{Address: address, Cluster: cluster} })
	return withDoubts(evidence.Findings, p.doubts(evidence.Unread))
}

// decide applies the rules to the findings, and offers a rule for each error that could be accepted.
func (p Policy) decide(findings diag.Findings, placeOf func(addrs.Address) allow.Place) diag.Findings {
	rules := p.InForce()
	unused := p.unused(rules.Apply(findings, placeOf))
	rules.Apply(unused, placeOf)

	for _, finding := range findings.Errors() {
		// A finding with no address could only be allowed with all others of its code. And nobody is led to allow an
		// outage that need not be.
		isNeedless := finding.Code == diag.CodeOutage && finding.HasCure
		if p.whyNotAllowable(finding.Code) == "" && !finding.Address.IsZero() && !isNeedless {
			allow.For(finding).Offer(finding, "If it is meant, allow it:")
		}
	}
	return append(findings, unused...)
}

// unused warns of the flags that matched nothing. A standing rule that matches nothing is waiting for its day.
func (p Policy) unused(used map[allow.Rule][]string) diag.Findings {
	var warnings diag.Findings
	for _, expired := range p.Standing.Expired {
		warnings = append(warnings, expired.Warning())
	}
	for _, rule := range p.Standing.Rules {
		if clusters := slices.DeleteFunc(used[rule], func(name string) bool { return name == "" }); len(clusters) > 1 {
			warnings = append(warnings,
				diag.Warnf(diag.CodeUnusedAllow, "The rule %q names no cluster, and so has accepted findings of %s.", rule.Reason, words.List(clusters, 4)).
					In(rule.Source).Fixf("Give it a cluster."))
		}
	}
	for _, rule := range p.Allow {
		if why := p.whyNotAllowable(rule.Code); why != "" {
			warnings = append(warnings, diag.Warnf(diag.CodeUnusedAllow, "--allow %s has no effect: %s.", rule, why).Fixf("Remove the flag."))
		} else if used[rule] == nil {
			warnings = append(warnings, diag.Warnf(diag.CodeUnusedAllow, "--allow %s matches nothing in this plan.", rule).
				Fixf("Remove the flag, so that it cannot let a later plan through."))
		}
	}
	return warnings
}

// doubts has an error for each failed read that could have shown a finding which the policy fails on.
func (p Policy) doubts(reads []Unread) diag.Findings {
	var doubts diag.Findings
	isSaid, failOn := map[string]bool{}, p.InForce().FailOn
	for _, read := range reads {
		i := slices.IndexFunc(read.Codes, func(code diag.Code) bool { return slices.Contains(failOn, code) })
		if i < 0 || isSaid[read.Why] {
			continue
		}
		isSaid[read.Why] = true
		doubts = append(doubts,
			diag.Errorf(diag.CodeUnknown, "The policy fails on %s, and that could not be checked. %s", read.Codes[i], read.Why).
				Fixf("Allow the read, as docs/iam.md does, and run the command again. Or stop failing on %s.", read.Codes[i]))
	}
	return doubts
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

// suggest writes the rules for a policy file that would accept the errors. While an etcd volume is at stake in a way
// that nothing allows, the plan as a whole is wrong, and it suggests none.
func (p Policy) suggest(findings diag.Findings, placeOf func(addrs.Address) allow.Place, hasSeveral bool, secrets secret.Set) string {
	if slices.ContainsFunc(findings.Errors(), func(f *diag.Finding) bool { return etcd.Concerns(f) && f.Allow == "" }) {
		return ""
	}
	// A rule with a part hidden would match nothing, so what has a sensitive name goes by its addresses.
	hide := secrets.Hider()
	return allow.Suggest(findings, func(address addrs.Address) allow.Place {
		place := placeOf(address)
		if hide(place.Group+place.Cluster) != place.Group+place.Cluster {
			return allow.Place{Address: address}
		}
		if !hasSeveral {
			place.Cluster = ""
		}
		return place
	}, p.Now)
}
