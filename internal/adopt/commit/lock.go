package commit

import (
	"context"
	"errors"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/shell"
)

// otherRunsWrite is far longer than another run takes to write, unless it waits for the state lock as we would.
const otherRunsWrite = time.Minute

// lockFiles waits until no other run is writing in this directory. Without the lock, one that fails would put the
// pins back as it found them, and so delete those of one that succeeds.
func lockFiles(ctx context.Context, files port.Files, options Options) (unlock func(), warnings diag.Findings, err error) {
	deadline := options.Clock.Now().Add(options.LockTimeout + otherRunsWrite)
	for {
		unlock, err := files.TryLock()
		switch {
		case err == nil:
			return unlock, nil, nil
		case !errors.Is(err, port.ErrBusy):
			warning := diag.Warnf(diag.CodeNoLock, "The directory cannot be locked (%v), so another kops-adopt could undo the pins.", err).
				Fixf("Make sure that no other ran here meanwhile, or run this before you apply:").Run(shell.Ours("check"))
			return func() {}, diag.Findings{warning}, nil
		case ctx.Err() != nil || !options.Clock.Now().Before(deadline):
			return nil, nil, diag.Errorf(diag.CodeStateLocked, "Another kops-adopt is writing in this directory, so nothing was written.").
				Fixf("Let it finish, and run the command again.")
		}
		options.Progress("Waiting for another kops-adopt in this directory")
		options.Clock.Sleep(ctx, lockRetry)
	}
}
