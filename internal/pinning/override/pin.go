// Package override holds pins, and the override file that they are kept in.
package override

import (
	"path"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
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

// AsItIs is the Live of a pin whose live value is too large to show, or may not be shown.
const AsItIs = "as it is"

const (
	preventDestroy = "prevent_destroy"
	ignoreChanges  = "ignore_changes"
	guardReason    = "an etcd volume must never be destroyed"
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
		Reason:    guardReason,
	}
}

// Block is one resource block of an override file.
type Block struct {
	GuardIsOff bool // somebody has edited prevent_destroy; the volume is etcd's all the same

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

// IsOfEtcd reports whether the block is an etcd volume's, even if its guard was deleted: no other volume is pinned.
func (b Block) IsOfEtcd() bool { return b.Guards() || b.ID.Type == etcd.VolumeType }

// Address is that of the block's resource within its module.
func (b Block) Address() addrs.Address { return addrs.Address{Type: b.ID.Type, Name: b.ID.Name} }

// NameOf names one of the block's pins as `pins drop` takes it.
func (b Block) NameOf(pin Pin) string {
	return path.Join(b.ID.Dir, b.Address().String()) + "." + string(pin.Path)
}

// IsGuard reports whether the pin is a prevent_destroy, also where it was read from a report.
func (p Pin) IsGuard() bool { return p.Path == preventDestroy }
