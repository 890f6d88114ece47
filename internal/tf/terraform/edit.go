package terraform

import (
	"context"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// editBackup is overwritten by each edit. Left to itself, Terraform keeps a copy of the state for every one.
const editBackup = "previous.tfstate"

// Move is `terraform state mv`.
func (s *Sandbox) Move(ctx context.Context, state *tfstate.State, moves []tfstate.Move) (*tfstate.State, error) {
	bare, err := s.bareCopy(state)
	if err != nil {
		return nil, err
	}
	for _, move := range moves {
		err := bare.run("moving "+move.From.String()+" in the copy", func(tf *tfexec.Terraform) error {
			return tf.StateMv(ctx, move.From.String(), move.To.String(), tfexec.Lock(false), tfexec.Backup(editBackup))
		})
		if err != nil {
			return nil, err
		}
	}
	return bare.readState(stateFile)
}

// Remove is `terraform state rm`.
func (s *Sandbox) Remove(ctx context.Context, state *tfstate.State, addresses []addrs.Address) (*tfstate.State, error) {
	bare, err := s.bareCopy(state)
	if err != nil {
		return nil, err
	}
	for _, address := range addresses {
		err := bare.run("removing "+address.String()+" from the copy", func(tf *tfexec.Terraform) error {
			return tf.StateRm(ctx, address.String(), tfexec.Lock(false), tfexec.Backup(editBackup))
		})
		if err != nil {
			return nil, err
		}
	}
	return bare.readState(stateFile)
}

// bareCopy makes a directory with a copy of the state and no configuration, so that no provider loads.
// It is a mirror all the same, for the files by which a version manager picks the program.
func (d *Directory) bareCopy(state *tfstate.State) (workdir, error) {
	return d.mirrorWithoutConfiguration(tfconfig.Files{stateFile: state.Bytes(), editBackup: nil})
}
