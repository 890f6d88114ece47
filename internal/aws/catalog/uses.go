package catalog

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// The listings of what a cluster uses. Each is asked by the name of its scope, and has these attributes.
const (
	MachineImages     = "machine images"         // name, architecture
	InstanceTypes     = "instance types"         // architectures, zones
	EncryptionKeys    = "KMS keys"               // is_enabled
	ManagedPolicies   = "managed IAM policies"   // policy
	TemplateUserData  = "user data of instances" // user_data; the name is a version, and the parent its template's ID
	WarmPools         = "warm pools"             // Launches; the parent is the group's name
	DetachedInstances = "detached instances"     // group; the parent is the cluster's name
)

// What $Latest and $Default stand for, as attributes of a live launch template. They are not under Terraform's names,
// or an expression would take them for the values after the apply.
const (
	LatestVersionNumber  = "latest_version_number"
	DefaultVersionNumber = "default_version_number"
)

// Use is an attribute that names one or more things.
type Use struct {
	Source string     // what it names: one of the listings above, or a resource type
	Path   addrs.Path // one [*] may stand for each of some blocks
}

const eachOverride = "mixed_instances_policy[0].launch_template[0].override[*]"

var usesOfGroup = []Use{
	{InstanceTypes, eachOverride + ".instance_type"},
	{"aws_launch_configuration", "launch_configuration"},
	{TemplateType, "launch_template[0].id"},
	{TemplateType, "launch_template[0].name"},
	{TemplateType, mixedTemplate + ".launch_template_id"},
	{TemplateType, mixedTemplate + ".launch_template_name"},
	{TemplateType, eachOverride + ".launch_template_specification[0].launch_template_id"},
	{TemplateType, eachOverride + ".launch_template_specification[0].launch_template_name"},
}

// UsesOf returns those of a resource type.
func UsesOf(resourceType string) []Use {
	if kind := Lookup(resourceType); kind != nil {
		return kind.Uses
	}
	return nil
}

// Values gives a resource's value at a path, from a plan or from the configuration.
type Values func(addrs.Path) cty.Value

// Paths returns the paths that a use has in one resource.
func (u Use) Paths(valueAt Values) []addrs.Path {
	list, rest, isRepeated := strings.Cut(string(u.Path), "[*]")
	if !isRepeated {
		return []addrs.Path{u.Path}
	}
	// The configuration does not count its blocks, so there they end with the first that lacks the value.
	count := len(attrs.Blocks(valueAt(addrs.Path(list))))
	var paths []addrs.Path
	for i := 0; ; i++ {
		path := addrs.Path(list).Element(i) + addrs.Path(rest)
		if _, isSet := attrs.AsText(valueAt(path)); !isSet && i >= count {
			return paths
		}
		paths = append(paths, path)
	}
}

// Names returns what a use names in one resource, as far as that is known.
func (u Use) Names(valueAt Values) []string {
	var names []string
	for _, path := range u.Paths(valueAt) {
		value := valueAt(path)
		if name, _ := attrs.AsText(value); name != "" {
			names = append(names, name)
		}
		names = append(names, attrs.KnownElements(value)...)
	}
	return names
}
