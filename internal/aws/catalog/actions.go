package catalog

import (
	"slices"
	"strings"
)

// ListActions returns the IAM actions that kops-adopt itself may call, sorted.
func ListActions() []string {
	actions := append(factActions(), "sts:GetCallerIdentity")
	for _, kind := range Kinds {
		actions = append(actions, kind.Lists...)
	}
	slices.Sort(actions)
	return slices.Compact(actions)
}

// factActions returns those of ListActions that read what a cluster uses.
func factActions() []string {
	return slices.Concat(
		of("ec2", "DescribeImages", "DescribeInstanceTypeOfferings", "DescribeInstanceTypes"),
		of("ec2", "DescribeInstances", "DescribeLaunchTemplateVersions"),
		of("autoscaling", "DescribeWarmPool"),
		of("iam", "GetPolicy", "GetPolicyVersion"),
		of("kms", "DescribeKey"),
	)
}

// ReadActions returns the IAM actions of the provider that ListActions lacks, sorted.
func ReadActions() []string {
	var actions []string
	for _, kind := range Kinds {
		actions = append(actions, kind.Reads...)
	}
	slices.Sort(actions)
	own := ListActions()
	return slices.DeleteFunc(slices.Compact(actions), func(action string) bool { return slices.Contains(own, action) })
}

// ReadsObject reports whether an IAM action is granted by the key of an S3 object.
func ReadsObject(action string) bool { return strings.HasPrefix(action, "s3:GetObject") }

// ObjectActions returns those of ListActions and ReadActions that read an S3 object.
func ObjectActions() []string {
	all := slices.Concat(ListActions(), ReadActions())
	return slices.DeleteFunc(all, func(action string) bool { return !ReadsObject(action) })
}

// of prefixes IAM actions with their service.
func of(service string, actions ...string) []string {
	for i, action := range actions {
		actions[i] = service + ":" + action
	}
	return actions
}
