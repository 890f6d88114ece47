package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

const controlPlane = "control plane"

var roles = []struct {
	role cluster.GroupRole
	name string
}{{cluster.ControlPlane, controlPlane}, {cluster.APIServer, "API servers"}, {cluster.Worker, "workers"}}

// versionOf tells which version of a program a group runs. It is empty if that is not known.
type versionOf func(*side, *cluster.Group) string

func (c *comparison) versions() []Difference {
	kubernetes := func(s *side, g *cluster.Group) string { return cmp.Or(g.Kubernetes(), s.Kubernetes()) }
	differences := slices.Concat(
		c.byRole(review.Kubernetes, string(review.Kubernetes), kubernetes),
		under(review.Kubernetes, "", c.version("kOps", []string{c.first.Kops.Content}, []string{c.second.Kops.Content})...),
		c.byRole(review.Runtime, "containerd", setting("containerd", "version")),
		c.byRole(review.Runtime, "runc", setting("containerd", "runc", "version")),
	)
	for _, program := range words.Union(c.first.programs(), c.second.programs()) {
		differences = append(differences, c.byRole(review.Runtime, program, download(program))...)
	}

	if cni := kopsfile.CNI(c.first.spec); cni == kopsfile.CNI(c.second.spec) {
		of := func(s *side) []string {
			return []string{kopsfile.Version(s.spec.At("networking", cni, "version").Text())}
		}
		differences = append(differences, under(review.Network, "", c.version(cni, of(c.first), of(c.second))...)...)
	}
	return differences
}

// withEffectsOnAddons lets another minor version of Kubernetes stand for the settings that only one cluster's add-ons
// have. kOps writes a field only for the versions that know it; one that a user asks for is in the spec as well.
func (c *comparison) withEffectsOnAddons(ofVersions, ofAddons []Difference) (versions, addons []Difference) {
	i := slices.IndexFunc(ofVersions, func(d Difference) bool { return d.Name == string(review.Kubernetes) })
	effects, rest := split(ofAddons, func(d Difference) bool { return d.isInManifest && (d.First == "" || d.Second == "") })
	if i < 0 || len(effects) == 0 || minorOf(c.first.Kubernetes()) == minorOf(c.second.Kubernetes()) {
		return ofVersions, ofAddons
	}
	cause := ofVersions[i]
	ofVersions[i].marks, ofVersions[i].covers = nil, append([]Difference{cause}, effects...)
	ofVersions[i].Text += ", with " + words.Count(len(effects), "setting") + " of add-ons"
	return ofVersions, rest
}

// version compares the versions that each cluster has of one program, if both are known.
func (c *comparison) version(name string, first, second []string) []Difference {
	first, _ = words.Compare([]string{""}, first)
	second, _ = words.Compare([]string{""}, second)
	if len(first) == 0 || len(second) == 0 {
		return nil
	}
	if len(first) == 1 && len(second) == 1 {
		c.noteSaid(first[0], second[0])
	}
	return c.set(name, first, second)
}

// byRole has one difference if all roles differ alike.
func (c *comparison) byRole(topic review.Topic, name string, of versionOf) []Difference {
	var ofEach [][]Difference
	for _, role := range roles {
		first, second := c.first.versions(role.role, of), c.second.versions(role.role, of)
		if len(first) == 0 || len(second) == 0 {
			continue
		}
		differences := under(topic, role.name, c.version(name, first, second)...)
		for i := range differences {
			differences[i].Text = strings.TrimPrefix(differences[i].Text, string(topic)+" ")
		}
		ofEach = append(ofEach, differences)
	}
	return saidOnce("", ofEach)
}

func (s *side) versions(role cluster.GroupRole, of versionOf) []string {
	var versions []string
	for _, group := range s.WithRole(role) {
		versions = append(versions, of(s, group))
	}
	return versions
}

func setting(path ...string) versionOf {
	return func(s *side, g *cluster.Group) string { return kopsfile.Version(s.Settings(g).At(path...).Text()) }
}

// followers are the downloads whose version is that of Kubernetes, of kOps or of a setting.
var followers = strings.Fields("kubelet kubectl mounter protokube channels containerd runc")

// programs names the other downloads of the cluster's nodes.
func (s *side) programs() []string {
	var names []string
	for _, group := range s.Groups {
		config, _ := group.Runs()
		for _, asset := range config.Assets {
			names = append(names, asset.Name)
		}
	}
	names, _ = words.Compare(followers, names)
	return names
}

func download(name string) versionOf {
	return func(_ *side, g *cluster.Group) string {
		config, _ := g.Runs()
		var versions []string
		for _, asset := range config.Assets {
			if asset.Name == name {
				versions = append(versions, asset.Version)
			}
		}
		return words.Distinct(versions)
	}
}
