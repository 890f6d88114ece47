// Package catalog holds all that is known of each resource type that kOps writes: how its live object is
// recognised, what a correct import leaves behind, and what a report may show of it. It does no I/O.
package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// Kind is the entry of one resource type.
type Kind struct {
	Type string
	// Family is the type whose objects this one manages too, if it is an older form of that one.
	Family string
	// Aliases are other names of the type, which kOps never writes and a state may hold.
	Aliases []string

	Identity string // how the object is recognised, for the docs
	ImportID string // the form of its import ID, for the docs

	// Find returns the searches to try; the first with a hit decides. It is nil for a type with no importer.
	Find func(Subject) []Search
	// ID spells an object's ID, the same from its live attributes as from a state's. Nil means its id attribute.
	ID func(attrs.Attributes) string
	// NeedsReimport reports whether an entry holds the right object in a form that makes Terraform replace it.
	NeedsReimport func(held attrs.Attributes, importID string) bool
	// HasRevisions is set where kOps re-makes objects, and the highest revision is the current one.
	HasRevisions bool
	// MayRepeat is set where kOps may declare one object at several addresses.
	MayRepeat bool
	// ClusterKey is set for the untagged objects of kOps's state store: this argument holds the cluster's name.
	ClusterKey addrs.Path

	// AlwaysListed is set where others make objects of the type too, so that all of a cluster's are listed.
	AlwaysListed bool
	// Survey is the listing for that, if it is not the type's own.
	Survey string
	// ListedInside is the type of its parent, where an undeclared object inside one of kOps's is listed as left out.
	ListedInside string
	// MadeBy says who made an undeclared object, if the type has marks of its own for that.
	MadeBy func(cloud.Object) string
	// Leftover describes an undeclared object, if the type has more to say than that. Its parent may be the zero Object.
	Leftover func(object, parent cloud.Object) (reason string, warning *diag.Finding)
	// ServesServices is set for the load balancers of Kubernetes Services, which `emit data` refers to by name.
	ServesServices bool

	// Files are the arguments for which kOps writes a file under data/.
	Files []addrs.Path
	// UploadsFiles is set where those go to AWS byte for byte, and not as documents whose line endings mean nothing.
	UploadsFiles bool
	// Retired are arguments that kOps once wrote and that later providers reject.
	Retired []RetiredArgument

	// Replacing are the arguments that AWS cannot change, so that the provider replaces the object.
	Replacing string
	// ReplacesIf is for one that forces that only in some cases.
	ReplacesIf func(tfplan.Change, tfplan.Diff) bool
	// Canonical spells the text of an argument as the provider compares it.
	Canonical map[string]func(string) string
	// KeptUnset are the arguments that keep their value where a configuration stops setting them.
	KeptUnset string
	// NamedBy is the argument that is the object's ID too, if one is.
	NamedBy addrs.Path

	// Defaults are settings of the provider itself, which import leaves null.
	Defaults    map[string]cty.Value
	Fills       []Fillable
	Respellings []Respelling
	Pins        []Pinnable
	Harmless    []Harmless
	// SetBlocks are the nested blocks that the provider keeps as a set, so that their positions mean nothing.
	SetBlocks []addrs.Path

	// RollsNodes reports whether changing a value makes kOps want to replace the nodes that were launched before.
	RollsNodes func(addrs.Path) bool
	// ReplacesAtApply reports whether an update has to replace the object, once the apply has made a value known.
	ReplacesAtApply func(tfplan.Change, tfplan.Diff) bool

	// Phrases word an update of an attribute for the cluster's operator. An empty phrase says that it means nothing.
	Phrases map[addrs.Path]Phrase
	// InstanceGroup names the instance group that an object is part of.
	InstanceGroup func(attrs.Attributes) string
	// Policies are the attributes that hold IAM policy documents, which a report shows by their actions.
	Policies []addrs.Path
	// Traffic lists the attributes whose change moves traffic.
	Traffic []addrs.Path
	// Shown lists the attributes whose values a report may show, beside those in shownOfAll. All others are withheld.
	Shown []string

	Lists []string // the IAM actions of discovery
	Reads []string // the further ones of the provider's import and plan
}

