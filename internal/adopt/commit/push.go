package commit

import (
	"cmp"
	"context"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/adopt/prove"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tfstate"
)

const lockRetry = time.Second

// push writes the state unless somebody else has. Terraform compares lineage and serial under the lock, but lets
// anything overwrite an emptied state; so each attempt has a fresh look first, and Terraform never waits for the lock.
func push(ctx context.Context, proof prove.Proof, backend port.Backend, backup string, options Options) (Outcome, diag.Findings, error) {
	pulled := proof.Pulled().State
	next, err := proof.State().Succeeding(pulled)
	if err != nil {
		return NotWritten, nil, err
	}
	deadline := options.Clock.Now().Add(options.LockTimeout)
	for {
		if err := requireSameState(ctx, backend, pulled); err != nil {
			return NotWritten, nil, err
		}
		err := backend.Push(next)
		switch {
		case err == nil:
			return Written, nil, nil
		case port.CauseOf(err) == port.PushRejected:
			return NotWritten, nil, stateChanged()
		case port.CauseOf(err) != port.LockHeld:
			return afterFailedPush(context.WithoutCancel(ctx), backend, failedPush{pulled, next, backup, err})
		case !options.Clock.Now().Before(deadline):
			return NotWritten, nil, err
		}
		options.Progress("Waiting for the state lock")
		options.Clock.Sleep(ctx, lockRetry)
	}
}

func requireSameState(ctx context.Context, backend port.Backend, pulled *tfstate.State) error {
	current, err := backend.Pull(ctx)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	if current.State.Revision() != pulled.Revision() {
		return stateChanged()
	}
	return nil
}

type failedPush struct {
	pulled, pushed *tfstate.State
	backup         string
	err            error
}

// afterFailedPush looks before it says what happened: a push can fail after it has written.
func afterFailedPush(ctx context.Context, backend port.Backend, failed failedPush) (Outcome, diag.Findings, error) {
	current, err := backend.Pull(ctx)
	switch {
	case err != nil:
		return Unknown, nil, diag.Errorf(diag.CodeTerraform,
			"%v\nThe state cannot be read either, so it is not known whether the push wrote it.", failed.err).
			Fixf("Run `kops-adopt import` again, which finishes either way. The backup is %s.", failed.backup)
	case current.State.Revision() == failed.pulled.Revision():
		return NotWritten, nil, failed.err
	case current.State.Digest() == failed.pushed.Digest():
		warning := diag.Warnf(diag.CodeTerraform, "The state was written, but %v", failed.err).
			Fixf("Check that no lock was left behind; see docs/recovery.md.")
		return Written, diag.Findings{warning}, nil
	default:
		return NotWritten, nil, stateChanged()
	}
}

func stateChanged() error {
	return diag.Errorf(diag.CodeStateChanged,
		"Somebody else wrote the state while kops-adopt ran. Their state is intact, and nothing was pushed.").
		Fixf("Find out what they did, and run the command again.")
}
