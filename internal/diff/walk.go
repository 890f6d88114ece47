package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/review"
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
	held   []report.Commit

	cluster        string // its latest name
	isCut          bool
	found, written int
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

	entry := report.Commit{Commit: commit.ID, Date: commit.Date, Author: commit.Author, Subject: commit.Subject, Dir: w.label}
	switch {
	case after.problem != "":
		entry.Note = "cannot be read: " + after.problem
	case before.problem != "":
		w.mended = after
		entry.Note = "no review: the version before cannot be read"
	default:
		if err := w.review(&entry, before, after); err != nil {
			return err
		}
	}
	w.held = append(w.held, entry)

	if w.mended != nil && before.problem != "" && len(w.held) < mostHeld {
		return nil
	}
	if w.mended != nil && before.problem == "" {
		if err := w.review(&w.held[0], before, w.mended); err != nil {
			return err
		}
	}
	return w.release()
}

// review gives an entry its review or its note, or neither if the cluster is the same.
func (w *walk) review(entry *report.Commit, before, after *version) error {
	entry.Note = ""
	switch {
	case before.isAbsent() && after.isAbsent():
		return nil
	case before.isAbsent():
		entry.Note = "the cluster first appears"
		return nil
	case after.isAbsent():
		entry.Note = "the cluster is absent"
		return nil
	case areTwoClusters(before.Loaded, after.Loaded):
		entry.Note, entry.Refused = "another cluster takes the place of the one before", []diag.Code{diag.CodeEtcdDestroy}
		return nil
	}

	later, err := alike(w.ctx, before.Loaded, after.Loaded)
	var change fileChange
	if err == nil {
		change, err = between(before.Loaded, later)
	}
	before.isEvaluated = true
	if failure := cmp.Or(w.ctx.Err(), before.Tree.Err()); failure != nil {
		return failure
	}
	if err != nil {
		entry.Note = "cannot be read: " + after.describe(err)
	} else if change.differs() {
		assessment, err := w.judge(change, later, *entry)
		if err != nil {
			return err
		}
		entry.Refused = refusals(assessment)
		if anotherCluster(before.Loaded, after.Loaded, assessment.Clusters) != nil {
			entry.Note, entry.Refused = "the cluster is destroyed and made anew", []diag.Code{diag.CodeEtcdDestroy}
			return nil //nolint:nilerr // a log tells of such a commit, and goes on
		}
		if entry.Review = review.Of(assessment); entry.Review != nil {
			entry.Review.Steps = nil // they are for a change that has yet to be applied
		}
		if entry.Review == nil || len(change.evidence.Doubts) > 0 {
			entry.Note = "no whole review: " + slices.Concat(change.evidence.Doubts, assessment.Findings)[0].Message
		}
		if change.lacksData {
			entry.Note = "Git does not have data/, so only the Terraform files are reviewed"
			change.withoutAssurances(entry.Review)
		}
		assessment.Secrets.HideIn(&entry.Review, &entry.Note)
	}
	return nil
}

// judge holds a change to the policy and the spec of its own commit. A version may stand for later commits too, in
// which those have changed.
func (w *walk) judge(change fileChange, after *workspace.Loaded, entry report.Commit) (gate.Assessment, error) {
	tree, err := w.history.Open(port.Version{Dir: after.Dir, Commit: entry.Commit})
	if err != nil {
		return gate.Assessment{}, err
	}
	policy := gate.Policy{Now: entry.Date}
	files, err := tree.Read([]string{allow.FileName})
	if content := files[allow.FileName]; content != nil {
		policy.Standing, err = allow.ParseFile(allow.FileName, content, entry.Date)
	}
	change.evidence.Findings = append(change.evidence.Findings, diag.Of(err)...)
	change.evidence = after.WithSpecs(change.evidence, tree)
	return change.assess(policy), tree.Err()
}

// refusals returns the codes of the errors, each once.
func refusals(assessment gate.Assessment) []diag.Code {
	codes := list.Map(assessment.Findings.Errors(), func(finding *diag.Finding) diag.Code { return finding.Code })
	return slices.Compact(slices.Sorted(slices.Values(codes)))
}

// release writes the entries that are held, but for those with nothing to say.
func (w *walk) release() error {
	held := w.held
	w.held, w.mended = nil, nil
	for _, entry := range held {
		if entry.Review == nil && entry.Note == "" {
			continue
		}
		w.found++
		if !entry.Says(w.options.Grep) {
			continue
		}
		w.written++
		if err := w.options.Write(entry); err != nil {
			return err
		}
	}
	return nil
}
