package model

import (
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/cluster"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// target is what a value of one resource names.
type target struct {
	state    cluster.RefState
	resource *resource // if it is Found or Gone
	text     string    // if it is Foreign
}

// targets resolves the values at a path to resources of some types. A value that only the apply will tell is
// resolved by the configuration's references. A list then ends with an unknown target, as it may hold more.
func (s *side) targets(r *resource, path string, types ...string) []target {
	targets := s.resolve(r, path, types)
	for _, t := range targets {
		if t.resource != nil && r.reads != nil {
			r.reads.references[[2]addrs.Address{r.Address, t.resource.Address}] = true
		}
	}
	return targets
}

func (s *side) resolve(r *resource, path string, types []string) []target {
	values := r.texts(path)
	var targets []target
	for _, text := range values.Value {
		targets = append(targets, s.lookUp(text, types...))
	}
	if values.IsKnown {
		return targets
	}
	root, _, _ := strings.Cut(path, ".")
	for _, address := range r.References[root] {
		named := target{state: cluster.Found, resource: s.byAddress[address]}
		if named.resource != nil && slices.Contains(types, named.resource.family()) && !slices.Contains(targets, named) {
			targets = append(targets, named)
		}
	}
	return append(targets, target{state: cluster.Unknown})
}

// target is targets for one value. One that is unknown is resolved only if a single resource can be meant.
func (s *side) target(r *resource, path string, types ...string) target {
	targets := s.targets(r, path, types...)
	switch {
	case len(targets) == 0:
		return target{}
	case len(targets) > 2 && len(r.texts(path).Value) == 0:
		return target{state: cluster.Unknown}
	default:
		return targets[0]
	}
}

// firstTarget is target for a value that may stand at one of several paths.
func (s *side) firstTarget(r *resource, paths []string, types ...string) target {
	var first target
	for _, path := range paths {
		if found := s.target(r, path, types...); first.state == cluster.Unset || first.state == cluster.Unknown && found.resource != nil {
			first = found
		}
	}
	return first
}

func (s *side) lookUp(text string, types ...string) target {
	for _, family := range types {
		id := identifier{family, canonical(text)}
		if found := s.byID[id]; found != nil {
			return target{state: cluster.Found, resource: found}
		}
		if gone := s.goneByID[id]; gone != nil {
			return target{state: cluster.Gone, resource: gone}
		}
	}
	return target{state: cluster.Foreign, text: text}
}

// children returns the resources of some types by the parent that each names at a path.
func (s *side) children(path, parentType string, types ...string) map[*resource][]*resource {
	children := map[*resource][]*resource{}
	for _, child := range s.of(types...) {
		if parent := s.target(child, path, parentType); parent.state == cluster.Found {
			children[parent.resource] = append(children[parent.resource], child)
		}
	}
	return children
}

// refTo gives a target the part that was made of its resource.
func refTo[T any](t target, made map[*resource]*T) cluster.Ref[T] {
	ref := cluster.Ref[T]{State: t.state, Name: words.NameInARN(t.text)}
	if t.resource != nil {
		ref.Address, ref.Name = t.resource.Address, t.resource.part().Name
	}
	if t.state == cluster.Found {
		ref.To = made[t.resource]
	}
	return ref
}

func refsTo[T any](targets []target, made map[*resource]*T) cluster.Refs[T] {
	var refs cluster.Refs[T]
	for _, t := range targets {
		refs = append(refs, refTo(t, made))
	}
	return refs
}

// makeAll makes a part of each resource.
func makeAll[T any](resources []*resource, makePart func(*resource) *T) map[*resource]*T {
	made := map[*resource]*T{}
	for _, r := range resources {
		made[r] = makePart(r)
	}
	return made
}

func addressesOf(resources []*resource) []addrs.Address {
	var addresses []addrs.Address
	for _, r := range resources {
		addresses = append(addresses, r.Address)
	}
	return addresses
}
