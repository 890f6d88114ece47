// Package override holds pins, and the override file that they are kept in.
package override

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/addrs"
	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// Kind says how a pin is written.
type Kind int

// The kinds of pin.
const (
	KeepValue      Kind = iota + 1 // the live value stands in place of the generated one
	IgnoreChanges                  // the path is in ignore_changes
	PreventDestroy                 // the guard of an etcd volume
)

// Pin keeps a live value that the generated configuration would change, or guards an etcd volume.
type Pin struct {
	Address   addrs.Address `json:"address"`
	Path      addrs.Path    `json:"path"`
	Live      string        `json:"live"`
	Generated string        `json:"generated"`
	Reason    string        `json:"reason"`

	Kind  Kind      `json:"-"`
	Value cty.Value `json:"-"` // for KeepValue
}

const (
	preventDestroy = "prevent_destroy"
	ignoreChanges  = "ignore_changes"
)

// Argument names the argument of the override block that holds the pin.
func (p Pin) Argument() string {
	if p.Kind == IgnoreChanges {
		return ignoreChanges
	}
	return string(p.Path)
}

// Guard returns the pin that makes Terraform refuse to destroy an etcd volume.
func Guard(address addrs.Address) Pin {
	return Pin{
		Address:   address,
		Kind:      PreventDestroy,
		Path:      preventDestroy,
		Live:      "true",
		Generated: "null",
		Reason:    "an etcd volume must never be destroyed",
	}
}

// Block is one resource block of an override file.
type Block struct {
	ID      addrs.BlockID
	Source  diag.Source
	Pins    []Pin
	Ignored []addrs.Path // its whole ignore_changes, which replaces the resource's own
}

// Covers reports whether the block pins a path.
func (b Block) Covers(path addrs.Path) bool {
	return slices.ContainsFunc(b.Pins, func(pin Pin) bool { return pin.Path == path })
}

// Guards reports whether the block guards an etcd volume.
func (b Block) Guards() bool { return b.Covers(preventDestroy) }

// OfKind returns the block's pins of one kind.
func (b Block) OfKind(kind Kind) []Pin {
	return slices.DeleteFunc(slices.Clone(b.Pins), func(pin Pin) bool { return pin.Kind != kind })
}
