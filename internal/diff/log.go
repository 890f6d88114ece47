package diff

import (
	"context"
	"errors"
	"strconv"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/record"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// LogOptions say which commits to read, and where their entries go.
type LogOptions struct {
	Tip       port.Version
	Since     string // a commit that is left out, with all that it reaches; may be empty
	Arguments []config.Argument
	Grep      string

	Write    func(report.Commit) error // may return ErrEnough
	Progress func(commits int)         // how many have been read
}

// ErrEnough ends a log early and well, as when its reader has left.
var ErrEnough = errors.New("no more entries are wanted")

// Log reviews each commit that changed the cluster, newest first. It holds two versions at a time, and hands each entry
// on as soon as it is known, so the report has only the outcome.
func Log(ctx context.Context, history port.History, options LogOptions) *report.Report {
	return record.Run(ctx, "log", nil, func(r *record.Recorder) error {
		w := &walk{ctx: ctx, history: history, options: options}
		read, err := w.all()
		if errors.Is(err, ErrEnough) {
			return nil
		} else if err != nil {
			return err
		}

		if w.isCut {
			r.Add(diag.Warnf(diag.CodeGit, "The clone is shallow, so the log ends before the history does.").
				Fixf("Fetch the rest:").Run(shell.Other("git", "fetch --unshallow")))
		}
		if w.cluster == "" && w.found == 0 && read > 0 {
			return diag.Errorf(diag.CodeNoCluster, "No commit has a kOps cluster in %s.", options.Tip.Dir).
				Fixf("Point --dir at kOps's output, or at the root module that calls it, and commit that.")
		}
		r.Target.Cluster = w.cluster
		r.Summary = "Listed " + words.Count(w.written, "commit") + " of " + strconv.Itoa(read) + "."
		return nil
	})
}
