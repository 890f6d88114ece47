package needs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/iampolicy"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Each etcd cluster has a quorum of members. A member needs a volume with the tags that its manifest asks for,
// a control-plane instance in that volume's zone, a role that may attach it and use its key, and its peers' ports.
var quorum = &Need{
	ID:   "etcd",
	Name: "etcd has a quorum",
	Links: func(was, c *cluster.Cluster) []Link {
		var links []Link
		for _, e := range was.Etcd {
			links = append(links, quorumOf(was, c, e)...)
		}
		return links
	},
	explain: func(clusters []string, link Link, m mood) string {
		effect := "it loses its quorum"
		if len(clusters) > 1 {
			effect = "each loses its quorum"
		}
		if link.isMild {
			effect = "a quorum is left, but with less to spare"
		}
		why, atBoot := link.Why, "at their next boot"
		if len(link.members) == 1 {
			why, atBoot = strings.NewReplacer("their zones", "its zone", "their ", "its ").Replace(why), "at its next boot"
		}
		if link.isScheduled {
			atBoot = "when the schedule runs"
		}
		if !link.isMild {
			effect += m.when(link, atBoot)
		}
		return fmt.Sprintf("%s of etcd %s %s %s, so %s.", several("Member", link.members), words.List(clusters, 4), m.have(len(link.members)), why, effect)
	},
}

// quorumOf counts the members that there were: a new one has yet to get its data from those.
func quorumOf(was, c *cluster.Cluster, before *cluster.Etcd) []Link {
	after := cmp.Or(c.EtcdCluster(before.Name), &cluster.Etcd{Name: before.Name})
	whole := Link{Subject: before.Name, Key: "quorum", Parts: []Link{}}
	var lost []Link
	holding := 0
	for _, member := range before.Members {
		parts := linksOfMember(was, c, after, member)
		for i, part := range parts {
			parts[i].Subject, parts[i].Key = before.Name, member.Name+": "+part.Key
		}
		whole.Parts = append(whole.Parts, parts...)
		switch state := worst(sure(was, c, before, member, parts)...); state.State {
		case Holds:
			holding++
		case Broken:
			state.members = []string{member.Name}
			lost = append(lost, state)
		}
	}

	majority := len(before.Members)/2 + 1
	if len(lost) == 0 {
		if holding < majority {
			whole.State = Unknown
		}
		return []Link{whole}[:min(1, len(before.Members))]
	}
	whole.State, whole.AtApply, whole.RestsOn = Broken, true, lost[0].RestsOn
	var whys []string
	for _, member := range lost {
		whole.members, whys = append(whole.members, member.members...), append(whys, member.Why)
		whole.AtApply = whole.AtApply && member.AtApply
		whole.isScheduled = whole.isScheduled || member.isScheduled
	}
	whole.Why = strings.Join(words.Unique(whys), ", or ")
	if len(before.Members)-len(lost) >= majority {
		whole.Key, whole.isMild = "spare", true
	}
	return []Link{whole}
}

// sure leaves out the partial links of a member that did not hold before.
func sure(was, c *cluster.Cluster, before *cluster.Etcd, member *cluster.Member, parts []Link) []Link {
	if !slices.ContainsFunc(parts, func(part Link) bool { return part.IsPartial && part.State == Broken }) {
		return parts
	}
	earlier := linksOfMember(was, was, before, member)
	weighedParts := slices.Clone(parts)
	for i, part := range parts {
		j := slices.IndexFunc(earlier, func(link Link) bool { return member.Name+": "+link.Key == part.Key })
		weighedParts[i] = weighed(part, earlier[max(j, 0)], j >= 0 && was != c)
	}
	return weighedParts
}

