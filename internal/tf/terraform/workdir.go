package terraform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// workdir is a directory to run Terraform in, with a data directory of its own.
type workdir struct {
	program      *Program
	dir, dataDir string
}

func (w workdir) environment() map[string]string {
	// Decoding the AWS provider's schema is mostly garbage collection; this trades memory for a sixth of the time.
	environment := map[string]string{"GOGC": "200"}
	// Providers otherwise write a trace of every call, which Terraform parses and throws away.
	environment["TF_LOG_SDK"], environment["TF_LOG_PROVIDER_AWS"] = "off", "off"
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); name != "" {
			environment[name] = value
		}
	}
	environment["TF_DATA_DIR"] = w.dataDir
	environment["CHECKPOINT_DISABLE"] = "1"
	return tfexec.CleanEnv(environment)
}

// run has terraform-exec do something here. doing completes "Terraform stopped on an error while".
func (w workdir) run(doing string, do func(*tfexec.Terraform) error) error {
	tf, err := tfexec.NewTerraform(w.dir, w.program.path)
	if err != nil {
		return err
	}
	tf.SetLogger(w.program)
	if err := tf.SetEnv(w.environment()); err != nil {
		return err
	}
	if err := do(tf); err != nil {
		return w.program.failureOf(doing, err, outputOf(err))
	}
	return nil
}

func (w workdir) command(ctx context.Context, args ...string) *exec.Cmd {
	command := w.program.command(ctx, w.dir, args...)
	for name, value := range w.environment() {
		command.Env = append(command.Env, name+"="+value)
	}
	return command
}

// write replaces files in a mirror. It unlinks first, so that it never writes through to an original.
func (w workdir) write(files tfconfig.Files) error {
	for name, content := range files {
		path := filepath.Join(w.dir, name)
		dir := filepath.Dir(path)
		if resolved, err := filepath.EvalSymlinks(dir); err == nil && resolved != dir {
			return fmt.Errorf("%s lies outside the working copy", name)
		}
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if content == nil {
			continue
		}
		if err := cmp.Or(os.MkdirAll(dir, 0o700), os.WriteFile(path, content, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

func (w workdir) readState(name string) (*tfstate.State, error) {
	content, err := os.ReadFile(filepath.Join(w.dir, name))
	if err != nil {
		return nil, err
	}
	return tfstate.Parse(content)
}

// selectWorkspace does what TF_WORKSPACE would, which terraform-exec drops.
func (w workdir) selectWorkspace(name string) error {
	return os.WriteFile(filepath.Join(w.dataDir, "environment"), []byte(name), 0o600)
}
