package catalog

import (
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// RolePolicyType is the resource type of a role's inline policy.
const RolePolicyType = "aws_iam_role_policy"

var iam = []*Kind{
	{
		Type: "aws_iam_role", Identity: "name", ImportID: "NAME",
		Replacing: "name name_prefix path",
		KeptUnset: "inline_policy managed_policy_arns",
		NamedBy:   "name",
		Find:      findByName("name"),
		Files:     []addrs.Path{"assume_role_policy"},
		SetBlocks: []addrs.Path{"inline_policy"},
		Policies:  []addrs.Path{"assume_role_policy"},
		Phrases:   map[addrs.Path]Phrase{"assume_role_policy": says("who may assume it changes")},
		Shown: strings.Fields(`path permissions_boundary max_session_duration managed_policy_arns
			force_detach_policies`),
		Lists: of("iam", "GetRole"),
		Reads: of("iam", "ListRolePolicies", "GetRolePolicy", "ListAttachedRolePolicies"),
	},
	{
		Type: RolePolicyType, Identity: "its role and name", ImportID: "ROLE:NAME",
		Replacing:    "name name_prefix role",
		Find:         findInParent("role", "name"),
		ID:           joined(":", "role", "name"),
		Files:        []addrs.Path{"policy"},
		Policies:     []addrs.Path{"policy"},
		ListedInside: "aws_iam_role",
		Leftover:     undeclaredPolicy,
		Shown:        strings.Fields("role"),
		Lists:        of("iam", "ListRolePolicies"),
		Reads:        of("iam", "GetRolePolicy"),
	},
	{
		Type: "aws_iam_role_policy_attachment", Identity: "its role and policy", ImportID: "ROLE/POLICY_ARN",
		Replacing: "role policy_arn",
		Find:      findInParent("role", "policy_arn"),
		ID:        joined("/", "role", "policy_arn"),
		Shown:     strings.Fields("role policy_arn"),
		Lists:     of("iam", "ListAttachedRolePolicies"),
	},
	{
		Type: "aws_iam_instance_profile", Identity: "name", ImportID: "NAME",
		Replacing: "name name_prefix path",
		NamedBy:   "name",
		Find:      findByName("name"),
		Shown:     strings.Fields("role path"),
		Lists:     of("iam", "GetInstanceProfile"),
	},
	{
		Type: "aws_iam_openid_connect_provider", Identity: "URL", ImportID: "ARN",
		Replacing: "url",
		KeptUnset: "thumbprint_list",
		Find: func(s Subject) []Search {
			return []Search{{Scope: cloud.Scope{Name: strings.TrimPrefix(s.Text("url"), "https://")}}}
		},
		Shown: strings.Fields("url client_id_list thumbprint_list"),
		Lists: of("iam", "ListOpenIDConnectProviders"),
		Reads: of("iam", "GetOpenIDConnectProvider"),
	},
}

func undeclaredPolicy(policy, _ cloud.Object) (reason string, warning *diag.Finding) {
	role, name := policy.Attributes.Text("role"), policy.Attributes.Text("name")
	return "an inline policy of one of kOps's roles that the configuration does not declare",
		diag.Warnf(diag.CodeUnmanaged, "Role %s has the inline policy %s, which Terraform does not know.", role, name).
			Fixf("Move what it grants into additionalPolicies in the cluster spec, and delete it:").
			Run(shell.Other("aws", "iam delete-role-policy").DataFlag("--role-name", role).DataFlag("--policy-name", name))
}
