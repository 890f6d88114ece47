package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// balancerParts words what becomes of the load balancers and the records that kOps makes for something.
func (r *reader) balancerParts(name string) (phrases []string, addresses []addrs.Address) {
	add := func(address addrs.Address, noun string) {
		if slices.Contains(r.pending, address) && !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
			phrases = append(phrases, noun+" "+r.whatBecomesOf(address))
		}
	}
	isIts := func(balancer *cluster.Balancer) bool { return balancer.Name == name }
	before, after := list.Where(r.before.Balancers, isIts), list.Where(r.after.Balancers, isIts)
	if len(before) == 1 && len(after) == 1 && after[0].Fresh {
		addresses = []addrs.Address{before[0].Address, after[0].Address}
		phrases = []string{"its load balancer is replaced, so it is down for some minutes and gets a new DNS name"}
		if before[0].IsClassic && !after[0].IsClassic {
			phrases = []string{"its classic load balancer gives way to a network one, with a new DNS name"}
		}
	}
	for _, balancer := range slices.Concat(before, after) {
		noun := "its load balancer"
		if hasTwo := max(len(before), len(after)) > 1; hasTwo && balancer.IsClassic {
			noun = "the classic load balancer"
		} else if hasTwo {
			noun = "a network load balancer"
		}
		add(balancer.Address, noun)
	}
	for _, balancer := range slices.Concat(before, after) {
		for _, listener := range balancer.Listeners.Value {
			add(listener.Address, fmt.Sprint("the listener on ", listener.Port))
			add(listener.Targets.Address, "a target group")
		}
	}
	for _, record := range slices.Concat(r.before.Records, r.after.Records) {
		if isForBastion := record.Name == "bastion"; isForBastion != (name == "bastion") {
			continue
		}
		if add(record.Address, "a DNS record"); r.changes[record.Address].Alters("alias") && len(phrases) > 0 {
			phrases[len(phrases)-1] = "its DNS name moves to another load balancer"
		}
	}
	return phrases, addresses
}

// whatBecomesOf also names the attributes of an update.
func (r *reader) whatBecomesOf(address addrs.Address) string {
	change := r.changes[address]
	verb := verbOf(change)
	if verb == isReplaced && strings.HasSuffix(change.Address.Type, "lb") {
		return verb + ", so it is down for some minutes and gets a new DNS name"
	}
	if meaning := catalog.Describe(change); change.Action == tfplan.Update && verb != isReplaced && len(meaning) > 0 {
		return verb + " (" + strings.ReplaceAll(words.List(meaning, 3), " changes", "") + ")"
	}
	return verb
}

func (r *reader) readBastion() {
	phrases, addresses := r.balancerParts("bastion")
	r.say(Bastion, "", notes(phrases), addresses...)
}

func (r *reader) readAPI() {
	phrases, addresses := r.balancerParts("api")
	// One group's rule may take over from another's, so those of all count together.
	before, after := clientRules(r.before), clientRules(r.after)
	if changed, ofRules := r.changedRules(before, after), phrasesOfRules(before, after); len(changed) > 0 || ofRules[0] != sameRules {
		phrases, addresses = append(phrases, ofRules...), append(addresses, changed...)
	}
	details := notes(phrases)
	if ofSpec := r.specChanges(ofAPI.MatchString); len(ofSpec) > 0 {
		details, addresses = append(details, ofSpec...), append(addresses, r.after.Spec.Address)
	}

	switch api := r.outcome.API; {
	case api.IsLost:
		details = slices.Insert(details, 0, status("CANNOT BE REACHED"))
	case api.IsInDoubt:
		details = slices.Insert(details, 0, status("may be affected: see the findings"))
	case !api.IsJudged || len(phrases) > 0:
	case !api.IsTouched && len(details) == 0:
		details = []Detail{status("untouched")}
	case api.Holds:
		details = slices.Insert(details, 0, status("reachable as before"))
	default:
		details = slices.Insert(details, 0, status("the same load balancer and access rules"))
	}
	r.say(API, "", details, addresses...)
}

