package settle

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/catalog"
	"github.com/kops-adopt/kops-adopt/internal/model"
)

// Overrides groups pins into the blocks of override files.
func (s *Settler) Overrides(pins []model.Pin) []model.Override {
	var overrides []model.Override
	position := map[model.BlockID]int{}
	for _, pin := range pins {
		declared := s.declared[pin.Address]
		i, exists := position[declared.BlockID()]
		if !exists {
			i, position[declared.BlockID()] = len(overrides), len(overrides)
			overrides = append(overrides, model.Override{Block: declared.BlockID()})
		}
		override := &overrides[i]
		if Covers(overrides[i:i+1], override.Block, pin.Path) {
			continue
		}
		override.Pins = append(override.Pins, pin)
		if ignores(pin) {
			if override.Ignored == nil {
				override.Ignored = slices.Clone(declared.Ignored)
			}
			override.Ignored = append(override.Ignored, pin.Path)
		}
	}
	return overrides
}

func ignores(pin model.Pin) bool { return pin.Value == cty.NilVal && pin.Path != model.GuardPath }

// Covers reports whether the overrides pin a path of a block.
func Covers(overrides []model.Override, block model.BlockID, path model.Path) bool {
	return slices.ContainsFunc(overrides, func(override model.Override) bool {
		return override.Block == block && slices.ContainsFunc(override.Pins, func(pin model.Pin) bool { return pin.Path == path })
	})
}

// Unpinned says what would happen without a pin that cannot be written; it is nil if that would be harmless.
func (s *Settler) Unpinned(pin model.Pin) *model.Finding {
	pinnable, _ := catalog.Lookup(pin.Address.Type).Pinnable(pin.Path)
	key, isTag := pin.Path.TagKey()
	isEtcd := model.IsEtcdVolume(pin.Address.Type, s.declared[pin.Address].Tags)
	code, effect := model.CodeReplace, "replace it"
	switch {
	case pin.Path == model.GuardPath || !isEtcd && !pinnable.Replaces:
		return nil
	case isEtcd && pinnable.Replaces:
		code, effect = model.CodeEtcdReplace, "replace this etcd volume with a blank one"
	case isEtcd && isTag && model.LocatesEtcd(key):
		code, effect = model.CodeEtcdRetag, "change a tag by which etcd finds this volume"
	case isEtcd:
		code, effect = model.CodeEtcdUpdate, "modify this etcd volume"
	}
	return model.Errorf(code, "Terraform would %s: %s is %s in AWS and %s in the configuration (%s).", effect, pin.Path, pin.Live, pin.Generated, pin.Reason).At(pin.Address)
}

// Declared returns the resource at an address.
func (s *Settler) Declared(address model.Address) *model.Declared { return s.declared[address] }

// Stale finds the pins that no longer fit the configuration. Where a resource is gone, Terraform cannot run at all.
func (s *Settler) Stale(overrides []model.Override) (findings model.Findings, stopsTerraform bool) {
	for _, override := range overrides {
		if !s.blocks[override.Block] {
			findings, stopsTerraform = append(findings, gone(override)), true
		} else if instances := s.instances[override.Block]; len(instances) > 0 {
			for _, finding := range s.hidden(override, instances[0]) {
				findings = append(findings, finding.At(instances[0].Address).In(override.Source))
			}
		}
	}
	return findings, stopsTerraform
}

// hidden finds the changes of the configuration that an override hides.
func (s *Settler) hidden(override model.Override, declared *model.Declared) (findings model.Findings) {
	ignored := slices.Clone(declared.Ignored)
	for _, pin := range override.Pins {
		if pin.Path == model.GuardPath {
			continue
		}
		if ignores(pin) {
			ignored = append(ignored, pin.Path)
		}
		if now := s.generated(declared, pin.Path); now != pin.Generated && (ignores(pin) || now != pin.Live) {
			findings = append(findings, model.Errorf(model.CodeStalePin, "The pin of %s hides a change: it stands in for %s, and the configuration now says %s.", pin.Path, pin.Generated, now).
				Fixf("To make the change, delete the pin from %s. To keep the live value, run `kops-adopt import`, which renews the pin.", override.Source.File))
		}
	}
	if override.Ignored != nil && !slices.Equal(sortedSet(ignored), sortedSet(override.Ignored)) {
		findings = append(findings, model.Errorf(model.CodeStalePin, "The override's ignore_changes replaces the resource's own, which has changed since.").
			Fixf("Run `kops-adopt import`, which rewrites %s.", override.Source.File))
	}
	return findings
}

func gone(override model.Override) *model.Finding {
	what := "It is pinned, but the configuration no longer declares it, so every Terraform command stops."
	if Covers([]model.Override{override}, override.Block, model.GuardPath) {
		what += " This is an etcd volume: without the pin, Terraform would destroy it."
	}
	return model.Errorf(model.CodeStalePin, "%s", what).
		At(model.Address{Type: override.Block.Type, Name: override.Block.Name}).In(override.Source).
		Fixf("Do not just delete the pin. This rebinds a renamed resource and rewrites %s:\n  kops-adopt import", override.Source.File)
}

func sortedSet[T ~string](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}
