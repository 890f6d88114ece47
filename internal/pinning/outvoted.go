package pinning

import (
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// Outvoted finds the pins that are not in the merged configuration. Terraform reads override files in the order of
// their names, and the last one to set an argument wins.
func (p *Pinner) Outvoted(blocks []override.Block) diag.Findings {
	var findings diag.Findings
	for _, block := range blocks {
		instances := p.instances[block.ID]
		if len(instances) == 0 {
			continue
		}
		declared := instances[0]
		for _, pin := range block.Pins {
			argument := pin.Argument()
			if later, isSetLater := declared.SetAfterPins[argument]; isSetLater && !p.agreesWith(pin, declared) {
				findings = append(findings, outvoted(pin, argument, later).At(declared.Address))
			}
		}
	}
	return findings
}

// agreesWith reports whether the configuration does what the pin does, even without the pin.
func (p *Pinner) agreesWith(pin override.Pin, declared *tfconfig.Declared) bool {
	switch pin.Kind {
	case override.PreventDestroy:
		return declared.PreventsDestroy
	case override.IgnoreChanges:
		return declared.Ignored.Covers(pin.Path)
	default:
		return declared.Ignored.Covers(pin.Path) || p.spellGenerated(declared, pin.Path) == pin.Live
	}
}

func outvoted(pin override.Pin, argument string, later diag.Source) *diag.Finding {
	undone := "the pin of " + string(pin.Path)
	if pin.Kind == override.PreventDestroy {
		undone = "the guard of this etcd volume"
	}
	return diag.Errorf(diag.CodeOutvoted, "%s sets %s, and Terraform reads it after %s, so it undoes %s.",
		later.File, argument, tfconfig.OverrideFile, undone).In(later).
		Fixf("Take %s out of %s, or give that file a name that sorts earlier, such as a_override.tf.", argument, later.File)
}
