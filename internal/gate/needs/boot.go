package needs

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Each group can boot a node that joins: EC2 can launch it, and it can then fetch its programs and its
// configuration, and find the API.
var boot = &Need{
	ID:   "boot",
	Name: "each group can boot a node that joins",
	Links: func(was, c *cluster.Cluster) []Link {
		var links []Link
		controller := admissionOf(c)
		for _, g := range c.Groups {
			isIdle := g.Scaling != nil && g.Scaling.Max == cluster.Known(0)
			if isIdle || g.Scaling == nil && !g.Karpenter {
				continue
			}
			own := launches(g)
			if g.Role != cluster.Bastion {
				own = slices.Concat(own,
					hasPermissions(was, c, g), controller.admits(g), hasNetwork(g), getsItsConfiguration(c, g), karpenterNamesTheHash(was, c, g),
					findsTheControlPlane(c, g), keepsTheNameOfTheAPI(was, c, g))
			}
			for _, link := range own {
				links = append(links, link.about(g.Name))
			}
		}
		return links
	},
	explain: func(groups []string, link Link, m mood) string {
		effect := "no node joins from the next boot on"
		if link.AtApply {
			effect = "running nodes fail too" + m.when(link, "")
		}
		return fmt.Sprintf("%s %s %s, so %s.", several("Group", groups), m.have(len(groups)), link.Why, effect)
	},
}

// maxUserData is what EC2 takes.
const maxUserData = 16 << 10

// launches are the links without which EC2 starts no instance.
func launches(g *cluster.Group) []Link {
	var links []Link
	if scaling := g.Scaling; scaling != nil {
		links = []Link{
			exists(g.Template, "launch template", scaling.Address).named("template"),
			followsItsTemplate(g).named("template version"),
			require(scaling.Launches, "the Launch process suspended", scaling.Address).named("launch"),
			require(len(scaling.Subnets)+len(scaling.Zones) > 0, "no subnet", scaling.Address).named("some subnet"),
			noneGone(scaling.Subnets, "subnet", scaling.Address).named("subnets"),
			isDetached(scaling.Targets, "target group", scaling.Address, "target_group_arns").named("target groups"),
			isDetached(scaling.Balancers, "load balancer", scaling.Address, "load_balancers").named("load balancers"),
		}
	}
	template := g.Template.To
	if template == nil {
		return links
	}
	size := template.UserDataSize
	return append(links,
		hasImage(template).named("image"),
		hasType(g, template).named("type"),
		holdsItsImage(g, template).named("root disk"),
		noneGone(template.SecurityGroups, "security group", template.Address).named("security groups"),
		noneGone(cluster.Refs[cluster.Part]{template.KeyPair}, "key pair", template.Address).named("key pair"),
		require(!size.IsKnown || size.Value <= maxUserData, "more user data than the 16 KiB that EC2 takes", template.Address).named("size"),
	)
}

func followsItsTemplate(g *cluster.Group) Link {
	if g.Scaling.IsPinned {
		return unknown("a group launches from another version of its template than the one that Terraform has", g.Scaling.Address, g.Template.Address)
	}
	return holds(g.Scaling.Address)
}

// leastRootGiB holds the smallest image that kOps supports, with the programs and the containers of a node.
const leastRootGiB = 8

func holdsItsImage(g *cluster.Group, template *cluster.Template) Link {
	rootDevices, least := []string{"/dev/sda1", "/dev/xvda"}, template.Image.RootGiB
	if template.Image.RootDevice != "" {
		rootDevices = []string{template.Image.RootDevice}
	}
	if g.Role != cluster.Bastion {
		least = max(least, leastRootGiB)
	}

	i := slices.IndexFunc(template.Disks, func(disk cluster.Disk) bool { return slices.Contains(rootDevices, disk.Device) })
	switch {
	case len(template.Disks) == 0: // the image's own size is taken
		return holds(template.Address)
	case i < 0:
		return unknown("none of a template's disks is for the root device of its image", template.Address)
	}
	size := template.Disks[i].GiB
	why := fmt.Sprintf("a root disk of %d GiB, where its image and its programs need %d", size.Value, least)
	return require(!size.IsKnown || size.Value >= least, why, template.Address)
}

// noneGone is the link that nothing which a resource names is deleted. AWS fails every launch of a group that names one.
func noneGone[T any](refs cluster.Refs[T], what string, holder addrs.Address) Link {
	for _, ref := range refs {
		if ref.State == cluster.Gone {
			link := broken("a "+what+" that is deleted and still named ("+ref.Name+")", ref.Address, holder)
			link.Blames = []addrs.Address{holder}
			return link
		}
	}
	return holds(holder).on(refs.Addresses()...)
}

