package terraform

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/kops-adopt/kops-adopt/internal/tfstate"
)

// Push writes the state: with the lock, which it does not wait for, and never with -force.
//
// Terraform empties a local state before it writes it, so the push must never be cut short, and terraform-exec kills
// its child when we die. So the push runs in a session of its own, with files for its input and output.
func (b *Backend) Push(state *tfstate.State) error {
	w, err := b.workdir()
	if err != nil {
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
		return b.program.failure("writing the state", cmp.Or(string(output), err.Error()))
	}
	return nil
}
