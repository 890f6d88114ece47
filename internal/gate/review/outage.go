package review

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/iampolicy"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// outages finds the ways in which a plan takes a cluster down. What only the apply will tell counts as fine.
func outages(plan *tfplan.Plan, groups []group) diag.Findings {
	type team struct {
		cluster string
		role    role
	}
	teams := map[team][]group{}
	var clusters []string
	for _, g := range groups {
		teams[team{g.cluster, g.role}] = append(teams[team{g.cluster, g.role}], g)
		clusters = append(clusters, g.cluster)
	}

	var findings diag.Findings
	for _, cluster := range slices.Compact(slices.Sorted(slices.Values(clusters))) {
		findings = slices.Concat(findings,
			lostQuorum(teams[team{cluster, controlPlane}]),
			lostNodes(teams[team{cluster, nodes}]),
			detachedControlPlane(teams[team{cluster, controlPlane}]),
			lostAPIBalancer(plan, cluster),
		)
	}
	return slices.Concat(findings, emptiedContainers(plan), powerlessControlPlane(plan))
}

func outage(address addrs.Address, format string, args ...any) *diag.Finding {
	return diag.Errorf(diag.CodeOutage, format, args...).At(address).
		Fixf("Do not apply. Check the cluster spec that this was generated from, and any override file.")
}

// lostQuorum counts no new group: its instances have yet to get etcd's data from the old ones.
func lostQuorum(controlPlane []group) diag.Findings {
	running, surviving := 0, 0
	for _, g := range controlPlane {
		running, surviving = running+g.running(), surviving+g.surviving()
	}
	var findings diag.Findings
	for _, g := range controlPlane {
		if 2*surviving <= running && g.surviving() < g.running() {
			findings = append(findings, outage(g.scaling.Address,
				"The plan leaves %d of the control plane's %s running, which is no quorum: etcd and the API stop.",
				surviving, words.Count(running, "instance")))
		}
	}
	return findings
}

func lostNodes(workers []group) diag.Findings {
	if slices.ContainsFunc(workers, group.mayRun) {
		return nil
	}
	var findings diag.Findings
	for _, g := range workers {
		if g.running() > 0 {
			findings = append(findings, outage(g.scaling.Address, "The plan leaves the cluster with no group that can have a node."))
		}
	}
	return findings
}

func detachedControlPlane(controlPlane []group) diag.Findings {
	var findings diag.Findings
	for _, g := range controlPlane {
		before, after, areKnown := g.apiAttachments()
		if g.scaling.Remains() && (len(after) > 0 || !areKnown) {
			return nil
		}
		if g.scaling.Remains() && len(before) > 0 {
			findings = append(findings, outage(g.scaling.Address, "The plan takes the control plane off every API load balancer."))
		}
	}
	return findings
}

// lostAPIBalancer finds a plan that deletes the API's load balancer or its listeners for clients, and makes no other.
func lostAPIBalancer(plan *tfplan.Plan, cluster string) diag.Findings {
	var balancers, listeners []tfplan.Change
	arns := map[string]bool{"": true} // a listener whose load balancer is unknown may be a new one's
	for _, change := range plan.Changes {
		if isBalancer(change) && cmp.Or(change.Before.Tags()[attrs.NameTag], change.After.Tags()[attrs.NameTag]) == "api."+cluster {
			balancers = append(balancers, change)
			arns[change.Before.Text("arn")] = true
		}
	}
	for _, change := range plan.Changes {
		if change.Address.Type == "aws_lb_listener" && change.Either("port") == "443" && arns[change.Either("load_balancer_arn")] {
			listeners = append(listeners, change)
		}
	}
	isClassic := func(change tfplan.Change) bool { return change.Address.Type == "aws_elb" && change.Remains() }
	if slices.ContainsFunc(balancers, isClassic) {
		return nil // it has its listeners inside
	}
	for _, needed := range [][]tfplan.Change{balancers, listeners} {
		if len(needed) > 0 && !slices.ContainsFunc(needed, tfplan.Change.Remains) {
			return diag.Findings{outage(needed[0].Address, "The plan deletes it and makes no other, which takes the control plane off every API load balancer.")}
		}
	}
	return nil
}

// tally counts what a security group holds in one direction, or a route table at all.
type tally struct{ before, after int }

