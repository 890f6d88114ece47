package compare

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// inWords are the attributes that the parts of a group and of a firewall have already.
var inWords = map[string]string{
	catalog.GroupType:    "min_size max_size desired_capacity",
	catalog.TemplateType: "image_id",
	catalog.RuleType:     "type protocol cidr_blocks ipv6_cidr_blocks prefix_list_ids self source_security_group_id security_group_id",
}

// addResource adds all that a resource says, with the files that it holds taken apart.
func (s *side) addResource(resource tfplan.Change) {
	address, values := resource.Address, maps.Clone(resource.After)
	for _, name := range strings.Fields(inWords[address.Type] + " id arn dns_name zone_id latest_version") {
		if kind := catalog.Lookup(address.Type); kind != nil || name == "id" || name == "arn" {
			delete(values, name)
		}
	}
	topic, subject, kind := review.Other, address.Type+"."+s.short(addrs.Join(address.Module, address.Name+address.Key)), address.Type
	own := func(tree *settings.Tree) *settings.Tree { return tree }

	g := cmp.Or(list.Where(s.Groups, func(g *cluster.Group) bool { return slices.Contains(g.Addresses, address) })...)
	key := kopsfile.KeyOf(address, values.Text("key"))
	if key.Kind == kopsfile.StoredClusterKind || key.Kind == kopsfile.StoredGroupKind {
		return // whose settings are parts of their own, if both clusters have them
	}
	switch {
	case key.Kind == kopsfile.EtcdManifestKind:
		name, group, _ := strings.Cut(key.Name, "-")
		topic, subject, g = review.Etcd, name, s.Group(group)
	case key.Kind == kopsfile.AddonKind:
		topic, subject = review.Addons, kopsfile.AddonName(key.Name)
	case g != nil:
		topic, subject, kind = review.Groups, s.subjectOf(g), fmt.Sprint(kind, " ", key.Kind, " of a ", g.Role)
	}
	if g != nil {
		own = func(tree *settings.Tree) *settings.Tree { return ofGroup(g, tree) }
	}
	s.leaveOutRepeats(values, g)
	if g != nil && s.standsForSeveral(g) {
		delete(values, "vpc_zone_identifier") // its zones say that
	}

	if content := values.Text("content"); catalog.IsObject(address.Type) && s.addFile(topic, subject, key, content, g, own) {
		delete(values, "content")
	}
	tree := treeOf(cty.ObjectVal(values))
	if script, err := base64.StdEncoding.DecodeString(values.Text("user_data")); err == nil && len(script) > 0 {
		tree = tree.With("user_data", nil).With("boot script", settings.Scalar(ownLines.ReplaceAllString(kopsfile.Unpacked(string(script)), "")))
	}
	if len(tree.Keys()) > 0 {
		s.add(topic, subject, kind, pathsOnly, own(tree))
	}
}

// noteBuckets finds those that only say which cluster this is.
func (s *side) noteBuckets(resources []tfplan.Change) {
	for _, resource := range resources {
		if resource.Address == s.Spec.Address || strings.HasSuffix(resource.After.Text("key"), ".well-known/openid-configuration") {
			s.buckets = append(s.buckets, resource.After.Text("bucket"))
		}
	}
}

// leaveOutRepeats deletes the values of a resource that are just what another part says.
func (s *side) leaveOutRepeats(values attrs.Attributes, g *cluster.Group) {
	if bucket := values.Text("bucket"); bucket != "" && slices.Contains(s.buckets, bucket) {
		delete(values, "bucket")
	}
	if g != nil && slices.Equal(g.TypeNames(), []string{values.Text("instance_type")}) {
		delete(values, "instance_type")
	}
	ranges := map[string]string{s.Name: s.Spec.Content.At("networkCIDR").Text()}
	for _, subnet := range s.Spec.Content.At("subnets").Items() {
		ranges[subnet.At("name").Text()+"."+s.Name] = subnet.At("cidr").Text()
	}
	if inSpec := ranges[values.Tags()["Name"]]; inSpec != "" && inSpec == values.Text("cidr_block") && s.other.Spec.State == kopsfile.Read {
		delete(values, "cidr_block")
	}
}

// ownLines are those of a boot script that follow from what is compared elsewhere, or that AWS gives.
var ownLines = regexp.MustCompile(`(?m)^(NodeupConfigHash: .*|NODEUP_HASH\w*=.*|InstanceGroupName: .*|- [\d.]+)\n`)

