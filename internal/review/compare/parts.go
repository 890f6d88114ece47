package compare

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/kops/spec"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// part is a piece of a cluster that has a counterpart in another.
type part struct {
	topic   review.Topic
	subject string
	kind    string // the same for parts that are alike, such as all boot scripts
	key     string // the same for its counterpart
	showing showing
	tree    *settings.Tree
}

// showing says how much of a part's values a report may have.
type showing int

const (
	plain     showing = iota // all: they are our own words
	asSetting                // what package settings lets through
	pathsOnly
)

const specKind = "spec"

// parts takes a cluster apart: first what we have words for, and then every resource in full.
func (s *side) parts(input Input) map[string]*part {
	s.all, s.keys = map[string]*part{}, map[string]bool{}
	s.noteBuckets(input.Resources)
	bySpec := input.Generated != nil
	s.addCluster(bySpec)
	for _, g := range s.Groups {
		s.addGroup(g, bySpec)
	}
	if !bySpec {
		s.addAccess()
	}
	for _, resource := range input.Resources {
		isOtherSpec := kopsfile.KeyOf(resource.Address, resource.After.Text("key")).Kind == kopsfile.StoredOthersKind
		if !input.Generated[resource.Address] || isOtherSpec {
			s.addResource(resource)
		}
	}
	return s.all
}

// add takes several parts of one subject and kind in their order, as the control plane's groups.
func (s *side) add(topic review.Topic, subject, kind string, shown showing, tree *settings.Tree) {
	key := string(topic) + "/" + subject + "/" + kind
	for n := 2; s.keys[key]; n++ {
		if s.all[key].tree.Equal(s.neutral(tree)) {
			return // so that a cluster with three of them is the same as one with one
		}
		key = string(topic) + "/" + subject + "/" + kind + strconv.Itoa(n)
	}
	s.all[key], s.keys[key] = &part{topic, subject, kind, key, shown, cmp.Or(s.neutral(tree), settings.Mapping(nil))}, true
}

// facts makes a tree of pairs of a name and a text, less the empty ones.
func facts(pairs ...string) *settings.Tree {
	members := map[string]*settings.Tree{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			members[pair[0]] = settings.Scalar(pair[1])
		}
	}
	return settings.Mapping(members)
}

func texts(entries []string) *settings.Tree {
	return settings.List(list.Map(words.Union(entries), settings.Scalar)...)
}

func (s *side) addCluster(bySpec bool) {
	versions := facts("Kubernetes", s.Kubernetes(), "kOps", s.Kops.Content, "etcd", s.etcdVersion(), "region", s.region())
	s.all["versions"], s.keys["versions"] = &part{review.Kubernetes, "", "versions", "versions", plain, versions}, true

	set := s.Spec.Content
	if s.other.Spec.State == kopsfile.Opaque {
		set = nil // each of its settings would seem to differ
	}
	if bySpec {
		set = s.Stored.Content
	} else if s.Stored.State == kopsfile.Read && s.other.Stored.State == kopsfile.Read {
		s.add(review.Settings, "", "written spec", asSetting, s.Stored.Content.With("etcdClusters", nil).With("kubernetesVersion", nil))
	}
	etcdClusters, _ := set.At("etcdClusters").ByName()
	s.add(review.Settings, "", specKind, asSetting, set.With("etcdClusters", nil).Put(nil, "kubeAPIServer", "apiServerCount"))

	for _, e := range s.Etcd {
		s.add(review.Etcd, e.Name, "etcd", plain, facts("members", strconv.Itoa(len(e.Members))))
		own := etcdClusters.At(e.Name)
		s.add(review.Etcd, e.Name, "settings of etcd", asSetting, own.With("etcdMembers", nil))
		for _, member := range own.At("etcdMembers").Items() {
			s.add(review.Etcd, e.Name, "member", asSetting, settings.Mapping(nil).With("etcdMembers", member.With("name", nil).With("instanceGroup", nil)))
		}
	}
}

const controlPlane = "control plane"

