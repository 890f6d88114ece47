// Package catalog says, for each resource type that kOps writes, how its live object is recognised
// and what a correct import leaves behind. It does no I/O.
package catalog

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

// Kind is the entry of one resource type.
type Kind struct {
	Type     string
	Identity string // how the object is recognised, for the docs
	ImportID string // the form of its import ID, for the docs

	// Find returns the searches to try; the first with a hit decides. It is nil for a type with no importer.
	Find func(Subject) []Search
	// StateID returns the Object.ID of what a state entry holds. Nil means its id attribute.
	StateID func(model.Attributes) string
	// Misspelt reports whether an entry holds the right object in a spelling that makes Terraform replace it.
	Misspelt func(held model.Attributes, importID string) bool
	// Revised is set where kOps re-makes objects, and the highest revision is the current one.
	Revised bool
	// Surveyed is set where Kubernetes makes objects of the type too, so that it is listed even if none is declared.
	Surveyed bool
	// Nested is set where an undeclared object inside one of the cluster's is worth listing as left out.
	Nested bool

	Defaults map[string]cty.Value // settings of the provider itself, which import leaves null
	Pins     []Pinnable
	Traffic  []model.Path // attributes whose change moves traffic

	Lists []string // the IAM actions of discovery
	Reads []string // the further ones of the provider's import and plan
}

// Subject is a declared resource, as Find sees it. A value that cannot be had yet reads as empty,
// and the matcher then discards the searches, so Find needs no error handling.
type Subject interface {
	// Text returns a value that the identity cannot do without.
	Text(model.Path) string
	// Known returns a value that only narrows the search, if it is set and can be evaluated.
	Known(model.Path) (string, bool)
	// List returns the strings of a list; it is empty if unset.
	List(model.Path) []string
	// Has reports whether the configuration sets the path.
	Has(model.Path) bool
	// Tag returns a tag that the identity cannot do without.
	Tag(key string) string
	// Tags returns the tags that can be evaluated.
	Tags() model.Tags
	// ViaReferrers returns a field of the live objects of those resources of a type that refer to this one at path.
	ViaReferrers(resourceType string, path model.Path, field string) []string
	// Decline says why this resource is not of a shape that kOps writes.
	Decline(reason string)
}

// Search picks objects from one listing.
type Search struct {
	Source string // of the listing; empty means the resource's type
	Scope  model.Scope
	Wants  []Want // what makes an object a candidate
	Musts  []Want // what a candidate must also have to be bound
	// ImportID is set where the state keeps the spelling of the import ID, which must then be the configuration's.
	ImportID string
}

// Want is a condition on a field of an object. With no values, the field only has to be there.
type Want struct {
	Field  string
	Values []string
}

// Holds reports whether object meets the condition.
func (w Want) Holds(object model.Object) bool {
	value, found := object.Field(w.Field)
	return found && (len(w.Values) == 0 || slices.Contains(w.Values, value))
}

func (w Want) String() string {
	field := strings.TrimPrefix(w.Field, "tag:")
	if len(w.Values) == 0 {
		return field
	}
	return field + "=" + w.Values[0]
}

// Pinnable is an attribute whose live value may be kept against the generated one.
type Pinnable struct {
	Path   model.Path
	Reason string
	// Known marks a harmless difference between kOps's two targets, which only `--pin all` pins,
	// and only where the live value, as HCL, is one of Live, or where Live is empty and the configuration is silent.
	Known bool
	Live  []string
	// Replaces is set where changing the value replaces the object.
	Replaces bool
	// Ignore is set where the live value cannot be written in place of the generated one.
	Ignore bool
}

// Listings that are not named after a resource type.
const (
	VolumeByID  = "volume by ID"
	AddressByID = "address by ID"
	ObjectBody  = "S3 object body"
	ObjectACL   = "S3 object ACL"
	BucketACL   = "S3 bucket ACL"
)

// Kinds lists every entry, sorted by type.
var Kinds = slices.SortedFunc(
	slices.Values(slices.Concat(network, security, compute, balancing, iam, services)),
	func(a, b *Kind) int { return strings.Compare(a.Type, b.Type) },
)

// Lookup returns the entry of a resource type, or nil.
func Lookup(resourceType string) *Kind {
	i, found := slices.BinarySearchFunc(Kinds, resourceType, func(k *Kind, t string) int { return strings.Compare(k.Type, t) })
	if !found {
		return nil
	}
	return Kinds[i]
}

// Family returns the one name of the resource types that manage the same objects.
func Family(resourceType string) string {
	if resourceType == "aws_s3_bucket_object" {
		return ObjectType
	}
	return strings.Replace(resourceType, "aws_alb", "aws_lb", 1)
}

// HeldID returns the Object.ID of what a state entry holds.
func HeldID(resourceType string, held model.Attributes) string {
	if kind := Lookup(Family(resourceType)); kind != nil && kind.StateID != nil {
		return kind.StateID(held)
	}
	return held["id"]
}

// Pinnable returns the entry for path, if there is one.
func (k *Kind) Pinnable(path model.Path) (Pinnable, bool) {
	i := slices.IndexFunc(k.Pins, func(p Pinnable) bool { return p.Path == path })
	if i < 0 {
		return Pinnable{}, false
	}
	return k.Pins[i], true
}

// Explains reports whether a known difference accounts for the plan changing this live value.
func (p Pinnable) Explains(live cty.Value) bool {
	return p.Known && (len(p.Live) == 0 || slices.Contains(p.Live, model.Literal(live)))
}

// ListActions returns the IAM actions that kops-adopt itself may call, sorted.
func ListActions() []string {
	return actions(func(k *Kind) []string { return append([]string{"sts:GetCallerIdentity"}, k.Lists...) })
}

// ReadActions returns the IAM actions of the provider that ListActions lacks, sorted.
func ReadActions() []string {
	own := ListActions()
	return slices.DeleteFunc(actions(func(k *Kind) []string { return k.Reads }), func(a string) bool { return slices.Contains(own, a) })
}

func actions(of func(*Kind) []string) []string {
	var all []string
	for _, kind := range Kinds {
		all = append(all, of(kind)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
