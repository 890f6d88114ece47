package model

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
)

const objectType = "aws_s3_object"

// readings are the files that have been read, so that one which does not change is read once for both sides.
type readings map[reading]any

type reading struct {
	kind    reflect.Type
	content string
}

func read[T any](s *side, holder *resource, content cluster.Value[string], reader kopsfile.Reader[T]) kopsfile.File[T] {
	file := kopsfile.File[T]{State: kopsfile.Opaque}
	if key := (reading{reflect.TypeFor[T](), content.Value}); content.IsKnown {
		if s.readings[key] == nil {
			s.readings[key] = kopsfile.Of(content.Value, reader)
		}
		file = s.readings[key].(kopsfile.File[T])
	}
	file.Address = holder.Address
	return file
}

// object is a file of the state store on one side, or one that the apply deletes.
type object struct {
	*resource
	isDeleted bool
}

// content is not known where it comes from another argument, or where an import has left it out.
func (o object) content() cluster.Value[string] {
	content := o.value("content")
	content.IsKnown = content.IsKnown && !o.Get("content").IsNull()
	return content
}

func readObject[T any](s *side, o object, reader kopsfile.Reader[T]) kopsfile.File[T] {
	if o.isDeleted {
		return kopsfile.File[T]{State: kopsfile.Deleted, Address: o.Address}
	}
	return read(s, o.resource, o.content(), reader)
}

// readStore takes the deleted objects first, so that one which moves to another resource is there in the end.
func (s *side) readStore(clusterOf func(*resource) *cluster.Cluster) {
	var objects []object
	for _, r := range s.gone {
		if r.family() == objectType {
			objects = append(objects, object{r, true})
		}
	}
	for _, r := range s.of(objectType) {
		objects = append(objects, object{r, false})
	}
	for _, o := range objects {
		c, key := clusterOf(o.resource), kopsfile.KeyOf(o.Address, o.text("key"))
		if !o.isDeleted {
			c.Objects = append(c.Objects, cluster.Object{Address: o.Address, Kind: key.Kind, Bucket: o.text("bucket"), ACL: o.text("acl")})
		}
		s.readFile(c, o, key)
	}

	// Only now are all groups known: some have nothing but files.
	for _, o := range objects {
		key := kopsfile.KeyOf(o.Address, o.text("key"))
		if c := clusterOf(o.resource); key.Kind == kopsfile.StoredGroupKind && c.Group(key.Name) != nil {
			group(c, key.Name, o.resource).Stored = readObject(s, o, kopsfile.ReadStored)
		}
	}
}

func (s *side) readFile(c *cluster.Cluster, o object, key kopsfile.Key) {
	switch key.Kind {
	case kopsfile.VersionKind:
		c.Kops = readObject(s, o, kopsfile.ReadVersion)
	case kopsfile.SpecKind:
		c.Spec = readObject(s, o, kopsfile.ReadSpec)
		c.Created = readObject(s, o, kopsfile.ReadCreation).Content
	case kopsfile.StoredClusterKind:
		c.Stored = readObject(s, o, kopsfile.ReadStored)
	case kopsfile.StoredGroupKind, kopsfile.StoredOthersKind:
		o.note("content") // all that it does shows in what kOps has made of it
	case kopsfile.ChannelKind:
		c.Channel = readObject(s, o, kopsfile.ReadChannel)
	case kopsfile.AddonKind:
		c.Addons = s.withManifest(c.Addons, o, kopsfile.AddonName(key.Name), key.Name)
	case kopsfile.ManifestKind:
		c.StaticPods = s.withManifest(c.StaticPods, o, key.Name, key.Name)
	case kopsfile.EtcdSpecKind:
		etcdCluster(c, key.Name).Spec = readObject(s, o, kopsfile.ReadEtcdSpec)
	case kopsfile.EtcdManifestKind:
		name, group, _ := strings.Cut(key.Name, "-")
		etcdCluster(c, name).Manifests[group] = readObject(s, o, kopsfile.ReadEtcdManifest)
	case kopsfile.NodeConfigKind, kopsfile.KarpenterScriptKind:
		// A group is gone once only its deleted files are left of it.
		if !o.isDeleted || c.Group(key.Name) != nil {
			s.readGroupFile(group(c, key.Name, o.resource), o, key)
		}
	}
}

// readNodeClasses gives Karpenter's groups the boot scripts that its add-on has for them.
func readNodeClasses(c *cluster.Cluster) {
	addon := c.Addon("karpenter")
	if addon == nil {
		return
	}
	manifest := addon.Read()
	for _, g := range c.Groups {
		if script, isThere := manifest.Content.NodeClassScript(g.Name); isThere && g.Karpenter {
			g.NodeClass = kopsfile.Of(script, kopsfile.ReadBootScript)
			g.NodeClass.Address = addon.Addresses[len(addon.Addresses)-1]
		}
	}
}

var rolesInKeys = map[string]cluster.GroupRole{
	"control-plane": cluster.ControlPlane, "master": cluster.ControlPlane, "apiserver": cluster.APIServer, "bastion": cluster.Bastion,
}

func (s *side) readGroupFile(g *cluster.Group, o object, key kopsfile.Key) {
	if key.Kind == kopsfile.KarpenterScriptKind {
		g.Karpenter = g.Scaling == nil
		g.Boot = readObject(s, o, kopsfile.ReadBootScript)
		return
	}
	if g.Scaling == nil {
		g.Role = cmp.Or(rolesInKeys[key.Role], cluster.Worker)
	}
	g.Config = readObject(s, o, kopsfile.ReadNodeConfig)
	if content := o.content(); content.IsKnown && !o.isDeleted {
		g.ConfigHash = kopsfile.ConfigHash(content.Value)
	}
	if bucket := o.text("bucket"); bucket != "" {
		g.ConfigIn, g.ConfigKey = "s3://"+bucket+"/"+key.Base, bucket+"/"+strings.TrimLeft(o.text("key"), "/")
	}
}

func (s *side) withManifest(manifests []*cluster.Manifest, o object, name, folder string) []*cluster.Manifest {
	i := slices.IndexFunc(manifests, func(manifest *cluster.Manifest) bool { return manifest.Folder == folder })
	if i < 0 {
		i, manifests = len(manifests), append(manifests, &cluster.Manifest{Name: name, Folder: folder})
	}
	manifest := manifests[i]
	manifest.Addresses = append(manifest.Addresses, o.Address)
	manifest.State = readObject(s, o, func(string) (struct{}, bool) { return struct{}{}, false }).State
	manifest.Read = func() kopsfile.File[kopsfile.Manifest] {
		if content := o.content(); content.IsKnown && !o.isDeleted {
			return kopsfile.Of(content.Value, kopsfile.ReadManifest) // not kept: it may be large
		}
		return kopsfile.File[kopsfile.Manifest]{State: manifest.State}
	}
	return manifests
}