// subjectOf is the same for the groups that differ only in their zone, unless the other cluster has just the same ones.
func (s *side) subjectOf(g *cluster.Group) string {
	family := spec.WithoutZone(g.Name, anyZone)
	namesIn := func(c *side) []string {
		return list.Where(cluster.NamesOf(c.Groups), func(name string) bool { return spec.WithoutZone(name, anyZone) == family })
	}
	switch {
	case g.Role == cluster.ControlPlane:
		return controlPlane
	case len(namesIn(s.other)) > 0 && !slices.Equal(namesIn(s), namesIn(s.other)):
		return s.anonymous(family)
	default:
		return s.anonymous(g.Name)
	}
}

const anyZone = "<zone>"

// standsForSeveral reports whether a group is compared as one of a family, whose zones are then said once.
func (s *side) standsForSeveral(g *cluster.Group) bool {
	return g.Role == cluster.ControlPlane || strings.Contains(s.subjectOf(g), anyZone)
}

func (s *side) addGroup(g *cluster.Group, bySpec bool) {
	subject, role := s.subjectOf(g), string(g.Role)
	set := facts("role", role, "type", strings.Join(g.TypeNames(), ", "), "market", map[bool]string{true: "spot", false: "on demand"}[g.IsSpot()])
	set = set.With("Kubernetes", facts("", g.Kubernetes()).At(""))
	if template := g.Template.To; template != nil {
		set = set.With("image", facts("", template.Image.ID).At(""))
		for _, disk := range template.Disks[:min(1, len(template.Disks))] {
			set = set.With("root volume", settings.Scalar(strconv.Itoa(disk.GiB.Value)+" GiB"))
		}
	}
	alike := []*cluster.Group{g}
	if s.standsForSeveral(g) {
		alike = list.Where(s.Groups, func(other *cluster.Group) bool { return s.subjectOf(other) == subject })
		set = set.With("groups", settings.Scalar(strconv.Itoa(len(alike))))
	}
	if g.Scaling != nil {
		set = set.With("minimum size", settings.Scalar(strconv.Itoa(g.Scaling.Min.Value))).With("maximum size", settings.Scalar(strconv.Itoa(g.Scaling.Max.Value)))
	}
	s.add(review.Groups, subject, "group "+role, plain, set.With("zones", texts(zonesOf(alike))))

	if bySpec || g.Stored.State == kopsfile.Read && s.other.Stored.State == kopsfile.Read {
		written := g.Stored.Content
		for _, said := range strings.Fields("role machineType image rootVolumeSize minSize maxSize") {
			written = written.With(said, nil)
		}
		if s.standsForSeveral(g) {
			written = written.With("subnets", nil) // its zones say that
		}
		s.add(review.Groups, subject, "spec of a "+role, asSetting, ofGroup(g, written))
	}
}

func zonesOf(groups []*cluster.Group) []string {
	var zones []string
	for _, g := range groups {
		zones = append(zones, g.Zones().Value...)
	}
	return words.Union(zones)
}

// ofGroup takes a group's own name out of its values, since its counterpart may have another.
func ofGroup(g *cluster.Group, tree *settings.Tree) *settings.Tree {
	name := regexp.QuoteMeta(g.Name)
	own := regexp.MustCompile(`(?m)(^|: |\.)` + name + `($|[.-]masters[.-]|-NTHLifecycleHook)|/` + name + `/nodeupconfig|-` + name + `\.yaml`)
	return tree.Rewritten(func(text string) string { return own.ReplaceAllString(text, "<group>") })
}

// addAccess has who may reach what, and call what.
func (s *side) addAccess() {
	for _, group := range s.SecurityGroups {
		ways := map[bool][]string{}
		for _, rule := range group.Rules.Value {
			ways[rule.Egress] = append(ways[rule.Egress], s.peer(rule.Peer)+" on "+rule.Ports)
		}
		s.add(review.Firewall, s.short(group.Name), "rules", plain, settings.Mapping(nil).With("accepts", texts(ways[false])).With("reaches", texts(ways[true])))
	}
	for _, role := range s.Roles {
		s.add(review.IAM, s.short(role.Name), "actions", plain, settings.Mapping(nil).With("actions", texts(review.Actions(role.Policies))))
	}
}

// peer calls the cluster's own ranges by name, since the settings say how those differ.
func (s *side) peer(peer string) string {
	if peer == s.Spec.Content.At("networkCIDR").Text() {
		return "the VPC"
	}
	for _, subnet := range s.Spec.Content.At("subnets").Items() {
		if peer == subnet.At("cidr").Text() {
			return "a subnet"
		}
	}
	return peer
}