// clientRules returns those that let the API's clients in, of the groups that are in use.
func clientRules(c *cluster.Cluster) []cluster.Rule {
	entrances := c.Entrances()
	return rulesWhere(c, func(group *cluster.SecurityGroup, rule cluster.Rule) bool {
		return isForAPIClients(entrances, group, rule)
	})
}

func isForAPIClients(entrances []*cluster.SecurityGroup, group *cluster.SecurityGroup, rule cluster.Rule) bool {
	isAPIPort := rule.Protocol == "tcp" && rule.From == rule.To && (rule.From == 443 || rule.From == 8443)
	return !rule.Egress && isAPIPort && rule.Group == nil && slices.Contains(entrances, group)
}

func rulesWhere(c *cluster.Cluster, counts func(*cluster.SecurityGroup, cluster.Rule) bool) []cluster.Rule {
	var rules []cluster.Rule
	for _, group := range c.SecurityGroups {
		rules = append(rules, list.Where(group.Rules.Value, func(rule cluster.Rule) bool { return counts(group, rule) })...)
	}
	return rules
}

// changedRules returns the resources behind some rules that change. A security group is one only for its own list.
func (r *reader) changedRules(before, after []cluster.Rule) []addrs.Address {
	var addresses []addrs.Address
	for _, rule := range slices.Concat(before, after) {
		change := r.changes[rule.Address]
		isGroupOnly := change.Address.Type == catalog.SecurityGroupType && !change.Alters("ingress") && !change.Alters("egress")
		if r.isChanged(rule.Address) && !isGroupOnly {
			addresses = append(addresses, rule.Address)
		}
	}
	return addresses
}

// readFirewall has a line for each security group.
func (r *reader) readFirewall() {
	var names []string
	for _, group := range slices.Concat(r.before.SecurityGroups, r.after.SecurityGroups) {
		names = append(names, group.Name)
	}
	entrances := slices.Concat(r.before.Entrances(), r.after.Entrances())
	for _, name := range words.Union(names) {
		isIts := func(group *cluster.SecurityGroup, rule cluster.Rule) bool {
			return group.Name == name && !isForAPIClients(entrances, group, rule)
		}
		before, after := rulesWhere(r.before, isIts), rulesWhere(r.after, isIts)
		if changed := r.changedRules(before, after); len(changed) > 0 {
			phrases := phrasesOfRules(before, after)
			for _, group := range r.before.SecurityGroups {
				if group.Name == name && r.changes[group.Address].Action == tfplan.Delete {
					phrases, changed = []string{"removed, with its rules"}, append(changed, group.Address)
				}
			}
			r.say(Firewall, name, notes(phrases), changed...)
		}
	}
}

const sameRules = "its rules are rewritten, for the same peers and ports"

// phrasesOfRules words who is let in and out afterwards that was not before, and the other way round.
func phrasesOfRules(before, after []cluster.Rule) []string {
	type way struct {
		isEgress bool
		ports    string
	}
	var ways []way
	peers := map[way]*[2][]string{} // before and after
	for side, rules := range [2][]cluster.Rule{before, after} {
		for _, rule := range rules {
			w := way{rule.Egress, rule.Ports}
			if peers[w] == nil {
				ways, peers[w] = append(ways, w), &[2][]string{}
			}
			peers[w][side] = append(peers[w][side], rule.Peer)
		}
	}

	slices.SortStableFunc(ways, func(a, b way) int { return strings.Compare(a.ports, b.ports) })

	var phrases []string
	for _, w := range ways {
		stops, starts := "stops accepting ", "accepts "
		if w.isEgress {
			stops, starts = "stops reaching ", "reaches "
		}
		added, removed := words.Compare(words.Union(peers[w][0]), words.Union(peers[w][1]))
		if len(removed) > 0 {
			phrases = append(phrases, stops+words.List(removed, 4)+" on "+w.ports)
		}
		if len(added) > 0 {
			phrases = append(phrases, starts+words.List(added, 4)+" on "+w.ports)
		}
	}
	if len(phrases) == 0 {
		return []string{sameRules}
	}
	return phrases
}
