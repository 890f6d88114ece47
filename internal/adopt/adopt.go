// Package adopt holds the commands that adopt: plan, import, emit and pins. Each is a sequence of stages, and returns
// a report however it ends. The first stage is package workspace, and the others are below this one.
//
//	open → propose → rehearse → prove → commit
package adopt

import (
	"context"

	"github.com/kops-adopt/kops-adopt/internal/adopt/commit"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/record"
	"github.com/kops-adopt/kops-adopt/internal/report"
)

// Env is the surroundings of one command. A stage is only ever given the Ports, which cannot write.
type Env struct {
	port.Ports
	Commit commit.Writer
}

func run(ctx context.Context, env Env, command string, useCase func(*recorder) error) *report.Report {
	return record.Run(ctx, command, env.Terraform, func(r *record.Recorder) error { return useCase(&recorder{r}) })
}
