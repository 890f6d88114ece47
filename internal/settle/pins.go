// Package settle works out what a correct import still needs before its plan is safe:
// values to fill into the state, and live values to pin in the configuration. It does no I/O.
package settle

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/kops-adopt/kops-adopt/internal/catalog"
	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
)

const (
	guardReason    = "an etcd volume must never be destroyed"
	extraTagReason = "the live etcd volume has this tag; add it to cloudLabels in the cluster spec to end the need"
	keyReason      = "the provider never reads the key back; it was verified as equal to the live one"
)

// Settler reads the generated configuration, without any override file of ours.
type Settler struct {
	values    model.Evaluator
	blocks    map[model.BlockID]bool
	instances map[model.BlockID][]*model.Declared
	declared  map[model.Address]*model.Declared
}

// New returns a Settler. The evaluator need not resolve references.
func New(config model.Configuration, values model.Evaluator) *Settler {
	s := &Settler{values: values, blocks: config.Blocks, instances: map[model.BlockID][]*model.Declared{}, declared: map[model.Address]*model.Declared{}}
	for i := range config.Resources {
		declared := &config.Resources[i]
		s.instances[declared.BlockID()] = append(s.instances[declared.BlockID()], declared)
		s.declared[declared.Address] = declared
	}
	return s
}

// Foresee returns the pins that the live objects show to be needed, and what no pin can mend.
// It takes no Terraform, so `plan` can tell how `import` will end.
func (s *Settler) Foresee(mapping model.Mapping, tagRules func(provider string) model.TagRules) ([]model.Pin, model.Findings) {
	var pins []model.Pin
	var findings model.Findings
	for _, resource := range settled(mapping) {
		for _, pinnable := range catalog.Lookup(resource.Address.Type).Pins {
			if live, differs := s.differs(resource, pinnable); differs {
				pins = append(pins, s.pin(resource.Declared, pinnable, live))
			}
		}
		if resource.Etcd {
			tagPins, refusals := s.foreseeEtcdTags(resource, tagRules(resource.Declared.Provider))
			pins, findings = append(pins, tagPins...), append(findings, refusals...)
			pins = append(pins, model.Pin{Address: resource.Address, Path: model.GuardPath, Live: "true", Generated: "null", Reason: guardReason})
		}
		if finding := s.checkKey(resource); finding != nil {
			findings = append(findings, finding)
		}
	}
	return pins, findings
}

// settled lists the resources that may be pinned and filled: those of the user's own that are in the state stay as they are.
func settled(mapping model.Mapping) []model.Resource {
	return slices.DeleteFunc(slices.Clone(mapping.Resources), func(r model.Resource) bool {
		if !r.Bound() {
			return true
		}
		ownedByUser := !r.Declared.Kops && r.Object.Tags != nil && r.Object.Tags[model.ClusterTag] == "" && catalog.Family(r.Address.Type) != catalog.ObjectType
		return r.Status == model.StatusInState && ownedByUser || r.Address.Type == model.VolumeType && !r.Etcd
	})
}

func (s *Settler) differs(resource model.Resource, pinnable catalog.Pinnable) (cty.Value, bool) {
	field := string(pinnable.Path)
	key, isTag := pinnable.Path.TagKey()
	if isTag {
		field = "tag:" + key
	}
	live, listed := resource.Object.Field(field)
	generated, err := s.values.Value(resource.Address, pinnable.Path)
	if pinnable.Known || !listed || err != nil || resource.Declared.Ignores(pinnable.Path) {
		return cty.NilVal, false
	}
	if generated.IsNull() {
		return cty.StringVal(live), isTag // an unset attribute follows the live value; an unset tag is removed
	}
	if live == "" {
		return cty.NullVal(generated.Type()), !generated.RawEquals(cty.StringVal(""))
	}
	typed, err := convert.Convert(cty.StringVal(live), generated.Type())
	return typed, err == nil && typed.Equals(generated).False()
}

func (s *Settler) foreseeEtcdTags(resource model.Resource, rules model.TagRules) ([]model.Pin, model.Findings) {
	wanted := model.Tags{}
	maps.Copy(wanted, rules.Defaults)
	maps.Copy(wanted, resource.Declared.Tags)
	all := maps.Clone(wanted)
	if _, err := s.values.Value(resource.Address, "tags"); err == nil {
		maps.Copy(all, resource.Object.Tags)
	}

	var pins []model.Pin
	var findings model.Findings
	for _, key := range slices.Sorted(maps.Keys(all)) {
		live, isLive := resource.Object.Tags[key]
		want, isWanted := wanted[key]
		switch {
		case isLive && isWanted && live == want, rules.Ignores(key), resource.Declared.Ignores(model.TagPath(key)):
		case !isLive, isWanted && model.LocatesEtcd(key):
			findings = append(findings, tagRefusal(resource, key, want))
		default:
			pins = append(pins, s.pin(resource.Declared, catalog.Pinnable{Path: model.TagPath(key), Reason: extraTagReason}, cty.StringVal(live)))
		}
	}
	return pins, findings
}

