package rehearse

import (
	"context"

	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// removeAndMove has Terraform do `state rm` and `state mv`. It may edit the state that it is given.
func removeAndMove(ctx context.Context, sandbox port.Sandbox, state *tfstate.State, edits match.Edits) (*tfstate.State, error) {
	var removals []addrs.Address
	for _, address := range edits.Removals {
		removals = append(removals, makeNameable(state, address))
	}
	var moves []tfstate.Move
	for _, move := range edits.Moves {
		moves = append(moves, tfstate.Move{From: makeNameable(state, move.From), To: move.To})
	}

	var err error
	if len(removals) > 0 {
		if state, err = sandbox.Remove(ctx, state, removals); err != nil {
			return nil, err
		}
	}
	if len(moves) > 0 {
		return sandbox.Move(ctx, state, moves)
	}
	return state, nil
}

// makeNameable gives an entry whose name starts with a digit one that Terraform's commands accept.
func makeNameable(state *tfstate.State, address addrs.Address) addrs.Address {
	if address.IsValidHCL() {
		return address
	}
	renamed := address
	renamed.Name = "kops-adopt-" + address.Name
	state.Rename(address, renamed.Name)
	return renamed
}
