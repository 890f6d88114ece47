package match

import (
	"cmp"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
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
	case row.Etcd && r.isGone(entry):
		row.Evidence += ", and not in this account and region"
		r.add(diag.Errorf(codeOfUndeclaredEtcd(len(patterns) > 0 || removed),
			"It holds etcd volume %s, which is not in this account and region, and which kops-adopt never forgets.", row.ID).At(row.Address).
			Fixf("If the volume was deleted on purpose, drop the entry yourself:").
			Run(stateRm(row.Address)))
	case row.Etcd:
		if hasTwin {
			row.Status, row.Evidence = StatusConflict, "the same volume is bound to "+twin.String()
		}
		r.add(diag.Errorf(codeOfUndeclaredEtcd(len(patterns) > 0 || removed),
			"It holds etcd volume %s, which Terraform would destroy and kops-adopt never forgets.", row.ID).At(row.Address).
			Fixf("Declare it again. Or, if this state should not manage it under this address, drop it yourself, which leaves the volume as it is:").
			Run(stateRm(row.Address)))
	case len(patterns) > 0 && r.isGone(entry):
		row.Status, row.Evidence = StatusForget, "named by --forget; it is not in AWS any more"
	case len(patterns) > 0:
		row.Status, row.Evidence = StatusForget, "named by --forget; it keeps running"
	case removed:
		row.Status, row.Evidence = StatusInState, "a `removed` block has Terraform forget it"
	case hasTwin:
		r.conflict(&row, "its object is bound to "+twin.String()+" too, and Terraform would destroy it",
			"Drop this entry, which leaves the object as it is:", shell.Ours("import").Flag("--forget", row.Address.String()))
	case r.isGone(entry):
		row.Status, row.Evidence = StatusGone, "neither declared nor found in AWS; Terraform drops it from the state at the next apply"
	case r.Allow.Cover(diag.CodeDestroy, r.placeOf(entry)):
		row.Allowed, row.Evidence = true, "allowed to be destroyed by the next apply"
	default:
		r.add(r.orphan(entry))
	}
	return row
}

func codeOfUndeclaredEtcd(isToBeForgotten bool) diag.Code {
	if isToBeForgotten {
		return diag.CodeEtcdForget
	}
	return diag.CodeOrphan
}

func (m *matcher) orphan(entry *tfstate.Entry) *diag.Finding {
	caveat := ""
	if listing, canBeListed := m.listingOfEntry(entry); !canBeListed || m.inventory[listing].Err != nil {
		caveat = ", if it still exists"
	}
	finding := diag.Errorf(diag.CodeOrphan, "It is in the state but not in the configuration, so Terraform would destroy it%s.", caveat).
		At(entry.Address).Fixf("Declare it, or drop it from the state and leave it running:").
		Run(shell.Command{}.Flag("--forget", entry.Address.String()))
	// What Terraformer gathered was never Terraform's to destroy: the cluster's PersistentVolumes are among it.
	if !entry.Legacy {
		allow.Of(diag.CodeDestroy, entry.Address).Offer(finding, "To have the next apply destroy it, allow that:")
	}
	return finding
}

func (m *matcher) patternsFor(entry *tfstate.Entry) []string {
	return only(m.Forget, func(pattern string) bool { return addrs.Pattern(pattern).Matches(entry.Address.String()) })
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

func (m *matcher) wrongState() *diag.Finding {
	var undeclared []tfstate.Entry
	for _, entry := range m.undeclared {
		undeclared = append(undeclared, *entry)
	}
	return etcd.WrongState(m.Config.ClusterNames(), m.State, undeclared)
}

// placeOf tells an entry's cluster by its tags, or else if the configuration has only one.
func (m *matcher) placeOf(entry *tfstate.Entry) allow.Place {
	place := allow.Place{Address: entry.Address, Group: catalog.InstanceGroup(entry.Address.Type, entry.Attributes)}
	place.Cluster = cmp.Or(entry.Attributes.Tags()[attrs.ClusterTag], catalog.GroupTags(entry.Attributes)[attrs.ClusterTag])
	if names := m.Config.ClusterNames(); len(names) == 1 {
		place.Cluster = names[0]
	}
	return place
}
