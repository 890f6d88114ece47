package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/iampolicy"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

const (
	roleType       = "aws_iam_role"
	profileType    = "aws_iam_instance_profile"
	attachmentType = "aws_iam_role_policy_attachment"
	policyType     = "aws_iam_policy"
)

func (s *side) readRoles() {
	inline, attached := s.family("role", roleType, catalog.RolePolicyType), s.family("role", roleType, attachmentType)
	s.roles = makeAll(s.of(roleType), func(r *resource) *cluster.Role {
		name := func(policy cluster.Policy) string { return policy.Name }
		own := container[cluster.Policy]{r, "inline_policy", each("inline_policy", inlinePolicy), each("", inlinePolicy), name}
		managed := container[cluster.Policy]{r, "managed_policy_arns", s.managedAt("managed_policy_arns"), s.managedAt("policy_arn"), name}

		role := &cluster.Role{Part: r.part(), Trust: r.value("assume_role_policy")}
		role.Name = cmp.Or(r.text("name"), role.Name)
		role.Policies = slices.Concat(
			own.entries(s, inline.now[r], inline.before[r]).Value,
			managed.entries(s, attached.now[r], attached.before[r]).Value,
		)
		for _, boundary := range s.managedAt("permissions_boundary")(r) {
			role.Boundary = &boundary
		}
		return role
	})
	s.profiles = makeAll(s.of(profileType), func(r *resource) *cluster.Profile {
		return &cluster.Profile{Part: r.part(), Role: refTo(s.target(r, "role", roleType), s.roles)}
	})
}

func inlinePolicy(r *resource) cluster.Policy {
	return cluster.Policy{Part: cluster.Part{Address: r.Address, Name: r.text("name")}, Document: r.value("policy")}
}

// managedAt reads the managed policies that a resource names at a path.
func (s *side) managedAt(path string) func(*resource) []cluster.Policy {
	return func(r *resource) []cluster.Policy {
		targets := s.targets(r, path, policyType)
		if r.Get(path).Type() == cty.DynamicPseudoType && len(targets) == 2 {
			targets = targets[:1] // one value, which the configuration resolves
		}
		var policies []cluster.Policy
		for _, t := range targets {
			policy := cluster.Policy{Part: cluster.Part{Address: r.Address, Name: "a policy that is known after apply"}, IsManaged: true}
			switch t.state {
			case cluster.Foreign:
				policy.Name, policy.ARN = words.NameInARN(t.text), t.text
				policy.Document.Value, policy.Document.IsKnown = s.facts.Policies[t.text]
				if strings.HasSuffix(t.text, ":iam::aws:policy/AWSDenyAll") {
					policy.Document = cluster.Known(iampolicy.DenyAll)
				}
			case cluster.Found, cluster.Gone:
				policy.Name = "policy/" + cmp.Or(t.resource.text("name"), t.resource.Address.Name)
				policy.DefinedBy, policy.Document = t.resource.Address, t.resource.value("policy")
			}
			policies = append(policies, policy)
		}
		return policies
	}
}
