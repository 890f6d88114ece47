// Package match pairs declared resources with live objects and state entries. It does no I/O of its own.
//
// Matching runs in waves: a route can only be looked for once its table is known. Each wave asks for all
// the listings that it needs at once.
package match

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/catalog"
	"github.com/kops-adopt/kops-adopt/internal/model"
)

// Input is everything that decides a mapping.
type Input struct {
	Config    model.Configuration
	Evaluator func(model.Resolver) model.Evaluator
	State     []model.Entry
	Binds     map[model.Address]string
	Forget    []string // patterns, in which * stands for any text

	// List answers every listing that it is given.
	List func([]model.Listing) model.Inventory
}

type matcher struct {
	Input
	declared  map[model.Address]*model.Declared
	held      map[model.Address]*model.Entry // by the address that Terraform will have it at, after `moved` blocks
	strays    []*model.Entry                 // at no declared address
	sightings map[model.Address]*sighting
	referrers map[referral]map[model.Address][]model.Address

	inventory model.Inventory
	wanted    map[model.Listing]bool
}

// Run returns the mapping. It depends on the order of neither the listings nor the state.
func Run(in Input) model.Mapping {
	m := newMatcher(in)
	m.wantSurveys()
	m.wantStrayVolumes()
	m.identifyAll()

	mapping := m.reconcile()
	var incomplete model.Findings
	mapping.LeftOut, incomplete = m.leftOut(mapping.Resources)
	mapping.Findings = append(mapping.Findings, incomplete...)
	return mapping
}

func newMatcher(in Input) *matcher {
	m := &matcher{
		Input:     in,
		declared:  map[model.Address]*model.Declared{},
		sightings: map[model.Address]*sighting{},
		referrers: map[referral]map[model.Address][]model.Address{},
		inventory: model.Inventory{},
		wanted:    map[model.Listing]bool{},
	}
	for i := range in.Config.Resources {
		m.declared[in.Config.Resources[i].Address] = &in.Config.Resources[i]
	}
	m.placeEntries()
	return m
}

func (m *matcher) identifyAll() {
	var undecided []*model.Declared
	for i := range m.Config.Resources {
		undecided = append(undecided, &m.Config.Resources[i])
	}
	for {
		before := len(undecided)
		evaluator := m.Evaluator(m.resolve)
		undecided = slices.DeleteFunc(undecided, func(declared *model.Declared) bool {
			if seen := m.identify(declared, evaluator); seen != nil {
				m.sightings[declared.Address] = seen
				return true
			}
			return false
		})
		switch {
		case len(undecided) < before:
			// What was just decided may let others ask for their listings in this same wave.
		case len(m.wanted) > 0:
			m.fetch()
		default:
			for _, declared := range undecided {
				m.sightings[declared.Address] = unknown(model.Errorf(model.CodeBadConfig, "%s refers to itself through other resources.", declared.Address).
					In(declared.Source).Fixf("Break the cycle; `terraform validate` shows it."))
			}
			return
		}
	}
}

// listed returns the answer to a listing if it is at hand, and otherwise asks for it.
func (m *matcher) listed(listing model.Listing) (model.Listed, bool) {
	answer, answered := m.inventory[listing]
	if !answered {
		m.wanted[listing] = true
	}
	return answer, answered
}

func (m *matcher) fetch() {
	listings := sortedListings(m.wanted)
	answers := m.List(listings)
	for _, listing := range listings {
		answer, answered := answers[listing]
		if !answered {
			answer.Err = model.Errorf(model.CodeUnknown, "The listing of %s was not answered.", listing.Source)
		}
		m.inventory[listing] = answer
	}
	clear(m.wanted)
}

// resolve tells expressions about other resources: the live object first, then the state.
func (m *matcher) resolve(address model.Address) (model.Attributes, error) {
	seen, decided := m.sightings[address]
	entry := m.held[address]
	switch {
	case m.declared[address] != nil && !decided:
		return nil, model.ErrPending
	case decided && seen.object != nil:
		attributes := model.Attributes{"id": seen.object.ID}
		if entry != nil && holds(entry, address.Type, seen.object) {
			attributes = merged(attributes, entry.Attributes)
		}
		return merged(attributes, seen.object.Attributes), nil
	case decided && seen.blocks():
		return nil, &obstacle{address, seen}
	case entry != nil:
		return entry.Attributes, nil
	case decided && seen.status == model.StatusAbsent:
		return nil, &obstacle{address, seen}
	default:
		return nil, &obstacle{address, &sighting{status: model.StatusUnsupported}}
	}
}

// Offline says which resources are understood, with neither AWS nor a state.
func Offline(config model.Configuration, newEvaluator func(model.Resolver) model.Evaluator) model.Mapping {
	m := newMatcher(Input{Config: config})
	evaluator := newEvaluator(func(address model.Address) (model.Attributes, error) {
		return model.Attributes{"id": "(" + address.String() + ".id)", "arn": "(" + address.String() + ".arn)"}, nil
	})
	var mapping model.Mapping
	for i := range config.Resources {
		declared := &config.Resources[i]
		row := model.Resource{Address: declared.Address, Declared: declared, Etcd: model.IsEtcdVolume(declared.Address.Type, declared.Tags)}
		searches, seen := m.searches(&subject{matcher: m, declared: declared, evaluator: evaluator, offline: true})
		if seen == nil {
			row.Status, row.Evidence = model.StatusDeclared, "to be found by "+describe(searches[0])
		} else {
			row.Status, row.Evidence = seen.status, seen.evidence
			mapping.Findings = appendOnce(mapping.Findings, seen.cause)
		}
		mapping.Resources = append(mapping.Resources, row)
	}
	mapping.Resources = sortedRows(append(mapping.Resources, m.opaqueRows()...))
	return mapping
}

func kindOf(declared *model.Declared) *catalog.Kind {
	if declared.Provider == "" {
		return nil
	}
	return catalog.Lookup(declared.Address.Type)
}
