// Package adopt holds the use cases: plan, import, check and emit. Each is a sequence of stages, which are the
// packages below this one, and returns a report however it ends.
//
//	open → propose → rehearse → prove → commit
package adopt

import (
	"context"

	"github.com/kops-adopt/kops-adopt/internal/adopt/commit"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report"
)

// Env is the surroundings of one command. A stage is only ever given the Ports, which cannot write.
type Env struct {
	port.Ports
	Commit commit.Writer
}

// run takes a use case to its end, and removes the working copies, after a panic too.
func run(ctx context.Context, env Env, command string, useCase func(*recorder) error) *report.Report {
	r := &recorder{Report: report.New(command)}
	err := recovering(func() error { return useCase(r) })
	if err != nil && ctx.Err() != nil && r.state == commit.NotWritten {
		r.interrupted()
	} else {
		r.Add(diag.Of(err)...)
	}
	if err := env.closeTerraform(); err != nil {
		r.Add(diag.Warnf(diag.CodeSystem, "A working copy of the state was left behind: %v.", err).Fixf("Delete it."))
	}
	r.offerFlags()
	r.locateFindings()
	r.hideSecrets()
	if r.sources.Config != nil {
		r.PlainVariables = r.sources.PlainVariables()
		r.OutputDirs = r.sources.Config.OutputDirs()
	}
	return r.Report
}

func (env Env) closeTerraform() error {
	if env.Terraform == nil { // diff and log have none
		return nil
	}
	return env.Terraform.Close()
}

func recovering(do func() error) (err error) {
	defer diag.Recover(&err)
	return do()
}
