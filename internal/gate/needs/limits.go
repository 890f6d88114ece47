package needs

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// The apply can finish: it asks for nothing that AWS always refuses. One that stops half-way leaves some of the
// cluster's files new and others old.
var limits = &Need{
	ID:   "apply",
	Name: "the apply can finish",
	Links: func(_, c *cluster.Cluster) []Link {
		var links []Link
		for _, role := range c.Roles {
			links = append(links, fitsInItsRole(role).about(role.Name).named("size of policies"))
		}
		for _, g := range c.Groups {
			if scaling := g.Scaling; scaling != nil {
				isInOrder := !scaling.Min.IsKnown || !scaling.Max.IsKnown || scaling.Min.Value <= scaling.Max.Value
				links = append(links,
					require(isInOrder, "a group whose minimum is above its maximum", scaling.Address).about(g.Name).named("sizes"),
					require(len(scaling.Tags.Value) <= mostTags, "a group with more than 50 tags", scaling.Address).about(g.Name).named("tags"))
			}
		}
		return links
	},
	explain: func(_ []string, link Link, m mood) string {
		return fmt.Sprintf("The cluster %s %s. AWS refuses that, so the apply stops half-way.", m.have(1), link.Why)
	},
}

// Limits that no quota raises.
const (
	mostTags = 50
	// mostInlinePolicy is for all of a role's together, without white space. kOps checks each alone.
	mostInlinePolicy = 10_240
)

func fitsInItsRole(role *cluster.Role) Link {
	size := 0
	var policies []addrs.Address
	for _, policy := range role.Policies {
		if !policy.IsManaged {
			size += utf8.RuneCountInString(strings.Join(strings.Fields(policy.Document.Value), ""))
			policies = append(policies, policy.Address)
		}
	}
	why := fmt.Sprintf("%d characters in the inline policies of role %s, where %d are the most", size, role.Name, mostInlinePolicy)
	return require(size <= mostInlinePolicy, why, policies...).
		advising(diag.Advise("Move statements into a managed policy, and name that in externalPolicies of the cluster spec."))
}
