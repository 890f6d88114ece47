package adopt

import (
	"bytes"
	"maps"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/hclgen"
	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/settle"
)

// existingOverrides are the override files that the configuration had when it was read.
type existingOverrides struct {
	files   model.Files
	blocks  []model.Override
	foreign model.Findings // why a file must not be rewritten
}

func readOverrides(files model.Files) (existingOverrides, error) {
	existing := existingOverrides{files: files}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		blocks, foreign, err := hclgen.ParseOverride(name, files[name])
		if err != nil {
			return existing, err
		}
		existing.blocks = append(existing.blocks, blocks...)
		if foreign != "" {
			existing.foreign = append(existing.foreign, model.Errorf(model.CodeForeignFile, "%s would be rewritten, and %s.", name, foreign).
				In(model.Source{File: name}).Fixf("Move your own settings into an override file of your own, such as local_override.tf."))
		}
	}
	return existing, nil
}

// adoptPins takes the foreseen pins, and reports those that cannot be written.
func (s *session) adoptPins(foreseen []model.Pin) {
	if s.Pin == PinNone {
		stale, _ := s.settler.Stale(s.overrides.blocks)
		s.report.Add(stale...)
	} else {
		s.report.Add(s.overrides.foreign...)
	}

	for _, pin := range foreseen {
		declared := s.settler.Declared(pin.Address)
		if s.writable(pin) || s.Pin == PinNone && settle.Covers(s.overrides.blocks, declared.BlockID(), pin.Path) {
			continue
		}
		switch refusal := s.settler.Unpinned(pin); {
		case refusal != nil && declared.Vendored:
			s.report.Add(refusal.Fixf("Its module is a download, so no pin can be written there. Correct the module, or call a local copy of it."))
		case refusal != nil:
			s.report.Add(refusal.Fixf("Make the configuration agree with AWS, or leave out --pin none, so that the live value is pinned."))
		case pin.Path == model.GuardPath && s.Pin != PinNone:
			s.report.Add(model.Warnf(model.CodeUnguarded, "Its module is a download, so prevent_destroy cannot be set on this etcd volume.").At(pin.Address).
				Fixf("Run `kops-adopt check` before every apply."))
		}
	}
	s.addPins(foreseen)
}

func (s *session) writable(pin model.Pin) bool {
	return s.Pin != PinNone && !s.settler.Declared(pin.Address).Vendored
}

// addPins reports whether any of the pins is new and can be written.
func (s *session) addPins(pins []model.Pin) (added bool) {
	s.pins, added = settle.Merge(s.pins, slices.DeleteFunc(slices.Clone(pins), func(pin model.Pin) bool { return !s.writable(pin) }))
	s.report.Pins = s.pins
	return added
}

// keepsKnown reports whether a known difference is to be pinned. One that an earlier --pin all pinned stays so.
func (s *session) keepsKnown(block model.BlockID, path model.Path) bool {
	return s.Pin == PinAll || settle.Covers(s.overrides.blocks, block, path)
}

// overrideFiles returns the override files as they will be.
func (s *session) overrideFiles() model.Files {
	if s.Pin == PinNone {
		return s.overrides.files
	}
	return hclgen.OverrideFiles(s.settler.Overrides(s.pins))
}

// overrideChanges returns the override files to write or delete.
func (s *session) overrideChanges() model.Files {
	changes := model.Files{}
	for name := range s.overrides.files {
		changes[name] = nil
	}
	maps.Copy(changes, s.overrideFiles())
	maps.DeleteFunc(changes, func(name string, content []byte) bool {
		// A checkout may have changed the line endings.
		return bytes.Equal(content, bytes.ReplaceAll(s.overrides.files[name], []byte("\r\n"), []byte("\n"))) || bytes.Equal(content, s.overrides.files[name])
	})
	return changes
}
