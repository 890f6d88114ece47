package fileplan

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// isTriggered reports whether the replace_triggered_by of a resource replaces it.
func (p *planner) isTriggered(address addrs.Address) bool {
	for _, trigger := range p.after.declared[address].ReplacedBy {
		for _, other := range p.after.Resources {
			named := other.Address
			if trigger.Address.Key == "" {
				named.Key = ""
			}
			if named == trigger.Address && setsOff(*p.change(other.Address), trigger.Attribute) {
				return true
			}
		}
	}
	return false
}

// setsOff takes an attribute that only the provider knows to change, unless it is an ID that an update keeps.
func setsOff(change tfplan.Change, attribute string) bool {
	switch {
	case change.Action != tfplan.Update && change.Action != tfplan.Replace:
		return false
	case attribute == "" || change.Alters(addrs.Path(attribute)) || !change.After.Get(attribute).IsKnown():
		return true
	default:
		return catalog.Lookup(change.Address.Type) == nil && (slices.Contains(identifiers, attribute) || change.After.Get(attribute).IsNull())
	}
}