// addFile reports false for a content that is to be compared as a text.
func (s *side) addFile(topic review.Topic, subject string, key kopsfile.Key, content string, g *cluster.Group, own func(*settings.Tree) *settings.Tree) bool {
	switch key.Kind {
	case kopsfile.VersionKind:
		return s.Kops.State == kopsfile.Read
	case kopsfile.SpecKind:
		return s.Spec.State == kopsfile.Read
	case kopsfile.NodeConfigKind:
		if g == nil || g.Config.State != kopsfile.Read {
			return false
		}
		told := g.Config.Content.Settings.With("etcdManifests", nil).Put(nil, "kubeAPIServer", "apiServerCount")
		s.add(topic, subject, "settings of a "+string(g.Role), asSetting, own(told))
		s.add(topic, subject, "programs", plain, s.programsOf(g.Config.Content.Assets))
		return true
	case kopsfile.AddonKind, kopsfile.EtcdManifestKind, kopsfile.ManifestKind:
		manifest, isRead := kopsfile.ReadManifest(content)
		if isRead {
			s.addManifest(topic, subject, manifest, own)
		}
		return isRead
	default:
		documents, isRead := settings.Parse(content)
		isKeys := strings.HasSuffix(subject, "keys-json") // the public keys of its service accounts
		if isRead && !isKeys {
			s.add(topic, subject, "content", pathsOnly, own(settings.Mapping(nil).With("content", settings.List(documents...))))
		}
		return isRead
	}
}

// programsOf has the checksum and the source of each only where the clusters have the same version of it.
func (s *side) programsOf(assets []kopsfile.Asset) *settings.Tree {
	versions := map[string][]string{}
	for _, asset := range assets {
		versions[asset.Name] = append(versions[asset.Name], asset.Version)
		if s.versionsOf(asset.Name) == s.other.versionsOf(asset.Name) {
			versions["source of "+asset.Name] = append(versions["source of "+asset.Name], fmt.Sprintf("%.4x", asset.Source))
		}
	}
	tree := settings.Mapping(nil)
	for name, all := range versions {
		tree = tree.With(name, settings.Scalar(words.Distinct(all)))
	}
	return tree
}

// versionsOf lists those of a program in all groups.
func (s *side) versionsOf(program string) string {
	var versions []string
	for _, g := range s.Groups {
		for _, asset := range g.Config.Content.Assets {
			if asset.Name == program {
				versions = append(versions, asset.Version)
			}
		}
	}
	return words.Distinct(versions)
}

func (s *side) addManifest(topic review.Topic, subject string, manifest kopsfile.Manifest, own func(*settings.Tree) *settings.Tree) {
	images := map[string][]string{}
	var named []string
	for _, image := range manifest.Images {
		images[image.Name()] = append(images[image.Name()], image.String())
		named = append(named, image.String(), image.Name())
	}
	shown, objects := settings.Mapping(nil), map[string]*settings.Tree{}
	for name, all := range images {
		shown = shown.With(name, settings.Scalar(words.Distinct(all)))
	}
	withoutImages := strings.NewReplacer(named...)
	for title, object := range manifest.Objects {
		objects[title] = object.Rewritten(withoutImages.Replace)
	}
	s.add(topic, subject, "images", plain, shown)
	s.add(topic, subject, "objects", pathsOnly, own(settings.Mapping(objects)))
}

// treeOf lays a value out for the differ. A text that is JSON is compared by its meaning.
func treeOf(value cty.Value) *settings.Tree {
	value, _ = value.Unmark()
	switch text, isText := attrs.AsText(value); {
	case !value.IsKnown():
		return settings.Scalar("(only Terraform can tell)")
	case isText && strings.HasPrefix(strings.TrimSpace(text), "{"):
		documents, _ := settings.Parse(text)
		return cmp.Or(cmp.Or(documents...), settings.Scalar(text))
	case isText:
		return settings.Scalar(text)
	case attrs.IsMap(value):
		members := map[string]*settings.Tree{}
		for name, member := range value.AsValueMap() {
			members[name] = treeOf(member)
		}
		return settings.Mapping(members)
	case attrs.IsList(value):
		return settings.List(list.Map(value.AsValueSlice(), treeOf)...)
	default:
		return nil
	}
}
