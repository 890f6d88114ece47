package match

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/addrs"
	"github.com/kops-adopt/kops-adopt/internal/attrs"
	"github.com/kops-adopt/kops-adopt/internal/catalog"
	"github.com/kops-adopt/kops-adopt/internal/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/etcd"
	"github.com/kops-adopt/kops-adopt/internal/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tfstate"
)

// undeclaredRow decides an entry that no declared resource takes over.
func (r *reconciler) undeclaredRow(entry *tfstate.Entry) Resource {
	row := Resource{
		Address: entry.Address, Status: StatusOrphan, ID: entry.ID(), Entry: entry,
		Etcd: r.isEtcd(entry), Evidence: "in the state, not in the configuration",
	}
	patterns := r.patternsFor(entry)
	for _, pattern := range patterns {
		r.used[pattern] = true
	}
	twin, hasTwin := r.twinOf[entry]
	removed := slices.ContainsFunc(r.Config.Removed, entry.Address.Block().Within)

	switch failure := r.inventory[r.volumeListing(entry)].Err; {
	case failure != nil:
		found := unknown(failure)
		row.Status, row.Evidence = found.status, found.evidence
		r.findings = appendOnce(r.findings, found.cause)
	case row.Etcd:
		code := diag.CodeOrphan
		if len(patterns) > 0 || removed {
			code = diag.CodeEtcdForget
		}
		if hasTwin {
			row.Status, row.Evidence = StatusConflict, "the same volume is bound to "+twin.String()
		}
		r.add(diag.Errorf(code, "It holds etcd volume %s, which Terraform would destroy and kops-adopt never forgets.", row.ID).At(row.Address).
			Fixf("Declare it again. Or, if this state should not manage it under this address, drop it yourself, which leaves the volume as it is:\n  terraform state rm %s", quoted(row.Address)))
	case len(patterns) > 0:
		row.Status, row.Evidence = StatusForget, "named by --forget; it keeps running"
	case removed:
		row.Status, row.Evidence = StatusInState, "a `removed` block has Terraform forget it"
	case hasTwin:
		r.conflict(&row, "its object is bound to "+twin.String()+" too, and Terraform would destroy it", "Drop this entry:\n  --forget %s", quoted(row.Address))
	default:
		r.add(diag.Errorf(diag.CodeOrphan, "It is in the state but not in the configuration, so Terraform would destroy it.").At(row.Address).
			Fixf("Declare it, or drop it from the state and leave it running with --forget ADDRESS (* is a wildcard)."))
	}
	return row
}

func (m *matcher) patternsFor(entry *tfstate.Entry) []string {
	return only(m.Forget, func(pattern string) bool { return matchesPattern(pattern, entry.Address.String()) })
}

// wantUndeclaredVolumes asks for the live tags of undeclared volumes: those in the state may be out of date.
func (m *matcher) wantUndeclaredVolumes() {
	for _, entry := range m.undeclared {
		if entry.Address.Type == etcd.VolumeType {
			m.listed(m.volumeListing(entry))
		}
	}
}

func (m *matcher) volumeListing(entry *tfstate.Entry) cloud.Listing {
	if entry.Address.Type != etcd.VolumeType {
		return cloud.Listing{}
	}
	return VolumeListing(m.Config, entry.Address, entry.ID())
}

// VolumeListing asks for a volume by its ID, as its own provider block, or with none, as the first cluster's.
func VolumeListing(config tfconfig.Configuration, address addrs.Address, id string) cloud.Listing {
	listing := cloud.Listing{Source: catalog.VolumeByID, Scope: cloud.Scope{Name: id}}
	if i := slices.IndexFunc(config.Resources, func(d tfconfig.Declared) bool { return d.Address == address }); i >= 0 {
		listing.Provider = config.Resources[i].Provider
	} else if clusters := config.Clusters(); len(clusters) > 0 {
		listing.Provider = clusters[0].Provider
	}
	return listing
}

// isEtcd asks AWS too, where the entry's volume was looked up.
func (m *matcher) isEtcd(entry *tfstate.Entry) bool {
	var views []attrs.Tags
	for _, live := range m.inventory[m.volumeListing(entry)].Objects {
		views = append(views, live.Tags)
	}
	return m.Etcd.Holds(*entry, views...)
}
