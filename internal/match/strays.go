package match

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/catalog"
	"github.com/kops-adopt/kops-adopt/internal/model"
)

// stray decides an entry that no declared resource takes over.
func (l *ledger) stray(entry *model.Entry) model.Resource {
	row := model.Resource{
		Address: entry.Address, Status: model.StatusOrphan, ID: entry.Attributes["id"], Entry: entry,
		Etcd: l.isEtcd(entry), Evidence: "in the state, not in the configuration",
	}
	patterns := l.patternsFor(entry)
	for _, pattern := range patterns {
		l.used[pattern] = true
	}
	twin, hasTwin := l.twinOf[entry]
	removed := slices.ContainsFunc(l.Config.Removed, entry.Address.Block().Within)

	switch failure := l.inventory[l.volumeListing(entry)].Err; {
	case failure != nil:
		seen := unknown(failure)
		row.Status, row.Evidence = seen.status, seen.evidence
		l.findings = appendOnce(l.findings, seen.cause)
	case row.Etcd:
		code := model.CodeOrphan
		if len(patterns) > 0 || removed {
			code = model.CodeEtcdForget
		}
		if hasTwin {
			row.Status, row.Evidence = model.StatusConflict, "the same volume is bound to "+twin.String()
		}
		l.add(model.Errorf(code, "It holds etcd volume %s, which Terraform would destroy and kops-adopt never forgets.", row.ID).At(row.Address).
			Fixf("Declare it again. Or, if this state should not manage it under this address, drop it yourself, which leaves the volume as it is:\n  terraform state rm %s", quoted(row.Address)))
	case len(patterns) > 0:
		row.Status, row.Evidence = model.StatusForget, "named by --forget; it keeps running"
	case removed:
		row.Status, row.Evidence = model.StatusInState, "a `removed` block has Terraform forget it"
	case hasTwin:
		l.conflict(&row, "its object is bound to "+twin.String()+" too, and Terraform would destroy it", "Drop this entry:\n  --forget %s", quoted(row.Address))
	default:
		l.add(model.Errorf(model.CodeOrphan, "It is in the state but not in the configuration, so Terraform would destroy it.").At(row.Address).
			Fixf("Declare it, or drop it from the state and leave it running with --forget ADDRESS (* is a wildcard)."))
	}
	return row
}

func (m *matcher) patternsFor(entry *model.Entry) []string {
	return only(m.Forget, func(pattern string) bool { return matchesPattern(pattern, entry.Address.String()) })
}

// wantStrayVolumes asks for the live tags of stray volumes: those in the state may be out of date.
func (m *matcher) wantStrayVolumes() {
	for _, entry := range m.strays {
		if entry.Address.Type == model.VolumeType {
			m.listed(m.volumeListing(entry))
		}
	}
}

func (m *matcher) volumeListing(entry *model.Entry) model.Listing {
	if entry.Address.Type != model.VolumeType {
		return model.Listing{}
	}
	listing := model.Listing{Source: catalog.VolumeByID, Scope: model.Scope{Name: entry.Attributes["id"]}}
	if homes := m.Config.Homes(); len(homes) > 0 {
		listing.Provider = homes[0].Provider
	}
	return listing
}

func (m *matcher) isEtcd(entry *model.Entry) bool {
	if entry.Address.Type != model.VolumeType {
		return false
	}
	views := []model.Tags{entry.Attributes.Tags()}
	for _, live := range m.inventory[m.volumeListing(entry)].Objects {
		views = append(views, live.Tags)
	}
	return model.IsEtcdVolume(entry.Address.Type, views...)
}