func linksOfMember(was, c *cluster.Cluster, e *cluster.Etcd, before *cluster.Member) []Link {
	i := slices.IndexFunc(e.Members, func(member *cluster.Member) bool { return member.Name == before.Name })
	switch {
	case before.Volume == nil:
		return []Link{unknown("a member's volume is not under Terraform").named("volume")}
	case i < 0 || e.Members[i].Volume == nil || e.Members[i].Volume.Fresh:
		// The etcd rule has refused that already, and no rule can allow it.
		return []Link{holds(before.Volume.Address).named("volume")}
	}
	volume := e.Members[i].Volume
	host, instance := hostOf(was, c, e, volume)
	links := []Link{instance.named("instance")}
	if host == nil {
		return links
	}

	manifest := e.Manifest(host.Name)
	links = append(links,
		readable(manifest.State, "manifest of etcd-manager", manifest.Address).named("manifest"),
		hasTags(before.Volume, volume, manifest).named("tags"),
		reachesPeers(c, host, manifest).named("peers"),
	)
	for _, request := range []iampolicy.Request{
		{Action: "ec2:AttachVolume", Resource: "arn:aws:ec2:*:*:volume/*", Tags: knownTags(volume.Tags)},
		{Action: "ec2:AttachVolume", Resource: "arn:aws:ec2:*:*:instance/*", Tags: knownTags(host.Scaling.Tags)},
		{Action: "ec2:DescribeVolumes", Resource: "*"},
		{Action: "ec2:DescribeInstances", Resource: "*"},
	} {
		for _, link := range mayCall(host, request) {
			links = append(links, link.on(volume.TaggedBy...))
		}
	}
	return append(links, keyLinks(host, volume)...)
}

// hostOf finds the control-plane group that runs a member. In a zone with several, each needs an instance of its own.
func hostOf(was, c *cluster.Cluster, e *cluster.Etcd, volume *cluster.Volume) (*cluster.Group, Link) {
	rank := 0
	for _, member := range e.Members {
		if member.Volume == volume {
			break
		} else if member.Volume != nil && member.Volume.Zone == volume.Zone && !member.Volume.Fresh {
			rank++
		}
	}

	link := broken("no instance in their zones")
	for _, g := range c.WithRole(cluster.ControlPlane) {
		if g.Scaling == nil {
			continue
		}
		zones, restsOn := g.Zones(), g.Scaling.Address
		instances, limit := lowestCapacity(g.Scaling)
		switch {
		case !zones.IsKnown || volume.Zone == "":
			link = unknown("the zones of the control plane's subnets are not known", restsOn)
			if instances == 0 {
				link = broken("no instance in their zones", limit).atApply()
			}
			if instances > 0 {
				return g, link
			}
		case !slices.Contains(zones.Value, volume.Zone):
		case g.Scaling.Fresh && len(was.Groups) > 0:
			link = broken("no running instance while their groups are made anew", restsOn).atApply()
		case rank >= instances:
			rank -= instances
			link = broken("no instance in their zones", limit, restsOn)
			if link.AtApply = limit == restsOn; !link.AtApply {
				link.isScheduled = true
			}
		case len(zones.Value) > 1:
			return g, unknown("a control-plane group spans zones, so its instance may start away from its volumes", restsOn)
		default:
			return g, holds(restsOn).on(g.Scaling.Subnets.Addresses()...).on(volume.Address)
		}
	}
	// A group that is deleted takes its instance along at once. One that moves keeps it until the next boot.
	for _, g := range was.WithRole(cluster.ControlPlane) {
		if g.Scaling != nil && slices.Contains(g.Zones().Value, volume.Zone) {
			after := c.Group(g.Name)
			link = link.on(g.Scaling.Address)
			link.AtApply = link.AtApply || after == nil || after.Scaling == nil
		}
	}
	if !slices.ContainsFunc(was.WithRole(cluster.ControlPlane), func(g *cluster.Group) bool { return g.Scaling != nil }) {
		return nil, unknown("the control plane is not in autoscaling groups")
	}
	return nil, link
}

