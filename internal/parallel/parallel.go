// Package parallel starts every goroutine of kops-adopt. A panic in one is raised again in the goroutine that waits
// for it, where the command can still remove its working copies and write its report.
package parallel

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// Task is work that runs beside its caller.
type Task[T any] struct {
	done     chan struct{}
	value    T
	err      error
	panicked error
}

// Start begins the work.
func Start[T any](work func() (T, error)) *Task[T] {
	task := &Task[T]{done: make(chan struct{})}
	go func() {
		defer close(task.done)
		defer diag.Recover(&task.panicked)
		task.value, task.err = work()
	}()
	return task
}

// Wait returns the work's result.
func (t *Task[T]) Wait() (T, error) {
	<-t.done
	if t.panicked != nil {
		panic(t.panicked)
	}
	return t.value, t.err
}

// WaitOrAbandon is Wait for work that may never end. If ctx ends first, the work is left running.
func (t *Task[T]) WaitOrAbandon(ctx context.Context) (T, error) {
	select {
	case <-t.done:
		return t.Wait()
	case <-ctx.Done():
		var nothing T
		return nothing, ctx.Err()
	}
}

// Each does the work for every item, with at most limit at once. The first error ends the context of the others.
func Each[T any](ctx context.Context, limit int, items []T, work func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	panics := make([]error, len(items))
	for i, item := range items {
		group.Go(func() error {
			defer diag.Recover(&panics[i])
			return work(ctx, item)
		})
	}
	err := group.Wait()
	if panicked := cmp.Or(panics...); panicked != nil {
		panic(panicked)
	}
	return err
}
