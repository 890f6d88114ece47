package prove

import (
	"context"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// Proof is a state and files whose plan has passed. Its fields are private and its methods return copies,
// so that no other package can make one or alter one. The zero Proof proves nothing, and commit refuses it.
type Proof struct {
	sources workspace.Sources
	backend port.Backend
	pulled  port.Snapshot
	state   *tfstate.State // nil if the pulled one is right already

	pins        tfconfig.Files
	interimPins tfconfig.Files
	files       tfconfig.Files
}

// IsValid reports whether Rehearsed made the proof.
func (p Proof) IsValid() bool { return p.pulled.State != nil }

// RequireSameSources refuses if the files that the proof is about have changed.
func (p Proof) RequireSameSources(ctx context.Context, files port.Files) error {
	return p.sources.RequireUnchanged(ctx, files)
}

// Pulled returns the state that the proof started from. The proof holds only as long as that is the real one.
func (p Proof) Pulled() port.Snapshot {
	return port.Snapshot{State: p.pulled.State.Clone(), Stored: slices.Clone(p.pulled.Stored)}
}

// Backend returns the one that the state was pulled from.
func (p Proof) Backend() port.Backend { return p.backend }

// ChangesState reports whether there is a state to push.
func (p Proof) ChangesState() bool { return p.state != nil }

// ChangesAnything reports whether there is a state to push or a file to write.
func (p Proof) ChangesAnything() bool {
	return p.ChangesState() || len(p.sources.Overrides.Files.ChangesTo(p.pins)) > 0 || len(p.files) > 0
}

// State returns the state to push.
func (p Proof) State() *tfstate.State { return p.state.Clone() }

// PinsBefore returns the override files as they were read.
func (p Proof) PinsBefore() tfconfig.Files { return p.sources.Overrides.Files.Clone() }

// InterimPins returns the override files that are safe with the pulled state and with the proved one.
func (p Proof) InterimPins() tfconfig.Files { return p.interimPins.Clone() }

// Pins returns the override files that the plan was made with.
func (p Proof) Pins() tfconfig.Files { return p.pins.Clone() }

// Files returns the other files that the plan was made with.
func (p Proof) Files() tfconfig.Files { return p.files.Clone() }
