// Package iampolicy reads IAM policy documents as the actions that they allow and deny.
package iampolicy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/memo"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// maxSize is several times what AWS accepts.
const maxSize = 128 << 10

// Grant is one action of one statement.
type Grant struct {
	Denies    bool
	Action    string // may hold wildcards; a NotAction is spelt "all but …"
	Scope     string // its resources and principals, for people; empty for everything
	Condition string // only to compare: it may hold a secret, such as an external ID
}

const allBut = "all but "

// oneOrMany is what a policy may give as one value or as a list.
type oneOrMany[T any] []T

func (o *oneOrMany[T]) UnmarshalJSON(raw []byte) error {
	if bytes.HasPrefix(raw, []byte("[")) {
		return json.Unmarshal(raw, (*[]T)(o))
	}
	*o = make([]T, 1)
	return json.Unmarshal(raw, &(*o)[0])
}

type statement struct {
	Effect                                   string
	Action, NotAction, Resource, NotResource oneOrMany[string]
	Principal, NotPrincipal                  principals
	Condition                                map[string]map[string]json.RawMessage
}

// principals is "*", or lists by kind.
type principals []string

func (p *principals) UnmarshalJSON(raw []byte) error {
	if string(raw) == `"*"` {
		*p = principals{"*"}
		return nil
	}
	var byKind map[string]oneOrMany[string]
	err := json.Unmarshal(raw, &byKind)
	for _, names := range byKind {
		*p = append(*p, names...)
	}
	return err
}

// Parse reads a document. No text at all is one that grants nothing.
func Parse(text string) (grants []Grant, isPolicy bool) {
	statements, isPolicy := statementsOf(text)
	for _, s := range statements {
		grant := Grant{Denies: s.Effect == "Deny", Scope: s.scope()}
		if len(s.Condition) > 0 {
			condition, _ := json.Marshal(s.Condition) // compact, and with sorted keys
			grant.Condition = string(condition)
		}
		if len(s.NotAction) > 0 {
			s.Action = []string{allBut + words.Distinct(s.NotAction)}
		}
		for _, grant.Action = range s.Action {
			grants = append(grants, grant)
		}
	}
	return grants, isPolicy
}

var statementsOf = memo.Of(readStatements)

func readStatements(text string) (statements []statement, isPolicy bool) {
	var document struct{ Statement oneOrMany[statement] }
	if len(text) > maxSize || json.Unmarshal([]byte(cmp.Or(text, "{}")), &document) != nil {
		return nil, false
	}
	return document.Statement, true
}

func (s statement) scope() string {
	names := func(arns []string) string {
		var all []string
		for _, arn := range arns {
			all = append(all, words.NameInARN(arn))
		}
		return words.Distinct(all)
	}
	var scope string
	if len(s.Resource) > 0 && !slices.Contains(s.Resource, "*") {
		scope += " on " + names(s.Resource)
	}
	if len(s.NotResource) > 0 {
		scope += " on " + allBut + names(s.NotResource)
	}
	if len(s.Principal) > 0 {
		scope += " for " + names(s.Principal)
	}
	return scope
}

func (g Grant) String() string {
	text := g.Action + g.Scope
	if g.Denies {
		text = "deny " + text
	}
	if g.Condition != "" {
		text += " (with conditions)"
	}
	return text
}

// AllowsEverything also holds for every action of IAM, with which a role can grant itself the rest.
func (g Grant) AllowsEverything() bool {
	return !g.Denies && (g.isEveryAction() || strings.EqualFold(g.Action, "iam:*"))
}

func (g Grant) isEveryAction() bool {
	return g.Action == "*" || g.Action == "*:*" || strings.HasPrefix(g.Action, allBut)
}

// Overlaps reports whether the grant denies, be it only in some cases, something that another allows.
func (g Grant) Overlaps(allowed Grant) bool {
	if !g.Denies || allowed.Denies {
		return false
	}
	action := strings.ToLower(allowed.Action)
	if excepted, isAllBut := strings.CutPrefix(strings.ToLower(g.Action), allBut); isAllBut {
		return !slices.ContainsFunc(strings.Split(excepted, ", "), func(pattern string) bool { return matches(pattern, action) })
	}
	return matches(strings.ToLower(g.Action), action) || matches(action, strings.ToLower(g.Action))
}

// ShutsOut reports whether the grant denies all of a service that another allows something of, always and everywhere.
func (g Grant) ShutsOut(allowed Grant) bool {
	service, _, _ := strings.Cut(strings.ToLower(allowed.Action), ":")
	isWhole := g.Action == "*" || g.Action == "*:*" || strings.EqualFold(g.Action, service+":*")
	return g.Overlaps(allowed) && isWhole && g.Scope == "" && g.Condition == ""
}

// Compare words the grants that come and go.
func Compare(before, after []Grant) (added, removed []string) {
	only := func(grants, others []Grant) (texts []string) {
		isInOthers := map[Grant]bool{}
		for _, other := range others {
			isInOthers[other] = true
		}
		for _, grant := range grants {
			if !isInOthers[grant] {
				texts = append(texts, grant.String())
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(texts)))
	}
	added, removed = only(after, before), only(before, after)
	for i, text := range added {
		if j, readsAlike := slices.BinarySearch(removed, text); readsAlike {
			added[i] = strings.Replace(text, "(with conditions)", "(with other conditions)", 1)
			removed = slices.Delete(removed, j, j+1)
		}
	}
	return added, removed
}