// lowestCapacity is the fewest instances that a group or any of its schedules asks for, and which of them does.
func lowestCapacity(scaling *cluster.Scaling) (instances int, by addrs.Address) {
	instances, by = scaling.Instances(), scaling.Address
	if !scaling.Min.IsKnown && !scaling.Desired.IsKnown && (!scaling.Max.IsKnown || scaling.Max.Value > 0) {
		instances = 1
	}
	for _, schedule := range scaling.Schedules {
		for _, size := range []cluster.Value[int]{schedule.Desired, schedule.Max} {
			if size.IsKnown && size.Value < instances {
				instances, by = size.Value, schedule.Address
			}
		}
	}
	return instances, by
}

func knownTags(tags cluster.Value[map[string]string]) map[string]string {
	if !tags.IsKnown {
		return nil
	}
	return tags.Value
}

// hasTags requires, where the manifest cannot be read, each tag that it may ask for.
func hasTags(before, volume *cluster.Volume, manifest kopsfile.File[kopsfile.EtcdManifest]) Link {
	restsOn := slices.Concat(volume.TaggedBy, []addrs.Address{volume.Address, manifest.Address})
	if !volume.Tags.IsKnown {
		return unknown("only the apply will tell a volume's tags", restsOn...)
	}
	isFound := etcd.CanBeFound(volume.Tags.Value)
	for _, wanted := range manifest.Content.VolumeTags {
		key, value, hasValue := strings.Cut(wanted, "=")
		actual, isSet := volume.Tags.Value[key]
		isFound = isFound && isSet && (!hasValue || actual == value)
	}
	for key, value := range before.Tags.Value {
		if manifest.State != kopsfile.Read && etcd.FindsDiskBy(key) {
			isFound = isFound && volume.Tags.Value[key] == value
		}
	}
	isSameSeat := volume.Seat == etcd.Member(volume.Tags.Value)
	return require(isFound && isSameSeat, "volumes without the tags by which etcd-manager finds them", restsOn...)
}

func reachesPeers(c *cluster.Cluster, host *cluster.Group, manifest kopsfile.File[kopsfile.EtcdManifest]) Link {
	ports := manifest.Content.PeerPorts
	if len(ports) == 0 {
		ports = []int{2380}
	}
	var ways []Link
	for _, peer := range c.WithRole(cluster.ControlPlane) {
		if peer.Scaling == nil || peer == host && host.Scaling.Instances() < 2 {
			continue
		}
		var links []Link
		for _, port := range ports {
			links = append(links, connects(endOf(host), endOf(peer), "tcp", port))
		}
		ways = append(ways, worst(links...))
	}
	if len(ways) == 0 {
		return holds()
	}
	return best(ways...).atApply()
}

func keyLinks(host *cluster.Group, volume *cluster.Volume) []Link {
	key := volume.Key
	if key == nil {
		return nil
	}
	enabled := unasked("the key of etcd's volumes", volume.Address)
	if key.Enabled.IsKnown {
		enabled = require(key.Enabled.Value, "volumes whose KMS key is disabled or deleted", key.Address, volume.Address)
	}
	links := []Link{enabled.named("key")}
	for _, action := range []string{"kms:CreateGrant", "kms:Decrypt"} {
		request := iampolicy.Request{Action: action, Resource: cmp.Or(key.ARN, "arn:aws:kms:*:*:key/*")}
		// EC2 makes these calls in the role's name, as it attaches the volume.
		request.Context = map[string]string{
			"kms:viaservice":            "ec2." + etcd.RegionOf(volume.Zone) + ".amazonaws.com",
			"kms:grantisforawsresource": "true",
		}
		calls := mayCall(host, request)
		if calls[0].State == Broken {
			calls[0].State, calls[0].Why = Unknown, "only the key's own policy can let the control plane use the key of etcd's volumes"
		}
		links = append(links, calls...)
	}
	return links
}
