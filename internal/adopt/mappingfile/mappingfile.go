// Package mappingfile holds the mapping that `plan --out` saves for approval, and that `import --mapping` is held to.
package mappingfile

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/adopt/propose"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/pinning"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/secret"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/textfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

const (
	format  = 1 // users store these files: every later version must read this one
	maxSize = 64 << 20
)

// Mapping is a proposal that somebody can approve. Import never takes an ID from it: it matches again, and compares.
type Mapping struct {
	FormatVersion int              `json:"format_version"`
	Target        report.Target    `json:"target"`
	State         tfstate.Revision `json:"state"`
	ConfigHash    string           `json:"config_hash"`
	propose.Choices
	Resources []match.Resource `json:"resources"`
	Pins      []override.Pin   `json:"pins"`
}

// Of returns what is saved of a proposal. It holds no sensitive value; the configuration's hash covers those.
func Of(proposal propose.Proposal) *Mapping {
	w := proposal.Workspace
	m := &Mapping{
		FormatVersion: format,
		Target:        w.Target,
		State:         w.Pulled.State.Revision(),
		ConfigHash:    w.Config.Hash,
		Choices:       proposal.Choices,
		Resources:     proposal.Mapping.Resources,
		Pins:          proposal.Pins.List(),
	}
	return m.hiding(w.Config.Secrets)
}

// hiding returns a copy without the secrets.
func (m *Mapping) hiding(secrets secret.Set) *Mapping {
	var copied Mapping
	if err := json.Unmarshal(m.Bytes(), &copied); err != nil {
		panic(err) // it was encoded just now
	}
	secrets.HideIn(&copied.Target, &copied.Resources, &copied.Pins)
	return &copied
}

// Bytes encodes the mapping.
func (m *Mapping) Bytes() []byte {
	content, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		panic(err) // it is a plain struct
	}
	return append(content, '\n')
}

// Read parses a saved mapping.
func Read(r io.Reader) (*Mapping, error) {
	content, err := io.ReadAll(io.LimitReader(textfile.NewReader(r), maxSize+1))
	switch {
	case err != nil:
		return nil, bad("cannot be read: %v", err)
	case len(content) > maxSize:
		return nil, bad("is larger than %d MiB", maxSize>>20)
	}

	var m Mapping
	switch err := json.Unmarshal(content, &m); {
	case m.FormatVersion > format:
		return nil, bad("has format %d, which a later kops-adopt wrote", m.FormatVersion)
	case err != nil:
		return nil, bad("is not a saved mapping: %v", err)
	case !m.isComplete():
		return nil, bad("is not a saved mapping; it may be a report")
	}
	return &m, nil
}

func (m *Mapping) isComplete() bool {
	hasPinMode := slices.Contains([]pinning.PinMode{pinning.PinNeeded, pinning.PinAll, pinning.PinNone}, m.Pin)
	return m.FormatVersion == format && m.ConfigHash != "" && len(m.Resources) > 0 && hasPinMode
}

func bad(format string, args ...any) error {
	return diag.Errorf(diag.CodeBadMapping, "The file given to --mapping %s.", fmt.Sprintf(format, args...)).
		Fixf("Make one with:").Run(shell.Ours("plan").Flag("--out", "mapping.json"))
}
