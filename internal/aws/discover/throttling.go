package discover

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go/middleware"
)

// throttling makes the calls of an action take turns, once AWS has throttled it. AWS refills a bucket of tokens at a
// fixed rate, so calls that retry side by side gain nothing, and one of them may lose every time.
type throttling struct {
	turns sync.Map // a *sync.Mutex by IAM action
	seen  atomic.Bool
}

// pace adds a step around all attempts of a call, and one around each.
func (t *throttling) pace(stack *middleware.Stack) error {
	return errors.Join(
		stack.Initialize.Add(middleware.InitializeMiddlewareFunc("TakeTurns", t.takeTurn), middleware.After),
		stack.Finalize.Add(middleware.FinalizeMiddlewareFunc("NoteThrottling", t.note), middleware.After),
	)
}

func (t *throttling) takeTurn(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	if turn, isThrottled := t.turns.Load(actionOf(ctx)); isThrottled {
		turn.(*sync.Mutex).Lock()
		defer turn.(*sync.Mutex).Unlock()
	}
	return next.HandleInitialize(ctx, in)
}

func (t *throttling) note(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
	out, metadata, err := next.HandleFinalize(ctx, in)
	if isThrottle(err) {
		t.turns.LoadOrStore(actionOf(ctx), new(sync.Mutex))
		t.seen.Store(true)
	}
	return out, metadata, err
}

func actionOf(ctx context.Context) string {
	return iamAction(awsmiddleware.GetServiceID(ctx), awsmiddleware.GetOperationName(ctx))
}
