package facts

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// instancesSource is that of a Failure to tell which instances run, and whether they are outdated.
const instancesSource = "instances"

// versionAliases lead from what a group may say in place of a version's number to its template's attribute for that.
var versionAliases = map[string]string{
	"$Latest":  catalog.LatestVersionNumber,
	"$Default": catalog.DefaultVersionNumber,
	"":         catalog.DefaultVersionNumber,
}

// group is a live autoscaling group of a cluster, or what was in one.
type group struct {
	cloud.Object
	provider string
}

// readInstances takes the groups and their templates from the listings that matching makes, so only the user data,
// the warm pools and the detached instances cost further calls.
func readInstances(ctx context.Context, w workspace.Workspace, failed *failures) map[string][]cloud.Instance {
	groups := withWarmPools(ctx, w.AWS, listByCluster(ctx, w, catalog.ClusterGroups, instancesSource, failed), failed)
	groups = withVersionNumbers(ctx, w.AWS, groups, failed)
	detached := listDetached(ctx, w, failed)
	userData := readUserData(ctx, w.AWS, groups, failed)

	instances := map[string][]cloud.Instance{}
	for _, g := range groups {
		instances[g.ID] = nil // a group that runs nothing was read all the same
		for _, id := range g.instanceIDs() {
			origin := g.Launches.Running[id]
			instance := cloud.Instance{
				ID:              id,
				TemplateID:      origin.TemplateID,
				TemplateVersion: origin.Version,
				IsOutdated:      g.isOutdated(origin),
			}
			if listing, isWanted := g.userDataListing(origin); isWanted {
				instance.UserData = firstOf(userData[listing]).Attributes.Text("user_data")
			}
			instances[g.ID] = append(instances[g.ID], instance)
		}
		for _, id := range detached[g.ID] {
			if _, isStillIn := g.Launches.Running[id]; !isStillIn {
				instances[g.ID] = append(instances[g.ID], cloud.Instance{ID: id, IsOutdated: true})
			}
		}
	}
	return instances
}

// withWarmPools counts the instances of a group's warm pool among its own.
func withWarmPools(ctx context.Context, aws *workspace.AWS, groups []group, failed *failures) []group {
	var listings []cloud.Listing
	for _, g := range groups {
		if g.Launches.HasWarmPool {
			listings = append(listings, g.warmPoolListing())
		}
	}
	pools := aws.List(ctx, listings)
	for i, g := range groups {
		pool := pools[g.warmPoolListing()]
		if pool.Err != nil {
			failed.add(catalog.WarmPools, pool.Err.Error())
		}
		all := map[string]cloud.Origin{}
		maps.Copy(all, g.Launches.Running)
		maps.Copy(all, firstOf(pool).Launches.Running)
		groups[i].Launches.Running = all
	}
	return groups
}

func (g group) warmPoolListing() cloud.Listing {
	return cloud.Listing{Provider: g.provider, Source: catalog.WarmPools, Scope: cloud.Scope{Parent: g.ID}}
}

// listDetached returns the IDs of the detached instances, by the name of the group that they were in.
func listDetached(ctx context.Context, w workspace.Workspace, failed *failures) map[string][]string {
	detached := map[string][]string{}
	for _, instance := range listByCluster(ctx, w, catalog.DetachedInstances, catalog.DetachedInstances, failed) {
		name := instance.Attributes.Text("group")
		detached[name] = append(detached[name], instance.ID)
	}
	return detached
}

// listByCluster asks a source for each cluster, and files a failure under another name.
func listByCluster(ctx context.Context, w workspace.Workspace, source, failsAs string, failed *failures) []group {
	var listings []cloud.Listing
	for _, cluster := range w.Config.Clusters() {
		scope := cloud.Scope{Parent: cluster.Name}
		listings = append(listings, cloud.Listing{Provider: cluster.Provider, Source: source, Scope: scope})
	}
	answers := w.AWS.List(ctx, listings)

	var groups []group
	for _, listing := range listings {
		if err := answers[listing].Err; err != nil {
			failed.add(failsAs, err.Error())
		}
		for _, object := range answers[listing].Objects {
			groups = append(groups, group{object, listing.Provider})
		}
	}
	return groups
}

// withVersionNumbers resolves $Latest and $Default. It leaves out a group for which that cannot be done.
func withVersionNumbers(ctx context.Context, aws *workspace.AWS, groups []group, failed *failures) []group {
	var listings []cloud.Listing
	for _, g := range groups {
		if listing, isWanted := g.templateListing(); isWanted {
			listings = append(listings, listing)
		}
	}
	templates := aws.List(ctx, listings)

	var resolved []group
	for _, g := range groups {
		listing, isWanted := g.templateListing()
		template, present := firstOf(templates[listing]), &g.Launches.Present
		switch err := templates[listing].Err; {
		case !isWanted:
			resolved = append(resolved, g)
		case err != nil:
			failed.add(instancesSource, err.Error())
		case template.ID != present.TemplateID:
			failed.add(instancesSource, "The launch template of an autoscaling group no longer exists.")
		default:
			present.Version = template.Attributes.Text(versionAliases[present.Version])
			resolved = append(resolved, g)
		}
	}
	return resolved
}

func readUserData(ctx context.Context, aws *workspace.AWS, groups []group, failed *failures) cloud.Inventory {
	var listings []cloud.Listing
	for _, g := range groups {
		for _, id := range g.instanceIDs() {
			if listing, isWanted := g.userDataListing(g.Launches.Running[id]); isWanted {
				listings = append(listings, listing)
			}
		}
	}
	answers := aws.List(ctx, listings)
	for _, listing := range listings {
		if answer := answers[listing]; answer.Err != nil {
			failed.add(listing.Source, answer.Err.Error())
		} else if len(answer.Objects) == 0 {
			failed.add(listing.Source, "The template version that an instance was launched from no longer exists.")
		}
	}
	return answers
}

func (g group) instanceIDs() []string { return slices.Sorted(maps.Keys(g.Launches.Running)) }

func (g group) isOutdated(origin cloud.Origin) bool { return !origin.Equals(g.Launches.Present) }

// templateListing is wanted where the group names no version by its number, and has instances to compare.
func (g group) templateListing() (listing cloud.Listing, isWanted bool) {
	present := g.Launches.Present
	_, isAlias := versionAliases[present.Version]
	scope := cloud.Scope{Name: present.TemplateName}
	listing = cloud.Listing{Provider: g.provider, Source: catalog.TemplateType, Scope: scope}
	return listing, isAlias && present.TemplateID != "" && len(g.Launches.Running) > 0
}

// userDataListing is wanted for an instance that runs the API server, since that may be an older one. This holds
// even if it is not outdated: an apply may have stopped between a template and its group.
func (g group) userDataListing(origin cloud.Origin) (listing cloud.Listing, isWanted bool) {
	scope := cloud.Scope{Parent: origin.TemplateID, Name: origin.Version}
	listing = cloud.Listing{Provider: g.provider, Source: catalog.TemplateUserData, Scope: scope}
	return listing, origin.TemplateID != "" && g.runsAPIServer()
}

// runsAPIServer goes by kOps's tag for the role, or by the name that it gives a group of that role.
func (g group) runsAPIServer() bool {
	hasRole := func(role string) bool { return g.Tags["k8s.io/role/"+role] != "" }
	isAmong := func(plural string) bool { return strings.HasSuffix(g.ID, "."+plural+"."+g.Tags[attrs.ClusterTag]) }
	isControlPlane := hasRole("control-plane") || hasRole("master") || isAmong("masters")
	return isControlPlane || hasRole("apiserver") || isAmong("apiservers")
}
