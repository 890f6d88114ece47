package match

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/catalog"
	"github.com/kops-adopt/kops-adopt/internal/model"
)

// sighting is what AWS holds for one declared resource, before the state has its say.
type sighting struct {
	status     model.Status // empty if object was found
	object     *model.Object
	importID   string
	candidates []model.Object
	evidence   string
	cause      *model.Finding // shared by all that it blocks, and reported once
}

// blocks reports whether the object may exist, so that what depends on it must not be called absent.
func (s *sighting) blocks() bool {
	return s.status == model.StatusUnknown || s.status == model.StatusAmbiguous || s.status == model.StatusConflict
}

func unknown(err error) *sighting {
	cause, ok := errors.AsType[*model.Finding](err)
	if !ok {
		cause = model.Errorf(model.CodeUnknown, "%v", err)
	}
	return &sighting{status: model.StatusUnknown, evidence: cause.Message, cause: cause}
}

// identify returns nil if it takes another wave.
func (m *matcher) identify(declared *model.Declared, evaluator model.Evaluator) *sighting {
	s := &subject{matcher: m, declared: declared, evaluator: evaluator}
	searches, seen := m.searches(s)
	if errors.Is(s.problem, model.ErrPending) {
		return nil
	}
	if seen != nil {
		return seen
	}
	for _, search := range searches {
		answer, answered := m.listed(listingOf(declared, search))
		if !answered {
			return nil
		}
		if answer.Err != nil {
			seen = unknown(answer.Err)
			if seen.cause.Code == model.CodeBadConfig && !m.usesClusterProvider(declared) {
				return &sighting{status: model.StatusUnsupported, evidence: "only Terraform can evaluate its provider block"}
			}
			return seen
		}
		if candidates := meeting(answer.Objects, search.Wants); len(candidates) > 0 {
			return m.choose(declared, search, candidates)
		}
	}
	return &sighting{status: model.StatusAbsent, evidence: "nothing has " + describe(searches[len(searches)-1])}
}

// searches returns how to look for a resource, or else why not.
func (m *matcher) searches(s *subject) ([]catalog.Search, *sighting) {
	kind := kindOf(s.declared)
	switch {
	case kind == nil:
		return nil, &sighting{status: model.StatusUnsupported, evidence: "kOps does not write this type"}
	case kind.Find == nil:
		return nil, &sighting{status: model.StatusUnsupported, evidence: "the provider has no importer for this type"}
	case m.held[s.declared.Address] != nil && !m.usesClusterProvider(s.declared):
		return nil, &sighting{status: model.StatusUnsupported, evidence: "its provider block is not one of the cluster's"}
	case s.Has("region"):
		return nil, &sighting{status: model.StatusUnsupported, evidence: "it sets a region of its own, which kOps never does"}
	}

	searches := kind.Find(s)
	blocker, isObstacle := errors.AsType[*obstacle](s.problem)
	_, isDeclined := errors.AsType[declined](s.problem)
	switch {
	case s.problem == nil:
		return searches, nil
	case isObstacle && blocker.seen.status != model.StatusUnsupported:
		evidence := fmt.Sprintf("depends on %s, which is %s", blocker.address, blocker.seen.status)
		return nil, &sighting{status: blocker.seen.status, evidence: evidence, cause: blocker.seen.cause}
	case isDeclined || !s.declared.Kops:
		return nil, &sighting{status: model.StatusUnsupported, evidence: s.problem.Error()}
	case isObstacle:
		return nil, unknown(model.Errorf(model.CodeBadConfig, "%s cannot be looked up: %v.", s.declared.Address, blocker).
			In(s.declared.Source).Fixf("Give its name and tags as literals, locals or variables."))
	default:
		return nil, unknown(s.problem)
	}
}

func (m *matcher) usesClusterProvider(declared *model.Declared) bool {
	return slices.Contains(m.Config.Providers, declared.Provider)
}

func listingOf(declared *model.Declared, search catalog.Search) model.Listing {
	return model.Listing{Provider: declared.Provider, Source: cmp.Or(search.Source, catalog.Family(declared.Address.Type)), Scope: search.Scope}
}

