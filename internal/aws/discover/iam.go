package discover

import (
	"context"
	"math"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
)

const noSuchEntity = "NoSuchEntity"

var iamListers = map[string]lister{
	"aws_iam_role":                    global(each((*clients).role)),
	"aws_iam_role_policy":             global(each((*clients).inlinePolicies)),
	"aws_iam_role_policy_attachment":  global(each((*clients).attachedPolicies)),
	"aws_iam_instance_profile":        global(each((*clients).instanceProfile)),
	"aws_iam_openid_connect_provider": global(lister{batch: math.MaxInt32, list: (*clients).identityProviders}),
	catalog.ManagedPolicies:           global(each((*clients).managedPolicy)),
}

func iamObject(name, arn *string, tags []types.Tag) []cloud.Object {
	object := named(name, texts{"arn": text(arn)})
	object.Tags = tagsOf(tags, func(t types.Tag) (*string, *string) { return t.Key, t.Value })
	return []cloud.Object{object}
}

func (c *clients) role(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	answer, err := c.iam.GetRole(ctx, &iam.GetRoleInput{RoleName: &scope.Name})
	if err != nil || answer.Role == nil {
		return nil, unless(err, noSuchEntity)
	}
	return iamObject(answer.Role.RoleName, answer.Role.Arn, answer.Role.Tags), nil
}

func (c *clients) instanceProfile(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	answer, err := c.iam.GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{InstanceProfileName: &scope.Name})
	if err != nil || answer.InstanceProfile == nil {
		return nil, unless(err, noSuchEntity)
	}
	return iamObject(answer.InstanceProfile.InstanceProfileName, answer.InstanceProfile.Arn, answer.InstanceProfile.Tags), nil
}

func (c *clients) inlinePolicies(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	names, err := collect(ctx, iam.NewListRolePoliciesPaginator(c.iam, &iam.ListRolePoliciesInput{RoleName: &scope.Parent}),
		func(page *iam.ListRolePoliciesOutput) []string { return page.PolicyNames })
	return mapped(names, func(name string) cloud.Object {
		return described(scope, texts{"role": scope.Parent, "name": name})
	}), unless(err, noSuchEntity)
}

func (c *clients) attachedPolicies(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	policies, err := collect(ctx, iam.NewListAttachedRolePoliciesPaginator(c.iam, &iam.ListAttachedRolePoliciesInput{RoleName: &scope.Parent}),
		func(page *iam.ListAttachedRolePoliciesOutput) []types.AttachedPolicy { return page.AttachedPolicies })
	return mapped(policies, func(p types.AttachedPolicy) cloud.Object {
		return described(scope, texts{"role": scope.Parent, "policy_arn": text(p.PolicyArn)})
	}), unless(err, noSuchEntity)
}

// managedPolicy reads the document of the default version, which is the one in force.
func (c *clients) managedPolicy(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	found, err := c.iam.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: &scope.Name})
	if err != nil || found.Policy == nil {
		return nil, unless(err, noSuchEntity)
	}
	input := &iam.GetPolicyVersionInput{PolicyArn: &scope.Name, VersionId: found.Policy.DefaultVersionId}
	version, err := c.iam.GetPolicyVersion(ctx, input)
	if err != nil || version.PolicyVersion == nil {
		return nil, err
	}
	document, err := url.PathUnescape(text(version.PolicyVersion.Document)) // by RFC 3986, where a + is no space
	return []cloud.Object{named(&scope.Name, texts{"policy": document})}, err
}

// identityProviders needs no call for each: an ARN ends in the provider's URL.
func (c *clients) identityProviders(ctx context.Context, _ []cloud.Scope) ([]cloud.Object, error) {
	answer, err := c.iam.ListOpenIDConnectProviders(ctx, nil)
	if err != nil {
		return nil, err
	}
	return mapped(answer.OpenIDConnectProviderList, func(p types.OpenIDConnectProviderListEntry) cloud.Object {
		object := byARN(p.Arn, texts{})
		_, object.Scope.Name, _ = strings.Cut(object.ID, ":oidc-provider/")
		return object
	}), nil
}
