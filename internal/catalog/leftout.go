package catalog

import (
	"cmp"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

// ServiceOf returns the namespace and name of the Service that Kubernetes made an object for, if it did.
func ServiceOf(object model.Object) string {
	return cmp.Or(object.Tags[model.ServiceTag], object.Tags["service.k8s.aws/stack"])
}

// WhyLeftOut says who made an object that has the cluster's tags and no address.
func WhyLeftOut(resourceType string, object model.Object) string {
	hasTag := func(prefix string) bool {
		for key := range object.Tags {
			if strings.HasPrefix(key, prefix) {
				return true
			}
		}
		return false
	}
	isVolume := resourceType == model.VolumeType
	switch {
	case model.IsEtcdVolume(resourceType, object.Tags):
		return "an etcd volume that no address is bound to"
	case ServiceOf(object) != "":
		return "made by Kubernetes for Service " + ServiceOf(object)
	case strings.HasPrefix(object.Attributes["name"], "k8s-elb-"), strings.HasPrefix(object.Attributes["description"], "kubernetes.io/rule/nlb/"):
		return "made by Kubernetes for a Service's load balancer"
	case hasTag("elbv2.k8s.aws/"):
		return "made by the AWS Load Balancer Controller"
	case isVolume && (hasTag("ebs.csi.aws.com/") || hasTag("kubernetes.io/created-for/") || hasTag("CSIVolumeName")):
		return "made by Kubernetes for a PersistentVolume (CSI)"
	case isVolume && (hasTag("kops.k8s.io/instancegroup") || hasTag("karpenter.")):
		return "a disk of an instance, which its launch template makes"
	default:
		return "not in the configuration, so Terraform leaves it alone"
	}
}