func meeting(objects []model.Object, wants []catalog.Want) []model.Object {
	var met []model.Object
	for _, object := range objects {
		if !slices.ContainsFunc(wants, func(want catalog.Want) bool { return !want.Holds(object) }) {
			met = append(met, object)
		}
	}
	slices.SortFunc(met, func(a, b model.Object) int { return strings.Compare(a.ID, b.ID) })
	// A listing that shifts between pages may show an object twice.
	return slices.CompactFunc(met, func(a, b model.Object) bool { return a.ID == b.ID })
}

// choose picks the one candidate that --bind names, that is alone, or that the state already holds.
func (m *matcher) choose(declared *model.Declared, search catalog.Search, all []model.Object) *sighting {
	address, evidence := declared.Address, describe(search)
	candidates := all
	if id, bound := m.Binds[address]; bound {
		candidates = only(all, func(o model.Object) bool { return o.ID == id || importID(search, o) == id })
		evidence += "; picked by --bind"
	} else if kindOf(declared).Revised && len(all) > 1 {
		candidates = newestRevision(all)
		evidence += "; highest revision"
	}
	if entry := m.held[address]; entry != nil && len(candidates) > 1 {
		if kept := only(candidates, func(o model.Object) bool { return holds(entry, address.Type, &o) }); len(kept) == 1 {
			candidates = kept
			evidence += "; the one of several that the state holds"
		}
	}

	switch {
	case len(candidates) == 0:
		return &sighting{status: model.StatusConflict, candidates: all, evidence: "--bind names no candidate", cause: badBind(address, m.Binds[address])}
	case len(candidates) > 1:
		return &sighting{
			status: model.StatusAmbiguous, candidates: candidates,
			evidence: fmt.Sprintf("%d objects have %s", len(candidates), describeWants(search.Scope, search.Wants)),
			cause: model.Errorf(model.CodeAmbiguous, "%d live objects fit it: %s.", len(candidates), idsOf(candidates)).At(address).
				Fixf("Find out which one is in use, and name it:\n  --bind %s", model.ShellQuote(address.String()+"=ID")),
		}
	}
	object := candidates[0]
	if objection := objectionTo(declared, search, object); objection != "" {
		return &sighting{
			status: model.StatusConflict, candidates: all, evidence: objection,
			cause: model.Errorf(model.CodeConflict, "It cannot be bound: %s.", objection).At(address).
				Fixf("Check that the configuration was generated for this cluster, from its current spec."),
		}
	}
	return &sighting{object: &object, importID: importID(search, object), evidence: evidence}
}

func objectionTo(declared *model.Declared, search catalog.Search, object model.Object) string {
	for _, must := range search.Musts {
		if actual, _ := object.Field(must.Field); !must.Holds(object) {
			return fmt.Sprintf("%s has %s=%s, and the configuration says %s", object.ID, must.Field, actual, must.Values[0])
		}
	}
	ours, theirs := declared.Tags[model.ClusterTag], object.Tags[model.ClusterTag]
	if ours != "" && theirs != "" && ours != theirs {
		return fmt.Sprintf("%s belongs to cluster %s", object.ID, theirs)
	}
	if live := object.Tags.EtcdKeys(); declared.Address.Type == model.VolumeType && !slices.Equal(live, declared.Tags.EtcdKeys()) {
		return fmt.Sprintf("%s has the etcd tags %v, and the configuration has %v", object.ID, live, declared.Tags.EtcdKeys())
	}
	return ""
}

func badBind(address model.Address, id string) *model.Finding {
	return model.Errorf(model.CodeBadBind, "--bind names %s, which does not have this resource's identity.", id).At(address).
		Fixf("--bind only picks among the candidates that `kops-adopt plan` lists.")
}

// newestRevision returns the objects with the highest revision, or all of them if one's cannot be read.
func newestRevision(objects []model.Object) []model.Object {
	var newest []model.Object
	highest := int64(-1)
	for _, object := range objects {
		revision, err := strconv.ParseInt(cmp.Or(object.Tags[model.RevisionTag], "0"), 10, 64)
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

func importID(search catalog.Search, object model.Object) string {
	id, _ := object.Field("id")
	return cmp.Or(search.ImportID, id)
}

func describe(search catalog.Search) string {
	return describeWants(search.Scope, slices.Concat(search.Wants, search.Musts))
}

func describeWants(scope model.Scope, wants []catalog.Want) string {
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
