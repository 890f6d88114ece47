// Package propose is the second stage: it matches, and predicts what import will have to pin or refuse.
package propose

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/pinning"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
)

// Choices are the user's say in a proposal.
type Choices struct {
	match.Choices
	Pin pinning.PinMode `json:"pin"`
}

// Proposal is what adopting takes. After a refusal, it shows how far that is known.
type Proposal struct {
	Workspace        workspace.Workspace
	Choices          Choices
	Mapping          match.Mapping
	Pins             pinning.PinSet
	PredictedUpdates *tfplan.Plan // the updates that the pins leave, as far as they can be told without Terraform
	Warnings         diag.Findings
	Skipped          []string
}

// Adoption proposes the edits and the pins that bring the cluster into the state.
func Adoption(ctx context.Context, w workspace.Workspace, choices Choices, progress port.Progress) (Proposal, error) {
	progress("Matching " + words.Count(len(w.Config.Resources), "resource") + " with AWS")
	mapping := w.Match(ctx, w.Entries, choices.Choices)
	needed, unmendable := w.Pinner.PredictPins(mapping, w.Config.TagRules)
	predicted := w.Pinner.PredictUpdates(mapping, w.Entries, w.Config.TagRules)
	pins := w.Pinner.NewPinSet(choices.Pin, w.Overrides).WithDetaching().With(needed).WithPinsFor(predicted, mapping)
	versionFiles, unread := w.AWS.ListUnlessDenied(ctx, w.Pinner.VersionEvidence(mapping))

	findings := slices.Concat(
		w.Config.AlteredFiles(),
		mapping.Findings,
		unmendable,
		pins.Objections(needed),
		w.Pinner.CheckVersion(mapping, versionFiles.Inventory),
	)
	var denied []gate.Unread
	for _, denial := range versionFiles.Denials {
		denied = append(denied, gate.Unread{Codes: []diag.Code{diag.CodeKopsVersion}, Why: denial})
	}
	evidence := gate.Evidence{Findings: findings, Unread: append(workspace.UnreadOf(mapping), denied...)}
	warnings, refusal := w.Policy.ForAdoption(choices.Allow).Screen(evidence, w.ClusterNames()).Split()
	proposal := Proposal{
		Workspace:        w,
		Choices:          choices,
		Mapping:          mapping,
		Pins:             pins,
		PredictedUpdates: pins.Leaving(predicted),
		Warnings:         warnings,
		Skipped:          gate.NotChecked(gate.Evidence{Unread: denied}),
	}
	// Past a limit, values are unknown, and what they would have shown is missing without a word.
	return proposal, cmp.Or(w.Config.Err(), errors.Join(refusal, unread))
}
