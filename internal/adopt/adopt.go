// Package adopt holds the use cases: plan, import, check and emit. Each is a sequence of steps over
// the interfaces below, and returns a report however it ends.
package adopt

import (
	"context"
	"errors"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/config"
	"github.com/kops-adopt/kops-adopt/internal/model"
	"github.com/kops-adopt/kops-adopt/internal/settle"
	"github.com/kops-adopt/kops-adopt/internal/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tfstate"
)

// Cloud reads AWS.
type Cloud interface {
	Connect(context.Context, model.Provider) (model.Identity, error)
	List(context.Context, []model.Listing) model.Inventory
}

// Terraform is the program, found and identified.
type Terraform struct {
	model.Tool
	Open func(model.Layout) (Directory, error)
}

// Directory runs Terraform for one root module; package terraform documents the methods.
type Directory interface {
	NeedsInstall() bool
	Install(context.Context) error
	Providers() (addresses []string, awsMajor int)
	Warm()

	Connect(ctx context.Context, backendConfig []string) (model.Backend, error)
	Pull(context.Context) (state *tfstate.State, stored []byte, err error)
	Push(*tfstate.State) error

	PlanInPlace(context.Context) (*tfplan.Plan, error)
	PlanCopy(context.Context, *tfstate.State, model.Files) (*tfplan.Plan, *tfstate.State, error)
	Import(ctx context.Context, state *tfstate.State, files model.Files, imports []model.Import, declared []model.Address, oneByOne func(done int)) (*tfstate.State, error)
	Close() error
}

// World is all that the use cases touch, apart from the configuration's own files.
type World struct {
	Cloud         Cloud
	FindTerraform func(context.Context) (Terraform, error)
	Step          func(label string) // announces what comes next
	Now           func() time.Time
}

// PinMode says what may be pinned.
type PinMode string

// The values of --pin.
const (
	PinNeeded PinMode = "needed"
	PinAll    PinMode = "all"
	PinNone   PinMode = "none"
)

// Options are those that the commands share.
type Options struct {
	Config        config.Options
	BackendConfig []string
	Expect        []Expectation
	Choices
}

// Choices are the user's say in the mapping.
type Choices struct {
	Binds  map[model.Address]string `json:"bind,omitempty"`
	Forget []string                 `json:"forget,omitempty"`
	Pin    PinMode                  `json:"pin"`
}

// session is one run of one command.
type session struct {
	World
	Options
	report *model.Report

	tool      model.Tool
	config    *config.Config
	dir       Directory
	backend   model.Backend
	settler   *settle.Settler
	overrides existingOverrides

	connections map[string]connection // by provider block
	inventory   model.Inventory

	state   *tfstate.State // as pulled; never edited
	entries []model.Entry  // of state, decoded once
	stored  []byte
	mapping model.Mapping
	pins    []model.Pin
}

type step func(context.Context) error

// errReported ends a command whose report already says why.
var errReported = errors.New("see the report")

func (w World) newSession(command string, options Options) *session {
	return &session{World: w, Options: options, report: model.NewReport(command), connections: map[string]connection{}, inventory: model.Inventory{}}
}

// run takes steps until one fails or refuses.
func (s *session) run(ctx context.Context, steps ...step) *model.Report {
	err := s.take(ctx, steps...)
	switch {
	case err != nil && ctx.Err() != nil && !s.report.StateWritten && !errors.Is(err, errUnsure):
		// What the signal cut short has failed for no other reason, and would mislead.
		s.report = &model.Report{FormatVersion: s.report.FormatVersion, Command: s.report.Command, Target: s.report.Target}
		s.report.Add(model.Errorf(model.CodeInterrupted, "Interrupted. The state is as it was.").Fixf("Run the command again."))
	case err != nil && !errors.Is(err, errReported):
		s.report.Add(model.AsFinding(err, model.CodeSystem))
	}
	if s.dir != nil {
		if err := s.dir.Close(); err != nil {
			s.report.Add(model.Warnf(model.CodeSystem, "A working copy of the state was left behind: %v.", err).Fixf("Delete it."))
		}
	}
	s.locateFindings()
	return s.report
}

func (s *session) take(ctx context.Context, steps ...step) error {
	for _, next := range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := next(ctx); err != nil {
			return err
		}
		if !s.report.OK() {
			return errReported
		}
	}
	return nil
}

// locateFindings gives each finding about a declared resource its file and line.
func (s *session) locateFindings() {
	for _, finding := range s.report.Findings {
		if s.settler == nil || finding.File != "" {
			continue
		}
		if declared := s.settler.Declared(finding.Address); declared != nil {
			finding.Source = declared.Source
		}
	}
}
