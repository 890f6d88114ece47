package terraform

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// Pusher implements port.StateWriter, for the backends of this package.
type Pusher struct{}

// Push writes the state: with the lock, which it does not wait for, and never with -force.
// A local state is whole afterwards, even if the disk fills.
func (Pusher) Push(backend port.Backend, state *tfstate.State) error {
	b := backend.(*Backend)
	if !b.record.isLocal() {
		return b.push(state)
	}
	kept, err := makeSafetyCopy(b.localState(b.record))
	if err != nil {
		return err
	}
	if err = b.push(state); err != nil && port.CauseOf(err) == port.OtherCause {
		if restoreErr := kept.restoreIfCutOff(); restoreErr != nil {
			return errors.Join(err, restoreErr) // the copy stays, as a backup
		}
	}
	kept.discard()
	return err
}

// push must never be cut short, since Terraform empties a local state before it writes it, and terraform-exec kills
// its child when we die. So it runs in a session of its own, with files for its input and output.
func (b *Backend) push(state *tfstate.State) error {
	w, err := b.workdir()
	if err != nil {
		return err
	}
	if err := b.program.requireSameVersion(w.dir); err != nil {
		return err
	}
	input := filepath.Join(w.dataDir, "push.tfstate")
	if err := os.WriteFile(input, state.Bytes(), 0o600); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(w.dataDir, "push.log"))
	if err != nil {
		return err
	}
	defer log.Close()

	command := w.command(context.Background(), "state", "push", "-lock=true", input)
	command.Env = append(command.Env, "TF_CLI_ARGS=-no-color")
	command.Stdout, command.Stderr = log, log
	command.SysProcAttr = detached()
	if err := command.Run(); err != nil {
		output, _ := os.ReadFile(log.Name())
		return b.program.failureOf("writing the state", err, string(output))
	}
	return nil
}
