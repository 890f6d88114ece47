// Package commit is the last stage, and the only one that writes the state or a file of the user's.
// To write a state or add a pin, it takes nothing but a Proof.
//
// Its steps are so ordered that wherever a failure or a kill lands, the state is as it was or wholly adopted,
// and an adopted state has its pins.
package commit

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/adopt/prove"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// Writer holds the ports that write, and lets nothing else at them.
type Writer struct {
	ports port.Ports
	files port.FileWriter
	state port.StateWriter
}

// NewWriter returns a Writer that reads through ports.
func NewWriter(ports port.Ports, files port.FileWriter, state port.StateWriter) Writer {
	return Writer{ports, files, state}
}

// Options say how to write a state.
type Options struct {
	Backup      string // its path; empty for a new file in the root module
	LockTimeout time.Duration
}

// Outcome says what became of the state.
type Outcome int

// The outcomes.
const (
	NotWritten Outcome = iota
	Written
	Unknown // a push failed, and the state cannot be read to see what it did
)

// Receipt says what was written. After an error, it says what was written until then.
type Receipt struct {
	State    Outcome
	Backup   string
	Files    []string
	Warnings diag.Findings
}

// Proved writes what was proved: the backup, the pins, and the state by one push, or in its place, the blocks.
func (w Writer) Proved(ctx context.Context, proof prove.Proof, options Options) (receipt Receipt, err error) {
	defer diag.Recover(&err) // here, so that the receipt outlives a panic
	if !proof.IsValid() {
		return receipt, errors.New("there is no proof to commit")
	}
	w.ports.Progress("Writing")
	unlock, warnings, err := w.lock(ctx, options.LockTimeout)
	if err != nil {
		return receipt, err
	}
	defer unlock()
	receipt.Warnings = warnings
	if err := w.requireProofHolds(ctx, proof); err != nil {
		return receipt, err
	}

	pins := pinFiles{files: w.files, onDisk: proof.PinsBefore()}
	defer func() { receipt.Files = append(pins.writtenSince(proof.PinsBefore()), receipt.Files...) }()
	if proof.ChangesState() {
		if receipt.Backup, err = w.files.BackUp(backupOf(proof, options.Backup, w.ports.Clock.Now())); err != nil {
			return receipt, err
		}
	}
	// The new pins go in before the state or the blocks that need them, and the old guards stay until after.
	if err := pins.change(proof.InterimPins()); err != nil {
		return receipt, errors.Join(err, pins.change(proof.PinsBefore()))
	}
	if proof.ChangesState() {
		receipt.State = Unknown
		pushed, err := w.push(ctx, proof, receipt.Backup, options.LockTimeout)
		receipt.State = pushed.outcome
		receipt.Warnings = append(receipt.Warnings, pushed.warnings...)
		if pushed.outcome == NotWritten && !pushed.adoptedByOther {
			return receipt, errors.Join(err, pins.change(proof.PinsBefore()))
		} else if err != nil {
			return receipt, err
		}
	}
	if receipt.Files, err = w.writeAll(proof.Files()); err != nil {
		return receipt, err
	}
	return receipt, pins.change(proof.Pins())
}

// requireProofHolds refuses if what the proof is about has changed. A push has its own look at the state, later.
func (w Writer) requireProofHolds(ctx context.Context, proof prove.Proof) error {
	files := w.ports.Files
	if err := cmp.Or(ctx.Err(), proof.RequireSameSources(ctx, files), RequireOurs(files, proof.Files())); err != nil {
		return err
	}
	if proof.ChangesState() {
		return nil
	}
	_, err := requireSameState(ctx, proof)
	return err
}

func backupOf(proof prove.Proof, path string, now time.Time) port.Backup {
	pulled, backend := proof.Pulled(), proof.Backend().Info()
	content := pulled.Stored
	if pulled.State.IsUnwritten() {
		content = tfstate.Empty().Bytes() // so that there is always a file, and it restores like any other
	}
	stamp := now.UTC().Format("20060102T150405.000Z")
	return port.Backup{
		Content:     content,
		Path:        path,
		DefaultName: port.BackupPrefix(backend.Workspace) + stamp + ".backup",
		StateFile:   backend.LocalFile,
	}
}
