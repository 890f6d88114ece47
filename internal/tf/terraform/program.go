// Package terraform is the only code that runs Terraform or OpenTofu, and the only code that reads its messages.
// It never runs `apply` or `destroy`, and but for Push, nothing in it writes to the real state.
package terraform

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-version"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/files"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// Program is Terraform or OpenTofu. It implements port.Terraform.
type Program struct {
	named       string // by the user; empty for terraform on PATH, or else tofu
	root        string
	parallelism func() int // asked before each plan

	path      string // once it is found
	tool      port.Tool
	scratch   string // the temporary directory, once it is made
	processes atomic.Int64
}

// New returns the program that a user names, which has yet to be found.
// It will be asked for its version in the root module, since a version manager picks one by the directory.
func New(named, root string, parallelism func() int) *Program {
	return &Program{named: named, root: root, parallelism: parallelism}
}

var versionLine = regexp.MustCompile(`(?m)^(Terraform|OpenTofu) v(\d+\.\d+\.\d+)`)

// Find says which program it is.
func (p *Program) Find(ctx context.Context) (port.Tool, error) {
	if p.tool.Version != "" {
		return p.tool, nil
	}
	var err error
	if p.path, err = lookPath(p.named); err != nil {
		return port.Tool{}, err
	}
	dir := p.root
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		dir = "" // loading the configuration will say so
	}
	line := p.versionIn(ctx, dir)
	if line == nil {
		return port.Tool{}, diag.Errorf(diag.CodeNoTerraform, "%s does not answer `version` as Terraform or OpenTofu does.", p.path).
			Fixf("Point --terraform at one of the two.")
	}
	parsed, err := version.NewVersion(line[2])
	if err != nil || parsed.Segments()[0] < 1 {
		return port.Tool{}, diag.Errorf(diag.CodeNoTerraform, "%s is %s, and kops-adopt needs 1.0 or later.", p.path, line[0]).
			Fixf("Upgrade it, or point --terraform at a later one.")
	}
	p.tool = port.Tool{
		OpenTofu: line[1] == "OpenTofu",
		Major:    parsed.Segments()[0],
		Minor:    parsed.Segments()[1],
		Version:  line[2],
	}
	return p.tool, nil
}

// versionIn returns the match of versionLine, or nil.
func (p *Program) versionIn(ctx context.Context, dir string) []string {
	// terraform-exec asks for JSON, which does not tell OpenTofu from Terraform.
	command := p.command(ctx, dir, "version")
	command.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1")
	output, err := command.Output()
	if err != nil {
		return nil
	}
	return versionLine.FindStringSubmatch(string(output))
}

// requireSameVersion keeps another version than the user's from writing the state, which theirs might then not read.
func (p *Program) requireSameVersion(dir string) error {
	line := p.versionIn(context.Background(), dir)
	if line == nil || line[2] == p.tool.Version {
		return nil // one that does not run writes nothing either
	}
	return diag.Errorf(diag.CodeNoTerraform, "%s is %s in the root module, and %s in the working copy. Nothing was written.",
		p.path, p.tool.Version, line[2]).
		Fixf("A version manager picks by something that the copy lacks. Point --terraform at the program itself.")
}

func lookPath(named string) (string, error) {
	candidates, problem := []string{"terraform", "tofu"}, "Neither terraform nor tofu is on PATH."
	if named != "" {
		candidates, problem = []string{named}, fmt.Sprintf("--terraform names %s, which is no program.", named)
	}
	for _, candidate := range candidates {
		if found, err := exec.LookPath(candidate); err == nil {
			return filepath.Abs(found)
		}
	}
	return "", diag.Errorf(diag.CodeNoTerraform, "%s", problem).
		Fixf("Install Terraform or OpenTofu, or name it with --terraform PATH. " +
			"`plan --offline` and `check --plan-json` need neither.")
}

// Command is the program as the user would type it.
func (p *Program) Command() string {
	if p.named == "" && strings.HasPrefix(filepath.Base(p.path), "tofu") {
		return "tofu"
	}
	return cmp.Or(p.named, "terraform")
}

// Open prepares to run the program for a root module.
func (p *Program) Open(ctx context.Context, layout tfconfig.Layout) (port.Directory, error) {
	if _, err := p.Find(ctx); err != nil {
		return nil, err
	}
	temp, err := p.newTempDir("root-")
	if err != nil {
		return nil, files.Unwritable("a temporary directory", err, "Set TMPDIR to a directory that you can write to.")
	}
	d := &Directory{program: p, layout: layout, temp: temp}
	return d, os.WriteFile(d.variablesPath(), layout.Variables, 0o600)
}

func (p *Program) newTempDir(prefix string) (string, error) {
	if p.scratch == "" {
		scratch, err := os.MkdirTemp("", "kops-adopt-")
		if err != nil {
			return "", err
		}
		p.scratch = scratch
	}
	dir, err := os.MkdirTemp(p.scratch, prefix)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// Close removes every working copy.
func (p *Program) Close() error { return os.RemoveAll(p.scratch) }

// Processes returns how many times the program was started.
func (p *Program) Processes() int { return int(p.processes.Load()) }

// Printf counts processes: terraform-exec logs a line for each.
func (p *Program) Printf(string, ...any) { p.processes.Add(1) }

// command is for the few things that terraform-exec cannot do. Each caller says why.
func (p *Program) command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	p.processes.Add(1)
	command := exec.CommandContext(ctx, p.path, args...)
	command.Dir = dir
	command.WaitDelay = time.Second
	return command
}
