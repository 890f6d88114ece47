package diff

import (
	"cmp"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/parallel"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// entry is what a log says of one commit. To judge a change takes about as long as to read it, so a commit is judged
// while the next one is read.
type entry struct {
	report.Commit
	judging *parallel.Task[report.Commit] // nil if there is nothing to judge
}

// finished has neither a review nor a note if the cluster is the same.
func (e entry) finished() (report.Commit, error) {
	if e.judging == nil {
		return e.Commit, nil
	}
	return e.judging.Wait()
}

// review gives an entry its note, or starts to judge its change.
func (w *walk) review(e *entry, before, after *version) error {
	e.Note = ""
	switch {
	case before.isAbsent() && after.isAbsent():
		return nil
	case before.isAbsent():
		e.Note = "the cluster first appears"
		return nil
	case after.isAbsent():
		e.Note = "the cluster is absent"
		return nil
	case areTwoClusters(before.Loaded, after.Loaded):
		e.Note, e.Refused = "another cluster takes the place of the one before", []diag.Code{diag.CodeEtcdDestroy}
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
		e.Note = "cannot be read: " + after.describe(err)
	} else if change.differs() {
		return w.startJudging(e, change, later)
	}
	return nil
}

// startJudging holds a change to the policy and the spec of its own commit. A version may stand for later commits too,
// in which those have changed.
func (w *walk) startJudging(e *entry, change fileChange, after *workspace.Loaded) error {
	commit := e.Commit
	tree, err := w.history.Open(port.Version{Dir: after.Dir, Commit: commit.Commit})
	if err != nil {
		return err
	}
	policy := gate.Policy{Now: commit.Date}
	files, err := tree.Read([]string{allow.FileName})
	if content := files[allow.FileName]; content != nil {
		policy.Standing, err = allow.ParseFile(allow.FileName, content, commit.Date)
	}
	change.evidence.Findings = append(change.evidence.Findings, diag.Of(err)...)
	change.evidence = after.WithSpecs(change.evidence, tree)
	e.judging = parallel.Start(func() (report.Commit, error) { return judged(commit, change, policy), nil })
	return tree.Err()
}

// judged adds the review and the verdict to a commit. It reads neither Git nor a version, which the walk goes on using.
func judged(commit report.Commit, change fileChange, policy gate.Policy) report.Commit {
	assessment := change.assess(policy)
	if slices.ContainsFunc(assessment.Clusters, cluster.Pair.IsMadeAnew) {
		commit.Note, commit.Refused = "the cluster is destroyed and made anew", []diag.Code{diag.CodeEtcdDestroy}
		return commit
	}
	commit.Refused = refusals(assessment)
	if commit.Review = review.Of(assessment); commit.Review != nil {
		commit.Review.Steps = nil // they are for a change that has yet to be applied
	}
	if commit.Review == nil || len(change.evidence.Doubts) > 0 {
		commit.Note = "no whole review: " + slices.Concat(change.evidence.Doubts, assessment.Findings)[0].Message
	}
	if change.lacksData {
		commit.Note = "Git does not have data/, so only the Terraform files are reviewed"
		change.withoutAssurances(commit.Review)
	}
	assessment.Secrets.HideIn(&commit.Review, &commit.Note)
	return commit
}

// refusals returns the codes of the errors, each once.
func refusals(assessment gate.Assessment) []diag.Code {
	codes := list.Map(assessment.Findings.Errors(), func(finding *diag.Finding) diag.Code { return finding.Code })
	return slices.Compact(slices.Sorted(slices.Values(codes)))
}
