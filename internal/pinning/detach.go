package pinning

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// kOps leaves a group's list of load balancers or target groups out once it is empty, and the provider then keeps the
// old list. A detaching pin says that it is empty. It is the only pin that stands for a value which AWS has yet to get.

var detachable = []addrs.Path{"load_balancers", "target_group_arns"}

const noneAttached = "[]"

func isDetaching(pin override.Pin) bool {
	return pin.Kind == override.KeepValue && slices.Contains(detachable, pin.Path) && pin.Live == noneAttached
}

// Detaching returns the pin that empties a list, given as a group's address and the argument.
func (p *Pinner) Detaching(name string) (override.Pin, error) {
	dot := strings.LastIndex(name, ".")
	address, err := addrs.Parse(name[:max(dot, 0)])
	path := addrs.Path(name[dot+1:])
	if err != nil || address.Type != catalog.GroupType || !slices.Contains(detachable, path) {
		return override.Pin{}, diag.Errorf(diag.CodeUsage, "%s is not the load_balancers or the target_group_arns of an autoscaling group.", shell.Quote(name)).
			Fixf("Give the group's address and the argument, such as aws_autoscaling_group.a-example-com.load_balancers.")
	}

	declared := p.declared[address]
	refuse := func(why, fix string) (override.Pin, error) {
		return override.Pin{}, diag.Errorf(diag.CodeNoPin, "%s cannot be pinned to none: %s.", path, why).At(address).Fixf("%s", fix)
	}
	const byHand = "Set it to [] in the module itself, for this group alone."
	switch {
	case declared == nil:
		return refuse("the configuration does not declare the group", "Take the address from the report of check.")
	case declared.Vendored:
		return refuse("its module is a download", byHand)
	case declared.Repeated:
		return refuse("its block declares other groups too", byHand)
	case p.spellOpenly(declared, path) != "null":
		return refuse("the configuration sets it", "Take the deleted name out of the cluster spec or your override file, and generate again.")
	}
	return override.Pin{
		Address: address, Path: path, Kind: override.KeepValue, Value: cty.EmptyTupleVal, Live: noneAttached, Generated: "null",
		Reason: "Terraform keeps the old list where the configuration leaves it out; needed until the apply has emptied it",
	}, nil
}

// Adding returns the override files with more pins.
func (p *Pinner) Adding(existing override.Existing, pins []override.Pin) tfconfig.Files {
	blocks := slices.Clone(existing.Blocks)
	for _, pin := range pins {
		id := p.declared[pin.Address].BlockID()
		i := slices.IndexFunc(blocks, func(block override.Block) bool { return block.ID == id })
		if i < 0 {
			i, blocks = len(blocks), append(blocks, override.Block{ID: id})
		}
		if !blocks[i].Covers(pin.Path) {
			blocks[i].Pins = append(slices.Clone(blocks[i].Pins), pin)
		}
	}
	return override.Render(blocks)
}

// WithDetaching keeps the detaching pins that the files have, which no live value would call for again.
func (p PinSet) WithDetaching() PinSet {
	var kept []override.Pin
	for _, block := range p.existing.Blocks {
		for _, pin := range slices.DeleteFunc(slices.Clone(block.Pins), func(pin override.Pin) bool { return !isDetaching(pin) }) {
			for _, declared := range p.pinner.instances[block.ID] {
				if renewed, err := p.pinner.Detaching(declared.Address.String() + "." + string(pin.Path)); err == nil {
					kept = append(kept, renewed)
				}
			}
		}
	}
	return p.With(kept)
}
