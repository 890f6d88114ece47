package facts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
)

const policyType = "aws_iam_policy"

// plainImageID leaves out what EC2 resolves at each launch, such as resolve:ssm:PARAMETER.
var plainImageID = regexp.MustCompile(`^ami-[0-9a-z]+$`)

// listingsFor returns the questions about what a cluster's resources use, each as its user's provider block.
func listingsFor(resources []resource) []cloud.Listing {
	ownPolicies := slices.DeleteFunc(slices.Clone(resources), func(r resource) bool {
		return r.address.Type != policyType
	})
	var listings []cloud.Listing
	for _, member := range membersOf(resources) {
		for _, use := range catalog.UsesOf(member.address.Type) {
			for _, name := range use.Names(member.valueAt) {
				if isAsked(use.Source, name, ownPolicies) {
					scope := cloud.Scope{Name: name}
					listings = append(listings, cloud.Listing{Provider: member.provider, Source: use.Source, Scope: scope})
				}
			}
		}
	}
	slices.SortFunc(listings, cloud.Listing.Compare)
	return slices.Compact(listings)
}

func isAsked(source, name string, ownPolicies []resource) bool {
	switch source {
	case catalog.MachineImages:
		return plainImageID.MatchString(name)
	case catalog.InstanceTypes:
		return true
	case catalog.EncryptionKeys:
		// To describe one of AWS's own aliases creates its key, if there is none yet. Nobody can disable such a key.
		return !strings.Contains(name, "alias/aws/")
	case catalog.ManagedPolicies:
		return !slices.ContainsFunc(ownPolicies, func(policy resource) bool { return isPolicyAt(policy, name) })
	default: // another resource
		return false
	}
}

// isPolicyAt also knows a policy that has yet to be created, by the ARN that it will get.
func isPolicyAt(policy resource, arn string) bool {
	if known := policy.text("arn"); known != "" {
		return known == arn
	}
	ending := ":policy" + cmp.Or(policy.text("path"), "/") + policy.text("name")
	return strings.HasSuffix(arn, ending) && !strings.HasSuffix(arn, ":aws"+ending)
}
