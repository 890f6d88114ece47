// Package match pairs declared resources with live objects and state entries. It does no I/O of its own.
//
// Matching runs in waves: a route can only be looked for once its table is known. Each wave asks for all
// the listings that it needs at once.
package match

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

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

// Choices are the user's say in a mapping.
type Choices struct {
	Binds  map[addrs.Address]string `json:"bind,omitempty"`
	Forget []string                 `json:"forget,omitempty"` // patterns, in which * stands for any text
	Allow  allow.Rules              `json:"allow,omitempty"`
}

// Input is everything that decides a mapping.
type Input struct {
	Config    tfconfig.Configuration
	Evaluator func(tfconfig.Resolver) tfconfig.Evaluator
	State     []tfstate.Entry
	Etcd      etcd.Known
	Choices

	// List answers every listing that it is given.
	List func([]cloud.Listing) cloud.Inventory
}

type matcher struct {
	Input
	declared   map[addrs.Address]*tfconfig.Declared
	held       map[addrs.Address]*tfstate.Entry // by the address that Terraform will have it at, after `moved` blocks
	undeclared []*tfstate.Entry                 // at no declared address
	lookups    map[addrs.Address]*lookup
	referrers  map[referral]map[addrs.Address][]addrs.Address

	inventory cloud.Inventory
	wanted    map[cloud.Listing]bool
}

// Run returns the mapping. It depends on the order of neither the listings nor the state.
func Run(in Input) Mapping {
	m := newMatcher(in)
	if wrong := m.wrongState(); wrong != nil {
		return Mapping{Findings: diag.Findings{wrong}}
	}
	m.wantKubernetesObjects()
	m.wantUndeclaredObjects()
	m.identifyAll()

	mapping := m.reconcile()
	var incomplete diag.Findings
	mapping.LeftOut, incomplete = m.leftOut(mapping.Resources)
	mapping.Findings = append(mapping.Findings, incomplete...)
	return mapping
}

func newMatcher(in Input) *matcher {
	m := &matcher{
		Input:     in,
		declared:  map[addrs.Address]*tfconfig.Declared{},
		lookups:   map[addrs.Address]*lookup{},
		referrers: map[referral]map[addrs.Address][]addrs.Address{},
		inventory: cloud.Inventory{},
		wanted:    map[cloud.Listing]bool{},
	}
	for i := range in.Config.Resources {
		m.declared[in.Config.Resources[i].Address] = &in.Config.Resources[i]
	}
	m.placeEntries()
	return m
}

func (m *matcher) identifyAll() {
	var undecided []*tfconfig.Declared
	for i := range m.Config.Resources {
		undecided = append(undecided, &m.Config.Resources[i])
	}
	for {
		before := len(undecided)
		evaluator := m.Evaluator(m.resolve)
		undecided = slices.DeleteFunc(undecided, func(declared *tfconfig.Declared) bool {
			if found := m.identify(declared, evaluator); found != nil {
				m.lookups[declared.Address] = found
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
				cycle := diag.Errorf(diag.CodeBadConfig, "%s refers to itself through other resources.", declared.Address).
					In(declared.Source).Fixf("Break the cycle, which this shows:").Run(shell.Terraform("validate"))
				m.lookups[declared.Address] = unknown(cycle)
			}
			return
		}
	}
}

// listed returns the answer to a listing if it is at hand, and otherwise asks for it.
func (m *matcher) listed(listing cloud.Listing) (cloud.Listed, bool) {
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
			answer.Err = diag.Errorf(diag.CodeUnknown, "The listing of %s was not answered.", listing.Source)
		}
		m.inventory[listing] = answer
	}
	clear(m.wanted)
}

// resolve tells expressions about other resources: the live object first, then the state.
func (m *matcher) resolve(address addrs.Address) (attrs.Attributes, error) {
	found, decided := m.lookups[address]
	entry := m.held[address]
	switch {
	case m.declared[address] != nil && !decided:
		return nil, tfconfig.ErrPending
	case decided && found.object != nil:
		attributes := attrs.Attributes{"id": cty.StringVal(found.object.ID)}
		if entry != nil && holds(entry, address.Type, found.object) {
			maps.Copy(attributes, entry.Attributes)
		}
		maps.Copy(attributes, found.object.Attributes)
		return attributes, nil
	case decided && found.isUndecided():
		return nil, &missingReferent{address, found}
	case entry != nil:
		return entry.Attributes, nil
	case decided && found.status == StatusAbsent:
		return nil, &missingReferent{address, found}
	default:
		return nil, &missingReferent{address, &lookup{status: StatusUnsupported}}
	}
}

// Offline says which resources are understood, with neither AWS nor a state.
func Offline(config tfconfig.Configuration, newEvaluator func(tfconfig.Resolver) tfconfig.Evaluator) Mapping {
	m := newMatcher(Input{Config: config})
	evaluator := newEvaluator(func(address addrs.Address) (attrs.Attributes, error) {
		placeholder := func(name string) cty.Value { return cty.StringVal("(" + address.String() + "." + name + ")") }
		return attrs.Attributes{"id": placeholder("id"), "arn": placeholder("arn")}, nil
	})
	var mapping Mapping
	for i := range config.Resources {
		declared := &config.Resources[i]
		row := Resource{Address: declared.Address, Declared: declared}
		row.Etcd = etcd.IsDisk(declared.Address, declared.Tags)
		searches, found := m.searches(&subject{matcher: m, declared: declared, evaluator: evaluator, offline: true})
		if found == nil {
			row.Status, row.Evidence = StatusDeclared, "to be found by "+describe(searches[0])
		} else {
			row.Status, row.Evidence = found.status, found.evidence
			mapping.Findings = appendOnce(mapping.Findings, found.cause)
		}
		mapping.Resources = append(mapping.Resources, row)
	}
	mapping.Resources = sortedRows(append(mapping.Resources, m.unexpandedRows()...))
	return mapping
}

func kindOf(declared *tfconfig.Declared) *catalog.Kind {
	if declared.Provider == "" {
		return nil
	}
	return catalog.Lookup(declared.Address.Type)
}
