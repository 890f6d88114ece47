package fake

import (
	"maps"
	"slices"
	"strconv"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// Give adds the objects from which these facts are read, in the place of any that were given under the same names.
// An image, an instance type or a key that is never given is one that AWS does not have; to leave it unread, deny
// its source.
func (a Account) Give(cluster string, facts cloud.Facts) {
	for id, image := range facts.Images {
		a.remove(catalog.MachineImages, id)
		if image.Exists {
			a.putNamed(catalog.MachineImages, id, attrs.OfStrings(map[string]string{
				"name": image.Name, "architecture": image.Architecture, "root_device": image.RootDevice, "root_size": strconv.Itoa(image.RootGiB),
			}))
		}
	}
	for name, instanceType := range facts.Types {
		a.putNamed(catalog.InstanceTypes, name, attrs.Attributes{
			"architectures": attrs.ListOf(instanceType.Architectures...),
			"zones":         attrs.ListOf(instanceType.Zones...),
		})
	}
	for id, isEnabled := range facts.Keys {
		a.putNamed(catalog.EncryptionKeys, id, oneText("is_enabled", strconv.FormatBool(isEnabled)))
	}
	for arn, document := range facts.Policies {
		a.putNamed(catalog.ManagedPolicies, arn, oneText("policy", document))
	}
	for name, instances := range facts.Instances {
		a.giveInstances(cluster, name, instances)
	}
}

// giveInstances lists a group among the cluster's. It has the tags of the account's group of that name, if any.
func (a Account) giveInstances(cluster, name string, instances []cloud.Instance) {
	group := cloud.Object{ID: name, Scope: cloud.Scope{Parent: cluster}, Tags: attrs.Tags{attrs.ClusterTag: cluster}}
	for _, known := range a[catalog.GroupType] {
		if known.ID == name {
			group.Attributes = known.Attributes
			maps.Copy(group.Tags, known.Tags)
		}
	}

	group.Launches.Present = cloud.Origin{TemplateID: "lt-that-no-instance-has", Version: "1"}
	group.Launches.Running = map[string]cloud.Origin{}
	for _, instance := range instances {
		origin := cloud.Origin{TemplateID: instance.TemplateID, Version: instance.TemplateVersion}
		group.Launches.Running[instance.ID] = origin
		if !instance.IsOutdated {
			group.Launches.Present = origin
		}
		a.put(catalog.TemplateUserData, cloud.Object{
			ID:         origin.TemplateID + "/" + origin.Version,
			Scope:      cloud.Scope{Parent: origin.TemplateID, Name: origin.Version},
			Attributes: oneText("user_data", instance.UserData),
		})
	}
	a.put(catalog.ClusterGroups, group)
}

func (a Account) putNamed(source, name string, attributes attrs.Attributes) {
	a.put(source, cloud.Object{ID: name, Scope: cloud.Scope{Name: name}, Attributes: attributes})
}

func (a Account) put(source string, object cloud.Object) {
	a.remove(source, object.ID)
	a[source] = append(a[source], object)
}

func (a Account) remove(source, id string) {
	a[source] = slices.DeleteFunc(slices.Clone(a[source]), func(object cloud.Object) bool { return object.ID == id })
}

func oneText(name, text string) attrs.Attributes {
	return attrs.OfStrings(map[string]string{name: text})
}
