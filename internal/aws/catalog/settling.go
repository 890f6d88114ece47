package catalog

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// Fillable is an attribute that import cannot read back, and that goes into the state once AWS shows it to be right.
type Fillable struct {
	Attribute string
	Default   string // the provider's, where the configuration sets none
	Evidence  string // what Verify has shown, for the report
	// MayBeEmpty is set where "" is a value. Otherwise it means none, as in the `acl = ""` of kOps 1.30.0.
	MayBeEmpty bool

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
	// RejectsEmpty is set where it is no live value that is kept, but a "" that the provider rejects is taken out.
	RejectsEmpty bool
	// ReliesOn is a type of resource that the live value needs. No new pin is made while the plan destroys one.
	ReliesOn string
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

// Respelling is a block that import stores in a form for which the provider plans an update that changes nothing.
type Respelling struct {
	Attribute string
	Unless    addrs.Path // where the configuration sets this, the stored form is the one that it wants
	Evidence  string
	// Respell returns the block in the configuration's form, if the live object shows that to mean the same.
	Respell func(stored cty.Value, live attrs.Attributes) (respelt cty.Value, isSame bool)
}

// CanIgnore reports whether ignore_changes can name one value of a change, and be sure to mean no other. That rules
// out what lies inside a set, which has no indexes, or inside one of several blocks, whose order may change.
func (k *Kind) CanIgnore(change tfplan.Change, path addrs.Path) bool {
	for _, outer := range path.Prefixes() {
		before, after := outer.In(change.Before), outer.In(change.After)
		isOneOfSeveral := len(attrs.Blocks(before)) > 1 || len(attrs.Blocks(after)) > 1
		if outer != path && (isOneOfSeveral || slices.Contains(k.SetBlocks, outer)) {
			return false
		}
	}
	return path.Root() != "tags_all" // the provider computes it
}
