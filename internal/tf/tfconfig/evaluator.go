package tfconfig

import (
	"errors"

	"github.com/zclconf/go-cty/cty"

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
	// Arguments returns all that the block of a resource sets, with the marks of what is sensitive.
	Arguments(addrs.Address) attrs.Attributes
	// References lists the resources that the value at path names directly.
	References(addrs.Address, addrs.Path) []addrs.Address
}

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
