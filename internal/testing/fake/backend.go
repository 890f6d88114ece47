package fake

import (
	"context"
	"fmt"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// Store is where the real state lives.
type Store struct {
	State  *tfstate.State
	Locked bool // by somebody else
	Writes int
}

type (
	backendPort struct{ *Run }
	stateWriter struct{ *Run }
)

func (b backendPort) Info() port.BackendInfo { return b.Backend }

func (b backendPort) Pull(context.Context) (port.Snapshot, error) {
	if err := b.call("Backend.Pull"); err != nil {
		return port.Snapshot{}, err
	}
	return port.Snapshot{State: b.Store.State.Clone(), Stored: b.Store.State.Bytes()}, nil
}

// Push checks what Terraform checks. Like Terraform, it lets anything overwrite an empty state, and raises the serial.
func (b stateWriter) Push(_ port.Backend, state *tfstate.State) error {
	if err := b.call("Backend.Push"); err != nil {
		return err
	}
	current := b.Store.State
	isSuccessor := state.Lineage == current.Lineage && state.Serial > current.Serial
	switch {
	case b.Store.Locked:
		return &port.Failure{Cause: port.LockHeld, Finding: diag.Errorf(diag.CodeStateLocked, "The lock is held.")}
	case len(current.Resources) > 0 && !isSuccessor:
		return &port.Failure{Cause: port.PushRejected, Finding: diag.Errorf(diag.CodeTerraform, "It is not the next state.")}
	}
	b.Store.State = state.Clone()
	b.Store.State.Serial++
	b.Store.Writes++
	return b.call(AfterPush)
}

func (b backendPort) Plan(_ context.Context, options port.PlanOptions) (port.Planned, error) {
	if err := b.call("Backend.Plan"); err != nil {
		return port.Planned{}, err
	}
	planned, err := b.Checkout.Plan(b.Store.State, b.Disk.Files, options.Replace...)
	if options.Keep {
		planned.File = fmt.Appendf(nil, "a plan that replaces %v", options.Replace)
	}
	return planned, err
}
