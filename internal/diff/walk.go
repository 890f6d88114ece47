package diff

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// mostHeld bounds the entries that wait for a readable version, and so the memory.
const mostHeld = 100

// walk goes from a commit to its parent, whose version is then the next commit's own. So each is loaded once.
type walk struct {
	ctx     context.Context
	history port.History
	options LogOptions
	dir     string
	label   string // its directory, in a log of several clusters

	current *version // that of the commit at hand
	// A commit that mends an unreadable version is compared with the last readable one, or its changes would be in
	// no entry. Until that is reached, its entry is held, and those after it.
	mended *version
	held   []entry
	ready  []entry // for the log to take

	cluster string // its latest name
	isCut   bool
}

// version is the cluster at one or more commits in a row.
type version struct {
	*workspace.Loaded
	problem     string // why it cannot be read
	isEvaluated bool   // only then has it read every file that it depends on
}

// load returns an error only if the log cannot go on.
func (w *walk) load(dir, commit string) (*version, error) {
	loaded, err := workspace.Load(w.ctx, w.history, port.Version{Dir: dir, Commit: commit}, w.options.Arguments)
	if loaded.Tree == nil {
		return nil, err
	}
	if failure := cmp.Or(w.ctx.Err(), loaded.Tree.Err()); failure != nil {
		return nil, failure
	}
	v := &version{Loaded: loaded, isEvaluated: err != nil || !loaded.HasCluster()}
	if err != nil {
		v.problem = v.describe(err)
		if diag.HasCode(err, diag.CodeMissingFile) && commit == w.options.Tip.Commit {
			return nil, err // as with Git LFS: no commit could be reviewed
		}
	} else if loaded.HasCluster() && w.cluster == "" {
		w.cluster = loaded.Config.Secrets.Hider()(loaded.ClusterNames())
	}
	return v, nil
}

func (v *version) describe(err error) string {
	finding := diag.AsFinding(err, diag.CodeBadConfig)
	text, _, _ := strings.Cut(finding.Message, "\n")
	if finding.File != "" {
		text = fmt.Sprintf("%s:%d: %s", finding.File, finding.Line, text)
	}
	if v.Config != nil {
		text = v.Config.Secrets.Hider()(text)
	}
	return text
}

func (v *version) isAbsent() bool { return v.problem == "" && !v.HasCluster() }

// parentOf returns the version before a commit, from where the directory was then.
func (w *walk) parentOf(commit port.Commit) (*version, error) {
	if commit.Parent == "" {
		return &version{Loaded: &workspace.Loaded{}}, nil
	}
	if w.current.isEvaluated && w.current.Tree.IsSameAt(commit.Parent) {
		return w.current, nil
	}
	parent, err := w.load(w.current.Dir, commit.Parent)
	if err != nil || !parent.isAbsent() || w.current.isAbsent() {
		return parent, err
	}
	if w.current.problem != "" {
		return parent, nil
	}
	moved := *w.current.Loaded
	moved.Commit = commit.ID
	origin, err := followMove(w.ctx, w.history, w.options.Arguments, parent.Loaded, &moved)
	if origin == parent.Loaded {
		return parent, err
	}
	return &version{Loaded: origin}, err
}

func (w *walk) step(commit port.Commit) error {
	if commit.IsCut {
		w.isCut = true
		return nil
	}
	after := w.current
	before, err := w.parentOf(commit)
	if err != nil || before == after {
		return err
	}
	w.current = before

	next := entry{Commit: report.Commit{Commit: commit.ID, Date: commit.Date, Author: commit.Author, Subject: commit.Subject, Dir: w.label}}
	switch {
	case after.problem != "":
		next.Note = "cannot be read: " + after.problem
	case before.problem != "":
		w.mended = after
		next.Note = "no review: the version before cannot be read"
	default:
		if err := w.review(&next, before, after); err != nil {
			return err
		}
	}
	w.held = append(w.held, next)

	if w.mended != nil && before.problem != "" && len(w.held) < mostHeld {
		return nil
	}
	if w.mended != nil && before.problem == "" {
		if err := w.review(&w.held[0], before, w.mended); err != nil {
			return err
		}
	}
	w.release()
	return nil
}

// release lets go of the entries that are held.
func (w *walk) release() {
	w.ready = append(w.ready, w.held...)
	w.held, w.mended = nil, nil
}
