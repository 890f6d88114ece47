// Package workspace opens what a command works on: a directory with its Terraform, account and state, or a revision.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// Options are those that all commands share.
type Options struct {
	Config        config.Options
	BackendConfig []string
	Expect        []Expectation
	Policy        gate.Policy
	Wrapper       Wrapper
}

// Wrapper is what a program around Terraform has to say of the directory that it has prepared.
type Wrapper struct {
	Warnings  diag.Findings
	NoBackend error // why only it can reach the state
}

// Needs say how much of a workspace a command uses.
type Needs struct {
	Providers bool // it runs a plan, so they must be installed
	State     bool // it reads the state
	Push      bool // it writes the state, or has to end as a command that does
}

// Workspace is a root module with all that it leads to. After an error, it holds as much as was found.
type Workspace struct {
	Sources
	Target report.Target
	AWS    *AWS
	Policy gate.Policy

	Tool      port.Tool
	Directory port.Directory
	Backend   port.Backend

	Pulled  port.Snapshot   // never edited
	Entries []tfstate.Entry // of the pulled state

	Warnings diag.Findings
}

// Open does what every command that runs Terraform starts with. The cheap checks come first.
func Open(ctx context.Context, ports port.Ports, options Options, needs Needs) (w Workspace, err error) {
	w.Policy = options.Policy
	ports.Progress("Reading the configuration")
	if w.Tool, err = ports.Terraform.Find(ctx); err != nil {
		return w, err
	}
	w.Warnings = append(ignoredArguments(options.Config.Environ, w.Tool), options.Wrapper.Warnings...)
	options.Config.OpenTofu = w.Tool.OpenTofu
	if w.Sources, w.Directory, err = readWithModules(ctx, ports, options.Config); err != nil {
		return w, err
	}
	w.Target.Cluster = w.ClusterNames()
	if err := cmp.Or(w.Config.RequireCluster(), w.Config.RequireVariables(), w.Config.RequireFiles(), w.Config.Err()); err != nil {
		return w, err
	}

	if err := Verify(options.Expect, w.Target); err != nil {
		return w, err
	}

	w.AWS = NewAWS(cloudFor(options.Expect, ports.Cloud), w.Config)
	if w.Target.Account, w.Target.Region, err = w.AWS.Locate(ctx); err != nil {
		return w, err
	}
	if w.AWS.knowsEveryIdentity() {
		w.Warnings = append(w.Warnings, w.AWS.DifferentIdentities(ctx)...)
	}
	if err := Verify(options.Expect, w.Target); err != nil {
		return w, err
	}

	uninstalled, err := install(ctx, w.Directory, needs, ports.Progress)
	w.Warnings = append(w.Warnings, uninstalled...)
	if err != nil {
		return w, err
	}
	if err := w.Config.RequireProvider(awsMajor(w.Directory.Providers())); err != nil {
		return w, err
	}

	if err := options.Wrapper.NoBackend; err != nil {
		return w, err
	}
	if w.Backend, err = w.Directory.Backend(ctx, options.BackendConfig); err != nil {
		return w, err
	}
	backend := w.Backend.Info()
	w.Target.Backend, w.Target.Workspace, w.Target.State = backend.Type, backend.Workspace, backend.Location
	if err := Verify(options.Expect, w.Target); err != nil {
		return w, err
	}
	unlocked, err := requireBackend(backend, w.Config.Layout, needs)
	w.Warnings = append(w.Warnings, unlocked...)
	if err != nil || !needs.State {
		return w, err
	}

	ports.Progress("Reading the state")
	if w.Pulled, err = w.Backend.Pull(ctx); err != nil {
		return w, err
	}
	w.Entries = w.Pulled.State.Entries()
	for _, entry := range w.Entries {
		if id, hasID := entry.Attributes["id"]; hasID { // the one attribute that a report shows
			w.Config.Secrets.AddMarked(id)
		}
	}
	return w, nil
}

// Match pairs the configuration with AWS and with the entries of a state.
func (w Workspace) Match(ctx context.Context, state []tfstate.Entry, choices match.Choices) match.Mapping {
	choices.Allow = w.Policy.ForAdoption(choices.Allow).InForce().Rules
	return match.Run(match.Input{
		Config:    w.Config.Configuration,
		Evaluator: w.Config.Evaluator,
		State:     state,
		Etcd:      w.Etcd,
		Choices:   choices,
		List:      func(listings []cloud.Listing) cloud.Inventory { return w.AWS.List(ctx, listings) },
	})
}

// install only warns a command that loads no provider of one that cannot be installed.
func install(ctx context.Context, directory port.Directory, needs Needs, progress port.Progress) (diag.Findings, error) {
	if !directory.NeedsInstall() {
		return nil, nil
	}
	progress(installing)
	err := directory.Install(ctx)
	if failure, ok := errors.AsType[*port.Failure](err); ok && !needs.Providers {
		warning := failure.Finding.Warning().Fixf("This command needs no provider, but `import` and `check` will stop here.")
		return diag.Findings{warning}, ctx.Err()
	}
	return nil, err
}

func awsMajor(providers []port.Provider) int {
	for _, provider := range providers {
		if provider.Address.Namespace == "hashicorp" && provider.Address.Type == "aws" {
			return provider.Major
		}
	}
	return 0
}

// requireBackend refuses a state that cannot be handled safely in the way that the command needs.
func requireBackend(backend port.BackendInfo, layout tfconfig.Layout, needs Needs) (diag.Findings, error) {
	switch {
	case needs.Push && backend.Hosted:
		return nil, diag.Errorf(diag.CodeUnsafeBackend, "The state is in HCP Terraform or Terraform Enterprise, "+
			"whose runs may use variables and credentials that a plan here does not have.").
			Fixf("Let a run there do the import:").Run(shell.Ours("emit blocks"))
	case needs.Push && isInCache(backend.LocalFile, layout.Copy):
		return nil, diag.Errorf(diag.CodeUnsafeBackend, "The state would be a file in Terragrunt's cache, and lost with it.").
			Fixf("Give the unit a remote_state block. For a local state, set its path to \"${get_terragrunt_dir()}/terraform.tfstate\".")
	case needs.State && layout.Encrypted:
		return nil, diag.Errorf(diag.CodeUnsafeBackend, "The state is encrypted by OpenTofu, "+
			"and kops-adopt would put a copy and a backup on disk in the clear.").
			Fixf("Adopt before you turn encryption on. The check command works with it.")
	case needs.Push && !backend.Locks:
		warning := diag.Warnf(diag.CodeNoLock, "The %s backend is set up without a lock, "+
			"so only the state's serial guards the push.", backend.Type).
			Fixf("Make sure that nobody else runs Terraform meanwhile, or turn locking on (use_lockfile = true for S3).")
		return diag.Findings{warning}, nil
	default:
		return nil, nil
	}
}

func isInCache(file string, copied tfconfig.Copy) bool {
	relative, err := filepath.Rel(copied.Cache, file)
	return file != "" && copied.Cache != "" && err == nil && filepath.IsLocal(relative)
}
