package needs

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/iampolicy"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// mayCall returns two links: that a group's role is allowed a call, and that nothing denies it. They are apart since
// a managed policy that was not read leaves the second open, and says nothing against the first.
func mayCall(g *cluster.Group, request iampolicy.Request) []Link {
	key := request.Action + " " + request.Resource
	hasRole := roleLink(g)
	role := g.IAMRole().To
	if role == nil {
		return []Link{hasRole.named("allowed " + key), hasRole.named("not denied " + key)}
	}

	allowed := broken("a role that may not call " + request.Action)
	undenied := holds()
	for _, policy := range role.Policies {
		allows, denies := evaluate(policy, request)
		allowed, undenied = best(allowed, allows), worst(undenied, denies)
	}
	if role.Boundary != nil {
		allows, denies := evaluate(*role.Boundary, request)
		allows.IsAWS = denies.IsAWS
		undenied = worst(undenied, denies, allows)
	}
	return []Link{allowed.on(hasRole.RestsOn...).named("allowed " + key), undenied.on(hasRole.RestsOn...).named("not denied " + key)}
}

// evaluate says what one policy does for each of the two links. A policy that has no say in one is not rested on.
func evaluate(policy cluster.Policy, request iampolicy.Request) (allowed, undenied Link) {
	restsOn := []addrs.Address{policy.DefinedBy, policy.Address}
	switch {
	case policy.Document.IsKnown:
	case policy.IsManaged && policy.DefinedBy.IsZero():
		return unknown(diag.NoAWS+" for a role's managed policies", restsOn...), unasked("a role's managed policies", restsOn...)
	default:
		unread := unknown("a role's policy cannot be read", restsOn...)
		return unread, unread
	}

	allows, denies := iampolicy.Evaluate(policy.Document.Value, request)
	doubt := unknown("a role's policy has conditions or resources that are not evaluated, for "+request.Action, restsOn...)
	allowed = map[iampolicy.Answer]Link{
		iampolicy.Yes:   provenBy(restsOn...),
		iampolicy.Maybe: doubt,
		iampolicy.No:    broken("a role that may not call " + request.Action),
	}[allows]
	undenied = map[iampolicy.Answer]Link{
		iampolicy.Yes:   broken("a role that is denied "+request.Action, restsOn...),
		iampolicy.Maybe: doubt,
		iampolicy.No:    holds(),
	}[denies]
	return allowed, undenied
}

// roleLink leads from a group through its template and its profile to a role.
func roleLink(g *cluster.Group) Link {
	template := g.Template.To
	if template == nil {
		return unknown("the launch template is not known", g.Template.Address)
	}
	hasProfile := exists(template.Profile, "instance profile", template.Address)
	if template.Profile.To == nil {
		return hasProfile
	}
	return exists(template.Profile.To.Role, "role in the instance profile", template.Profile.Address).on(template.Address)
}

func trustsEC2(role *cluster.Role) Link {
	if !role.Trust.IsKnown {
		return unknown("a role's trust policy cannot be read", role.Address)
	}
	allows, denies := iampolicy.No, iampolicy.No
	for _, service := range []string{"ec2.amazonaws.com", "ec2.amazonaws.com.cn"} {
		a, d := iampolicy.Evaluate(role.Trust.Value, iampolicy.Request{Action: "sts:AssumeRole", Service: service})
		allows, denies = max(allows, a), max(denies, d)
	}
	switch {
	case allows == iampolicy.No || denies == iampolicy.Yes:
		return broken("a role that EC2 may not assume", role.Address)
	case allows == iampolicy.Maybe || denies == iampolicy.Maybe:
		return unknown("a role's trust policy has conditions that are not evaluated", role.Address)
	default:
		return holds(role.Address)
	}
}

// keepsItsPermissions finds a denial that takes away what a role is allowed. kOps writes none, and allows a role
// only what its programs call. So a whole service is missed for certain, and of anything less it is not known.
func keepsItsPermissions(role *cluster.Role) Link {
	allowed := grantsByKops(role)
	link := holds()
	for _, policy := range role.Policies {
		grants, _ := iampolicy.Parse(policy.Document.Value)
		for _, grant := range list.Where(grants, func(grant iampolicy.Grant) bool { return grant.Denies }) {
			if slices.ContainsFunc(allowed, grant.ShutsOut) {
				link = worst(link, broken("a role that is denied "+grant.Action+", which kOps allows it a part of", policy.DefinedBy, policy.Address))
			} else if slices.ContainsFunc(allowed, grant.Overlaps) {
				link = worst(link, unknown("a role is denied something that kOps allows it", policy.DefinedBy, policy.Address))
			}
		}
	}
	return link
}

func grantsByKops(role *cluster.Role) []iampolicy.Grant {
	policy, _ := role.OwnPolicy()
	grants, _ := iampolicy.Parse(policy.Document.Value)
	return slices.DeleteFunc(grants, func(grant iampolicy.Grant) bool { return grant.Denies })
}

// keepsItsPolicy is the link that kOps's policy still allows something. Which calls a node needs differs by version.
func keepsItsPolicy(role *cluster.Role) Link {
	policy, isThere := role.OwnPolicy()
	if isThere && !policy.Document.IsKnown {
		return unknown("a role's policy cannot be read", policy.Address)
	}
	link := require(len(grantsByKops(role)) > 0, "a role without the permissions that kOps gives it", policy.Address, role.Address)
	return link.witnessedBy(policy.Address)
}
