// Package generate has kOps render the spec that lies in Git, and puts the output beside it. It writes nothing to AWS.
package generate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/kops/spec"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/record"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/words"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// Env is the surroundings of generate.
type Env struct {
	Kops     port.Kops
	Checkout port.Checkout
	History  port.History
	Progress port.Progress
	// Review judges the checkout against the last commit. It returns nil where there is none.
	Review func() *report.Report
}

// Options are the flags.
type Options struct {
	Dir         string
	Name        string // of the cluster, whose spec is fetched if the directory has none
	StateStore  string // for a spec that names none
	Check       bool
	UpgradeKops bool
}

// Run generates the files of the spec in a directory.
func Run(ctx context.Context, env Env, options Options) *report.Report {
	return record.Run(ctx, "generate", nil, func(r *record.Recorder) error {
		present, err := workspace.ReadOutput(env.Checkout, ".")
		if err != nil {
			return err
		}
		// A record in conflict is what this command is there to mend.
		last, err := spec.ReadRecord(present[spec.RecordFile])
		if errors.Is(err, spec.ErrLaterFormat) {
			return err
		}

		source, wanted, err := findSpec(ctx, env, options, last.Files)
		if err != nil {
			return err
		}
		r.Target.Cluster = source.Cluster().Name()
		r.Secrets.AddAll(source.Secrets())
		if err := requireSameCluster(source, present); err != nil {
			return err
		}

		env.Progress("Having kOps render the spec")
		output, err := render(ctx, env.Kops, source, present, options)
		if err != nil {
			return err
		}
		maps.Copy(wanted, output)
		changes, err := changesFor(env.Checkout, present, wanted)
		switch {
		case err != nil:
			return err
		case options.Check:
			r.Summary = "The files are what kOps gives."
			return requireNone(changes)
		}

		if err := cmp.Or(requireNoLoss(env.History, options.Dir, present, changes), ctx.Err()); err != nil {
			return err
		}
		r.MayHaveWritten = true
		if err := env.Checkout.Swap(changes); err != nil {
			return err
		}
		r.Written = list.Keys(changes)
		conclude(r, env, spec.KopsVersion(output), present[spec.RecordFile] == nil)
		return nil
	})
}

// findSpec also returns the file of a spec that it had to fetch.
func findSpec(ctx context.Context, env Env, options Options, known []string) (spec.Spec, map[string][]byte, error) {
	found, err := workspace.ReadSpec(env.Checkout, ".", known)
	switch name := found.Cluster().Name(); {
	case err != nil:
		return spec.Spec{}, nil, err
	case name != "" && options.Name != "" && name != options.Name:
		return spec.Spec{}, nil, diag.Errorf(diag.CodeUsage, "%s is the spec of %s, and --name says %s.", found.Cluster().File, name, options.Name).
			Fixf("Leave --name out, or use another directory.")
	case name != "":
		return found, map[string][]byte{}, nil
	case options.Name == "":
		return spec.Spec{}, nil, diag.Errorf(diag.CodeBadSpec, "No YAML file in %s has a kOps Cluster.", options.Dir).
			Fixf("The first time, name the cluster with --name, and its spec is fetched from the state store.")
	}

	if taken, err := env.Checkout.Read([]string{spec.FileName}); err != nil || len(taken[spec.FileName]) > 0 {
		return spec.Spec{}, nil, diag.Errorf(diag.CodeBadSpec, "%s is there, and is a template or no spec.", spec.FileName).
			Fixf("Render it into a YAML file beside it. Or rename it, and the spec is fetched from the state store.")
	}
	env.Progress("Fetching the spec from the state store")
	content, err := env.Kops.Fetch(ctx, options.Name)
	if err != nil {
		return spec.Spec{}, nil, err
	}
	found, err = spec.Read([]spec.File{{Name: spec.FileName, Content: content}}, []string{spec.FileName})
	if err == nil && found.Cluster().Name() == "" {
		err = diag.Errorf(diag.CodeKops, "kOps printed no spec.").Fixf("Make sure that --kops names kOps.")
	}
	return found, map[string][]byte{spec.FileName: content}, err
}

// requireSameCluster keeps one cluster's files from taking the place of another's.
func requireSameCluster(source spec.Spec, present map[string][]byte) error {
	completed, _ := settings.Parse(spec.DataFile(present, completedSpec))
	if name := cmp.Or(completed...).At("metadata", "name").Text(); name != "" && name != source.Cluster().Name() {
		return diag.Errorf(diag.CodeBadSpec, "The spec is of %s, and the files here are of %s. A cluster cannot be renamed.", source.Cluster().Name(), name).
			In(diag.Source{File: source.Cluster().File}).Fixf("Put the name back. For another cluster, delete %s and %s/ first.", spec.KopsFile, spec.DataDir)
	}
	return nil
}

const completedSpec = "_cluster-completed.spec_content"

func requireNone(changes map[string][]byte) error {
	if len(changes) == 0 {
		return nil
	}
	finding := diag.Warnf(diag.CodeStaleOutput, "These are not what kOps gives: %s.", words.List(list.Keys(changes), 5)).
		Fixf("Write them again, and commit them:").Run(shell.Ours("generate"))
	finding.Severity = diag.SeverityError
	return finding
}

// conclude shows the review. Its errors are for the gate to stop at: the files are written, and are the spec's.
func conclude(r *record.Recorder, env Env, kops string, isFirst bool) {
	r.Summary = fmt.Sprintf("Generated with kOps %s: %s changed.", kops, words.Count(len(r.Written), "file"))
	if isFirst {
		r.Next = diag.Advise("Adopt what is running, with the spec in the state store:", shell.Ours("import"))
		return
	}
	reviewed := env.Review()
	if reviewed == nil {
		return
	}
	r.Review, r.SuggestedPolicy, r.Skipped = reviewed.Review, reviewed.SuggestedPolicy, reviewed.Skipped
	r.OutputDirs, r.UsesGenerate = reviewed.OutputDirs, true
	for _, finding := range reviewed.Findings {
		if finding.Severity == diag.SeverityError {
			finding = finding.Warning()
		}
		if finding.Allow != "" { // generate has no flag for that
			finding.Fix = finding.Fix[:len(finding.Fix)-1]
		}
		r.Add(finding)
	}
	if reviewed.Result == diag.ResultRefused {
		r.Summary += " As it is, the gate refuses this change."
	}
	if reviewed.Review != nil {
		r.Next = diag.Advise("Commit the spec and the files together.")
	}
}
