package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/iampolicy"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// mostNamed is how many things of a kind a line names before it counts them.
const mostNamed = 6

const isReplaced = "is replaced"

func verbOf(change tfplan.Change) string {
	replacesAtApply := func(diff tfplan.Diff) bool { return catalog.ReplacesAtApply(change, diff) }
	switch {
	case change.Action == tfplan.Replace || slices.ContainsFunc(change.Diffs, replacesAtApply):
		return isReplaced
	case change.Action == tfplan.Create:
		return "is new"
	case change.Action == tfplan.Delete:
		return "goes"
	case change.Action == tfplan.Forget:
		return "is no longer managed"
	default:
		return "changes"
	}
}

// shortName is kOps's name for something, without the cluster's.
func shortName(change tfplan.Change) string {
	tags := change.After.Tags()
	maps.Copy(tags, change.Before.Tags())
	if name := tags[attrs.NameTag]; name != "" && name != tags[attrs.ClusterTag] {
		return strings.TrimSuffix(name, "."+tags[attrs.ClusterTag])
	}
	return change.Address.Name
}

func isTagDiff(diff tfplan.Diff) bool { return catalog.IsTag(diff.Path) }

// isCosmetic reports whether an update changes nothing but tags, and what nobody asked for.
func isCosmetic(change tfplan.Change) bool {
	return change.Action == tfplan.Update && len(change.Diffs) > 0 && len(catalog.Describe(change)) == 0 && len(catalog.Judge(change)) == 0
}

func (r *reader) readCosmetic() {
	tagged := r.take(func(change tfplan.Change) bool {
		return isCosmetic(change) && slices.ContainsFunc(change.Diffs, isTagDiff)
	})
	if len(tagged) > 0 {
		r.say(TagsOnly, "", []string{words.Count(len(tagged), "resource") + keysOf(tagged)}, tagged)
	}
	if harmless := r.take(isCosmetic); len(harmless) > 0 {
		r.say(Harmless, "", []string{words.Count(len(harmless), "resource") + ", where only kOps's two targets differ"}, harmless)
	}
}

// keysOf names the tags that change.
func keysOf(changes []tfplan.Change) string {
	keys := map[string]bool{}
	for _, change := range changes {
		for _, diff := range change.Diffs {
			if key, isOneTag := diff.Path.TagKey(); isOneTag {
				keys[key] = true
			}
		}
	}
	if len(keys) == 0 {
		return ""
	}
	return ": " + words.List(slices.Sorted(maps.Keys(keys)), 3)
}

func (r *reader) readRoles() {
	roles, policies := r.takeBy(func(change tfplan.Change) string {
		if change.Address.Type != catalog.RolePolicyType && change.Address.Type != "aws_iam_role_policy_attachment" {
			return ""
		}
		return cmp.Or(change.Either("role"), "a new role")
	})
	for _, role := range roles {
		r.say(IAM, role, phrasesOfPolicies(policies[role]), policies[role])
	}
}

func phrasesOfPolicies(policies []tfplan.Change) []string {
	var before, after []string
	for _, policy := range policies {
		before, after = append(before, grantedBy(policy.Before)...), append(after, grantedBy(policy.Outcome())...)
	}
	slices.Sort(before)
	slices.Sort(after)
	var phrases []string
	gained, lost := words.Compare(before, after)
	if len(gained) > 0 {
		phrases = append(phrases, "gains "+words.List(gained, 3))
	}
	if len(lost) > 0 {
		phrases = append(phrases, "loses "+words.List(lost, 3))
	}
	if len(phrases) == 0 {
		return []string{"keeps its actions, on other resources or conditions"}
	}
	return phrases
}

// grantedBy names the actions of an inline policy, or the policy that an attachment is of.
func grantedBy(policy attrs.Attributes) []string {
	if arn := policy.Text("policy_arn"); arn != "" {
		return []string{words.NameInARN(arn)}
	}
	grants, isReadable := catalog.Grants(policy)
	if !isReadable {
		return []string{"a policy that the plan does not show"}
	}
	var actions []string
	for _, grant := range grants {
		actions = append(actions, iampolicy.Grant{Denies: grant.Denies, Action: grant.Action}.String())
	}
	return actions
}

// readOthers has a line for each type that is left.
func (r *reader) readOthers(invocations []tfplan.Invocation) {
	types, changes := r.takeBy(func(change tfplan.Change) string { return change.Address.Type })
	for _, resourceType := range types {
		var phrases []string
		for _, change := range changes[resourceType] {
			phrase := shortName(change) + " " + verbOf(change)
			if meaning := catalog.Describe(change); change.Action == tfplan.Update && len(meaning) > 0 {
				phrase = shortName(change) + ": " + words.List(meaning, 3)
			}
			phrases = append(phrases, phrase)
		}
		if len(phrases) > 3 {
			phrases = append(phrases[:2], fmt.Sprintf("and %d more", len(phrases)-2))
		}
		r.say(Other, resourceType, phrases, changes[resourceType])
	}
	for _, invocation := range invocations {
		r.say(Other, invocation.Address.String(), []string{"is invoked"}, []tfplan.Change{{Address: invocation.Address}})
	}
}
