package match

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// wantKubernetesObjects asks for the types that others make too, so that the report can say what stays outside.
func (m *matcher) wantKubernetesObjects() {
	for _, cluster := range m.Config.Clusters() {
		for _, kind := range catalog.Kinds {
			if kind.AlwaysListed {
				m.listed(cloud.Listing{Provider: cluster.Provider, Source: cmp.Or(kind.Survey, kind.Type), Scope: cloud.Scope{Parent: cluster.Name}})
			}
		}
	}
}

// leftOut lists the cluster's live objects that no address accounts for.
func (m *matcher) leftOut(rows []Resource) ([]LeftOut, diag.Findings) {
	// Where a look-up gave no answer, what seems left out may well be declared.
	hasUnknown := map[string]bool{}
	for _, row := range rows {
		if row.Status == StatusUnknown {
			hasUnknown[catalog.Family(row.Address.Type)] = true
		}
	}
	accounted, kopsObjects := accountedFor(rows)
	revised := revisedNames(rows)
	clusters := m.Config.ClusterNames()

	var leftOut []LeftOut
	var findings diag.Findings
	for _, listing := range sortedListings(m.inventory) {
		kind, answer := catalog.Lookup(catalog.Family(listing.Source)), m.inventory[listing]
		if hasUnknown[catalog.Family(listing.Source)] || kind == nil && len(hasUnknown) > 0 {
			continue
		}
		if answer.Err != nil {
			findings = append(findings, listIncomplete(listing, answer.Err))
		}
		if kind == nil {
			continue
		}
		parent := kopsObjects[objectKey{kind.ListedInside, listing.Scope.Parent}]
		isInsideCluster := parent.Object != nil
		for _, object := range meeting(answer.Objects, nil) {
			key := keyOf(kind.Type, &object)
			belongs := isInsideCluster || slices.ContainsFunc(clusters, object.Tags.InCluster)
			if accounted[key] || !belongs {
				continue
			}
			accounted[key] = true
			reason, warning := whyLeftOut(kind, object, cmp.Or(parent.Object, &cloud.Object{}), revised)
			if warning != nil && isInsideCluster {
				findings = append(findings, warning.At(parent.Address))
			} else if warning != nil {
				findings = append(findings, warning)
			}
			leftOut = append(leftOut, LeftOut{
				Type:     kind.Type,
				ID:       object.ID,
				Reason:   reason,
				Service:  catalog.ServiceOf(object),
				Provider: listing.Provider,
				Name:     object.Attributes.Text("name"),
			})
		}
	}
	slices.SortFunc(leftOut, func(a, b LeftOut) int {
		return cmp.Or(strings.Compare(a.Type, b.Type), strings.Compare(a.ID, b.ID))
	})
	return leftOut, findings
}

// whyLeftOut says what an object is.
func whyLeftOut(kind *catalog.Kind, object cloud.Object, parent *cloud.Object, revised map[objectKey]bool) (reason string, warning *diag.Finding) {
	if kind.Type == etcd.VolumeType && etcd.HasMemberTag(object.Tags) {
		warning = unboundVolume(object)
	}
	switch maker := kind.WhoMade(object); {
	case maker != "":
		return maker, warning
	case revised[objectKey{kind.Type, object.Tags[attrs.NameTag]}]:
		return catalog.EarlierRevision, nil
	case kind.Leftover != nil:
		return kind.Leftover(object, *parent)
	default:
		return "not in the configuration, so Terraform leaves it alone", nil
	}
}

// revisedNames returns the Name tags of the bound objects that kOps has made anew, in the place of IDs.
func revisedNames(rows []Resource) map[objectKey]bool {
	names := map[objectKey]bool{}
	for _, row := range rows {
		if row.Object != nil && row.Object.Tags[attrs.RevisionTag] != "" {
			names[objectKey{row.Address.Type, row.Object.Tags[attrs.NameTag]}] = true
		}
	}
	return names
}

// accountedFor returns the objects that the rows speak of, and the rows of those that kOps declares.
func accountedFor(rows []Resource) (accounted map[objectKey]bool, kopsObjects map[objectKey]Resource) {
	accounted, kopsObjects = map[objectKey]bool{}, map[objectKey]Resource{}
	for _, row := range rows {
		if row.Object != nil {
			accounted[keyOf(row.Address.Type, row.Object)] = true
		}
		if row.Object != nil && row.Declared.Kops {
			kopsObjects[keyOf(row.Address.Type, row.Object)] = row
		}
		if row.Status == StatusImport && row.Object == nil { // by the user's own block
			accounted[objectKey{catalog.Family(row.Address.Type), row.ID}] = true
		}
		if row.Status == StatusInState || row.Status == StatusOrphan && !row.Etcd {
			accounted[keyOfEntry(row.Entry)] = true
			for _, rule := range catalog.RulesIn(row.Address.Type, row.Entry.Attributes) {
				accounted[objectKey{catalog.RuleType, rule.ID()}] = true // the user's own may have several peers
			}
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
		Advising(cause.Fix)
}

func unboundVolume(volume cloud.Object) *diag.Finding {
	finding := diag.Warnf(diag.CodeEtcdRival, "Volume %s has this cluster's etcd tags, and is bound to no address.", volume.ID)
	if isAttached(volume) {
		return finding.Fixf("It is attached to %s, so etcd may run on it: leave its tags as they are until you know. "+
			"If it does, generate the configuration again.", volume.Attachment)
	}
	return finding.Fixf("It is detached. If it is a spare copy, remove its k8s.io/etcd tag, so that etcd cannot mount it. " +
		"If etcd is to use it, generate the configuration again.")
}
