package needs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/iampolicy"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// Nothing is opened to others. Each link is about what a change opens, and to break one is only a warning.
var exposure = &Need{
	ID:            "open",
	Name:          "nothing is opened to others",
	code:          diag.CodeExposure,
	isOfTheChange: true,
	Links: func(was, c *cluster.Cluster) []Link {
		links := slices.Concat(openPorts(was, c), publicBalancers(was, c), publicObjects(was, c), plainMetadata(was, c), totalGrants(was, c))
		if sources := sourcesOf(was, c); len(sources) > 0 {
			links = append(links, asksWhoCalls(sources)...)
		}
		for i := range links {
			links[i].isMild = true
		}
		return links
	},
	explain: func(_ []string, link Link, _ mood) string { return "The plan " + link.Why + "." },
}

// opens is a broken link that is about one resource.
func opens(address addrs.Address, key, why, fix string) Link {
	link := broken(why, address).about(address.String()).named(key).advising(diag.Advise(fix))
	link.Blames = link.RestsOn
	return link
}

func asksWhoCalls(sources []source) []Link {
	allowsAll := func(s setting) bool { return slices.Contains(strings.Split(s.to.Text(), ","), "AlwaysAllow") }
	authorizes := func(why string) judgeSetting {
		return func(s setting) (Link, bool) {
			if allowsAll(s) && !s.from.Equal(s.to) {
				return broken(why), true
			}
			return holds(), s.from.Equal(s.to)
		}
	}
	// Both programs take anonymous calls unless they are told otherwise.
	refusesAnonymous := func(program string) judgeSetting {
		return func(s setting) (Link, bool) {
			return require(s.from.Text() != "false" || s.to.Text() == "false", "lets "+program+" take calls with no credentials"), true
		}
	}

	keep := diag.Advise("Keep the setting as it was, unless something else keeps strangers out.")
	return []Link{
		onSettings(sources, "kubeAPIServer.authorizationMode", authorizes("turns authorization off, so the token of any pod may do anything")).
			explaining("authorization").named("authorization").advising(keep),
		onSettings(sources, "kubelet.authorizationMode masterKubelet.authorizationMode", authorizes("lets any caller of a kubelet run commands in its pods")).
			named("authorization of kubelets").advising(keep),
		onSettings(sources, "kubeAPIServer.anonymousAuth", refusesAnonymous("the API")).named("anonymous API").advising(keep),
		onSettings(sources, "kubelet.anonymousAuth masterKubelet.anonymousAuth", refusesAnonymous("kubelets")).named("anonymous kubelets").advising(keep),
	}
}

func publicBalancers(was, c *cluster.Cluster) []Link {
	isPublic := func(balancer *cluster.Balancer) bool { return !balancer.IsInternal }
	if len(was.APIBalancers()) == 0 || slices.ContainsFunc(was.APIBalancers(), isPublic) {
		return nil
	}
	return list.Map(list.Where(c.APIBalancers(), isPublic), func(balancer *cluster.Balancer) Link {
		return opens(balancer.Address, "load balancer", "puts the API's load balancer on the internet", "Set api.loadBalancer.type to Internal.")
	})
}

// publicObjects passes over those that publish the issuer of service accounts, which are meant for everybody.
func publicObjects(was, c *cluster.Cluster) []Link {
	isPublic := func(object cluster.Object) bool {
		return strings.HasPrefix(object.ACL, "public-") || object.ACL == "authenticated-read"
	}
	var links []Link
	for _, object := range c.Objects {
		isOld := slices.ContainsFunc(was.Objects, func(old cluster.Object) bool { return old.Address == object.Address && old.ACL == object.ACL })
		if isPublic(object) && !isOld && (object.Kind != kopsfile.OtherKind || object.ACL == "public-read-write") {
			links = append(links, opens(object.Address, "object", "gives a file of the state store the ACL "+object.ACL+", which opens it to the world",
				"Take the ACL out: these files can hold passwords, and nodes run what they say."))
		}
	}
	return links
}

// plainMetadata finds the groups that come to take IMDSv1. A new one counts only in a cluster whose others do not.
func plainMetadata(was, c *cluster.Cluster) []Link {
	isWeak := func(g *cluster.Group) bool { return g.Template.To != nil && g.Template.To.TakesIMDSv1 }
	var links []Link
	for _, g := range list.Where(c.Groups, isWeak) {
		earlier := was.Groups
		if before := was.Group(g.Name); before != nil {
			earlier = []*cluster.Group{before}
		}
		if len(earlier) > 0 && !slices.ContainsFunc(earlier, isWeak) {
			links = append(links, opens(g.Template.Address, "IMDSv1",
				"makes IMDSv2 optional, so a forged request from a pod can fetch the instance's credentials",
				"Set instanceMetadata.httpTokens to required in the instance group's spec."))
		}
	}
	return links
}

func totalGrants(was, c *cluster.Cluster) []Link {
	grantsAll := func(policy cluster.Policy) bool {
		grants, _ := iampolicy.Parse(policy.Document.Value)
		return strings.HasSuffix(policy.ARN, ":aws:policy/AdministratorAccess") || slices.ContainsFunc(grants, iampolicy.Grant.AllowsEverything)
	}
	wasTotal := map[[2]string]bool{}
	for _, role := range was.Roles {
		for _, policy := range list.Where(role.Policies, grantsAll) {
			wasTotal[[2]string{role.Name, policy.Name}] = true
		}
	}

	var links []Link
	for _, role := range c.Roles {
		for _, policy := range role.Policies {
			if !wasTotal[[2]string{role.Name, policy.Name}] && grantsAll(policy) {
				links = append(links, opens(cmp.Or(policy.DefinedBy, policy.Address), "every action",
					"grants role "+role.Name+" every action (*), or the means to grant itself that",
					"Name the actions that it needs: every pod that reaches the role gets them."))
			}
		}
	}
	return links
}
