package port

import (
	"errors"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// Tool is a version of Terraform or OpenTofu.
type Tool struct {
	OpenTofu     bool
	Major, Minor int
	Version      string
}

// Name is the program's name for people.
func (t Tool) Name() string {
	if t.OpenTofu {
		return "OpenTofu"
	}
	return "Terraform"
}

// AtLeast compares with a version 1.minor.
func (t Tool) AtLeast(minor int) bool { return t.Major > 1 || t.Minor >= minor }

// HasImportBlocks reports whether one plan can import everything.
func (t Tool) HasImportBlocks() bool { return t.AtLeast(5) }

// BackendInfo says where the state lives.
type BackendInfo struct {
	Type      string
	Location  string // for people
	LocalFile string // absolute; empty unless the backend is local
	Workspace string
	Locks     bool
	Hosted    bool // HCP Terraform, whose runs use variables that only it knows
}

// BackupPrefix starts the default name of a workspace's backups. The usual ignore pattern for states matches it.
func BackupPrefix(workspace string) string { return "terraform.tfstate.kops-adopt-" + workspace + "-" }

// Snapshot is the state as it was pulled.
type Snapshot struct {
	State  *tfstate.State
	Stored []byte // what would restore it; of a local state, the file byte for byte
}

// PlanOptions are for a plan that is to be applied.
type PlanOptions struct {
	Keep    bool            // return the plan file too
	Replace []addrs.Address // as -replace
	Targets []addrs.Address // as -target
}

// Planned is a plan that Terraform saved.
type Planned struct {
	Plan *tfplan.Plan
	// Stopped is the error that Terraform stopped on, if it saved the plan all the same, as for prevent_destroy.
	Stopped error
	// Refreshed is the state as the plan read it from AWS; nil if that cannot be had.
	Refreshed *tfstate.State
	// File is what `terraform apply` takes, if it was asked for. It holds secrets.
	File []byte
}

// Cause is why Terraform failed, as far as a use case acts on it.
type Cause int

// The causes.
const (
	OtherCause          Cause = iota
	LockHeld                  // somebody holds the state lock, so nothing was written
	PushRejected              // the lineage or the serial is not the next one, so nothing was written
	LegacyProvider            // the state has a provider address from before Terraform 0.13
	DestroyPrevented          // prevent_destroy stopped a plan
	MissingProvider           // the state needs a provider that is not installed
	PlanStateUnreadable       // the state inside a saved plan is not in a form that we know
)

// Failure is an error of Terraform's.
type Failure struct {
	Cause   Cause
	Finding *diag.Finding
}

func (f *Failure) Error() string { return f.Finding.Error() }
func (f *Failure) Unwrap() error { return f.Finding }

// CauseOf returns the cause of the Failure inside err.
func CauseOf(err error) Cause {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure.Cause
	}
	return OtherCause
}
