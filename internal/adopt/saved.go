package adopt

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/tfstate"
)

const (
	mappingFormat  = 1 // users store these files: every later version must read this one
	maxMappingSize = 64 << 20
)

// SavedMapping is what `plan --out` writes. Import never takes an ID from it: it matches again, and compares.
type SavedMapping struct {
	FormatVersion int              `json:"format_version"`
	Target        model.Target     `json:"target"`
	State         tfstate.Revision `json:"state"`
	ConfigHash    string           `json:"config_hash"`
	Choices
	Resources []model.Resource `json:"resources"`
	Pins      []model.Pin      `json:"pins"`
}

func (s *session) snapshot() *SavedMapping {
	return &SavedMapping{mappingFormat, s.report.Target, s.state.Revision(), s.config.Hash, s.Choices, s.mapping.Resources, s.pins}
}

func (s *session) saveMapping(name string) error {
	content, err := json.MarshalIndent(s.snapshot(), "", "  ")
	if err == nil {
		err = WriteFile(name, append(content, '\n'), 0o644)
	}
	if err != nil {
		s.report.Summary, s.report.Next = "", ""
		return model.Errorf(model.CodeSystem, "Cannot save the mapping: %v.", err).Fixf("Name a writable place with --out.")
	}
	s.report.Written = append(s.report.Written, name)
	return nil
}

// ReadMapping parses a saved mapping.
func ReadMapping(r io.Reader) (*SavedMapping, error) {
	bad := func(format string, args ...any) error {
		return model.Errorf(model.CodeBadMapping, "The file given to --mapping %s.", fmt.Sprintf(format, args...)).
			Fixf("Make one with:\n  kops-adopt plan --out mapping.json")
	}
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(encoding.Nop.NewDecoder())), maxMappingSize+1))
	if err != nil {
		return nil, bad("cannot be read: %v", err)
	} else if len(content) > maxMappingSize {
		return nil, bad("is larger than %d MiB", maxMappingSize>>20)
	}

	var saved SavedMapping
	switch err := json.Unmarshal(content, &saved); {
	case saved.FormatVersion > mappingFormat:
		return nil, bad("has format %d, which a later kops-adopt wrote", saved.FormatVersion)
	case err != nil:
		return nil, bad("is not a saved mapping: %v", err)
	case saved.FormatVersion != mappingFormat || saved.ConfigHash == "" || len(saved.Resources) == 0 ||
		!slices.Contains([]PinMode{PinNeeded, PinAll, PinNone}, saved.Pin):
		return nil, bad("is not a saved mapping; it may be a report")
	}
	return &saved, nil
}

// compare refuses if anything has moved since the mapping was saved, unless all that happened is that it was carried out.
func (saved *SavedMapping) compare(now *SavedMapping) (finished bool, err error) {
	switch {
	case saved.Target != now.Target:
		return false, outdated("it is for %+v, and this is %+v", saved.Target, now.Target)
	case saved.ConfigHash != now.ConfigHash:
		return false, outdated("the configuration, its data/ files or its variables have changed")
	}

	expected := saved.Resources
	if finished = saved.State != now.State; finished {
		expected = carriedOut(expected)
	}
	difference := firstDifference(lines(expected, saved.Pins), lines(now.Resources, now.Pins))
	switch sameLineage := saved.State.Lineage == "" || saved.State.Lineage == now.State.Lineage; {
	case finished && (difference != "" || !sameLineage):
		return false, outdated("the state was at serial %d of lineage %q, and is at serial %d of lineage %q",
			saved.State.Serial, saved.State.Lineage, now.State.Serial, now.State.Lineage)
	case difference != "":
		return false, outdated("%s", difference)
	default:
		return finished, nil
	}
}

func carriedOut(resources []model.Resource) []model.Resource {
	var after []model.Resource
	for _, resource := range resources {
		if resource.Imports() {
			resource.Status, resource.From = model.StatusInState, model.Address{}
		}
		if resource.Status != model.StatusForget {
			after = append(after, resource)
		}
	}
	return after
}

// lines spells all that was approved, and none of the wording, which a later version may change.
func lines(resources []model.Resource, pins []model.Pin) []string {
	var all []string
	for _, r := range resources {
		line := fmt.Sprintf("%s as %s %s", r.Address, r.Status, r.ID)
		if !r.From.IsZero() {
			line += " from " + r.From.String()
		}
		all = append(all, line)
	}
	for _, pin := range pins {
		all = append(all, fmt.Sprintf("%s with %s pinned at %s", pin.Address, pin.Path, pin.Live))
	}
	slices.Sort(all)
	return all
}

func firstDifference(saved, now []string) string {
	for i := range max(len(saved), len(now)) {
		then, today := "nothing more", "nothing more"
		if i < len(saved) {
			then = saved[i]
		}
		if i < len(now) {
			today = now[i]
		}
		if then != today {
			return fmt.Sprintf("it has %s, where matching now gives %s", then, today)
		}
	}
	return ""
}

func outdated(format string, args ...any) error {
	return model.Errorf(model.CodeMappingOutdated, "The saved mapping no longer holds: %s.", fmt.Sprintf(format, args...)).
		Fixf("Save a new one with `kops-adopt plan --out`, and have that approved.")
}
