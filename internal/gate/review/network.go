package review

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

var balancerParts = map[string]string{
	"aws_lb": "its load balancer", "aws_elb": "its load balancer", "aws_lb_listener": "a listener",
	"aws_lb_target_group": "a target group", "aws_route53_record": "a DNS record",
}

// takeBalancer takes the parts of a load balancer by how kOps's names for them start, and words their changes.
func (r *reader) takeBalancer(prefixes ...string) (phrases []string, parts []tfplan.Change) {
	parts = r.take(func(change tfplan.Change) bool {
		startsName := func(prefix string) bool { return strings.HasPrefix(change.Address.Name, prefix) }
		return balancerParts[change.Address.Type] != "" && slices.ContainsFunc(prefixes, startsName)
	})
	for _, part := range parts {
		phrase := balancerParts[part.Address.Type] + " " + verbOf(part)
		switch {
		case isBalancer(part) && verbOf(part) == isReplaced:
			phrase += ", so it is down for some minutes and gets a new DNS name"
		case part.Address.Type == "aws_lb_listener":
			phrase = "the listener on " + part.Either("port") + " " + verbOf(part)
		case part.Address.Type == "aws_route53_record" && part.Alters("alias"):
			phrase = "its DNS name moves to another load balancer"
		}
		if !slices.Contains(phrases, phrase) {
			phrases = append(phrases, phrase)
		}
	}
	return phrases, parts
}

func isBalancer(change tfplan.Change) bool {
	return change.Address.Type == "aws_lb" || change.Address.Type == "aws_elb"
}

func (r *reader) readBastion() {
	phrases, parts := r.takeBalancer("bastion-")
	r.say(Bastion, "", phrases, parts)
}

func (r *reader) readAPI() {
	phrases, parts := r.takeBalancer("api-", "tcp-", "tls-", "kops-controller-")
	for _, g := range r.groups {
		if before, after, areKnown := g.apiAttachments(); g.role == controlPlane && g.scaling.Action == tfplan.Update && areKnown {
			if _, left := words.Compare(before, after); len(left) > 0 {
				phrases = append(phrases, g.name+" leaves "+words.List(left, 2))
			}
		}
	}

	names := securityGroupNames(r.all)
	admitsClients := func(change tfplan.Change) bool {
		rules := slices.Concat(catalog.RulesIn(change.Address.Type, change.Before), catalog.RulesIn(change.Address.Type, change.After))
		return len(rules) > 0 && !slices.ContainsFunc(rules, func(rule catalog.Rule) bool { return !isForAPIClients(rule, names) })
	}
	if rules := r.take(admitsClients); len(rules) > 0 {
		// The unchanged rules count too: one group's may take over from another's.
		unchanged := slices.DeleteFunc(slices.Clone(r.all), func(change tfplan.Change) bool { return change.Action != tfplan.NoOp || !admitsClients(change) })
		phrases = append(phrases, phrasesOfRules(slices.Concat(rules, unchanged), names, func(catalog.Rule) bool { return true })...)
		parts = append(parts, rules...)
	}

	hasControlPlane := slices.ContainsFunc(r.groups, func(g group) bool { return g.role == controlPlane })
	if len(phrases) == 0 && hasControlPlane {
		phrases = []string{"its load balancer and access rules are untouched"}
	}
	r.say(API, "", phrases, parts)
}

func isForAPIClients(rule catalog.Rule, names map[string]string) bool {
	isAPIPort := rule.From == rule.To && (rule.From == "443" || rule.From == "8443")
	isFromOutside := strings.Contains(rule.Peer, "/") || strings.HasPrefix(rule.Peer, "pl-") || rule.Peer == attrs.Hidden
	return rule.Direction == "ingress" && isAPIPort && isFromOutside && (names[rule.Group] == "api-elb" || names[rule.Group] == "masters")
}

// apiAttachments picks those of the API by how kOps names them.
func (g group) apiAttachments() (before, after []string, areKnown bool) {
	isOther := func(name string) bool {
		return !strings.HasPrefix(name, "api-") && !strings.HasPrefix(name, "tcp-") && !strings.HasPrefix(name, "tls-")
	}
	before, _ = catalog.Attachments(g.scaling.Before)
	after, areKnown = catalog.Attachments(g.scaling.Outcome())
	return slices.DeleteFunc(before, isOther), slices.DeleteFunc(after, isOther), areKnown
}

