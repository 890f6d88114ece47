package match

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/catalog"
	"github.com/kops-adopt/kops-adopt/internal/model"
)

// wantSurveys asks for the types that Kubernetes makes too, so that the report can say what stays outside.
func (m *matcher) wantSurveys() {
	for _, home := range m.Config.Homes() {
		for _, kind := range catalog.Kinds {
			if kind.Surveyed {
				m.listed(model.Listing{Provider: home.Provider, Source: kind.Type, Scope: model.Scope{Parent: home.Cluster}})
			}
		}
	}
}

func (m *matcher) leftOut(rows []model.Resource) ([]model.LeftOut, model.Findings) {
	accounted, parents := map[objectKey]bool{}, map[string]bool{}
	for _, row := range rows {
		if row.Object != nil {
			accounted[keyOf(row.Address.Type, row.Object)] = true
			parents[row.Object.ID] = parents[row.Object.ID] || row.Declared.Kops
		}
		if row.Status == model.StatusInState {
			accounted[keyOfEntry(row.Entry)] = true
		}
		for _, candidate := range row.Candidates {
			accounted[objectKey{catalog.Family(row.Address.Type), candidate.ID}] = true
		}
	}

	var leftOut []model.LeftOut
	var findings model.Findings
	clusters := m.Config.Clusters()
	complete := !slices.ContainsFunc(rows, func(row model.Resource) bool { return row.Status == model.StatusUnknown })
	for _, listing := range sortedListings(m.inventory) {
		kind, answer := catalog.Lookup(listing.Source), m.inventory[listing]
		if answer.Err != nil && complete {
			cause := model.AsFinding(answer.Err, model.CodeUnknown)
			findings = append(findings, model.Warnf(model.CodeLeftOutIncomplete, "The left-out list lacks any %s. %s", listing.Source, cause.Message).Fixf("%s", cause.Fix))
		}
		// Where a look-up gave no answer, what seems left out may well be declared.
		if kind == nil || !complete {
			continue
		}
		for _, object := range meeting(answer.Objects, nil) {
			key := keyOf(kind.Type, &object)
			if accounted[key] || !slices.ContainsFunc(clusters, object.Tags.InCluster) && (!kind.Nested || !parents[listing.Scope.Parent]) {
				continue
			}
			accounted[key] = true
			leftOut = append(leftOut, model.LeftOut{
				Type: kind.Type, ID: object.ID, Reason: catalog.WhyLeftOut(kind.Type, object),
				Service: catalog.ServiceOf(object), Provider: listing.Provider, Name: object.Attributes["name"],
			})
			if model.IsEtcdVolume(kind.Type, object.Tags) {
				findings = append(findings, model.Warnf(model.CodeEtcdRival, "Volume %s has this cluster's etcd tags, and is bound to no address.", object.ID).
					Fixf("If it is a spare copy, remove its k8s.io/etcd tag, so that etcd cannot mount it. If etcd uses it, generate the configuration again."))
			}
		}
	}
	slices.SortFunc(leftOut, func(a, b model.LeftOut) int {
		return cmp.Or(strings.Compare(a.Type, b.Type), strings.Compare(a.ID, b.ID))
	})
	return leftOut, findings
}
