package catalog

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/addrs"
	"github.com/kops-adopt/kops-adopt/internal/attrs"
	"github.com/kops-adopt/kops-adopt/internal/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// Fillable is an attribute that import cannot read back, and that goes into the state once AWS shows it to be right.
type Fillable struct {
	Attribute string
	Default   string // the provider's, where the configuration sets none
	Evidence  string // what Verify has shown, for the report

	// Needs lists what Verify has to read beside the object itself. Their Provider is left empty.
	Needs func(declared string, object cloud.Scope) []cloud.Listing
	// Verify returns the declared value as the provider stores it, if the live object has it.
	Verify func(declared string, live Live) (stored string, verified bool)
	// Mismatch is set where Terraform replaces the object unless the value is filled in. It words the refusal.
	Mismatch func(declared string, live Live) *diag.Finding
}

// Live is what AWS says of one object.
type Live struct {
	Object attrs.Attributes
	Needed map[string]attrs.Attributes // by the source of each listing that Needs named
}

// Pinnable is an attribute whose live value may be kept against the generated one.
type Pinnable struct {
	Path   addrs.Path
	Reason string

	// Replaces is set where changing the value replaces the object.
	Replaces bool
	// IgnoreOnly is set where the live value cannot be written in place of the generated one.
	IgnoreOnly bool
	// PlanOnly is set where the provider may spell the value otherwise than AWS, so only a plan shows a difference.
	PlanOnly bool

	// Harmless marks a difference between a cluster that kOps applied itself and its Terraform output.
	// Only `--pin all` pins it, and only where the live value, as HCL, is one of LiveValues,
	// or where there are none and the configuration is silent.
	Harmless   bool
	LiveValues []string
}

// Pinnable returns the entry for path, if there is one.
func (k *Kind) Pinnable(path addrs.Path) (Pinnable, bool) {
	i := slices.IndexFunc(k.Pins, func(p Pinnable) bool { return p.Path == path })
	if i < 0 {
		return Pinnable{}, false
	}
	return k.Pins[i], true
}

// IsFilled reports whether the value at path is one that import cannot read back.
func (k *Kind) IsFilled(path addrs.Path) bool {
	return slices.ContainsFunc(k.Fills, func(f Fillable) bool { return f.Attribute == string(path) })
}

// Explains reports whether a harmless difference accounts for the plan changing this live value.
func (p Pinnable) Explains(live cty.Value) bool {
	return p.Harmless && (len(p.LiveValues) == 0 || slices.Contains(p.LiveValues, addrs.Literal(live)))
}
