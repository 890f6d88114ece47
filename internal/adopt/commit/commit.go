// Package commit is the last stage, and the only one that writes the state or the pins.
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

// Options say how to write.
type Options struct {
	Backup      string // its path; empty for a new file in the root module
	LockTimeout time.Duration
	Clock       port.Clock
	Progress    port.Progress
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

// Proved writes what was proved: the backup, the pins, and the state by one push.
func Proved(ctx context.Context, proof prove.Proof, backend port.Backend, files port.Files, options Options) (receipt Receipt, err error) {
	defer diag.Recover(&err) // here, so that the receipt outlives a panic
	if !proof.IsValid() {
		return receipt, errors.New("there is no proof to commit")
	}
	options.Progress("Writing")
	unlock, unlocked, err := lockFiles(ctx, files, options)
	if receipt.Warnings = unlocked; err != nil {
		return receipt, err
	}
	defer unlock()
	if err := requireProofHolds(ctx, proof, backend, files); err != nil {
		return receipt, err
	}

	pins := pinFiles{files: files, onDisk: proof.PinsBefore()}
	defer func() { receipt.Files = append(pins.writtenSince(proof.PinsBefore()), receipt.Files...) }()
	if proof.ChangesState() {
		if receipt.Backup, err = files.BackUp(backupOf(proof.Pulled(), backend.Info(), options)); err != nil {
			return receipt, err
		}
		// The pins go in before the state that needs them.
		if err := pins.change(proof.InterimPins()); err != nil {
			return receipt, errors.Join(err, pins.change(proof.PinsBefore()))
		}
		receipt.State = Unknown
		pushed, err := push(ctx, proof, backend, receipt.Backup, options)
		receipt.State = pushed.outcome
		receipt.Warnings = append(receipt.Warnings, pushed.warnings...)
		if pushed.outcome == NotWritten && !pushed.adoptedByOther {
			return receipt, errors.Join(err, pins.change(proof.PinsBefore()))
		} else if err != nil {
			return receipt, err
		}
	}
	if err := pins.change(proof.Pins()); err != nil {
		return receipt, err
	}
	// Blocks come last: they are not safe without the pins.
	receipt.Files, err = port.WriteAll(files, proof.Files())
	return receipt, err
}

// requireProofHolds refuses if what the proof is about has changed. A push has its own look at the state, later.
func requireProofHolds(ctx context.Context, proof prove.Proof, backend port.Backend, files port.Files) error {
	if err := cmp.Or(ctx.Err(), proof.RequireSameSources(ctx, files), RequireOurs(files, proof.Files())); err != nil {
		return err
	}
	if proof.ChangesState() {
		return nil
	}
	_, err := requireSameState(ctx, proof, backend)
	return err
}

func backupOf(pulled port.Snapshot, backend port.BackendInfo, options Options) port.Backup {
	content := pulled.Stored
	if pulled.State.IsUnwritten() {
		content = tfstate.Empty().Bytes() // so that there is always a file, and it restores like any other
	}
	stamp := options.Clock.Now().UTC().Format("20060102T150405.000Z")
	return port.Backup{
		Content:     content,
		Path:        options.Backup,
		DefaultName: port.BackupPrefix(backend.Workspace) + stamp + ".backup",
		StateFile:   backend.LocalFile,
	}
}
