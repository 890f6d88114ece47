package adopt

import (
	"context"
	"errors"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/config"
	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/settle"
)

// open does what every command that runs Terraform starts with. The cheap checks come first.
func (s *session) open(ctx context.Context) error {
	return s.take(ctx, s.openDirectory, s.identify, s.install, s.connectBackend)
}

// openToRead is open for a command that loads no provider, and so can do without one that cannot be installed.
func (s *session) openToRead(ctx context.Context) error {
	return s.take(ctx, s.openDirectory, s.identify, func(ctx context.Context) error {
		err := s.install(ctx)
		if finding, ok := errors.AsType[*model.Finding](err); ok && finding.Code == model.CodeTerraform {
			finding.Severity, finding.Fix = model.SeverityWarning, "This command needs no provider, but `import` and `check` will stop here."
			s.report.Add(finding)
			return nil
		}
		return err
	}, s.connectBackend)
}

func (s *session) load(context.Context) (err error) {
	if s.config, err = config.Load(s.Config); err != nil {
		return err
	}
	s.report.Target.Cluster = strings.Join(s.config.Clusters(), ", ")
	s.settler = settle.New(s.config.Configuration, s.config.Static())
	s.overrides, err = readOverrides(s.config.Overrides)
	return err
}

func (s *session) openDirectory(ctx context.Context) error {
	s.Step("Reading the configuration")
	terraform, err := s.FindTerraform(ctx)
	if err != nil {
		return err
	}
	s.tool, s.Config.OpenTofu = terraform.Tool, terraform.OpenTofu
	s.warnOfIgnoredArguments()
	reopen := func(ctx context.Context) (err error) {
		if s.dir != nil {
			if err = s.dir.Close(); err != nil {
				return err
			}
		}
		if err = s.load(ctx); err == nil {
			s.dir, err = terraform.Open(s.config.Layout)
		}
		return err
	}
	if err := reopen(ctx); err != nil {
		return err
	}
	// The cluster may be in a module that has yet to be fetched.
	if len(s.config.Layout.MissingModules) > 0 && len(s.config.Opaque) > 0 {
		if err := s.take(ctx, s.install, reopen); err != nil {
			return err
		}
	}
	if err := s.config.RequireCluster(); err != nil {
		return err
	}
	return s.config.RequireFiles()
}

func (s *session) warnOfIgnoredArguments() {
	for _, pair := range s.Config.Environ {
		name, value, _ := strings.Cut(pair, "=")
		if strings.HasPrefix(name, "TF_CLI_ARGS") && (strings.Contains(value, "-var") || strings.Contains(value, "-backend-config") || strings.Contains(value, "-state")) {
			s.report.Add(model.Warnf(model.CodeIgnoredArguments, "%s is not passed on to %s: a flag in it could weaken the proof.", name, s.tool.Name()).
				Fixf("Give its values with --var, --var-file and --backend-config."))
		}
	}
}

func (s *session) install(ctx context.Context) error {
	if s.dir.NeedsInstall() {
		s.Step("Installing providers and modules")
		if err := s.dir.Install(ctx); err != nil {
			return err
		}
	}
	_, awsMajor := s.dir.Providers()
	return s.config.RequireProvider(awsMajor)
}

func (s *session) connectBackend(ctx context.Context) (err error) {
	target := &s.report.Target
	if s.backend, err = s.dir.Connect(ctx, s.BackendConfig); err != nil {
		return err
	}
	target.Backend, target.Workspace, target.State = s.backend.Type, s.backend.Workspace, s.backend.Location
	s.expect("backend", "workspace")
	return nil
}

// warm lets a check that the plans will need run beside discovery.
func (s *session) warm(context.Context) error {
	s.dir.Warm()
	return nil
}

func (s *session) pull(ctx context.Context) (err error) {
	if s.config.Layout.Encrypted {
		return model.Errorf(model.CodeUnsafeBackend, "The state is encrypted by OpenTofu, and kops-adopt would put a copy and a backup on disk in the clear.").
			Fixf("Adopt before you turn encryption on. `kops-adopt check` works with it.")
	}
	s.Step("Reading the state")
	if s.state, s.stored, err = s.dir.Pull(ctx); err == nil {
		s.entries = s.state.Entries()
	}
	return err
}

// requirePush refuses a backend that import cannot write to safely. `plan` runs it too, to end as import would.
func (s *session) requirePush(context.Context) error {
	if s.backend.Hosted {
		return model.Errorf(model.CodeUnsafeBackend, "The state is in HCP Terraform or Terraform Enterprise, whose runs may use variables and credentials that a plan here does not have.").
			Fixf("Let a run there do the import:\n  kops-adopt emit blocks")
	}
	if !s.backend.Locks {
		s.report.Add(model.Warnf(model.CodeNoLock, "The %s backend is set up without a lock, so only the state's serial guards the push.", s.backend.Type).
			Fixf("Make sure that nobody else runs Terraform meanwhile, or turn locking on (use_lockfile = true for S3)."))
	}
	return nil
}