// securityGroupNames are short names by ID. At "" is that of a group whose ID only the apply will tell.
func securityGroupNames(changes []tfplan.Change) map[string]string {
	names := map[string]string{}
	for _, change := range changes {
		if change.Address.Type == catalog.SecurityGroupType {
			names[change.Before.Text("id")] = shortName(change.Redacted())
		}
	}
	names[""] = "a new group"
	if unborn := unbornGroups(changes); len(unborn) == 1 {
		names[""] = unborn[0]
	}
	return names
}

func unbornGroups(changes []tfplan.Change) []string {
	var names []string
	for _, change := range changes {
		isUnborn := change.Action == tfplan.Create || change.Action == tfplan.Replace
		if change.Address.Type == catalog.SecurityGroupType && isUnborn {
			names = append(names, shortName(change.Redacted()))
		}
	}
	return names
}

// readFirewall has a line for each security group. A rule that moves between two is in the addresses of the first.
func (r *reader) readFirewall() {
	names := securityGroupNames(r.all)
	nameOf := func(rule catalog.Rule) string { return cmp.Or(names[rule.Group], rule.Group) }
	owned, touching := map[string][]tfplan.Change{}, map[string][]tfplan.Change{}
	for _, change := range r.take(hasRules) {
		before, after := rulesOf(change)
		rules := slices.Concat(before, after)
		first, last := nameOf(rules[0]), nameOf(rules[len(rules)-1])
		owned[first], touching[first] = append(owned[first], change), append(touching[first], change)
		if last != first {
			touching[last] = append(touching[last], change)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(touching)) {
		isIts := func(rule catalog.Rule) bool { return nameOf(rule) == name }
		r.say(Firewall, name, phrasesOfRules(touching[name], names, isIts), owned[name])
	}
}

func hasRules(change tfplan.Change) bool {
	before, after := rulesOf(change)
	return len(before)+len(after) > 0
}

// rulesOf returns the rules before and after a change, those that it alters inside a security group included.
func rulesOf(change tfplan.Change) (before, after []catalog.Rule) {
	before, after = catalog.RulesIn(change.Address.Type, change.Before), catalog.RulesIn(change.Address.Type, change.Outcome())
	for _, direction := range directions {
		isAltered := change.Action == tfplan.Create || change.Alters(addrs.Path(direction))
		if change.Address.Type == catalog.SecurityGroupType && isAltered && change.After.Get(direction).IsKnown() {
			before = append(before, catalog.InlineRules(change.Before, direction)...)
			after = append(after, catalog.InlineRules(change.After, direction)...)
		}
	}
	return before, after
}

var directions = []string{"ingress", "egress"}

// phrasesOfRules words who is let in and out afterwards that was not before, and the other way round.
func phrasesOfRules(changes []tfplan.Change, names map[string]string, counts func(catalog.Rule) bool) []string {
	type path struct{ direction, ports string }
	var paths []path
	peers := map[path]*[2][]string{} // before and after
	for _, change := range changes {
		before, after := rulesOf(change)
		for side, rules := range [2][]catalog.Rule{before, after} {
			for _, rule := range slices.DeleteFunc(rules, func(rule catalog.Rule) bool { return !counts(rule) }) {
				p := path{rule.Direction, rule.Ports()}
				if peers[p] == nil {
					paths, peers[p] = append(paths, p), &[2][]string{}
				}
				peers[p][side] = append(peers[p][side], cmp.Or(names[rule.Peer], rule.Peer))
			}
		}
	}

	var phrases []string
	for _, p := range paths {
		stops, starts := "stops accepting ", "accepts "
		if p.direction == "egress" {
			stops, starts = "stops reaching ", "reaches "
		}
		added, removed := words.Compare(peers[p][0], peers[p][1])
		if len(removed) > 0 {
			phrases = append(phrases, stops+words.List(removed, 4)+" on "+p.ports)
		}
		if len(added) > 0 {
			phrases = append(phrases, starts+words.List(added, 4)+" on "+p.ports)
		}
	}
	if len(phrases) == 0 {
		return []string{"its rules are rewritten, for the same peers and ports"}
	}
	return phrases
}
