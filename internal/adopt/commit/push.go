package commit

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/adopt/prove"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

const lockRetry = time.Second

// pushResult is what became of the state.
type pushResult struct {
	outcome  Outcome
	warnings diag.Findings
	// adoptedByOther is set where somebody else has bound what we were about to. Their state needs our pins too.
	adoptedByOther bool
}

// push writes the state unless somebody else has. Terraform compares lineage and serial under the lock, but lets
// anything overwrite an emptied state; so each attempt has a fresh look first, and Terraform never waits for the lock.
func (w Writer) push(ctx context.Context, proof prove.Proof, backup string, timeout time.Duration) (pushResult, error) {
	next, err := proof.State().Succeeding(proof.Pulled().State)
	if err != nil {
		return pushResult{}, err
	}
	deadline := w.ports.Clock.Now().Add(timeout)
	for {
		if result, err := requireSameState(ctx, proof); err != nil {
			return result, err
		}
		err := w.state.Push(proof.Backend(), next)
		switch {
		case err == nil:
			return pushResult{outcome: Written}, nil
		case port.CauseOf(err) != port.LockHeld:
			return afterFailedPush(context.WithoutCancel(ctx), proof, backup, err)
		case !w.ports.Clock.Now().Before(deadline):
			return pushResult{}, err
		}
		w.ports.Progress("Waiting for the state lock")
		w.ports.Clock.Sleep(ctx, lockRetry)
	}
}

func requireSameState(ctx context.Context, proof prove.Proof) (pushResult, error) {
	current, err := proof.Backend().Pull(ctx)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return pushResult{}, err
	}
	if current.State.Revision() != proof.Pulled().State.Revision() {
		return stateChanged(proof, current.State)
	}
	return pushResult{}, nil
}

// afterFailedPush looks before it says what happened: a push can fail after it has written.
func afterFailedPush(ctx context.Context, proof prove.Proof, backup string, pushErr error) (pushResult, error) {
	// After a rejection, even a state that equals ours is somebody else's work.
	mayHaveWritten := port.CauseOf(pushErr) != port.PushRejected
	current, err := proof.Backend().Pull(ctx)
	switch {
	case err != nil:
		unknown := diag.Errorf(diag.CodeTerraform,
			"%v\nThe state cannot be read either, so it is not known whether the push wrote it.", pushErr).
			Advising(diag.Advise("Once it can be read, import again, which finishes either way:", shell.Ours("import")).
				Then("If it is damaged, restore the backup as docs/recover.md says:").Quoting(backup))
		return pushResult{outcome: Unknown}, errors.Join(unknown, err)
	case current.State.Revision() == proof.Pulled().State.Revision():
		return pushResult{}, pushErr
	case mayHaveWritten && current.State.Digest() == proof.State().Digest():
		warning := diag.Warnf(diag.CodeTerraform, "The state was written, but %v", pushErr).
			Fixf("Check that no lock was left behind; see docs/recover.md.")
		return pushResult{outcome: Written, warnings: diag.Findings{warning}}, nil
	default:
		return stateChanged(proof, current.State)
	}
}

func stateChanged(proof prove.Proof, theirs *tfstate.State) (pushResult, error) {
	refusal := diag.Errorf(diag.CodeStateChanged,
		"Somebody else wrote the state while kops-adopt ran. Their state is intact, and nothing was pushed.").
		Fixf("Find out what they did, and run the command again.")
	if !proof.ChangesState() {
		return pushResult{}, refusal
	}
	before, ours := proof.Pulled().State.Addresses(), proof.State().Addresses()
	for address := range theirs.Addresses() {
		if ours[address] && !before[address] {
			refusal.Message += " It holds resources that this run would have adopted, so the pins stay."
			return pushResult{adoptedByOther: true}, refusal
		}
	}
	return pushResult{}, refusal
}
