package catalog

import (
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/addrs"
	"github.com/kops-adopt/kops-adopt/internal/cloud"
)

var iam = []*Kind{
	{
		Type: "aws_iam_role", Identity: "name", ImportID: "NAME",
		Find:      findByName("name"),
		Files:     []addrs.Path{"assume_role_policy"},
		SetBlocks: []addrs.Path{"inline_policy"},
		Shown: strings.Fields(`path permissions_boundary max_session_duration managed_policy_arns
			force_detach_policies`),
		Lists: of("iam", "GetRole"),
		Reads: of("iam", "ListRolePolicies", "GetRolePolicy", "ListAttachedRolePolicies"),
	},
	{
		Type: "aws_iam_role_policy", Identity: "its role and name", ImportID: "ROLE:NAME",
		Find:  findInParent("role", "name"),
		ID:    joined(":", "role", "name"),
		Files: []addrs.Path{"policy"},
		Shown: strings.Fields("role"),
		Lists: of("iam", "ListRolePolicies"),
		Reads: of("iam", "GetRolePolicy"),
	},
	{
		Type: "aws_iam_role_policy_attachment", Identity: "its role and policy", ImportID: "ROLE/POLICY_ARN",
		Find:  findInParent("role", "policy_arn"),
		ID:    joined("/", "role", "policy_arn"),
		Shown: strings.Fields("role policy_arn"),
		Lists: of("iam", "ListAttachedRolePolicies"),
	},
	{
		Type: "aws_iam_instance_profile", Identity: "name", ImportID: "NAME",
		Find:  findByName("name"),
		Shown: strings.Fields("role path"),
		Lists: of("iam", "GetInstanceProfile"),
	},
	{
		Type: "aws_iam_openid_connect_provider", Identity: "URL", ImportID: "ARN",
		Find: func(s Subject) []Search {
			return []Search{{Scope: cloud.Scope{Name: strings.TrimPrefix(s.Text("url"), "https://")}}}
		},
		Shown: strings.Fields("url client_id_list thumbprint_list"),
		Lists: of("iam", "ListOpenIDConnectProviders"),
		Reads: of("iam", "GetOpenIDConnectProvider"),
	},
}
