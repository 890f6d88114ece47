package match

import (
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// placeEntries sorts the state's entries into those that Terraform keeps and the undeclared ones, which it would destroy.
func (m *matcher) placeEntries() {
	m.held = map[addrs.Address]*tfstate.Entry{}
	stored := map[addrs.Address]bool{}
	for _, entry := range m.State {
		stored[entry.Address] = true
	}
	for _, entry := range sortedEntries(m.State) {
		address := m.Config.Destination(entry.Address, func(a addrs.Address) bool { return m.declared[a] != nil })
		if address != entry.Address && (stored[address] || m.held[address] != nil) {
			address = entry.Address // Terraform does not move onto an occupied address
		}
		containsIt := func(block tfconfig.Unexpanded) bool { return address.Within(block.Prefix) }
		if address.Data || slices.ContainsFunc(m.Config.Unexpanded, containsIt) || m.declared[address] != nil {
			m.held[address] = entry
		} else {
			m.undeclared = append(m.undeclared, entry)
		}
	}
}

// holds reports whether a state entry is the given object, of a resource type.
func holds(entry *tfstate.Entry, resourceType string, object *cloud.Object) bool {
	if keyOfEntry(entry) != keyOf(resourceType, object) {
		return false
	}
	// A name is only unique within an account and a region.
	arn := strings.SplitN(entry.Attributes.Text("arn"), ":", 6)
	agree := func(held, live string) bool { return held == "" || live == "" || held == live }
	return len(arn) < 6 || agree(arn[3], object.Region) && agree(arn[4], object.Account)
}

// objectKey is the same for the entries and live objects that may be one thing.
type objectKey struct{ family, id string }

func keyOf(resourceType string, object *cloud.Object) objectKey {
	return objectKey{catalog.Family(resourceType), object.ID}
}

func keyOfEntry(entry *tfstate.Entry) objectKey {
	return objectKey{catalog.Family(entry.Address.Type), catalog.ObjectID(entry.Address.Type, entry.Attributes)}
}
