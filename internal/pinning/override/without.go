package override

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// Without returns the files without the named pins, but with every guard. ownIgnored returns the ignore_changes of a block's
// resource, which an override has to repeat.
func (e Existing) Without(names map[string]bool, ownIgnored func(Block) []addrs.Path) tfconfig.Files {
	var blocks []Block
	for _, block := range e.Blocks {
		kept := Block{ID: block.ID}
		for _, pin := range block.Pins {
			if pin.Kind == PreventDestroy || !names[block.NameOf(pin)] {
				kept.Pins = append(kept.Pins, pin)
			}
		}
		for i, pin := range kept.OfKind(IgnoreChanges) {
			if i == 0 {
				kept.Ignored = slices.Clone(ownIgnored(block))
			}
			kept.Ignored = append(kept.Ignored, pin.Path)
		}
		if len(kept.Pins) > 0 {
			blocks = append(blocks, kept)
		}
	}
	return Render(blocks)
}
