package match

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/catalog"
	"github.com/kops-adopt/kops-adopt/internal/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/etcd"
)

// wantKubernetesObjects asks for the types that Kubernetes makes too, so that the report can say what stays outside.
func (m *matcher) wantKubernetesObjects() {
	for _, cluster := range m.Config.Clusters() {
		for _, kind := range catalog.Kinds {
			if kind.AlwaysListed {
				m.listed(cloud.Listing{Provider: cluster.Provider, Source: kind.Type, Scope: cloud.Scope{Parent: cluster.Name}})
			}
		}
	}
}

// leftOut lists the cluster's live objects that no address accounts for.
func (m *matcher) leftOut(rows []Resource) ([]LeftOut, diag.Findings) {
	// Where a look-up gave no answer, what seems left out may well be declared.
	if slices.ContainsFunc(rows, func(row Resource) bool { return row.Status == StatusUnknown }) {
		return nil, nil
	}
	accounted, kopsObjects := accountedFor(rows)
	clusters := m.Config.ClusterNames()

	var leftOut []LeftOut
	var findings diag.Findings
	for _, listing := range sortedListings(m.inventory) {
		kind, answer := catalog.Lookup(listing.Source), m.inventory[listing]
		if answer.Err != nil {
			findings = append(findings, listIncomplete(listing, answer.Err))
		}
		if kind == nil {
			continue
		}
		isInsideCluster := kind.ListsSiblings && kopsObjects[listing.Scope.Parent]
		for _, object := range meeting(answer.Objects, nil) {
			key := keyOf(kind.Type, &object)
			belongs := isInsideCluster || slices.ContainsFunc(clusters, object.Tags.InCluster)
			if accounted[key] || !belongs {
				continue
			}
			accounted[key] = true
			leftOut = append(leftOut, LeftOut{
				Type:     kind.Type,
				ID:       object.ID,
				Reason:   kind.WhyLeftOut(object),
				Service:  catalog.ServiceOf(object),
				Provider: listing.Provider,
				Name:     object.Attributes.Text("name"),
			})
			if kind.Type == etcd.VolumeType && etcd.HasMemberTag(object.Tags) {
				findings = append(findings, unboundVolume(object))
			}
		}
	}
	slices.SortFunc(leftOut, func(a, b LeftOut) int {
		return cmp.Or(strings.Compare(a.Type, b.Type), strings.Compare(a.ID, b.ID))
	})
	return leftOut, findings
}

// accountedFor returns the objects that the rows speak of, and the IDs of those that kOps declares.
func accountedFor(rows []Resource) (accounted map[objectKey]bool, kopsObjects map[string]bool) {
	accounted, kopsObjects = map[objectKey]bool{}, map[string]bool{}
	for _, row := range rows {
		if row.Object != nil {
			accounted[keyOf(row.Address.Type, row.Object)] = true
		}
		if row.Object != nil && row.Declared.Kops {
			kopsObjects[row.Object.ID] = true
		}
		if row.Status == StatusInState {
			accounted[keyOfEntry(row.Entry)] = true
		}
		for _, candidate := range row.Candidates {
			accounted[objectKey{catalog.Family(row.Address.Type), candidate.ID}] = true
		}
	}
	return accounted, kopsObjects
}

func listIncomplete(listing cloud.Listing, err error) *diag.Finding {
	cause := diag.AsFinding(err, diag.CodeUnknown)
	return diag.Warnf(diag.CodeLeftOutIncomplete, "The left-out list lacks any %s. %s", listing.Source, cause.Message).
		Fixf("%s", cause.Fix)
}

func unboundVolume(volume cloud.Object) *diag.Finding {
	return diag.Warnf(diag.CodeEtcdRival, "Volume %s has this cluster's etcd tags, and is bound to no address.", volume.ID).
		Fixf("If it is a spare copy, remove its k8s.io/etcd tag, so that etcd cannot mount it. " +
			"If etcd uses it, generate the configuration again.")
}
