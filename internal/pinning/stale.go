package pinning

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// Gone returns the blocks whose resource is no longer declared. With one of those, Terraform cannot run at all.
func (p *Pinner) Gone(blocks []override.Block) []override.Block {
	return slices.DeleteFunc(slices.Clone(blocks), func(block override.Block) bool { return p.blocks[block.ID] })
}

// Stale finds the pins that no longer fit the configuration, or that it outvotes.
func (p *Pinner) Stale(blocks []override.Block) diag.Findings {
	var findings diag.Findings
	for _, block := range blocks {
		if !p.blocks[block.ID] {
			findings = append(findings, resourceGone(block))
		} else if instances := p.instances[block.ID]; len(instances) > 0 {
			for _, finding := range p.hiddenChanges(block, instances[0]) {
				findings = append(findings, finding.At(instances[0].Address).In(block.Source))
			}
		}
	}
	return append(findings, p.Outvoted(blocks)...)
}

// hiddenChanges finds the changes of the configuration that a block hides.
func (p *Pinner) hiddenChanges(block override.Block, declared *tfconfig.Declared) diag.Findings {
	var findings diag.Findings
	for _, pin := range block.Pins {
		if pin.Kind == override.PreventDestroy {
			continue
		}
		now := p.spellGenerated(declared, pin.Path)
		hasCaughtUp := pin.Kind == override.KeepValue && now == pin.Live
		if now != pin.Generated && !hasCaughtUp {
			if p.isSensitive(declared, pin.Path) {
				pin.Generated = "another value"
			}
			findings = append(findings, hidesChange(block, pin, now))
		}
	}

	expected := slices.Clone(declared.Ignored.Paths)
	for _, pin := range block.OfKind(override.IgnoreChanges) {
		expected = append(expected, pin.Path)
	}
	_, isReplacedLater := declared.SetAfterPins["ignore_changes"]
	if block.Ignored != nil && !isReplacedLater && !slices.Equal(sortedSet(expected), sortedSet(block.Ignored)) {
		findings = append(findings,
			diag.Errorf(diag.CodeStalePin, "The override's ignore_changes replaces the resource's own, which has changed since.").
				Fixf("Bring %s up to date:", block.Source.File).Run(shell.Ours("pins tidy")))
	}
	return findings
}

func hidesChange(block override.Block, pin override.Pin, now string) *diag.Finding {
	return diag.Errorf(diag.CodeStalePin, "The pin of %s hides a change: it stands in for %s, and the configuration now says %s.",
		pin.Path, pin.Generated, now).
		Fixf("To make the change, drop the pin:").Run(shell.Ours("pins drop").Operand(block.NameOf(pin))).
		Then("To keep the live value, renew the pin:", shell.Ours("import"))
}

func resourceGone(block override.Block) *diag.Finding {
	finding := diag.Errorf(diag.CodeStalePin, "It is pinned, but the configuration no longer declares it, so every Terraform command stops.").
		At(block.Address()).In(block.Source)
	if !block.IsOfEtcd() {
		return finding.Fixf("Drop the pins whose resource is gone:").Run(shell.Ours("pins tidy"))
	}
	finding.Message += " This is an etcd volume: without the pin, Terraform would destroy it."
	return finding.Fixf("Do not just delete the pin. This rebinds a renamed volume and rewrites %s:", block.Source.File).Run(shell.Ours("import"))
}

func sortedSet(paths []addrs.Path) []addrs.Path {
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// Unguarded finds the etcd volumes of a plan that Terraform itself would not refuse to destroy.
func (p *Pinner) Unguarded(plan *tfplan.Plan, known etcd.Known, overrides override.Existing) diag.Findings {
	var findings diag.Findings
	for _, change := range plan.Changes {
		declared := p.declared[change.Address]
		if change.Address.Type != etcd.VolumeType || declared == nil || !change.Exists() || !known.IsChanged(change) {
			continue
		}
		if ours := overrides.Block(declared.BlockID()); !ours.GuardIsOff && (declared.PreventsDestroy || ours.Guards()) {
			continue
		}
		finding := diag.Warnf(diag.CodeUnguarded, "This etcd volume has no prevent_destroy, so only this check stands between it and an apply.").
			At(change.Address).Fixf("Have import write that guard into %s, or restore the file if it was deleted:", tfconfig.OverrideFile).Run(shell.Ours("import"))
		if declared.Vendored {
			finding.Fixf("Its module is a download, so set prevent_destroy there.")
		}
		findings = append(findings, finding)
	}
	return findings
}
