// Package port declares all that the use cases touch. Packages discover, terraform and files are the real ports,
// and package fake has one of each in memory.
package port

import (
	"context"
	"errors"
	"io/fs"
	"time"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// Ports are what a stage may use. None of them writes the state or a file of the user's.
type Ports struct {
	Cloud     Cloud
	Terraform Terraform
	Files     Files
	Clock     Clock
	Progress  Progress
}

// Progress announces what comes next.
type Progress func(label string)

// Clock tells the time, and waits.
type Clock interface {
	Now() time.Time
	// Sleep returns early if ctx ends.
	Sleep(ctx context.Context, d time.Duration)
}

// Cloud reads AWS.
type Cloud interface {
	// Identify takes on the identity that Terraform will have for a provider block.
	Identify(context.Context, cloud.Provider) (cloud.Identity, error)
	// List answers every listing. Their provider blocks must have been identified.
	List(context.Context, []cloud.Listing) cloud.Inventory
}

// Terraform is the program, which may be OpenTofu.
type Terraform interface {
	// Find says which program it is.
	Find(context.Context) (Tool, error)
	// Open prepares to run it for a root module.
	Open(context.Context, tfconfig.Layout) (Directory, error)
	// Close removes every working copy. Those hold copies of the state and the variables.
	Close() error
}

// Directory is the user's root module, where Terraform runs.
type Directory interface {
	// NeedsInstall reports whether a provider or a module is missing.
	NeedsInstall() bool
	// Install fetches providers and modules, at the locked versions.
	Install(context.Context) error
	// Providers lists the providers that the lock file names.
	Providers() []Provider
	// Backend finds the state's backend, and initialises it if nobody has. It never reconfigures one.
	Backend(ctx context.Context, settings []string) (Backend, error)
	// Sandbox returns a place to work on copies of the state.
	Sandbox() Sandbox
}

// Provider is an installed provider.
type Provider struct {
	Address tfaddr.Provider
	Major   int
}

// Backend holds the real state.
type Backend interface {
	Info() BackendInfo
	// Pull takes no lock, and writes nothing.
	Pull(context.Context) (Snapshot, error)
	// Plan plans the root module as it is against the real state. It takes no lock, which would be a write.
	Plan(context.Context, PlanOptions) (Planned, error)
}

// Sandbox runs Terraform on copies. Each method takes a state, which it leaves as it is, and the files to add to
// the configuration, which has no override file of ours otherwise.
type Sandbox interface {
	// Move is `terraform state mv`.
	Move(context.Context, *tfstate.State, []tfstate.Move) (*tfstate.State, error)
	// Remove is `terraform state rm`.
	Remove(context.Context, *tfstate.State, []addrs.Address) (*tfstate.State, error)
	// Import is `terraform import`, of one object.
	Import(context.Context, *tfstate.State, tfconfig.Files, tfstate.Import) (*tfstate.State, error)
	// ImportBlocks runs the files' import blocks in one plan, and returns the state that the plan starts from.
	ImportBlocks(context.Context, *tfstate.State, tfconfig.Files) (*tfstate.State, error)
	// Plan is a full plan, with refresh, and with -replace for the addresses.
	Plan(context.Context, *tfstate.State, tfconfig.Files, ...addrs.Address) (Planned, error)
}

// Files are the user's sources and our files beside them, which need not be where Terraform runs.
// Names are relative to the root module.
type Files interface {
	// Configuration reads the user's sources.
	Configuration(context.Context, config.Options) (*config.Config, error)
	// Read leaves out the files that do not exist.
	Read(names []string) (tfconfig.Files, error)
	// List names what a module's directory holds. It is empty if there is no such directory.
	List(dir string) ([]string, error)
}

// StateWriter writes the real state. Only package commit is given one.
type StateWriter interface {
	// Push writes the state under the lock, which it does not wait for. It cannot be interrupted.
	Push(Backend, *tfstate.State) error
}

// FileWriter writes beside the Files, by the same names. Only package commit is given one.
type FileWriter interface {
	// TryLock keeps other runs from writing until unlock is called, or the process ends. It may return ErrBusy.
	TryLock() (unlock func(), err error)
	// Write replaces a file in one step, or with nil content, deletes it.
	Write(name string, content []byte) error
	// BackUp has a backup on disk before it returns its path. It never overwrites one.
	BackUp(Backup) (path string, err error)
	// Export writes a file at a path that the user gave.
	Export(path string, content []byte, mode fs.FileMode) error
}

// ErrBusy says that another run holds the lock of the files.
var ErrBusy = errors.New("another run is writing")

// Backup is a copy of the state to keep.
type Backup struct {
	Content     []byte
	Path        string // as the user gave it; empty for DefaultName
	DefaultName string
	StateFile   string // the local state, which must not be its own backup
}
