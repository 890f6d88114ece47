package cluster

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// Part is what every piece of a cluster has.
type Part struct {
	Address addrs.Address // of the resource that it comes from; zero if Terraform does not manage it
	Name    string        // for people, without the cluster's
	Fresh   bool          // the change makes it, or makes it anew
}

// Value is something that may not be known.
type Value[T any] struct {
	Value   T
	IsKnown bool
}

// Known makes a Value that is.
func Known[T any](value T) Value[T] { return Value[T]{value, true} }

// RefState says what a reference leads to.
type RefState int

// The states of a reference.
const (
	Unset   RefState = iota
	Found            // a part that Terraform manages
	Foreign          // something that it does not, and that we cannot see
	Gone             // a part that the change deletes
	Unknown          // only the apply will tell
)

// Ref is a reference to another part.
type Ref[T any] struct {
	State   RefState
	To      *T            // nil unless it is Found
	Name    string        // for people
	Address addrs.Address // if it is Found or Gone
}

// IsUnseen reports whether there is something, of which nothing is known.
func (r Ref[T]) IsUnseen() bool { return r.State == Foreign || r.State == Unknown }

// Refs is a list of references.
type Refs[T any] []Ref[T]

// Found returns the parts that the references lead to.
func (refs Refs[T]) Found() []*T {
	var parts []*T
	for _, ref := range refs {
		if ref.To != nil {
			parts = append(parts, ref.To)
		}
	}
	return parts
}

// Names returns those of the references that are not Unknown.
func (refs Refs[T]) Names() []string {
	var names []string
	for _, ref := range refs {
		if ref.State != Unknown {
			names = append(names, ref.Name)
		}
	}
	return names
}

// Addresses returns those of the parts, be they gone.
func (refs Refs[T]) Addresses() []addrs.Address {
	var addresses []addrs.Address
	for _, ref := range refs {
		if !ref.Address.IsZero() {
			addresses = append(addresses, ref.Address)
		}
	}
	return addresses
}

// Any reports whether a reference is in one of some states.
func (refs Refs[T]) Any(states ...RefState) bool {
	return slices.ContainsFunc(refs, func(ref Ref[T]) bool { return slices.Contains(states, ref.State) })
}