type content struct{ container, kind string }

// emptiedContainers finds the cluster's security groups and route tables that stay, and lose all that they hold.
func emptiedContainers(plan *tfplan.Plan) diag.Findings {
	tallies := tallyContents(plan)
	kinds := map[string][]string{catalog.SecurityGroupType: directions, "aws_route_table": {"route"}}
	var findings diag.Findings
	for _, change := range plan.Changes {
		stays := change.Action == tfplan.NoOp || change.Action == tfplan.Update
		if kinds[change.Address.Type] == nil || !stays || change.Before.Tags()[attrs.ClusterTag] == "" {
			continue
		}
		for _, kind := range kinds[change.Address.Type] {
			// An empty list of its own revokes all that other resources have put there.
			clearsItself := change.Alters(addrs.Path(kind)) && attrs.IsZero(change.After.Get(kind))
			counted := tallies[content{change.Before.Text("id"), kind}]
			keepsOwn := change.Alters(addrs.Path(kind)) && !clearsItself
			if clearsItself || counted.before > 0 && counted.after == 0 && !keepsOwn {
				noun := map[string]string{"ingress": "ingress rule", "egress": "egress rule", "route": "route"}[kind]
				findings = append(findings, outage(change.Address, "The plan leaves it with no %s of the cluster's.", noun))
			}
		}
	}
	return findings
}

func tallyContents(plan *tfplan.Plan) map[content]tally {
	contentsOf := func(resourceType string, attributes attrs.Attributes) (contents []content) {
		for _, rule := range catalog.RulesIn(resourceType, attributes) {
			contents = append(contents, content{rule.Group, rule.Direction})
		}
		if resourceType == "aws_route" && len(attributes) > 0 {
			contents = append(contents, content{attributes.Text("route_table_id"), "route"})
		}
		return contents
	}
	tallies := map[content]tally{}
	for _, change := range plan.Changes {
		for _, held := range contentsOf(change.Address.Type, change.Before) {
			tallies[held] = tally{tallies[held].before + 1, tallies[held].after}
		}
		for _, held := range contentsOf(change.Address.Type, change.Outcome()) {
			tallies[held] = tally{tallies[held].before, tallies[held].after + 1}
		}
	}
	return tallies
}

// powerlessControlPlane finds a control-plane role that stays, and loses its policy or is denied what that allows.
func powerlessControlPlane(plan *tfplan.Plan) diag.Findings {
	policies := map[string][]tfplan.Change{} // by role
	for _, change := range plan.Changes {
		if role := change.Either("role"); change.Address.Type == catalog.RolePolicyType && strings.HasPrefix(role, "masters.") {
			policies[role] = append(policies[role], change)
		}
	}
	for _, change := range plan.Changes {
		if change.Address.Type == "aws_iam_role" && change.Action == tfplan.Delete {
			delete(policies, change.Before.Text("name"))
		}
	}

	var findings diag.Findings
	for _, role := range slices.Sorted(maps.Keys(policies)) {
		var allowed []iampolicy.Grant
		for _, policy := range policies[role] {
			grants, _ := catalog.Grants(policy.Before)
			allowed = append(allowed, grants...)
		}
		for _, policy := range policies[role] {
			if how := lostPermissions(policy, allowed); how != "" {
				findings = append(findings, outage(policy.Address, "The plan %s, so etcd-manager and the cloud controllers lose AWS.", how))
			}
		}
	}
	return findings
}

// lostPermissions says how a change of one policy takes away what the role's policies allowed.
func lostPermissions(policy tfplan.Change, allowed []iampolicy.Grant) string {
	before, _ := catalog.Grants(policy.Before)
	after, isKnown := catalog.Grants(policy.Outcome())
	allows := func(grant iampolicy.Grant) bool { return !grant.Denies }
	isKopsOwn := policy.Before.Text("name") == policy.Before.Text("role") // and not one of additionalPolicies
	if isKopsOwn && isKnown && slices.ContainsFunc(before, allows) && !slices.ContainsFunc(after, allows) {
		return "empties the control plane's policy"
	}
	for _, grant := range after {
		if grant.Denies && !slices.Contains(before, grant) && slices.ContainsFunc(allowed, grant.ShutsOut) {
			return "denies the control plane a whole service that its policy allows"
		}
	}
	return ""
}
