// Package facts reads what AWS says of the things that a cluster uses and Terraform does not manage: its images,
// instance types, keys, managed policies and instances.
package facts

import (
	"context"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/tf/fileplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// Failure says why something is missing from the facts. There is one for each source and cause.
type Failure struct {
	Source string // such as "machine images"
	Why    string // a sentence
}

// Expected is what the configuration alone shows that Read will ask.
func Expected(w workspace.Workspace) []cloud.Listing {
	return listingsFor(w, fileplan.Unchanged(w.AsFiles()))
}

// Prefetch asks what is expected while Terraform plans. AWS's answers are kept by workspace.AWS, which nothing else
// may use meanwhile.
func Prefetch(ctx context.Context, w workspace.Workspace, expected []cloud.Listing) {
	w.AWS.List(ctx, expected)
	readInstances(ctx, w, &failures{})
}

// Read asks what the plan's two sides use, and says what could not be read.
// It never fails: a denied or failed read is only missing from the facts.
func Read(ctx context.Context, w workspace.Workspace, plan *tfplan.Plan) (cloud.Facts, []Failure) {
	answers := w.AWS.List(ctx, listingsFor(w, plan))
	failed := &failures{}
	facts := cloud.Facts{
		Images:    gather(answers, catalog.MachineImages, imageOf, failed),
		Types:     gather(answers, catalog.InstanceTypes, instanceTypeOf, failed),
		Keys:      gather(answers, catalog.EncryptionKeys, isKeyEnabled, failed),
		Policies:  gather(answers, catalog.ManagedPolicies, documentOf, failed),
		Instances: readInstances(ctx, w, failed),
	}
	return facts, failed.all
}

// failures keeps each Failure once, in the order in which they were met.
type failures struct{ all []Failure }

func (f *failures) add(source, why string) {
	failure := Failure{Source: source, Why: why}
	if !slices.Contains(f.all, failure) {
		f.all = append(f.all, failure)
	}
}
