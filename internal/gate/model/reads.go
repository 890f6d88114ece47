package model

import (
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// reads are what the model has taken from the resources, noted as it takes it. So a value cannot count as understood
// unless the cluster's value rests on it.
type reads struct {
	paths      map[addrs.Address]map[string]bool // with dots, and without indexes
	references map[[2]addrs.Address]bool         // from one resource to another
}

func newReads() *reads {
	return &reads{paths: map[addrs.Address]map[string]bool{}, references: map[[2]addrs.Address]bool{}}
}

func (r *resource) note(path string) {
	if r.reads == nil {
		return
	}
	if r.reads.paths[r.Address] == nil {
		r.reads.paths[r.Address] = map[string]bool{}
	}
	r.reads.paths[r.Address][r.within+path] = true
}

// HasRead reports whether the model has read the value at a path of a resource, or for a block, anything inside it.
func (m *Model) HasRead(address addrs.Address, path string) bool {
	for read := range m.reads.paths[address] {
		if read == path || strings.HasPrefix(read, path+".") {
			return true
		}
	}
	return false
}

// HasResolved reports whether the model has followed a reference from one resource to another.
func (m *Model) HasResolved(from, to addrs.Address) bool {
	return m.reads.references[[2]addrs.Address{from, to}]
}
