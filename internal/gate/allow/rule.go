// Package allow holds the rules by which a user accepts findings.
package allow

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// Codes are those that can be allowed.
var Codes = slices.Concat(
	[]diag.Code{diag.CodeDestroy, diag.CodeReplace},
	etcd.AllowableCodes(),
	[]diag.Code{diag.CodeAction, diag.CodeChange, diag.CodeTraffic},
	[]diag.Code{diag.CodeOutage, diag.CodeScaleDown, diag.CodeExposure, diag.CodeRollingUpdate, diag.CodeDrift, diag.CodeUnmanaged},
	[]diag.Code{diag.CodeVersionSkew, diag.CodeUnreviewed, diag.CodeAtRisk, diag.CodeStaleOutput, diag.CodePendingRoll, diag.CodeNotApplied},
)

// ByFlag stands in for the reason of a rule that --allow gave.
const ByFlag = "--allow"

// Rule accepts the findings of one code about some resources.
type Rule struct {
	Code      diag.Code
	Addresses Addresses // empty in a rule for an instance group
	Group     string
	Cluster   string     // empty for every cluster
	Harm      shell.Name // empty for every harm

	// These are empty for --allow.
	Reason string
	Source diag.Source
}

// Addresses is one address, or a pattern for several.
type Addresses string

// ParseAddresses takes text that is a whole address as just that, even with a * in its key.
func ParseAddresses(text string) (Addresses, error) {
	address, err := addrs.Parse(text)
	switch {
	case err == nil:
		return Addresses(address.String()), nil
	case strings.Contains(text, "*"):
		return Addresses(text), nil
	default:
		return "", err
	}
}

// Include reports whether an address is one of them.
func (a Addresses) Include(address addrs.Address) bool {
	text := address.String()
	if text == string(a) || !addrs.Pattern(a).Matches(text) {
		return text == string(a)
	}
	_, err := addrs.Parse(string(a))
	return err != nil
}

// harmSuffix cannot be part of an address, whose keys end in a bracket.
var harmSuffix = regexp.MustCompile(`@[\w.:+/-]+$`)

// Parse reads CODE:ADDRESS or CODE:ADDRESS@HARM, as --allow takes it.
func Parse(text string) (Rule, error) {
	name, rest, found := strings.Cut(text, ":")
	code := diag.Code(name)
	if _, known := code.Info(); !found || !known {
		return Rule{}, fmt.Errorf("want CODE:ADDRESS, with CODE one of %s", Codes)
	}
	if code == diag.CodeOrphan {
		code = diag.CodeDestroy // which is what a plan does to one
	}
	harm := harmSuffix.FindString(rest)
	addresses, err := ParseAddresses(strings.TrimSuffix(rest, harm))
	return Rule{Code: code, Addresses: addresses, Harm: shell.Name(strings.TrimPrefix(harm, "@"))}, err
}

// Of returns the rule for all findings of a code about one resource.
func Of(code diag.Code, address addrs.Address) Rule {
	return Rule{Code: code, Addresses: Addresses(address.String())}
}

// For returns the rule for just one finding.
func For(finding *diag.Finding) Rule {
	rule := Of(finding.Code, finding.Address)
	rule.Harm = finding.Harm
	return rule
}

func (r Rule) String() string {
	text := string(r.Code) + ":" + string(r.Addresses)
	if r.Harm != "" {
		text += "@" + string(r.Harm)
	}
	return text
}

// MarshalText spells the rule as --allow takes it.
func (r Rule) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (r *Rule) UnmarshalText(text []byte) (err error) {
	*r, err = Parse(string(text))
	return err
}

// Place is where a finding is: its resource, and the instance group and the cluster that this is part of, if any.
type Place struct {
	Address        addrs.Address
	Group, Cluster string
}

// Covers reports whether the rule accepts a finding with a code and a harm.
func (r Rule) Covers(code diag.Code, harm shell.Name, place Place) bool {
	if r.Harm != "" && r.Harm != harm {
		return false
	}
	if r.Code != code || !slices.Contains(Codes, code) || r.Cluster != "" && r.Cluster != place.Cluster {
		return false
	}
	return r.Group != "" && r.Group == place.Group || r.Addresses != "" && r.Addresses.Include(place.Address)
}

// Offer tells the user how to accept a finding by this rule.
func (r Rule) Offer(finding *diag.Finding, introduction string) {
	finding.Allow = shell.Name(r.String())
	finding.Then(introduction, shell.Command{}.Flag("--allow", r.String()))
}

// Rules are all that a user has allowed.
type Rules []Rule

// Cover reports whether any of them covers a finding that names no harm.
func (rules Rules) Cover(code diag.Code, place Place) bool {
	return slices.ContainsFunc(rules, func(rule Rule) bool { return rule.Covers(code, "", place) })
}
