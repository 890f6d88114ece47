// Package gate decides whether a change passes. Every command that gives a verdict gets it from Assess.
package gate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/gate/needs"
	"github.com/kops-adopt/kops-adopt/internal/gate/plansummary"
	"github.com/kops-adopt/kops-adopt/internal/gate/stage"
	"github.com/kops-adopt/kops-adopt/internal/gate/staleoutput"
	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/secret"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Change is what is to be judged.
type Change struct {
	Plan *tfplan.Plan
	// Stopped is the error of a Terraform that we ran, if it saved the plan all the same.
	Stopped error
	// Stage is set where Plan is only the first stage of another, laid over that.
	Stage *stage.First
}

// Evidence is what is known beside the plan. The zero Evidence is that of a plan alone.
type Evidence struct {
	// IsOnlyFiles is set where the plan was worked out from two sets of files, with no state.
	IsOnlyFiles bool

	Existing map[addrs.Address]string // the IDs of the live objects that fit addresses
	Etcd     etcd.Known
	Findings diag.Findings          // what the files and AWS show to be wrong, whatever the plan says
	Secrets  secret.Set             // of the configuration
	Facts    cloud.Facts            // of images, instance types, keys and managed policies
	Specs    []staleoutput.SpecFile // the YAML files beside the configuration

	NotChecked []string      // each "CHECK: why", of what was never looked at
	Unread     []Unread      // reads that failed, and that only a warning rests on
	Doubts     diag.Findings // reads that failed, and that the verdict rests on
}

// WithFailures adds reads that failed and might not the next time, each cause once. No verdict is given without them.
func (e Evidence) WithFailures(failures diag.Findings) Evidence {
	for _, failure := range failures {
		if !slices.ContainsFunc(e.Doubts, func(doubt *diag.Finding) bool { return doubt.Message == failure.Message }) {
			e.Doubts = append(slices.Clip(e.Doubts), failure)
		}
		e.Unread = list.Where(e.Unread, func(read Unread) bool { return read.Why != failure.Message })
	}
	return e
}

// Unread is a read that failed.
type Unread struct {
	Codes []diag.Code // the findings that it could have shown
	Why   string
}

func (u Unread) String() string {
	var codes []string
	for _, code := range u.Codes {
		codes = append(codes, string(code))
	}
	return strings.Join(codes, ", ") + ": " + u.Why
}

// Assessment is the verdict, and all that a report says of the change.
type Assessment struct {
	Plan            *plansummary.Summary // nil if the plan says nothing of the cluster
	Findings        diag.Findings
	NotChecked      []string
	SuggestedPolicy string          // the rules that would accept the errors
	Secrets         secret.Set      // to be hidden in whatever is written of it
	Held            []addrs.Address // the changes that wait for the next stage
	Clusters        []cluster.Pair
	Judged          *Judged // what the review is made of; nil with Plan
}

// Assess judges a change. It passes if no finding is an error.
func Assess(change Change, evidence Evidence, policy Policy) Assessment {
	plan := change.Plan
	result := Assessment{NotChecked: NotChecked(evidence)}
	result.Secrets.AddAll(plan.Secrets)
	result.Secrets.AddAll(evidence.Secrets)
	if wrong := wrongState(plan); wrong != nil {
		result.Findings = diag.Findings{wrong}
		return result
	}

	now := judgeClusters(plan, evidence, policy.Strict, false)
	if change.Stage != nil {
		now = now.asFirstStage(change.Stage, evidence, policy.Strict)
		result.Secrets.AddAll(change.Stage.Whole.Secrets)
		result.Held = change.Stage.Held
	}
	clusters, ofPlan := now.Model, now.Findings
	result.Clusters = clusters.Clusters
	result.NotChecked = words.Unique(append(result.NotChecked, now.notChecked...))
	if change.Stopped == nil {
		ofPlan = append(ofPlan, judgeExtent(plan)...)
	}
	groups := clusters.Groups()
	if now.Whole != nil {
		maps.Copy(groups, now.Whole.Model.Groups()) // which may add one
	}
	placeOf := func(address addrs.Address) allow.Place {
		return allow.Place{Address: address, Group: groups[address], Cluster: clusters.ClusterOf(address)}
	}
	findings := policy.decide(slices.Concat(evidence.Findings, ofPlan), placeOf)
	deferToRebinding(findings)

	// Terraform's error is the outcome, unless the plan shows its reason, as it does for prevent_destroy.
	if change.Stopped != nil && !ofPlan.HasErrors() {
		result.Findings = append(evidence.Findings.Errors(), diag.Of(change.Stopped)...)
		return result
	} else if change.Stopped != nil {
		findings = append(findings, diag.Warnf(diag.CodePlanIncomplete, "%v", change.Stopped))
	}

	result.Findings = withDoubts(findings, slices.Concat(evidence.Doubts, policy.doubts(evidence.Unread), unseenRoll(clusters.Clusters, evidence.Unread)))
	result.Plan = plansummary.Of(plan)
	now.Findings = result.Findings
	result.Judged = &now
	result.SuggestedPolicy = policy.suggest(result.Findings, placeOf, len(clusters.Names()) > 1, result.Secrets)
	return result
}

