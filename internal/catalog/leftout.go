package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/attrs"
	"github.com/kops-adopt/kops-adopt/internal/cloud"
)

// ServiceOf returns the namespace and name of the Service that Kubernetes made an object for, if it did.
func ServiceOf(object cloud.Object) string {
	return cmp.Or(object.Tags[attrs.ServiceTag], object.Tags["service.k8s.aws/stack"])
}

// WhyLeftOut says who made an object that has the cluster's tags and no address.
func (k *Kind) WhyLeftOut(object cloud.Object) string {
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
		return "not in the configuration, so Terraform leaves it alone"
	}
}

func hasTagUnder(object cloud.Object, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return len(object.Tags.KeysUnder(prefix)) > 0 })
}

// forServiceBalancer recognises what Kubernetes adds for a load balancer by how one attribute starts.
func forServiceBalancer(attribute, prefix string) func(cloud.Object) string {
	return func(object cloud.Object) string {
		if strings.HasPrefix(object.Attributes.Text(attribute), prefix) {
			return "made by Kubernetes for a Service's load balancer"
		}
		return ""
	}
}