// isDetached is noneGone for an argument that kOps leaves out once it is empty. The provider then keeps the old list.
func isDetached[T any](refs cluster.Refs[T], what string, group addrs.Address, argument string) Link {
	link := noneGone(refs, what, group)
	why := "Terraform keeps " + argument + " where the configuration leaves it out. "
	link.fix = diag.Advise(why+"Pin it to none:", shell.Ours("pins detach").Operand(group.String()+"."+argument))
	if someStay := refs.Any(cluster.Found, cluster.Foreign, cluster.Unknown); someStay {
		link.fix = diag.Advise(why + "Set it to those that stay, in an override file of your own.")
	}
	link.hasCure = true
	return link
}

func hasImage(template *cluster.Template) Link {
	switch image := template.Image; {
	case image.IsUnset:
		return broken("no image", template.Address)
	case !image.Exists.IsKnown:
		return unasked("machine images", template.Address)
	default:
		return require(image.Exists.Value, "an image that does not exist ("+image.ID+")", template.Address)
	}
}

// hasType requires one type that fits the image, and that one of the group's zones offers.
func hasType(g *cluster.Group, template *cluster.Template) Link {
	restsOn := []addrs.Address{template.Address}
	if g.Scaling == nil {
		return holds(restsOn...) // Karpenter picks the type
	}
	if restsOn = append(restsOn, g.Scaling.Address); len(g.Scaling.Types) > 0 {
		slices.Reverse(restsOn)
	}
	zones, architecture := g.Zones(), template.Image.Architecture
	var ways []Link
	for _, t := range g.Types() {
		isOffered := slices.ContainsFunc(t.Zones.Value, func(zone string) bool { return !zones.IsKnown || slices.Contains(zones.Value, zone) })
		switch {
		case t.IsUnset:
			ways = append(ways, broken("no instance type", restsOn...))
		case !t.Zones.IsKnown:
			ways = append(ways, unasked("instance types", restsOn...))
		case !isOffered && len(g.Scaling.Subnets)+len(g.Scaling.Zones) > 0:
			ways = append(ways, broken("an instance type that is not offered in "+cmp.Or(words.List(zones.Value, 3), "this region")+" ("+t.Name+")", restsOn...))
		default:
			fits := architecture == "" || slices.Contains(t.Architectures, architecture)
			ways = append(ways, require(fits, "an image for "+architecture+", which "+t.Name+" cannot run", restsOn...))
		}
	}
	return best(ways...)
}

func hasPermissions(was, c *cluster.Cluster, g *cluster.Group) []Link {
	template := g.Template.To
	if template == nil {
		return nil
	}
	links := []Link{
		roleLink(g).named("role"),
		require(template.HasMetadata, "no metadata service, and so no credentials", template.Address).named("metadata"),
	}
	if role := g.IAMRole().To; role != nil {
		trust := trustsEC2(role).on(roleLink(g).RestsOn...)
		links = append(links, trust.named("trust"), keepsItsPermissions(role).named("denials"))
		before := was.Group(g.Name)
		hadPolicy := before != nil && before.IAMRole().Address == role.Address && len(grantsByKops(before.IAMRole().To)) > 0
		if hadPolicy && c.CallsAWS(g) {
			links = append(links, keepsItsPolicy(role).named("policy"))
		}
	}
	return links
}

func hasNetwork(g *cluster.Group) []Link {
	if g.Scaling == nil || g.Template.To == nil {
		return nil
	}
	template := g.Template.To
	ways := []Link{holds(g.Scaling.Address)}
	var addresses, names []Link
	for _, ref := range g.Scaling.Subnets {
		subnet := ref.To
		if ref.IsUnseen() {
			ways = append(ways, unknown("Terraform does not manage a subnet, or its routes", g.Scaling.Address))
		} else if subnet != nil {
			isPublic := template.PublicAddress.Value || !template.PublicAddress.IsKnown && subnet.PublicAddress
			ways = append(ways, wayOut(subnet).on(g.Scaling.Address))
			addresses = append(addresses, hasAnAddress(subnet, isPublic).on(template.Address, g.Scaling.Address))
			names = append(names, resolvesNames(subnet))
		}
	}
	return []Link{
		worst(ways...).named("way out").atApply(),
		worst(addresses...).named("public address"),
		worst(names...).named("DNS").atApply(),
		connects(endOf(g), internet, "tcp", 443).partial().named("egress").atApply(),
	}
}
