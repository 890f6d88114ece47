package match

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// lookup is what AWS holds for one declared resource, before the state has its say.
type lookup struct {
	status     Status // empty if object was found
	object     *cloud.Object
	importID   string
	candidates []cloud.Object
	evidence   string
	cause      *diag.Finding // shared by all that it blocks, and reported once
}

// isUndecided reports whether the object may exist, so that what depends on it must not be called absent.
func (l *lookup) isUndecided() bool {
	return l.status == StatusUnknown || l.status == StatusAmbiguous || l.status == StatusConflict
}

func unknown(err error) *lookup {
	cause, ok := errors.AsType[*diag.Finding](err)
	if !ok {
		cause = diag.Errorf(diag.CodeUnknown, "%v", err)
	}
	return &lookup{status: StatusUnknown, evidence: cause.Message, cause: cause}
}

// identify returns nil if it takes another wave.
func (m *matcher) identify(declared *tfconfig.Declared, evaluator tfconfig.Evaluator) *lookup {
	s := &subject{matcher: m, declared: declared, evaluator: evaluator}
	searches, found := m.searches(s)
	if errors.Is(s.problem, tfconfig.ErrPending) {
		return nil
	}
	if found != nil {
		return found
	}
	for _, search := range searches {
		answer, answered := m.listed(listingOf(declared, search))
		if !answered {
			return nil
		}
		if answer.Err != nil {
			found = unknown(answer.Err)
			if found.cause.Code == diag.CodeBadConfig && !m.usesClusterProvider(declared) {
				return &lookup{status: StatusUnsupported, evidence: "only Terraform can evaluate its provider block"}
			}
			return found
		}
		if candidates := meeting(answer.Objects, search.Wants); len(candidates) > 0 {
			return m.choose(declared, search, candidates)
		}
	}
	return &lookup{status: StatusAbsent, evidence: "nothing has " + describe(searches[len(searches)-1])}
}

// searches returns how to look for a resource, or else why not.
func (m *matcher) searches(s *subject) ([]catalog.Search, *lookup) {
	kind := kindOf(s.declared)
	switch {
	case kind == nil:
		return nil, &lookup{status: StatusUnsupported, evidence: "kOps does not write this type"}
	case kind.Find == nil:
		return nil, &lookup{status: StatusUnsupported, evidence: "the provider has no importer for this type"}
	case m.held[s.declared.Address] != nil && !m.usesClusterProvider(s.declared):
		return nil, &lookup{status: StatusUnsupported, evidence: "its provider block is not one of the cluster's"}
	case s.Has("region"):
		return nil, &lookup{status: StatusUnsupported, evidence: "it sets a region of its own, which kOps never does"}
	}

	searches := kind.Find(s)
	missing, lacksReferent := errors.AsType[*missingReferent](s.problem)
	_, isDeclined := errors.AsType[declined](s.problem)
	switch {
	case s.problem == nil:
		return searches, nil
	case lacksReferent && missing.found.status != StatusUnsupported:
		evidence := fmt.Sprintf("depends on %s, which is %s", missing.address, missing.found.status)
		return nil, &lookup{status: missing.found.status, evidence: evidence, cause: missing.found.cause}
	case isDeclined || !s.declared.Kops:
		return nil, &lookup{status: StatusUnsupported, evidence: s.problem.Error()}
	case lacksReferent:
		return nil, unknown(diag.Errorf(diag.CodeBadConfig, "%s cannot be looked up: %v.", s.declared.Address, missing).
			In(s.declared.Source).Fixf("Give its name and tags as literals, locals or variables."))
	default:
		return nil, unknown(s.problem)
	}
}

func (m *matcher) usesClusterProvider(declared *tfconfig.Declared) bool {
	return slices.Contains(m.Config.Providers, declared.Provider)
}

func listingOf(declared *tfconfig.Declared, search catalog.Search) cloud.Listing {
	source := cmp.Or(search.Source, catalog.Family(declared.Address.Type))
	return cloud.Listing{Provider: declared.Provider, Source: source, Scope: search.Scope}
}

func meeting(objects []cloud.Object, wants []catalog.Want) []cloud.Object {
	var met []cloud.Object
	for _, object := range objects {
		if !slices.ContainsFunc(wants, func(want catalog.Want) bool { return !want.Holds(object) }) {
			met = append(met, object)
		}
	}
	slices.SortFunc(met, func(a, b cloud.Object) int { return strings.Compare(a.ID, b.ID) })
	// A listing that shifts between pages may show an object twice.
	return slices.CompactFunc(met, func(a, b cloud.Object) bool { return a.ID == b.ID })
}