// RetiredArgument is an argument that the AWS provider rejects from a major version on.
type RetiredArgument struct {
	Path     addrs.Path
	Since    int
	LastKops string // the last version that wrote it
	Instead  string // what later ones write
}

// Listings that are not named after a resource type.
const (
	ClusterGroups = "autoscaling groups of a cluster"
	VolumeByID    = "volume by ID"
	AddressByID   = "address by ID"
	ObjectBody    = "S3 object body"
	ObjectFolder  = "S3 folder"
	ObjectACL     = "S3 object ACL"
	BucketACL     = "S3 bucket ACL"
)

// Kinds lists every entry, sorted by type.
var Kinds = slices.SortedFunc(
	slices.Values(slices.Concat(network, security, compute, balancing, iam, services, objects)),
	func(a, b *Kind) int { return strings.Compare(a.Type, b.Type) },
)

var byType, families = index(Kinds)

func index(kinds []*Kind) (byType map[string]*Kind, families map[string]string) {
	byType, families = map[string]*Kind{}, map[string]string{}
	for _, kind := range kinds {
		byType[kind.Type] = kind
		families[kind.Type] = kind.Family
		if kind.Survey != "" {
			families[kind.Survey] = kind.Type
		}
		for _, alias := range kind.Aliases {
			families[alias] = kind.Type
		}
	}
	return byType, families
}

// Lookup returns the entry of a resource type, or nil.
func Lookup(resourceType string) *Kind { return byType[resourceType] }

// Family returns the one name of the resource types that manage the same objects.
func Family(resourceType string) string { return cmp.Or(families[resourceType], resourceType) }

// ObjectID returns the ID of the object that has these attributes.
func ObjectID(resourceType string, attributes attrs.Attributes) string {
	if kind := Lookup(Family(resourceType)); kind != nil && kind.ID != nil {
		return kind.ID(attributes)
	}
	return attributes.Text("id")
}

var shownOfAll = strings.Fields("id arn name name_prefix description region owner_id vpc_id tags tags_all timeouts")

// MayShow reports whether a report may show a value. Of a type with no entry, none may be shown.
func MayShow(resourceType string, path addrs.Path) bool {
	kind, attribute := Lookup(resourceType), string(path.Root())
	return kind != nil && (slices.Contains(shownOfAll, attribute) || slices.Contains(kind.Shown, attribute))
}

// MovesTraffic reports whether changing a value moves traffic.
func MovesTraffic(resourceType string, path addrs.Path) bool {
	kind := Lookup(Family(resourceType))
	return kind != nil && slices.ContainsFunc(kind.Traffic, path.Overlaps)
}

// RollsNodes reports whether changing a value makes kOps want to replace nodes.
func RollsNodes(resourceType string, path addrs.Path) bool {
	kind := Lookup(resourceType)
	return kind != nil && kind.RollsNodes != nil && kind.RollsNodes(path)
}

// ReplacesAtApply reports whether one value of what the plan calls an update will force a replacement.
func ReplacesAtApply(change tfplan.Change, diff tfplan.Diff) bool {
	kind := Lookup(Family(change.Address.Type))
	return change.Action == tfplan.Update && kind != nil && kind.ReplacesAtApply != nil && kind.ReplacesAtApply(change, diff)
}

// WhyChanged explains an update that follows from adoption and not from an edit. It is empty for any other.
func WhyChanged(change tfplan.Change, diff tfplan.Diff) string {
	if harmless, isHarmless := HarmlessIn(change, diff); isHarmless {
		return harmless.Reason
	}
	kind := Lookup(change.Address.Type)
	if kind == nil {
		return ""
	}
	for _, fillable := range kind.Fills {
		if fillable.Attribute == string(diff.Path) && fillable.Mismatch == nil && diff.Before.IsNull() {
			return "not verified as equal to the live object, so Terraform writes it"
		}
	}
	return ""
}
