package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// ServiceOf returns the namespace and name of the Service that Kubernetes made an object for, if it did.
func ServiceOf(object cloud.Object) string {
	return cmp.Or(object.Tags[attrs.ServiceTag], object.Tags["service.k8s.aws/stack"])
}

// pruneAdvice is for what kOps only deletes on request. That takes --yes, which must not follow an adoption.
const pruneAdvice = "before you adopt, `kops update cluster --prune --yes` deletes it"

// EarlierRevision is why an object is left out that kOps has made anew.
const EarlierRevision = "an earlier revision that kOps has replaced, and that may still serve traffic; " + pruneAdvice

// WhoMade says who other than kOps made an object that has the cluster's tags. It is empty if nothing tells.
func (k *Kind) WhoMade(object cloud.Object) string {
	byOwnMarks := ""
	if k.MadeBy != nil {
		byOwnMarks = k.MadeBy(object)
	}
	switch {
	case ServiceOf(object) != "":
		return "made by Kubernetes for Service " + ServiceOf(object)
	case byOwnMarks != "":
		return byOwnMarks
	case hasTagUnder(object, "elbv2.k8s.aws/"):
		return "made by the AWS Load Balancer Controller"
	default:
		return ""
	}
}

func hasTagUnder(object cloud.Object, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return len(object.Tags.KeysUnder(prefix)) > 0 })
}

// forServiceBalancer recognises what Kubernetes adds for a load balancer by how one attribute starts.
func forServiceBalancer(attribute string, prefixes ...string) func(cloud.Object) string {
	return func(object cloud.Object) string {
		startsIt := func(prefix string) bool { return strings.HasPrefix(object.Attributes.Text(attribute), prefix) }
		if slices.ContainsFunc(prefixes, startsIt) {
			return "made by Kubernetes for a Service's load balancer"
		}
		return ""
	}
}
