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

// lock waits until no other run is writing in this directory. Without the lock, one that fails would put the
// pins back as it found them, and so delete those of one that succeeds.
func (w Writer) lock(ctx context.Context, timeout time.Duration) (unlock func(), warnings diag.Findings, err error) {
	deadline := w.ports.Clock.Now().Add(timeout + otherRunsWrite)
	for {
		unlock, err := w.files.TryLock()
		switch {
		case err == nil:
			return unlock, nil, nil
		case !errors.Is(err, port.ErrBusy):
			warning := diag.Warnf(diag.CodeNoLock, "The directory cannot be locked (%v), so another kops-adopt could undo the pins.", err).
				Fixf("Make sure that no other ran here meanwhile, or run this before you apply:").Run(shell.Ours("check"))
			return func() {}, diag.Findings{warning}, nil
		case ctx.Err() != nil || !w.ports.Clock.Now().Before(deadline):
			return nil, nil, diag.Errorf(diag.CodeStateLocked, "Another kops-adopt is writing in this directory, so nothing was written.").
				Fixf("Let it finish, and run the command again.")
		}
		w.ports.Progress("Waiting for another kops-adopt in this directory")
		w.ports.Clock.Sleep(ctx, lockRetry)
	}
}
