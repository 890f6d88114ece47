package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/iampolicy"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// readRoles has a line for each role whose policies change.
func (r *reader) readRoles() {
	var names []string
	policies := [2]map[string][]cluster.Policy{{}, {}} // before and after
	for side, c := range [2]*cluster.Cluster{r.before, r.after} {
		for _, role := range c.Roles {
			names, policies[side][role.Name] = append(names, role.Name), role.Policies
		}
	}
	for _, name := range words.Union(names) {
		var addresses []addrs.Address
		for _, policy := range slices.Concat(policies[0][name], policies[1][name]) {
			change := r.changes[policy.Address]
			isRoleOnly := change.Address.Type == "aws_iam_role" && !change.Alters("inline_policy") && !change.Alters("managed_policy_arns")
			if !isRoleOnly {
				addresses = append(addresses, policy.Address)
			}
			addresses = append(addresses, policy.DefinedBy)
		}
		if i := slices.IndexFunc(r.before.Roles, func(role *cluster.Role) bool { return role.Name == name }); i >= 0 {
			if role := r.before.Roles[i].Address; r.changes[role].Action == tfplan.Delete {
				r.say(IAM, name, []Detail{note("removed, with its policies")}, append(addresses, role)...)
				continue
			}
		}
		if r.isChanged(addresses...) {
			r.say(IAM, name, []Detail{compareActions(Actions(policies[0][name]), Actions(policies[1][name]))}, addresses...)
		}
	}
}

func compareActions(before, after []string) Detail {
	detail := Detail{Kind: SettingKind, Name: "actions"}
	detail.Added, detail.Removed = words.Compare(before, after)
	detail.Removed = slices.DeleteFunc(detail.Removed, func(action string) bool { return isCovered(action, after) })
	var phrases []string
	if len(detail.Added) > 0 {
		phrases = append(phrases, "gains "+words.List(detail.Added, 3))
	}
	if len(detail.Removed) > 0 {
		phrases = append(phrases, "loses "+words.List(detail.Removed, 3))
	}
	detail.Text = cmp.Or(strings.Join(phrases, "; "), "keeps its actions, on other resources or conditions")
	return detail
}

// isCovered reports whether a role keeps an action by a wildcard. One that is denied starts with a word, and so by none.
func isCovered(action string, actions []string) bool {
	return !strings.Contains(action, " ") && slices.ContainsFunc(actions, func(pattern string) bool {
		return addrs.Pattern(strings.ToLower(pattern)).Matches(strings.ToLower(action))
	})
}

// Actions names those of inline policies, and the managed policies that Terraform does not define.
func Actions(policies []cluster.Policy) []string {
	var actions []string
	for _, policy := range policies {
		grants, isPolicy := iampolicy.Parse(policy.Document.Value)
		switch {
		case policy.IsManaged && policy.DefinedBy.IsZero():
			actions = append(actions, policy.Name)
		case !isPolicy || !policy.Document.IsKnown:
			actions = append(actions, "a policy that cannot be read")
		default:
			for _, grant := range grants {
				actions = append(actions, iampolicy.Grant{Denies: grant.Denies, Action: grant.Action}.String())
			}
		}
	}
	return words.Union(actions)
}