// NotChecked lists the checks that the evidence leaves out.
func NotChecked(evidence Evidence) []string {
	skipped := slices.Clone(evidence.NotChecked)
	for _, unread := range evidence.Unread {
		skipped = append(skipped, unread.String())
	}
	return words.Unique(skipped)
}

// unseenRoll does not let the workers' minor version rise unless AWS has said that the control plane is rolled.
func unseenRoll(clusters []cluster.Pair, reads []Unread) diag.Findings {
	i := slices.IndexFunc(reads, func(read Unread) bool { return slices.Contains(read.Codes, diag.CodeVersionSkew) })
	if i < 0 || !slices.ContainsFunc(clusters, needs.RaisesWorkers) {
		return nil
	}
	return diag.Findings{
		diag.Errorf(diag.CodeUnknown, "The plan raises the workers' Kubernetes, and whether the control plane is rolled could not be checked. %s", reads[i].Why).
			Fixf("Allow the read, as docs/iam.md does, and run the command again. If a template version is gone, roll the control plane."),
	}
}

// withDoubts keeps a plan that is known to be unsafe a refusal, whatever else could not be found out.
func withDoubts(findings, doubts diag.Findings) diag.Findings {
	isUnsafe := findings.HasErrors()
	for _, doubt := range doubts {
		if isUnsafe {
			doubt = doubt.Warning()
		}
		findings = append(findings, doubt)
	}
	return findings
}

// deferToRebinding takes back the advice about a volume that etcd does not run on.
func deferToRebinding(findings diag.Findings) {
	for _, rival := range findings.Where(func(f *diag.Finding) bool { return f.Code == diag.CodeEtcdRival }) {
		for _, other := range findings {
			if other != rival && other.Address == rival.Address {
				other.Fix, other.Allow = diag.Advise("Bind the volume in use first."), ""
			}
		}
	}
}

// Passed reports whether the change may be applied. The zero Assessment has not passed.
func (a Assessment) Passed() bool { return a.Plan != nil && !a.Findings.HasErrors() }

// Conclusion says what has passed, and no more: a plan that passes may still be unwise.
func (a Assessment) Conclusion(otherWarnings int) string {
	line := "Passed: " + a.Plan.Counts()
	if a.Plan.Destroy == 1 {
		line += " (allowed)"
	} else if a.Plan.Destroy > 1 {
		line += fmt.Sprintf(" (all %d allowed)", a.Plan.Destroy)
	}
	if len(a.Held) > 0 {
		line += fmt.Sprintf("; %d held back", len(a.Held))
	}
	if warnings := len(a.Findings.Warnings()) + otherWarnings; warnings > 0 {
		line += "; " + words.Count(warnings, "warning")
	}
	if len(a.NotChecked) > 0 {
		line += "; " + words.Count(len(a.NotChecked), "check") + " skipped"
	}
	if unreviewed := len(a.Findings.Where(func(f *diag.Finding) bool { return f.Code == diag.CodeUnreviewed })); unreviewed > 0 {
		line += fmt.Sprintf("; %d unreviewed", unreviewed)
	}
	return line + "."
}
