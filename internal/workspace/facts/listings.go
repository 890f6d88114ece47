package facts

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/gate/model"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// plainImageID leaves out what EC2 resolves at each launch, such as resolve:ssm:PARAMETER.
var plainImageID = regexp.MustCompile(`^ami-[0-9a-z]+$`)

// listingsFor returns the questions about what a plan's clusters use, before and after.
func listingsFor(w workspace.Workspace, plan *tfplan.Plan) []cloud.Listing {
	var listings []cloud.Listing
	built := model.Of(plan, cloud.Facts{})
	for _, pair := range built.Clusters {
		ask := func(source, name string, user addrs.Address) {
			if name != "" {
				listings = append(listings, cloud.Listing{Provider: providerOf(w, user, pair.After.Name), Source: source, Scope: cloud.Scope{Name: name}})
			}
		}
		for _, c := range []*cluster.Cluster{pair.Before, pair.After} {
			askForMachines(c, ask)
			askForKeys(c, ask)
			askForPolicies(c, ask)
		}
	}
	slices.SortFunc(listings, cloud.Listing.Compare)
	return slices.Compact(listings)
}

// question asks a source for something that a resource names.
type question func(source, name string, user addrs.Address)

func askForMachines(c *cluster.Cluster, ask question) {
	for _, g := range c.Groups {
		if template := g.Template.To; template != nil && plainImageID.MatchString(template.Image.ID) {
			ask(catalog.MachineImages, template.Image.ID, template.Address)
		}
		for _, name := range g.TypeNames() {
			ask(catalog.InstanceTypes, name, g.Template.Address)
		}
	}
}

func askForKeys(c *cluster.Cluster, ask question) {
	for _, e := range c.Etcd {
		for _, member := range e.Members {
			volume := member.Volume
			// To describe one of AWS's own aliases creates its key, if there is none yet. Nobody can disable such a key.
			if volume != nil && volume.Key != nil && volume.Key.Address.IsZero() && !strings.Contains(volume.Key.ARN, "alias/aws/") {
				ask(catalog.EncryptionKeys, volume.Key.ARN, volume.Address)
			}
		}
	}
}

func askForPolicies(c *cluster.Cluster, ask question) {
	for _, g := range c.Groups {
		role := g.IAMRole().To
		if role == nil {
			continue
		}
		for _, policy := range role.Policies {
			ask(catalog.ManagedPolicies, policy.ARN, policy.Address)
		}
		if role.Boundary != nil {
			ask(catalog.ManagedPolicies, role.Boundary.ARN, role.Address)
		}
	}
}

// providerOf returns the provider block of a resource. One that is not declared takes its cluster's, or else the first.
func providerOf(w workspace.Workspace, address addrs.Address, clusterName string) string {
	if declared := w.Pinner.Declared(address); declared != nil {
		return declared.Provider
	}
	clusters := w.Config.Clusters()
	if len(clusters) == 0 {
		return ""
	}
	own := slices.IndexFunc(clusters, func(c tfconfig.Cluster) bool { return c.Name == clusterName })
	return clusters[max(own, 0)].Provider
}