func tagRefusal(resource model.Resource, key, want string) *model.Finding {
	code, origin, live := model.CodeEtcdUpdate, "the configuration", "lacks it"
	if model.LocatesEtcd(key) {
		code = model.CodeEtcdRetag
	}
	if _, own := resource.Declared.Tags[key]; !own {
		origin = "the provider's default_tags"
	}
	if value, isLive := resource.Object.Tags[key]; isLive {
		live = fmt.Sprintf("has %q", value)
	}
	return model.Errorf(code, "Tag %q is %q in %s, and etcd volume %s %s. Terraform would modify the volume.", key, want, origin, resource.Object.ID, live).
		At(resource.Address).
		Fixf("Take the tag out of %s, or, if it is meant, set it yourself first:\n  aws ec2 create-tags --region %s --resources %s --tags %s",
			origin, model.ShellQuote(resource.Object.Region), model.ShellQuote(resource.Object.ID), model.ShellQuote(tagJSON(key, want)))
}

// FromPlan returns the pins for a plan's replacements and etcd updates, and for the known differences that keep accepts.
func (s *Settler) FromPlan(plan *tfplan.Plan, mapping model.Mapping, keep func(model.BlockID, model.Path) bool) []model.Pin {
	pinnableAt := map[model.Address]bool{}
	for _, resource := range settled(mapping) {
		pinnableAt[resource.Address] = true
	}
	var pins []model.Pin
	for _, change := range plan.Changes {
		if !pinnableAt[change.Address] {
			continue
		}
		declared := s.declared[change.Address]
		for _, diff := range change.Diffs {
			pinnable, found := catalog.Lookup(change.Address.Type).Pinnable(diff.Path)
			needed := found && !pinnable.Known && diff.After.IsKnown() && (diff.Replaces || change.IsEtcd())
			known := found && pinnable.Explains(diff.Before) && (len(pinnable.Live) > 0 || s.generated(declared, diff.Path) == "null")
			if !diff.Sensitive && (needed || known && keep(declared.BlockID(), diff.Path)) {
				pins = append(pins, s.pin(declared, pinnable, diff.Before))
			}
		}
	}
	return pins
}

// KeyPins stands in for the fills of key pairs where no state may be written.
func (s *Settler) KeyPins(mapping model.Mapping) []model.Pin {
	var pins []model.Pin
	for _, resource := range settled(mapping) {
		if key, verified := s.verifiedKey(resource); verified && lacksKey(resource) {
			pin := s.pin(resource.Declared, catalog.Pinnable{Path: "public_key", Ignore: true, Reason: keyReason}, cty.StringVal(key))
			pin.Live = pin.Generated
			pins = append(pins, pin)
		}
	}
	return pins
}

func (s *Settler) pin(declared *model.Declared, pinnable catalog.Pinnable, live cty.Value) model.Pin {
	pin := model.Pin{Address: declared.Address, Path: pinnable.Path, Live: brief(model.Literal(live)), Generated: s.generated(declared, pinnable.Path), Reason: pinnable.Reason}
	// An override replaces a nested block or a map whole, and applies to every instance and workspace of its block.
	// So only a constant at the top of a block with one instance is replaced by the live value.
	_, constant := s.values.Expression(declared.Address, pin.Path)
	if constant && !pinnable.Ignore && !declared.Repeated && pin.Path == pin.Path.Root() {
		pin.Value = live
	}
	return pin
}

// generated spells what the configuration says at path, for all instances of the block.
func (s *Settler) generated(declared *model.Declared, path model.Path) string {
	var spellings []string
	for _, instance := range s.instances[declared.BlockID()] {
		source, _ := s.values.Expression(instance.Address, path)
		if value, err := s.values.Value(instance.Address, path); err == nil {
			source = model.Literal(value)
		}
		if path == "public_key" {
			source = digest(strings.TrimSpace(strings.NewReplacer(`\r`, "", `\n`, "").Replace(source)))
		}
		spellings = append(spellings, source)
	}
	slices.Sort(spellings)
	return brief(strings.Join(slices.Compact(spellings), ", "))
}

// brief makes HCL fit one line of a comment.
func brief(hcl string) string {
	const longest = 200
	lines := strings.FieldsFunc(hcl, func(r rune) bool { return r == '\n' || r == '\r' })
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	if hcl = strings.Join(lines, " "); len(hcl) > longest {
		return digest(hcl)
	}
	return hcl
}

func digest(text string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) }

// Merge adds the pins that are new, and reports whether there was one. The result is sorted.
func Merge(pins, more []model.Pin) ([]model.Pin, bool) {
	order := func(a, b model.Pin) int { return cmp.Or(a.Address.Compare(b.Address), cmp.Compare(a.Path, b.Path)) }
	merged := slices.Concat(pins, more)
	slices.SortStableFunc(merged, order)
	merged = slices.CompactFunc(merged, func(a, b model.Pin) bool { return order(a, b) == 0 })
	return merged, len(merged) > len(pins)
}
