package model

import "time"

// Status says how an address stands between the configuration, AWS and the state.
type Status string

// The statuses; docs/reports.md explains each.
const (
	StatusImport      Status = "import"
	StatusInState     Status = "in_state"
	StatusMove        Status = "move"
	StatusOrphan      Status = "orphan"
	StatusForget      Status = "forget"
	StatusAbsent      Status = "absent"
	StatusAmbiguous   Status = "ambiguous"
	StatusConflict    Status = "conflict"
	StatusUnknown     Status = "unknown"
	StatusUnsupported Status = "unsupported"
	StatusDeclared    Status = "declared"
)

// Statuses lists them in the order of a report.
var Statuses = []Status{
	StatusImport, StatusMove, StatusInState, StatusDeclared, StatusForget, StatusOrphan,
	StatusAbsent, StatusUnsupported, StatusAmbiguous, StatusConflict, StatusUnknown,
}

// Resource is one row of a mapping.
type Resource struct {
	Address    Address     `json:"address"`
	Status     Status      `json:"status"`
	ID         string      `json:"id,omitempty"` // as `terraform import` takes it
	From       Address     `json:"from,omitzero"`
	Etcd       bool        `json:"etcd,omitempty"`
	Evidence   string      `json:"evidence,omitempty"`
	Candidates []Candidate `json:"candidates,omitempty"`

	Declared *Declared `json:"-"` // nil for an orphan
	Object   *Object   `json:"-"` // the live object that fits the address, if exactly one does
	Entry    *Entry    `json:"-"` // what the state holds for it
}

// Imports reports whether adopting the resource takes an import. A move is one too: its object is read afresh.
func (r Resource) Imports() bool { return r.Status == StatusImport || r.Status == StatusMove }

// Bound reports whether the adopted state pairs the address with a live object that matching found.
func (r Resource) Bound() bool {
	return r.Object != nil && (r.Imports() || r.Status == StatusInState)
}

// Candidate is one of several objects that fit an address.
type Candidate struct {
	ID         string    `json:"id"`
	Zone       string    `json:"zone,omitempty"`
	Created    time.Time `json:"created,omitzero"`
	Attachment string    `json:"attachment,omitempty"`
}

// LeftOut is a live object that belongs to the cluster by its tags or its parent, and to no address.
type LeftOut struct {
	Type    string `json:"type"`
	ID      string `json:"id"`
	Reason  string `json:"reason"`
	Service string `json:"service,omitempty"` // namespace/name, for what Kubernetes made for a Service

	Provider string `json:"-"`
	Name     string `json:"-"`
}

// Mapping is the outcome of matching.
type Mapping struct {
	Resources []Resource // sorted by address
	LeftOut   []LeftOut
	Findings  Findings
}

// Import asks Terraform to bind an address to an object.
type Import struct {
	Address Address
	ID      string
}

// Imports lists the imports that adopting takes.
func (m Mapping) Imports() []Import {
	var imports []Import
	for _, resource := range m.Resources {
		if resource.Imports() {
			imports = append(imports, Import{resource.Address, resource.ID})
		}
	}
	return imports
}

// Removals lists the state entries that adopting drops: the forgotten ones, and those that are imported afresh.
func (m Mapping) Removals() []Address {
	var removals []Address
	for _, resource := range m.Resources {
		if resource.Entry != nil && (resource.Imports() || resource.Status == StatusForget) {
			removals = append(removals, resource.Entry.Address)
		}
	}
	return removals
}

// AddressesOf lists the addresses that imports bind.
func AddressesOf(imports []Import) []Address {
	addresses := make([]Address, len(imports))
	for i, imported := range imports {
		addresses[i] = imported.Address
	}
	return addresses
}
