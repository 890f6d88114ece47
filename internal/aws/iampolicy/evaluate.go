package iampolicy

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// DenyAll is the document of AWS's policy AWSDenyAll.
const DenyAll = `{"Statement": {"Effect": "Deny", "Action": "*", "Resource": "*"}}`

// Answer says whether something is so, as far as that is sure.
type Answer int

// The answers, in the order in which "and" takes the least, and "or" the greatest.
const (
	No Answer = iota
	Maybe
	Yes
)

// Request is one call to AWS.
type Request struct {
	Action string
	// Resource is an ARN, in which * stands for a part that is not known.
	Resource string
	// Service is the principal that asks, for a trust policy.
	Service string
	// Tags are all that the resource has. They are nil if they are not known.
	Tags map[string]string
	// Context holds the other condition keys that are known, in lower case.
	Context map[string]string
}

// Evaluate says whether a statement of a document allows a request, and whether one denies it.
func Evaluate(document string, request Request) (allows, denies Answer) {
	statements, isPolicy := statementsOf(document)
	if !isPolicy {
		return Maybe, Maybe
	}
	for _, s := range statements {
		if applies := s.appliesTo(request); s.Effect == "Deny" {
			denies = max(denies, applies)
		} else {
			allows = max(allows, applies)
		}
	}
	return allows, denies
}

func (s statement) appliesTo(request Request) Answer {
	action := func(pattern string) Answer {
		return sure(matches(strings.ToLower(pattern), strings.ToLower(request.Action)))
	}
	applies := either(s.Action, s.NotAction, action)
	if request.Service == "" {
		applies = min(applies, either(s.Resource, s.NotResource, request.isResource))
	} else {
		applies = min(applies, either(s.Principal, s.NotPrincipal, func(name string) Answer { return sure(name == "*" || name == request.Service) }))
	}
	for operator, conditions := range s.Condition {
		for key, values := range conditions {
			applies = min(applies, request.meets(operator, key, values))
		}
	}
	return applies
}

func sure(isSo bool) Answer {
	if isSo {
		return Yes
	}
	return No
}

// either takes an element of a statement, and its Not form.
func either(listed, excepted []string, test func(string) Answer) Answer {
	answer := No
	for _, pattern := range slices.Concat(listed, excepted) {
		answer = max(answer, test(pattern))
	}
	if len(excepted) > 0 {
		return Yes - answer
	}
	return answer
}

// isResource compares ARNs field by field, whatever their partition.
func (r Request) isResource(pattern string) Answer {
	wanted, actual := strings.SplitN(pattern, ":", 6), strings.SplitN(r.Resource, ":", 6)
	switch {
	case pattern == "*":
		return Yes
	case r.Resource == "*":
		return No // the call is on no resource, so only * names it
	case len(wanted) < 6 || len(actual) < 6 || strings.Contains(pattern, "${"):
		return Maybe
	}
	answer := Yes
	for i := 2; i < 6; i++ {
		known, _, isPartly := strings.Cut(actual[i], "*")
		fixed, _, _ := strings.Cut(strings.ReplaceAll(wanted[i], "?", "*"), "*")
		switch {
		case matches(wanted[i], actual[i]):
		case isPartly && (strings.HasPrefix(fixed, known) || strings.HasPrefix(known, fixed)):
			answer = Maybe
		default:
			return No
		}
	}
	return answer
}

// meets knows the operators on texts and truth values, and the keys that the request has.
func (r Request) meets(operator, key string, raw json.RawMessage) Answer {
	actual, isKnown := r.Context[strings.ToLower(key)]
	isSet := isKnown
	if prefix, tag, _ := strings.Cut(key, "/"); strings.HasSuffix(strings.ToLower(prefix), ":resourcetag") {
		actual, isSet = r.Tags[tag]
		isKnown = r.Tags != nil
	}
	var values oneOrMany[conditionValue]
	if !isKnown || json.Unmarshal(raw, &values) != nil || strings.Contains(string(raw), "${") {
		return Maybe
	}

	operator, passesIfUnset := strings.CutSuffix(operator, "IfExists")
	isNegated := strings.HasPrefix(operator, "StringNot")
	compare := comparisons[strings.Replace(operator, "StringNot", "String", 1)]
	switch {
	case compare == nil:
		return Maybe
	case !isSet:
		return sure(passesIfUnset || isNegated)
	}
	isMatch := slices.ContainsFunc(values, func(value conditionValue) bool { return compare(string(value), actual) })
	return sure(isMatch != isNegated)
}

// comparisons are by operator, without its Not and its IfExists.
var comparisons = map[string]func(wanted, actual string) bool{
	"StringEquals":           func(wanted, actual string) bool { return wanted == actual },
	"StringEqualsIgnoreCase": strings.EqualFold,
	"StringLike":             matches,
	"Bool":                   strings.EqualFold,
}

// conditionValue is a text, or a truth value or number, which IAM takes with or without quotes.
type conditionValue string

func (v *conditionValue) UnmarshalJSON(raw []byte) error {
	if !bytes.HasPrefix(raw, []byte(`"`)) {
		*v = conditionValue(raw)
		return nil
	}
	return json.Unmarshal(raw, (*string)(v))
}

// matches takes IAM's wildcards: * for any text, and ? for any one character.
func matches(pattern, text string) bool {
	if !strings.Contains(pattern, "?") {
		return addrs.Pattern(pattern).Matches(text)
	}
	expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
	isMatch, _ := regexp.MatchString("^(?s)"+expression+"$", text)
	return isMatch
}
