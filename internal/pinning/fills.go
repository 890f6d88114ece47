package pinning

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// Evidence lists what Fills has to read from AWS.
func (p *Pinner) Evidence(mapping match.Mapping) []cloud.Listing {
	var listings []cloud.Listing
	for _, resource := range pinnableResources(mapping) {
		for _, fillable := range kindOf(resource).Fills {
			if lacks(resource, fillable) {
				listings = append(listings, p.needs(resource, fillable)...)
			}
		}
	}
	return listings
}

// Fills returns values for the attributes that the edited state leaves unset or misspells. Each is either verified
// against AWS, or a setting of the provider that AWS never sees.
func (p *Pinner) Fills(mapping match.Mapping, state []tfstate.Entry, evidence cloud.Inventory) []tfstate.Fill {
	stored := map[addrs.Address]attrs.Attributes{}
	for _, entry := range state {
		stored[entry.Address] = entry.Attributes
	}
	var fills []tfstate.Fill
	for _, resource := range pinnableResources(mapping) {
		address := resource.Address
		if resource.Status == match.StatusInState {
			address = resource.Entry.Address // a `moved` block may have yet to move it
		}
		set := func(attribute string, value cty.Value, how string) {
			fills = append(fills, tfstate.Fill{Address: address, Attribute: attribute, Value: value, Evidence: how})
		}
		fill := func(attribute string, value cty.Value, how string) {
			if held, isInSchema := stored[address][attribute]; isInSchema && held.IsNull() {
				set(attribute, value, how)
			}
		}

		kind := kindOf(resource)
		for _, respelling := range kind.Respellings {
			value, isSame := respelling.Respell(addrs.Path(respelling.Attribute).In(stored[address]), resource.Object.Attributes)
			if isSame && p.IsSilent(resource.Address, respelling.Unless) {
				set(respelling.Attribute, value, respelling.Evidence)
			}
		}
		for _, attribute := range slices.Sorted(maps.Keys(kind.Defaults)) {
			fill(attribute, kind.Defaults[attribute], "the provider's default, for a setting that AWS never sees")
		}
		for _, fillable := range kind.Fills {
			if value, verified := p.verify(resource, fillable, evidence); verified {
				fill(fillable.Attribute, cty.StringVal(value), fillable.Evidence)
			}
		}
	}
	return fills
}

// lacks reports whether the state will have no value for the attribute unless it is filled in.
func lacks(resource match.Resource, fillable catalog.Fillable) bool {
	return resource.Imports() || resource.Entry.Attributes.Text(fillable.Attribute) == ""
}

// declaredText returns the value that Terraform will want, if there is one and it can be evaluated.
func (p *Pinner) declaredText(resource match.Resource, fillable catalog.Fillable) (string, bool) {
	value, err := p.values.Value(resource.Address, addrs.Path(fillable.Attribute))
	if err == nil && value.IsNull() {
		return fillable.Default, fillable.Default != ""
	}
	text, isKnown := attrs.AsText(value)
	return text, isKnown && (text != "" || fillable.MayBeEmpty)
}

func (p *Pinner) needs(resource match.Resource, fillable catalog.Fillable) []cloud.Listing {
	declared, isSet := p.declaredText(resource, fillable)
	if !isSet || fillable.Needs == nil {
		return nil
	}
	listings := fillable.Needs(declared, resource.Object.Scope)
	for i := range listings {
		listings[i].Provider = resource.Declared.Provider
	}
	return listings
}

func (p *Pinner) verify(resource match.Resource, fillable catalog.Fillable, evidence cloud.Inventory) (string, bool) {
	declared, isSet := p.declaredText(resource, fillable)
	if !isSet {
		return "", false
	}
	live := catalog.Live{Object: resource.Object.Attributes, Needed: map[string]attrs.Attributes{}}
	for _, listing := range p.needs(resource, fillable) {
		objects := evidence[listing].Objects
		if len(objects) != 1 {
			return "", false
		}
		live.Needed[listing.Source] = objects[0].Attributes
	}
	return fillable.Verify(declared, live)
}

// essentialFills lists the fills without which Terraform would replace the resource.
func essentialFills(resource match.Resource) []catalog.Fillable {
	var essential []catalog.Fillable
	for _, fillable := range kindOf(resource).Fills {
		isIgnored := resource.Declared.Ignored.Covers(addrs.Path(fillable.Attribute))
		if fillable.Mismatch != nil && lacks(resource, fillable) && !isIgnored {
			essential = append(essential, fillable)
		}
	}
	return essential
}

// unfillable refuses the essential fills that the live object does not bear out.
func (p *Pinner) unfillable(resource match.Resource) diag.Findings {
	var refusals diag.Findings
	for _, fillable := range essentialFills(resource) {
		if _, verified := p.verify(resource, fillable, nil); !verified {
			declared, _ := p.declaredText(resource, fillable)
			refusal := fillable.Mismatch(declared, catalog.Live{Object: resource.Object.Attributes})
			refusals = append(refusals, refusal.At(resource.Address))
		}
	}
	return refusals
}
