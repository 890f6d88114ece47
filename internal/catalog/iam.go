package catalog

import (
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

var iam = []*Kind{
	{
		Type: "aws_iam_role", Identity: "name", ImportID: "NAME",
		Find:  findByName("name"),
		Lists: of("iam", "GetRole"),
		Reads: of("iam", "ListRolePolicies", "GetRolePolicy", "ListAttachedRolePolicies"),
	},
	{
		Type: "aws_iam_role_policy", Identity: "its role and name", ImportID: "ROLE:NAME",
		Find:  findInParent("role", "name"),
		Lists: of("iam", "ListRolePolicies"),
		Reads: of("iam", "GetRolePolicy"),
	},
	{
		Type: "aws_iam_role_policy_attachment", Identity: "its role and policy", ImportID: "ROLE/POLICY_ARN",
		Find:    findInParent("role", "policy_arn"),
		StateID: joined("/", "role", "policy_arn"),
		Lists:   of("iam", "ListAttachedRolePolicies"),
	},
	{
		Type: "aws_iam_instance_profile", Identity: "name", ImportID: "NAME",
		Find:  findByName("name"),
		Lists: of("iam", "GetInstanceProfile"),
	},
	{
		Type: "aws_iam_openid_connect_provider", Identity: "URL", ImportID: "ARN",
		Find: func(s Subject) []Search {
			return []Search{{Scope: model.Scope{Name: strings.TrimPrefix(s.Text("url"), "https://")}}}
		},
		Lists: of("iam", "ListOpenIDConnectProviders"),
		Reads: of("iam", "GetOpenIDConnectProvider"),
	},
}
