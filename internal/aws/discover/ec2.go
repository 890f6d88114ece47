package discover

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// filterValues is the most that EC2 takes in one call.
const filterValues = 200

// describer is one EC2 Describe call. Most leave MaxResults out: with it, EC2 may page through the whole account to filter it.
type describer func(*clients, context.Context, []types.Filter) ([]cloud.Object, error)

var wildcards = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`)

func filter(name string, values ...string) []types.Filter {
	return []types.Filter{{Name: &name, Values: mapped(values, wildcards.Replace)}}
}

// inCluster lists what has a cluster's KubernetesCluster tag.
func inCluster(describe describer) lister {
	return each(func(c *clients, ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
		objects, err := describe(c, ctx, filter("tag:"+attrs.ClusterTag, scope.Parent))
		return ofCluster(objects, scope.Parent), err
	})
}

// inOrOwnedByCluster adds what only has the newer tag, kubernetes.io/cluster/NAME.
func inOrOwnedByCluster(describe describer) lister {
	return each(func(c *clients, ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
		tagged, err := describe(c, ctx, filter("tag:"+attrs.ClusterTag, scope.Parent))
		if err != nil {
			return nil, err
		}
		owned, err := describe(c, ctx, filter("tag:"+attrs.OwnerTag(scope.Parent), "owned"))
		owned = slices.DeleteFunc(owned, func(o cloud.Object) bool { return o.Tags[attrs.ClusterTag] == scope.Parent })
		return ofCluster(append(tagged, owned...), scope.Parent), err
	})
}

func ofCluster(objects []cloud.Object, cluster string) []cloud.Object {
	return slices.DeleteFunc(objects, func(o cloud.Object) bool { return !o.Tags.InCluster(cluster) })
}

// filteredBy lists many scopes in one call. Unlike a list of IDs, a filter does not fail on one that is missing.
func filteredBy(name string, value func(cloud.Scope) string, describe describer) lister {
	return lister{batch: filterValues, list: func(c *clients, ctx context.Context, scopes []cloud.Scope) ([]cloud.Object, error) {
		return describe(c, ctx, filter(name, mapped(scopes, value)...))
	}}
}

func ec2Object(id *string, tags []types.Tag, attributes texts) cloud.Object {
	return cloud.Object{
		ID: text(id), Scope: cloud.Scope{Name: text(id)}, Attributes: attrs.OfStrings(attributes),
		Tags: tagsOf(tags, func(t types.Tag) (*string, *string) { return t.Key, t.Value }),
	}
}

func in(parent *string) cloud.Scope { return cloud.Scope{Parent: text(parent)} }
