package terragrunt

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/files"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// Options say how to enter a unit.
type Options struct {
	Dir        string
	Program    string // Terragrunt
	Terraform  string // as the user named it, if they did
	Initialise bool   // the command needs providers or the state
	Writes     bool   // it writes files of ours, or has to end as a command that does
}

// Unit is a prepared unit. It implements port.Files.
type Unit struct {
	files.Dir // beside terragrunt.hcl

	Copy      string   // where Terraform runs
	Environ   []string // what it runs with
	Terraform string
	Warnings  diag.Findings
	NoBackend error // why only Terragrunt can reach the state

	program  program
	settings settings
	isFresh  bool // nothing has been read from the copy since it was made
}

// Enter has Terragrunt prepare a unit as it would for a plan.
func Enter(ctx context.Context, options Options) (*Unit, error) {
	program, err := find(options)
	if err != nil {
		return nil, err
	}
	u := &Unit{Dir: files.Dir(options.Dir), program: program, isFresh: true}
	if u.settings, err = program.settings(ctx); err != nil {
		return nil, err
	}
	u.Terraform = u.settings.terraform(absoluteIfPath(options.Terraform, "."), os.Getenv("TG_TF_PATH"))
	u.Terraform = absoluteIfPath(u.Terraform, options.Dir)
	u.program.environ = append(u.program.environ, "TG_TF_PATH="+u.Terraform)

	// A stale pin or an old state stops `init`, and those are ours to explain or mend.
	if initErr := u.prepare(ctx, options.Initialise); initErr != nil {
		if !options.Initialise || u.prepare(ctx, false) != nil {
			return nil, initErr
		}
		if !u.program.isBackendInFiles(ctx, u.settings) {
			u.NoBackend = initErr
		}
	}

	_, findings := u.settings.variables(u.Copy)
	isWorkspaceNamed := slices.ContainsFunc(u.Environ, func(pair string) bool { return strings.HasPrefix(pair, "TF_WORKSPACE=") })
	findings = append(findings, u.settings.unrunHooks(isWorkspaceNamed, u.Copy, program.unit)...)
	if u.program.withMocks {
		findings = append(findings, mocksStandIn())
	}
	u.Warnings, err = findings.Split()
	u.NoBackend = cmp.Or(err, u.NoBackend)
	return u, nil
}

func find(options Options) (program, error) {
	switch {
	case os.Getenv(insideVariable) != "":
		return program{}, diag.Errorf(diag.CodeTerragrunt, "A hook has run kops-adopt while kops-adopt was running Terragrunt.").
			Fixf("Take it out of the hooks for init and for reading the configuration.")
	case options.Writes && isBelow(options.Dir, stackName):
		return program{}, diag.Errorf(diag.CodeTerragrunt, "This unit is generated from a stack, so the pins would be lost when it is generated again.").
			Fixf("Adopt from a plain unit with the same state, and commit %s to the source of the stack's unit.", tfconfig.OverrideFile)
	}
	path, err := exec.LookPath(options.Program)
	if err != nil {
		return program{}, diag.Errorf(diag.CodeTerragrunt, "%s is a Terragrunt unit, and there is no program %s.", resolved(options.Dir), options.Program).
			Fixf("Install it, or name it with --terragrunt PATH. If you run Terraform itself here, pass --terragrunt none.")
	}
	return program{path: absoluteIfPath(path, "."), unit: resolved(options.Dir), environ: os.Environ()}, nil
}

// absoluteIfPath leaves a bare name to be looked up on PATH.
func absoluteIfPath(name, from string) string {
	if name == "" || filepath.Base(name) == name || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(resolved(from), name)
}

func (u *Unit) prepare(ctx context.Context, initialise bool) error {
	told, err := u.program.prepare(ctx, initialise)
	if err != nil && !u.program.withMocks && u.settings.hasMocksOnlyForPlan() {
		told, err = u.prepareWithMocks(ctx, initialise, err)
	}
	if err == nil {
		u.Copy, u.Environ = told.Dir, append(told.Environ, u.settings.environment()...)
	}
	return err
}

// prepareWithMocks is the second try, so that the warning about mocks comes only where they are needed.
func (u *Unit) prepareWithMocks(ctx context.Context, initialise bool, firstErr error) (surroundings, error) {
	if u.settings.deniesMocksToPlan() {
		return surroundings{}, withAdviceOnMocks(firstErr)
	}
	mocking := u.program
	mocking.withMocks = true
	told, err := mocking.prepare(ctx, initialise)
	if err != nil {
		return surroundings{}, withAdviceOnMocks(err)
	}
	u.program = mocking
	return told, nil
}

// IsCopiedTo reports whether a directory is this unit's copy.
func (u *Unit) IsCopiedTo(dir string) bool { return u.Copy == resolved(dir) }

// Configuration reads the copy. Each later call has it made again, so that an edit of the sources shows.
func (u *Unit) Configuration(ctx context.Context, options config.Options) (*config.Config, error) {
	if !u.isFresh {
		if err := u.prepare(ctx, false); err != nil {
			return nil, err
		}
	}
	u.isFresh = false
	variables, _ := u.settings.variables(u.Copy)
	options.Dir, options.Environ = u.Copy, u.Environ
	options.Arguments = append(variables, options.Arguments...)
	options.Copy = tfconfig.Copy{Home: u.program.unit, Cache: cacheOf(u.Copy)}
	return config.Load(ctx, options)
}

// Read returns the files as Terraform gets them: the unit's, or else those of its source.
func (u *Unit) Read(names []string) (tfconfig.Files, error) { return files.Dir(u.Copy).Read(names) }

// List is of the same files as Read.
func (u *Unit) List(dir string) ([]string, error) { return files.Dir(u.Copy).List(dir) }

// Write writes beside terragrunt.hcl, and then makes sure that Terragrunt hands just that to Terraform.
func (u *Unit) Write(name string, content []byte) error {
	before, err := u.Dir.Read([]string{name})
	if err != nil {
		return err
	}
	if content != nil {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(u.program.unit, name)), 0o755) // if that fails, so does the write
	}
	if err := u.Dir.Write(name, content); err != nil {
		return err
	}
	if err := u.requireCopied(name, content); err != nil {
		return cmp.Or(u.Dir.Write(name, before[name]), err)
	}
	return nil
}

func (u *Unit) requireCopied(name string, content []byte) error {
	if err := u.prepare(context.Background(), false); err != nil {
		return err
	}
	copied, err := u.Read([]string{name})
	switch {
	case err != nil || bytes.Equal(copied[name], content):
		return err
	case content == nil:
		return diag.Errorf(diag.CodeTerragrunt, "%s is to be deleted, and it comes from the unit's source.", name).Fixf("Delete it there.")
	default:
		return diag.Errorf(diag.CodeTerragrunt, "Terragrunt does not copy %s from the unit to where Terraform runs, so it would have no effect.", name).
			Fixf("Take it out of exclude_from_copy, and out of any generate block.")
	}
}
