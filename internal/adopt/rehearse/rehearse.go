// Package rehearse is the third stage: it carries a proposal out on a copy of the state, or says it as blocks.
package rehearse

import (
	"cmp"
	"context"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/kops-adopt/kops-adopt/internal/adopt/propose"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/parallel"
	"github.com/kops-adopt/kops-adopt/internal/pinning"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
	"github.com/kops-adopt/kops-adopt/internal/words"
	"github.com/kops-adopt/kops-adopt/internal/workspace"
	"github.com/kops-adopt/kops-adopt/internal/workspace/facts"
)

// Rehearsal is an adoption that has yet to be proved.
type Rehearsal struct {
	Proposal propose.Proposal
	State    *tfstate.State // the copy
	Changed  bool           // it differs from the real state
	Fills    []tfstate.Fill
	Pins     pinning.PinSet
	Files    tfconfig.Files // to add to the configuration, beside the pins
	Warnings diag.Findings
	Skipped  []string
}

// OnCopy has Terraform remove, move and import on a copy of the state, and fills in what import leaves out.
func OnCopy(ctx context.Context, proposal propose.Proposal, sandbox port.Sandbox, progress port.Progress) (Rehearsal, error) {
	w, edits := proposal.Workspace, proposal.Mapping.Edits()
	edits.Removals = append(edits.Removals, legacyDataSources(w.Entries)...)
	if arriving := len(edits.Moves) + len(edits.Imports); arriving > 0 {
		progress("Importing " + words.Count(arriving, "resource") + " into a copy of the state")
	}

	state, err := removeAndMove(ctx, sandbox, copyOf(w), edits)
	if err != nil {
		return Rehearsal{}, err
	}
	if len(edits.Removals)+len(edits.Moves) > 0 {
		state.KeepOutputs(w.Config.Outputs) // the rest described what is no longer there
	}
	hadLegacyProviders := state.ReplaceLegacyProviders(addressesOf(w.Directory.Providers()))

	// The evidence for the fills and for the proof is read while Terraform starts.
	listings, expected := w.Pinner.Evidence(proposal.Mapping), facts.Expected(w)
	job := importJob{sandbox, w.Tool, proposal.Pins.Files(), w.Config.Imported, progress}
	reading := parallel.Start(func() (workspace.Answers, error) {
		facts.Prefetch(ctx, w, expected)
		return w.AWS.ListUnlessDenied(ctx, listings)
	})
	defer func() { _, _ = reading.Wait() }() // so that it does not outlive a panic
	state, warnings, importErr := job.importAll(ctx, state, edits.Imports)
	evidence, readErr := reading.Wait()
	if err := cmp.Or(readErr, importErr); err != nil {
		return Rehearsal{Warnings: warnings}, err
	}

	var skipped []string
	for _, denial := range evidence.Denials {
		skipped = append(skipped, "fills, so those objects stay updates: "+denial)
	}

	entries := state.Entries()
	fills := w.Pinner.Fills(proposal.Mapping, entries, evidence.Inventory)
	// The imported entries show more than discovery did, which saves the proof a plan.
	predicted := w.Pinner.PredictUpdates(proposal.Mapping, entries, w.Config.TagRules)
	return Rehearsal{
		Proposal: proposal,
		State:    state,
		Changed:  !edits.IsEmpty() || hadLegacyProviders || len(fills) > 0,
		Fills:    fills,
		Pins:     proposal.Pins.WithPinsFor(predicted, proposal.Mapping),
		Warnings: warnings,
		Skipped:  skipped,
	}, state.Fill(fills)
}

func copyOf(w workspace.Workspace) *tfstate.State {
	state := w.Pulled.State.Clone()
	state.TerraformVersion = w.Tool.Version
	return state
}

// legacyDataSources cannot be read by today's providers. The next plan reads them afresh.
func legacyDataSources(entries []tfstate.Entry) []addrs.Address {
	var addresses []addrs.Address
	for _, entry := range entries {
		if entry.Address.Data && entry.Legacy {
			addresses = append(addresses, entry.Address)
		}
	}
	return addresses
}

func addressesOf(providers []port.Provider) []tfaddr.Provider {
	var addresses []tfaddr.Provider
	for _, provider := range providers {
		addresses = append(addresses, provider.Address)
	}
	return addresses
}
