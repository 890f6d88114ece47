// Package fleet runs one command in several directories. Each gets a process of its own: under Terragrunt each has its
// own credentials in its environment, and one that crashes takes no other with it.
package fleet

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/parallel"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/report/render"
)

// Command is what to run in each directory.
type Command struct {
	Program string // kops-adopt itself
	Name    string
	Flags   []string
	Jobs    int

	// Terminal is set if the command may ask. The directories then take turns.
	Terminal io.Reader
	Progress io.Writer
}

// Run returns the report about all the directories, which keeps their order.
func (c Command) Run(ctx context.Context, dirs []string) *report.Report {
	clusters := make([]report.Cluster, len(dirs))
	if c.Terminal != nil {
		c.Jobs = 1
	}
	var progressLock sync.Mutex
	_ = parallel.Each(ctx, c.Jobs, dirs, func(ctx context.Context, dir string) error {
		clusters[slices.Index(dirs, dir)] = report.Cluster{Dir: dir, Report: c.runIn(ctx, dir, &progressLock)}
		return nil // a failure is in the report, and stops no other
	})
	return report.OfFleet(c.Name, clusters)
}

func (c Command) runIn(ctx context.Context, dir string, progressLock *sync.Mutex) *report.Report {
	if ctx.Err() != nil {
		return c.failed(diag.Errorf(diag.CodeInterrupted, "Interrupted before its turn. The state is as it was."))
	}
	var output bytes.Buffer
	process := exec.CommandContext(ctx, c.Program, slices.Concat([]string{c.Name, "--dir=" + dir, "--format=json"}, c.Flags)...)
	process.Cancel = func() error { return process.Process.Signal(os.Interrupt) } // and never a kill: it may be writing
	process.Stdout = &output
	process.Stderr = &labelled{label: render.Printable(dir), out: c.Progress, lock: progressLock}
	if c.Terminal != nil {
		_, _ = fmt.Fprintf(c.Progress, "\n== %s\n", render.Printable(dir))
		process.Stdin, process.Stderr = c.Terminal, c.Progress
	}

	err := process.Run()
	var result report.Report
	if json.Unmarshal(output.Bytes(), &result) != nil || result.Result.ExitStatus() != process.ProcessState.ExitCode() {
		return c.failed(diag.Errorf(diag.CodeSystem, "The process for this directory ended with no report: %v.", err))
	}
	return &result
}

func (c Command) failed(finding *diag.Finding) *report.Report {
	result := report.New(c.Name)
	result.Add(finding.Fixf("Run the command again."))
	return result
}

// labelled writes whole lines, each after a label, so that those of several processes can be told apart.
type labelled struct {
	label   string
	out     io.Writer
	lock    *sync.Mutex
	pending []byte
}

func (l *labelled) Write(text []byte) (int, error) {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.pending = append(l.pending, text...)
	for {
		line, rest, isWhole := bytes.Cut(l.pending, []byte("\n"))
		if !isWhole {
			return len(text), nil
		}
		_, _ = fmt.Fprintf(l.out, "[%s] %s\n", l.label, line) // a reader that has left stops nothing
		l.pending = rest
	}
}
