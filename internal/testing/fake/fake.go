// Package fake has each port in memory, so that every ordering of failures is a test of milliseconds.
package fake

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// Hook is called with the name of each port call, before it. An error makes the call fail with that error.
// A hook may also panic, block, or change the fakes as a colleague would.
type Hook func(call string) error

// AfterPush is the name under which a Hook is called when a push has written, and has yet to return.
const AfterPush = "Backend.Push returns"

// Checkout is one user's surroundings. Checkouts may share a Store, and several runs may share a checkout.
type Checkout struct {
	Live  Account
	Store *Store
	Disk  *Disk

	Tool    port.Tool
	Backend port.BackendInfo
	// Denied are the sources of the listings that AWS refuses.
	Denied []string
	// Differences says what Terraform would plan for a resource beyond what the fake can tell.
	Differences map[addrs.Address][]tfplan.Diff
	// Refreshed are attributes that a plan reads back from AWS, in place of those in the state.
	Refreshed map[addrs.Address]attrs.Attributes
	// Extra gives more changes for every plan, which is made with -replace for the addresses.
	Extra func(replace []addrs.Address) []tfplan.Change
}

// NewCheckout has a configuration, no state, and a current Terraform.
func NewCheckout(loaded *config.Config, live Account) *Checkout {
	return &Checkout{
		Live:    live,
		Store:   &Store{State: tfstate.Empty()},
		Disk:    &Disk{Config: loaded, Files: tfconfig.Files{}, Backups: map[string][]byte{}},
		Tool:    port.Tool{Major: 1, Minor: 15, Version: "1.15.0"},
		Backend: port.BackendInfo{Type: "fake", Workspace: "default", Locks: true},
	}
}

// Run is one command's use of a checkout.
type Run struct {
	*Checkout
	Hook Hook

	Calls  []string
	Steps  []string // what was announced
	Closed bool     // the working copies were removed

	mutex sync.Mutex // some calls are made side by side
	now   time.Time
}

// Ports returns the fakes.
func (r *Run) Ports() port.Ports {
	return port.Ports{
		Cloud:     cloudPort{r},
		Terraform: terraformPort{r},
		Files:     filesPort{r},
		Clock:     clockPort{r},
		Progress:  func(label string) { r.Steps = append(r.Steps, label) },
	}
}

// Writers returns the fakes that write.
func (r *Run) Writers() (port.FileWriter, port.StateWriter) { return filesPort{r}, stateWriter{r} }

// Count returns how often a call was made.
func (r *Run) Count(call string) int {
	return len(slices.DeleteFunc(slices.Clone(r.Calls), func(made string) bool { return made != call }))
}

func (r *Run) call(name string) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.Calls = append(r.Calls, name)
	if r.Hook == nil {
		return nil
	}
	return r.Hook(name)
}

type clockPort struct{ *Run }

func (c clockPort) Now() time.Time { return c.now }

func (c clockPort) Sleep(_ context.Context, d time.Duration) {
	_ = c.call("Clock.Sleep")
	c.now = c.now.Add(d)
}
