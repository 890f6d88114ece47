package catalog

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// Harmless is a difference that nobody asked for, between a cluster that kOps applied itself and its Terraform output.
type Harmless struct {
	Path   addrs.Path
	Reason string
	// Default is what the provider plans where the configuration is silent, if that is not null.
	Default cty.Value
	// Holds reports whether a live value and a wanted one differ, and in just this way.
	Holds func(live, wanted cty.Value) bool
}

// HarmlessIn returns the harmless difference that accounts for one value of a change.
func HarmlessIn(change tfplan.Change, diff tfplan.Diff) (Harmless, bool) {
	kind := Lookup(Family(change.Address.Type))
	if kind == nil {
		return Harmless{}, false
	}
	for _, harmless := range kind.Harmless {
		if !diff.Path.Within(harmless.Path) {
			continue
		}
		live, wanted := diff.Before, diff.After
		if diff.Path != harmless.Path {
			live, wanted = harmless.Path.In(change.Before), harmless.Path.In(change.After)
		}
		return harmless, harmless.Holds(live, wanted)
	}
	return Harmless{}, false
}

// providerDefault is an argument that kOps leaves out, and for which the provider has another default than AWS.
func providerDefault(path addrs.Path, value int64, reason string) Harmless {
	planned := cty.NumberIntVal(value)
	return Harmless{
		Path: path, Reason: reason, Default: planned,
		Holds: func(live, wanted cty.Value) bool { return wanted.RawEquals(planned) && !live.RawEquals(planned) },
	}
}

// awsDefault is an argument that only kOps's Terraform output spells out, with the value that AWS takes anyway.
func awsDefault(path addrs.Path, value string, reason string) Harmless {
	return Harmless{
		Path: path, Reason: reason,
		Holds: func(live, wanted cty.Value) bool { return attrs.IsZero(live) && wanted.RawEquals(cty.StringVal(value)) },
	}
}

// directModeTag is a tag that only kOps's direct mode sets.
func directModeTag(key, reason string) Harmless {
	return Harmless{
		Path: addrs.TagPath(key), Reason: reason,
		Holds: func(live, wanted cty.Value) bool { return !live.IsNull() && wanted.IsNull() },
	}
}
