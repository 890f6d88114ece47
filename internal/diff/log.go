package diff

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/list"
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
	Dirs      []string // of the clusters below the tip's directory, if that has none itself
	Since     string   // a commit that is left out, with all that it reaches; may be empty
	Arguments []config.Argument
	Grep      string

	Write    func(report.Commit) error // may return ErrEnough
	Progress func(commits int)         // how many have been read
}

// ErrEnough ends a log early and well, as when its reader has left.
var ErrEnough = errors.New("no more entries are wanted")

// Log reviews each commit that changed the cluster, newest first. It holds a few versions at a time, and hands each entry
// on as it goes, so the report has only the outcome.
func Log(ctx context.Context, history port.History, options LogOptions) *report.Report {
	return record.Run(ctx, "log", nil, func(r *record.Recorder) error {
		walks := []*walk{{ctx: ctx, history: history, options: options, dir: options.Tip.Dir}}
		if len(options.Dirs) > 0 {
			walks = list.Map(options.Dirs, func(dir string) *walk {
				return &walk{ctx: ctx, history: history, options: options, dir: dir, label: dir}
			})
		}
		out := &output{LogOptions: options}
		read, err := walkAll(ctx, history, out, walks)
		if errors.Is(err, ErrEnough) {
			return nil
		} else if err != nil {
			return err
		}

		w := walks[0]
		for _, other := range walks[1:] {
			w.cluster += ", " + other.cluster
		}
		if w.isCut {
			r.Add(diag.Warnf(diag.CodeGit, "The clone is shallow, so the log ends before the history does.").
				Fixf("Fetch the rest:").Run(shell.Other("git", "fetch --unshallow")))
		}
		if w.cluster == "" && out.found == 0 && read > 0 {
			return diag.Errorf(diag.CodeNoCluster, "No commit has a kOps cluster in %s.", options.Tip.Dir).
				Fixf("Point --dir at kOps's output, or at the root module that calls it, and commit that.")
		}
		r.Target.Cluster = w.cluster
		r.Summary = "Listed " + words.Count(out.written, "commit") + " of " + strconv.Itoa(read) + "."
		if len(walks) > 1 {
			r.Summary = "Listed " + words.Count(out.written, "change") + " in " + words.Count(read, "commit") + "."
		}
		return nil
	})
}

// walkAll takes the clusters through the commits side by side, so that their entries come in the order of time.
func walkAll(ctx context.Context, history port.History, out *output, walks []*walk) (read int, err error) {
	for _, w := range walks {
		if w.current, err = w.load(w.dir, out.Tip.Commit); err != nil {
			return 0, err
		}
	}
	for commit, err := range history.Commits(out.Tip, out.Since) {
		earlier := takeReady(walks) // they are judged while this commit is read
		for _, w := range walks {
			if err = cmp.Or(ctx.Err(), err); err == nil {
				err = w.step(commit)
			}
		}
		if err := cmp.Or(out.write(earlier), err); err != nil {
			return read, err
		}
		read++
		out.Progress(read)
	}
	for _, w := range walks {
		w.release()
	}
	return read, out.write(takeReady(walks))
}

func takeReady(walks []*walk) (entries []entry) {
	for _, w := range walks {
		entries, w.ready = append(entries, w.ready...), nil
	}
	return entries
}

// output writes the entries of a log, and counts them.
type output struct {
	LogOptions
	found, written int
}

// write leaves out the entries with nothing to say.
func (o *output) write(entries []entry) error {
	for _, e := range entries {
		commit, err := e.finished()
		if err != nil {
			return err
		}
		if commit.Review == nil && commit.Note == "" {
			continue
		}
		o.found++
		if !commit.Says(o.Grep) {
			continue
		}
		o.written++
		if err := o.Write(commit); err != nil {
			return err
		}
	}
	return nil
}
