// Package terraform is the only code that runs Terraform or OpenTofu. It never runs `apply` or `destroy`,
// and but for Push, nothing in it writes to the real state.
package terraform

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

// Binary is a Terraform or OpenTofu program.
type Binary struct {
	model.Tool
	path      string
	processes atomic.Int64
}

var versionLine = regexp.MustCompile(`(?m)^(Terraform|OpenTofu) v(\d+\.\d+\.\d+)`)

// Find identifies the program at path; with no path, terraform on PATH, or else tofu.
// It asks in the root module, since a version manager picks the version by the directory.
func Find(ctx context.Context, path, root string) (*Binary, error) {
	found, err := lookPath(path)
	if err != nil {
		return nil, err
	}
	binary := &Binary{path: found}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		root = "" // loading the configuration will say so
	}
	// Only the plain form tells OpenTofu from Terraform.
	command := binary.command(ctx, root, map[string]string{"CHECKPOINT_DISABLE": "1"}, "version")
	command.Env = append(os.Environ(), command.Env...)
	output, err := command.Output()
	line := versionLine.FindStringSubmatch(string(output))
	if err != nil || line == nil {
		return nil, model.Errorf(model.CodeNoTerraform, "%s does not answer `version` as Terraform or OpenTofu does.", found).
			Fixf("Point --terraform at one of the two.")
	}
	parsed, err := version.NewVersion(line[2])
	if err != nil || parsed.Segments()[0] < 1 {
		return nil, model.Errorf(model.CodeNoTerraform, "%s is %s, and kops-adopt needs 1.0 or later.", found, line[0]).Fixf("Upgrade it, or point --terraform at a later one.")
	}
	binary.Tool = model.Tool{OpenTofu: line[1] == "OpenTofu", Major: parsed.Segments()[0], Minor: parsed.Segments()[1], Version: line[2]}
	return binary, nil
}

func lookPath(path string) (string, error) {
	candidates := []string{"terraform", "tofu"}
	if path != "" {
		candidates = []string{path}
	}
	for _, candidate := range candidates {
		if found, err := exec.LookPath(candidate); err == nil {
			return filepath.Abs(found)
		}
	}
	what := "Neither terraform nor tofu is on PATH."
	if path != "" {
		what = fmt.Sprintf("--terraform names %s, which is no program.", path)
	}
	return "", model.Errorf(model.CodeNoTerraform, "%s", what).
		Fixf("Install Terraform or OpenTofu, or name it with --terraform PATH. `plan --offline` and `check --plan-json` need neither.")
}

// Processes returns how many times the program was started.
func (b *Binary) Processes() int { return int(b.processes.Load()) }

// Printf counts processes: terraform-exec logs a line for each.
func (b *Binary) Printf(string, ...any) { b.processes.Add(1) }

// site is a directory to run Terraform in, with a data directory of its own.
type site struct {
	binary       *Binary
	dir, dataDir string
}

func (s site) environment() map[string]string {
	environment := map[string]string{
		// Decoding the AWS provider's schema is mostly garbage collection; this trades memory for a sixth of the time.
		"GOGC": "200",
	}
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); name != "" {
			environment[name] = value
		}
	}
	environment["TF_DATA_DIR"], environment["CHECKPOINT_DISABLE"] = s.dataDir, "1"
	return tfexec.CleanEnv(environment)
}

func (s site) exec() (*tfexec.Terraform, error) {
	tf, err := tfexec.NewTerraform(s.dir, s.binary.path)
	if err != nil {
		return nil, err
	}
	tf.SetLogger(s.binary)
	return tf, tf.SetEnv(s.environment())
}

// command is for what terraform-exec cannot do: a push that outlives us, and a plan's JSON undecoded.
func (b *Binary) command(ctx context.Context, dir string, environment map[string]string, args ...string) *exec.Cmd {
	b.processes.Add(1)
	command := exec.CommandContext(ctx, b.path, args...)
	command.Dir, command.WaitDelay = dir, time.Second
	for name, value := range environment {
		command.Env = append(command.Env, name+"="+value)
	}
	return command
}

// failed words an error of Terraform's for the user.
func (b *Binary) failed(doing string, err error) *model.Finding {
	output := err.Error()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		output = string(bytes.TrimSpace(exit.Stderr))
	} else if _, stderr, found := strings.Cut(output, "\n"); ok && found {
		output = stderr
	}
	finding := model.Errorf(model.CodeTerraform, "%s stopped on an error while %s:\n%s", b.Name(), doing, excerpt(output))
	switch {
	case strings.Contains(output, "AccessDenied") || strings.Contains(output, "UnauthorizedOperation"):
		return finding.Fixf("Allow the call that it names; docs/iam.md has the whole read-only policy.")
	case strings.Contains(output, "Backend initialization required"):
		return finding.Fixf("The backend block has changed since `init`. kops-adopt never reconfigures a backend: run `terraform init` yourself.")
	case strings.Contains(output, "No value for required variable"):
		return finding.Fixf("Give it a value with --var, --var-file, a terraform.tfvars file or TF_VAR_NAME.")
	default:
		return finding.Fixf("Mend what it reports, and run the command again.")
	}
}

// excerpt indents the start of Terraform's output; one cause often gives an error for every resource.
func excerpt(output string) string {
	const most = 30
	var lines []string
	for line := range strings.Lines(output) {
		if line = strings.TrimRight(line, " \r\n"); line != "" {
			lines = append(lines, "  "+line)
		}
	}
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("  (%d more lines)", len(lines)-most))
	}
	return strings.Join(lines, "\n")
}
