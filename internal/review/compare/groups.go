package compare

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

func groupName(g *cluster.Group) string { return g.Name }

// groups pairs the control plane's by their role, and all others by name.
func (c *comparison) groups(ofSpec []Difference) []Difference {
	// A node is told much of the spec again. The control plane has the spec's masterKubelet as its kubelet.
	asKubelet := func(s *side) *settings.Tree { return settings.Mapping(nil).With("kubelet", s.spec.At("masterKubelet")) }
	ofWorkers := marksOf(ofSpec)
	ofControlPlane := marksOf(slices.Concat(ofSpec, c.settings(asKubelet(c.first), asKubelet(c.second))))

	differences := c.controlPlane(ofControlPlane)
	others := func(s *side) map[string]*cluster.Group {
		return byName(s, s.WithRole(cluster.APIServer, cluster.Worker, cluster.Bastion), groupName)
	}
	first, second := others(c.first), others(c.second)
	lone := loneGroups{c, map[kindOfGroup]map[mark]bool{}}
	for _, name := range list.Keys(first, second) {
		a, b := first[name], second[name]
		if a == nil || b == nil {
			differences = append(differences, under(review.Groups, name, lone.difference(cmp.Or(a, b), a != nil))...)
			continue
		}
		ofGroup := slices.Concat(c.extent(a, b), c.machines(a, b), c.nodes(a, b, ofWorkers))
		differences = append(differences, under(review.Groups, name, ofGroup...)...)
	}
	return differences
}

func (c *comparison) controlPlane(inSpec map[mark]bool) []Difference {
	first, second := c.first.WithRole(cluster.ControlPlane), c.second.WithRole(cluster.ControlPlane)
	whole := slices.Concat(
		c.value("nodes", nodesIn(first), nodesIn(second)),
		c.set("zones", zonesOf(first...), zonesOf(second...)),
	)

	var ofEach [][]Difference
	for _, pair := range paired(first, second, groupName) {
		a, b := pair[0], pair[1]
		subject := a.Name
		if len(second) > len(first) {
			subject = b.Name
		}
		ofEach = append(ofEach, under(review.Groups, subject, slices.Concat(c.machines(a, b), c.nodes(a, b, inSpec))...))
	}
	return append(under(review.Groups, controlPlane, whole...), saidOnce(controlPlane, ofEach)...)
}

// extent compares how large two groups are, and where.
func (c *comparison) extent(first, second *cluster.Group) []Difference {
	size := c.value("size", sizeOf(first), sizeOf(second))
	if size != nil { // both may get the same new bound, and still differ in the other
		firstBounds, secondBounds := boundsOf(first), boundsOf(second)
		size[0].marks = c.set("size", firstBounds, secondBounds)[0].marks
	}
	return slices.Concat(
		c.value("role", string(first.Role), string(second.Role)),
		size,
		c.set("zones", zonesOf(first), zonesOf(second)),
	)
}

func (c *comparison) machines(first, second *cluster.Group) []Difference {
	return slices.Concat(
		c.set("type", first.TypeNames(), second.TypeNames()),
		c.value("image", imageOf(first), imageOf(second)),
		c.value("market", marketOf(first), marketOf(second)),
		c.value("IMDSv2", metadataOf(first), metadataOf(second)),
	)
}

// nodes compares what two groups' nodes are told, but for what the specs' differences say.
func (c *comparison) nodes(first, second *cluster.Group, inSpec map[mark]bool) []Difference {
	firstConfig, isFirstRead := first.Runs()
	secondConfig, isSecondRead := second.Runs()
	if !isFirstRead || !isSecondRead {
		return c.unreadable("the node configuration", isFirstRead, isSecondRead)
	}
	sections := words.Union(
		firstConfig.Settings.Keys(), first.Boot.Content.Spec.Keys(),
		secondConfig.Settings.Keys(), second.Boot.Content.Spec.Keys(),
	)
	differences := c.settings(c.told(c.first, first, sections), c.told(c.second, second, sections))
	differences = without(differences, func(_ Difference, m mark) bool { return inSpec[m] })

	a, b := first.Boot.Content.Additional, second.Boot.Content.Additional
	if first.Boot.State == kopsfile.Read && second.Boot.State == kopsfile.Read && a != b {
		differences = append(differences, Difference{
			Name: "additionalUserData", First: settings.Withheld, Second: settings.Withheld,
			Text:  "additionalUserData differs",
			marks: []mark{markOf("additionalUserData", string(a[:]), string(b[:]))},
		})
	}
	return differences
}

// told returns some sections of a group's settings.
func (c *comparison) told(s *side, g *cluster.Group, sections []string) *settings.Tree {
	all := c.saidHere(s.Settings(g))
	told := map[string]*settings.Tree{"kubernetesVersion": settings.Scalar(g.Kubernetes())}
	for _, section := range sections {
		told[section] = all.At(section)
	}
	if c.areSpecsRead() { // they have all of which these are short copies
		delete(told, "networking")
		delete(told, "EtcdClusterNames")
	}
	return settings.Mapping(told)
}

func nodesIn(groups []*cluster.Group) string {
	count := 0
	for _, group := range groups {
		if group.Scaling != nil {
			count += group.Scaling.Instances()
		}
	}
	return strconv.Itoa(count)
}

func zonesOf(groups ...*cluster.Group) []string {
	var zones []string
	for _, group := range groups {
		zones = append(zones, group.Zones().Value...)
	}
	return zones
}

func sizeOf(g *cluster.Group) string {
	switch {
	case g.Karpenter:
		return "by Karpenter"
	case g.Scaling == nil:
		return ""
	default:
		return g.Scaling.String()
	}
}

func boundsOf(g *cluster.Group) []string {
	if sizeOf(g) == "" {
		return nil
	}
	least, most, isRange := strings.Cut(sizeOf(g), " to ")
	if !isRange {
		most = least
	}
	return []string{"at least " + least, "at most " + most}
}

func imageOf(g *cluster.Group) string {
	if g.Template.To == nil {
		return ""
	}
	return g.Template.To.Image.ID
}

func marketOf(g *cluster.Group) string {
	switch {
	case g.Template.To == nil:
		return ""
	case g.IsSpot():
		return "spot"
	default:
		return "on demand"
	}
}

func metadataOf(g *cluster.Group) string {
	switch {
	case g.Template.To == nil:
		return ""
	case g.Template.To.TakesIMDSv1:
		return "optional"
	default:
		return "required"
	}
}