// choose picks the one candidate that --bind names, that is alone, or that the state already holds.
func (m *matcher) choose(declared *tfconfig.Declared, search catalog.Search, all []cloud.Object) *lookup {
	address, evidence := declared.Address, describe(search)
	candidates := all
	if id, bound := m.Binds[address]; bound {
		candidates = only(all, func(o cloud.Object) bool { return o.ID == id || importID(search, o) == id })
		evidence += "; picked by --bind"
	} else if kindOf(declared).HasRevisions && len(all) > 1 {
		candidates = newestRevision(all)
		evidence += "; highest revision"
	}
	if entry := m.held[address]; entry != nil && len(candidates) > 1 {
		kept := only(candidates, func(o cloud.Object) bool { return holds(entry, address.Type, &o) })
		if len(kept) == 1 {
			candidates = kept
			evidence += "; the one of several that the state holds"
		}
	}

	switch {
	case len(candidates) == 0:
		return &lookup{
			status: StatusConflict, candidates: all, evidence: "--bind names no candidate",
			cause: badBind(address, m.Binds[address]),
		}
	case len(candidates) > 1:
		return &lookup{
			status: StatusAmbiguous, candidates: candidates,
			evidence: fmt.Sprintf("%d objects have %s", len(candidates), describeWants(search.Scope, search.Wants)),
			cause:    ambiguous(address, candidates),
		}
	}
	object := candidates[0]
	if objection := objectionTo(declared, search, object); objection != "" {
		return &lookup{
			status: StatusConflict, candidates: all, evidence: objection,
			cause: diag.Errorf(diag.CodeConflict, "It cannot be bound: %s.", objection).At(address).
				Fixf("Check that the configuration was generated for this cluster, from its current spec."),
		}
	}
	return &lookup{object: &object, importID: importID(search, object), evidence: evidence}
}

func objectionTo(declared *tfconfig.Declared, search catalog.Search, object cloud.Object) string {
	for _, must := range search.Musts {
		if actual, _ := object.At(must.Path); !must.Holds(object) {
			return fmt.Sprintf("%s has %s=%s, and the configuration says %s", object.ID, must.Path, actual, must.Values[0])
		}
	}
	ours, theirs := declared.Tags[attrs.ClusterTag], object.Tags[attrs.ClusterTag]
	if ours != "" && theirs != "" && ours != theirs {
		return fmt.Sprintf("%s belongs to cluster %s", object.ID, theirs)
	}
	live, wanted := etcd.MemberTags(object.Tags), etcd.MemberTags(declared.Tags)
	if declared.Address.Type == etcd.VolumeType && !slices.Equal(live, wanted) {
		return fmt.Sprintf("%s has the etcd tags %v, and the configuration has %v", object.ID, live, wanted)
	}
	return ""
}

func badBind(address addrs.Address, id string) *diag.Finding {
	return diag.Errorf(diag.CodeBadBind, "--bind names %s, which does not have this resource's identity.", id).At(address).
		Fixf("--bind only picks among the candidates. Leave it out, and they are listed.")
}

// newestRevision returns the objects with the highest revision, or all of them if one's cannot be read.
func newestRevision(objects []cloud.Object) []cloud.Object {
	var newest []cloud.Object
	highest := int64(-1)
	for _, object := range objects {
		revision, err := strconv.ParseInt(cmp.Or(object.Tags[attrs.RevisionTag], "0"), 10, 64)
		if err != nil || revision < 0 {
			return objects
		}
		if revision > highest {
			highest, newest = revision, nil
		}
		if revision == highest {
			newest = append(newest, object)
		}
	}
	return newest
}

func importID(search catalog.Search, object cloud.Object) string {
	id, _ := object.At("id")
	return cmp.Or(search.ImportID, id)
}

func describe(search catalog.Search) string {
	return describeWants(search.Scope, slices.Concat(search.Wants, search.Musts))
}

func describeWants(scope cloud.Scope, wants []catalog.Want) string {
	var parts []string
	if scope.Name != "" {
		parts = append(parts, "name "+scope.Name)
	}
	saysParent := false
	for _, want := range wants {
		parts = append(parts, want.String())
		saysParent = saysParent || slices.Contains(want.Values, scope.Parent)
	}
	if scope.Parent != "" && !saysParent {
		parts = append(parts, "parent "+scope.Parent)
	}
	return strings.Join(parts, ", ")
}
