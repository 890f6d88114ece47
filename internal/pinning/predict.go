package pinning

import (
	"maps"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/secret"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

const (
	extraTagReason = "the live etcd volume has this tag; add it to cloudLabels in the cluster spec to end the need"
	verifiedReason = "the provider never reads the key back; it was verified as equal to the live one"
)

// PredictPins returns the pins that the live objects show to be needed, and what no pin can mend.
// It takes no Terraform, so `plan` can tell how `import` will end.
func (p *Pinner) PredictPins(mapping match.Mapping, tagRules func(provider string) tfconfig.TagRules) ([]override.Pin, diag.Findings) {
	var pins []override.Pin
	var refusals diag.Findings
	for _, resource := range pinnableResources(mapping) {
		for _, pinnable := range kindOf(resource).Pins {
			if live, differs := p.liveDifference(resource, pinnable); differs {
				pins = append(pins, p.pin(resource.Declared, pinnable, live))
			}
		}
		if resource.Etcd {
			tagPins, tagRefusals := p.predictEtcdTags(resource, tagRules(resource.Declared.Provider))
			pins = append(pins, tagPins...)
			pins = append(pins, override.Guard(resource.Address))
			refusals = append(refusals, tagRefusals...)
		}
		refusals = append(refusals, p.unfillable(resource)...)
	}
	return pins, refusals
}

// liveDifference returns the live value, if Terraform would change it.
func (p *Pinner) liveDifference(resource match.Resource, pinnable catalog.Pinnable) (cty.Value, bool) {
	if pinnable.PlanOnly || resource.Declared.Ignored.Covers(pinnable.Path) {
		return cty.NilVal, false
	}
	live, listed := resource.Object.At(pinnable.Path)
	generated, err := p.values.Value(resource.Address, pinnable.Path)
	switch {
	case pinnable.RejectsEmpty:
		return cty.NullVal(cty.String), generated.RawEquals(cty.StringVal(""))
	case !listed || err != nil:
		return cty.NilVal, false
	case generated.IsNull():
		// An unset attribute follows the live value; an unset tag is removed.
		_, isTag := pinnable.Path.TagKey()
		return cty.StringVal(live), isTag
	case live == "":
		return cty.NullVal(generated.Type()), !generated.RawEquals(cty.StringVal(""))
	}
	typed, err := convert.Convert(cty.StringVal(live), generated.Type())
	return typed, err == nil && typed.Equals(generated).False()
}

// predictEtcdTags pins the tags that Terraform would remove or change, and refuses those that it would have to set.
func (p *Pinner) predictEtcdTags(resource match.Resource, rules tfconfig.TagRules) ([]override.Pin, diag.Findings) {
	wanted := attrs.Tags{}
	maps.Copy(wanted, rules.Defaults)
	maps.Copy(wanted, resource.Declared.Tags)
	all := maps.Clone(wanted)
	// A live tag is only known to be extra if all the declared ones are known.
	if _, err := p.values.Value(resource.Address, "tags"); err == nil {
		maps.Copy(all, resource.Object.Tags)
	}

	var pins []override.Pin
	var refusals diag.Findings
	for _, key := range slices.Sorted(maps.Keys(all)) {
		path := addrs.TagPath(key)
		live, isLive := resource.Object.Tags[key]
		want, isWanted := wanted[key]
		isEqual := isLive && isWanted && live == want
		isIgnored := rules.Ignores(key) || resource.Declared.Ignored.Covers(path)
		switch {
		case isEqual || isIgnored:
		case !isLive, isWanted && etcd.FindsDiskBy(key):
			refusals = append(refusals, p.tagRefusal(resource, key, want, rules))
		default:
			pin := p.pin(resource.Declared, catalog.Pinnable{Path: path, Reason: extraTagReason}, cty.StringVal(live))
			if rules.Sensitive[key] {
				pin.Live = secret.Placeholder
			}
			pins = append(pins, pin)
		}
	}
	return pins, refusals
}

func (p *Pinner) tagRefusal(resource match.Resource, key, want string, rules tfconfig.TagRules) *diag.Finding {
	origin, isSensitive := "the provider's default_tags", rules.Sensitive[key]
	if _, isOwn := resource.Declared.Tags[key]; isOwn {
		origin, isSensitive = "the configuration", p.isSensitive(resource.Declared, addrs.TagPath(key))
	}
	volume := etcd.Volume{Region: resource.Object.Region, ID: resource.Object.ID}
	value, isLive := resource.Object.Tags[key]
	wanted, live := strconv.Quote(want), "has "+strconv.Quote(value)
	how, command := "set it yourself first", volume.SetTag(key, want)
	if isSensitive {
		wanted, live = secret.Placeholder, "has another value"
		how, command = "set it yourself first, with its value in TAG_VALUE", volume.SetSecretTag(key)
	}
	diff := tfplan.Diff{Path: addrs.TagPath(key), Before: cty.StringVal(value)}
	if !isLive {
		live, diff.Before = "lacks it", attrs.Null
	}
	return diag.Errorf(etcd.HarmOf(diff).Code, "Tag %q is %s in %s, and etcd volume %s %s. Terraform would modify the volume.",
		key, wanted, origin, volume.ID, live).
		At(resource.Address).Fixf("Take the tag out of %s, or, if it is meant, %s:", origin, how).Run(command)
}

// PinsInPlaceOfFills stands in for the fills that prevent a replacement, where no state may be written.
func (p *Pinner) PinsInPlaceOfFills(mapping match.Mapping) []override.Pin {
	var pins []override.Pin
	for _, resource := range pinnableResources(mapping) {
		for _, fillable := range essentialFills(resource) {
			value, verified := p.verify(resource, fillable, nil)
			if !verified {
				continue
			}
			pinnable := catalog.Pinnable{Path: addrs.Path(fillable.Attribute), IgnoreOnly: true, Reason: verifiedReason}
			pin := p.pin(resource.Declared, pinnable, cty.StringVal(value))
			pin.Live = pin.Generated
			pins = append(pins, pin)
		}
	}
	return pins
}

func (p *Pinner) pin(declared *tfconfig.Declared, pinnable catalog.Pinnable, live cty.Value) override.Pin {
	pin := override.Pin{
		Address:   declared.Address,
		Kind:      override.IgnoreChanges,
		Path:      pinnable.Path,
		Live:      oneLine(addrs.Literal(live)),
		Generated: p.spellGenerated(declared, pinnable.Path),
		Reason:    pinnable.Reason,
	}
	// The live value is a spelling of the same secret, or its predecessor.
	if p.isSensitive(declared, pin.Path) {
		pin.Live = secret.Placeholder
		return pin
	}
	// An override replaces a nested block or a map whole, and applies to every instance and workspace of its block.
	// So only a constant at the top of a block with one instance is replaced by the live value.
	_, isConstant := p.values.Expression(declared.Address, pin.Path)
	isAtTop := pin.Path == pin.Path.Root()
	if isConstant && isAtTop && !declared.Repeated && !pinnable.IgnoreOnly {
		pin.Kind, pin.Value = override.KeepValue, live
	}
	return pin
}
