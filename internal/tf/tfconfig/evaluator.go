package tfconfig

import (
	"errors"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// Evaluator computes values of the configuration on demand.
type Evaluator interface {
	// Value is null for an unset path. A value that is not wholly known comes with the reason, which wraps
	// the Resolver's error if there was one.
	Value(addrs.Address, addrs.Path) (cty.Value, error)
	// IsSensitive reports whether any part of the value at path comes from a sensitive one. Value has no marks.
	IsSensitive(addrs.Address, addrs.Path) bool
	// Expression returns the source of the value at path, and whether it is a constant.
	Expression(addrs.Address, addrs.Path) (source string, constant bool)
	// Meaning is a digest of an argument's value, or where only Terraform can tell that, of all that it is made of.
	Meaning(addrs.Address, addrs.Path) string
	// Parts returns all that the configuration says outside the arguments of its resources.
	Parts() []Part
	// Arguments returns all that the block of a resource sets, with the marks of what is sensitive.
	Arguments(addrs.Address) attrs.Attributes
	// References lists the resources that the value at path names directly.
	References(addrs.Address, addrs.Path) []addrs.Address
}

// Part is something that a configuration says, with a digest of its meaning.
type Part struct {
	Kind PartKind
	// Name is that of its block, and Argument that of its argument, where each is a part of its own.
	Name, Argument string
	Resource       addrs.Address // whose block it is in
	Source         diag.Source
	Meaning        string
}

// PartKind words a kind of part.
type PartKind string

// The kinds.
const (
	ProviderPart    PartKind = "provider"
	BackendPart     PartKind = "backend"
	OutputPart      PartKind = "output"
	ProvisionerPart PartKind = "provisioner"
	// MetaPart is another meta-argument of a resource.
	MetaPart PartKind = "meta-argument"
	// OtherPart is any other block, such as a data source, or a module that is not at hand.
	OtherPart PartKind = "block"
)

// Resolver tells an Evaluator the attributes of a resource that the configuration does not spell out, such as its ID.
type Resolver func(addrs.Address) (attrs.Attributes, error)

// ErrPending is a Resolver's answer for a resource that a later wave of matching will know.
var ErrPending = errors.New("not matched yet")

// FirstCause keeps the first of two reasons for an unknown value, unless the second is only a matter of waiting.
func FirstCause(first, second error) error {
	if first == nil || errors.Is(second, ErrPending) {
		return second
	}
	return first
}
