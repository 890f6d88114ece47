package plansummary

import (
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/iampolicy"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

const (
	longestShown = 160
	mostElements = 60 // that are listed as coming, and as going
	unknownValue = "(known after apply)"
	notShown     = "(not shown)"
)

// AttributeChange is one changed value, fit for a report: contents and secrets are withheld.
type AttributeChange struct {
	Path   addrs.Path `json:"path"`
	Before string     `json:"before"`
	After  string     `json:"after"`
	// Text words the change for people. It is empty where Added and Removed do.
	Text    string   `json:"text,omitempty"`
	Added   []string `json:"added,omitempty"`
	Removed []string `json:"removed,omitempty"`
	Reason  string   `json:"reason,omitempty"`
	Traffic bool     `json:"traffic,omitempty"`
	Drift   bool     `json:"drift,omitempty"` // Before is not what Terraform last saw
}

// Readable returns a change's differences with those inside a set as one: a position in a set means nothing.
func Readable(change tfplan.Change) []tfplan.Diff {
	var diffs []tfplan.Diff
	position := map[addrs.Path]int{}
	for _, diff := range change.Diffs {
		root := diff.Path.Root()
		if !catalog.IsSet(change.Address.Type, root) || diff.Path == root {
			diffs = append(diffs, diff)
			continue
		}
		if _, seen := position[root]; !seen {
			position[root] = len(diffs)
			isSensitive := change.Before.IsSensitive(string(root)) || change.After.IsSensitive(string(root))
			diffs = append(diffs, tfplan.Diff{Path: root, Before: root.In(change.Before), After: root.In(change.After), Sensitive: isSensitive})
		}
		diffs[position[root]].Replaces = diffs[position[root]].Replaces || diff.Replaces
	}
	return diffs
}

func explain(change tfplan.Change, diff tfplan.Diff) AttributeChange {
	mayShow := !diff.Sensitive && (catalog.MayShow(change.Address.Type, diff.Path) || isPlain(diff.Before) && isPlain(diff.After))
	explained := AttributeChange{
		Path:    diff.Path,
		Before:  show(diff.Before, mayShow),
		After:   show(diff.After, mayShow),
		Reason:  catalog.WhyChanged(change, diff),
		Traffic: movesTraffic(change, diff),
	}
	_, explained.Drift = change.Undoes(diff)

	// A list with one unknown element is known in all its others.
	after := diff.After
	if !after.IsKnown() && attrs.IsList(diff.Before) && attrs.IsList(diff.Path.In(change.After)) {
		after = diff.Path.In(change.After)
	}
	switch {
	case !diff.Sensitive && catalog.IsPolicy(change.Address.Type, diff.Path) && explained.comparePolicies(diff):
	case !mayShow:
		explained.Text = wordWithheld(diff)
	case after.IsKnown() && (attrs.IsList(diff.Before) || attrs.IsList(after)):
		explained.compare(spellElements(diff.Before), spellElements(after))
	default:
		explained.Text = fromTo(diff.Before, diff.After)
	}
	return explained
}

// isPlain reports whether a value is one that holds no text, and so may be shown of any type.
func isPlain(value cty.Value) bool {
	return !value.IsKnown() || value.IsNull() || value.Type() == cty.Number || value.Type() == cty.Bool
}

func show(value cty.Value, mayShow bool) string {
	switch {
	case !value.IsKnown():
		return unknownValue
	case value.IsNull():
		return "null"
	case !mayShow:
		return notShown
	case value.Type().IsPrimitiveType():
		return cut(addrs.Literal(value), 0)
	}
	if value.LengthInt() <= longestShown && value.IsWhollyKnown() {
		if text := addrs.Literal(value); len(text) <= longestShown && !strings.Contains(text, "\n") {
			return text
		}
	}
	return "(" + words.Count(value.LengthInt(), "element") + ")"
}

// cut shortens a text to the part that starts a little before a byte.
func cut(text string, from int) string {
	if len(text) <= longestShown {
		return text
	}
	if start := from - longestShown/4; start > 0 {
		text = "…" + text[start:]
	}
	if len(text) > longestShown {
		text = text[:longestShown] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

func wordWithheld(diff tfplan.Diff) string {
	switch {
	case diff.Before.IsNull():
		return "is set " + notShown
	case diff.After.IsNull():
		return "is unset"
	default:
		return "changes " + notShown
	}
}

func fromTo(before, after cty.Value) string {
	from, to := spellTwo(before, after)
	return from + " -> " + to
}

// spellTwo spells two values so that their difference shows.
func spellTwo(before, after cty.Value) (from, to string) {
	if from, to = spell(before), spell(after); from == to && before.Type() == cty.String && after.Type() == cty.String && after.IsKnown() {
		from, to = addrs.Literal(before), addrs.Literal(after) // two ARNs with one name
	}
	same := 0
	for same < min(len(from), len(to)) && from[same] == to[same] {
		same++
	}
	return cut(from, same), cut(to, same)
}

// spell writes a value on one line, with ARNs by their names, and without the members that are not set.
func spell(value cty.Value) string {
	switch {
	case !value.IsKnown():
		return unknownValue
	case value.IsNull():
		return "null"
	case attrs.IsList(value):
		return "[" + strings.Join(spellElements(value), ", ") + "]"
	case attrs.IsMap(value):
		var members []string
		for key, member := range value.Elements() {
			if member.IsKnown() && !attrs.IsZero(member) {
				members = append(members, key.AsString()+" = "+spell(member))
			}
		}
		return "{" + strings.Join(members, ", ") + "}"
	case value.Type() == cty.String:
		return addrs.Literal(cty.StringVal(words.NameInARN(value.AsString())))
	default:
		return addrs.Literal(value)
	}
}

func spellElements(list cty.Value) []string {
	if !attrs.IsList(list) {
		return nil
	}
	var spellings []string
	for _, element := range list.AsValueSlice() {
		spellings = append(spellings, spell(element))
	}
	return spellings
}

func (a *AttributeChange) compare(before, after []string) {
	a.list(words.Compare(before, after))
	if len(a.Added)+len(a.Removed) == 0 {
		a.Text = "has elements of the same names as before, in another order or with other IDs"
	}
}

// comparePolicies reports whether both values are policies.
func (a *AttributeChange) comparePolicies(diff tfplan.Diff) bool {
	from, _ := attrs.AsText(diff.Before)
	to, _ := attrs.AsText(diff.After)
	before, wasPolicy := iampolicy.Parse(from)
	after, isPolicy := iampolicy.Parse(to)
	if !wasPolicy || !isPolicy || !diff.After.IsKnown() {
		return false
	}
	a.Before, a.After = "("+words.Count(len(before), "action")+")", "("+words.Count(len(after), "action")+")"
	if a.list(iampolicy.Compare(before, after)); len(a.Added)+len(a.Removed) == 0 {
		a.Text = "is rewritten, with the same actions"
	}
	return true
}

func (a *AttributeChange) list(added, removed []string) {
	bounded := func(elements []string) []string {
		if len(elements) > mostElements+1 {
			elements = append(elements[:mostElements], fmt.Sprintf("and %d more", len(elements)-mostElements))
		}
		for i, element := range elements {
			if len(element) > 4*longestShown {
				elements[i] = cut(element, 0)
			}
		}
		return elements
	}
	a.Added, a.Removed = bounded(added), bounded(removed)
}

// Describe words differences inside a sentence.
func Describe(change tfplan.Change, diffs []tfplan.Diff) string {
	if len(diffs) == 0 {
		return "no value differs, but Terraform plans an update"
	}
	change.Diffs = diffs
	var parts []string
	for _, diff := range Readable(change) {
		parts = append(parts, explain(change, diff).inSentence())
	}
	return strings.Join(parts, "; ")
}

func (a AttributeChange) inSentence() string {
	if from, to, isTwoValues := strings.Cut(a.Text, " -> "); isTwoValues {
		return string(a.Path) + " from " + from + " to " + to
	}
	var phrases []string
	if a.Text != "" {
		phrases = append(phrases, a.Text)
	}
	if len(a.Removed) > 0 {
		phrases = append(phrases, "loses "+words.List(a.Removed, 3))
	}
	if len(a.Added) > 0 {
		phrases = append(phrases, "gains "+words.List(a.Added, 3))
	}
	return string(a.Path) + " " + strings.Join(phrases, ", and ")
}
