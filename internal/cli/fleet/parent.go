package fleet

import (
	"context"
	"io"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/parallel"
)

const heartbeat = 20 * time.Millisecond

// WhileParentLives is for the process of one directory. The context ends, as on an interrupt, once the process that
// runs the fleet is gone, even if that was killed and could tell nobody.
//
// The parent alone reads the report's pipe, so on every system a write to it fails from then on. What is written is
// white space, which JSON ignores. Call stop before writing the report.
func WhileParentLives(ctx context.Context, reportPipe io.Writer) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	watching := parallel.Start(func() (struct{}, error) {
		defer cancel()
		for {
			if _, err := io.WriteString(reportPipe, " "); err != nil {
				return struct{}{}, err
			}
			select {
			case <-ctx.Done():
				return struct{}{}, nil
			case <-time.After(heartbeat):
			}
		}
	})
	return ctx, func() {
		cancel()
		_, _ = watching.Wait()
	}
}
