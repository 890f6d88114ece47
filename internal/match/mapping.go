package match

import (
	"fmt"
	"slices"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// Status says how an address stands between the configuration, AWS and the state.
type Status string

// The statuses; docs/reports.md explains each.
const (
	StatusImport      Status = "import"
	StatusInState     Status = "in_state"
	StatusMove        Status = "move"
	StatusOrphan      Status = "orphan"
	StatusForget      Status = "forget"
	StatusGone        Status = "gone"
	StatusAbsent      Status = "absent"
	StatusAmbiguous   Status = "ambiguous"
	StatusConflict    Status = "conflict"
	StatusUnknown     Status = "unknown"
	StatusUnsupported Status = "unsupported"
	StatusDeclared    Status = "declared"
)

// Statuses lists them in the order of a report.
var Statuses = []Status{
	StatusImport, StatusMove, StatusInState, StatusDeclared, StatusForget, StatusOrphan, StatusGone,
	StatusAbsent, StatusUnsupported, StatusAmbiguous, StatusConflict, StatusUnknown,
}

// Resource is one row of a mapping.
type Resource struct {
	Address    addrs.Address `json:"address"`
	Status     Status        `json:"status"`
	ID         string        `json:"id,omitempty"` // as `terraform import` takes it
	From       addrs.Address `json:"from,omitzero"`
	Etcd       bool          `json:"etcd,omitempty"`
	Allowed    bool          `json:"allowed,omitempty"` // an orphan that stays in the state, for Terraform to destroy
	Evidence   string        `json:"evidence,omitempty"`
	Candidates []Candidate   `json:"candidates,omitempty"`

	// Reimport is set where Terraform cannot keep the entry as it is, so that it is removed and imported again.
	Reimport bool `json:"-"`

	Declared *tfconfig.Declared `json:"-"` // nil for an orphan
	Object   *cloud.Object      `json:"-"` // the live object that fits the address, if exactly one does
	Entry    *tfstate.Entry     `json:"-"` // what the state holds for it
}

// Imports reports whether adopting the resource takes an import.
func (r Resource) Imports() bool {
	return r.Status == StatusImport || r.Status == StatusMove && r.Reimport
}

// Bound reports whether the adopted state pairs the address with a live object that matching found.
func (r Resource) Bound() bool {
	return r.Object != nil && slices.Contains([]Status{StatusImport, StatusMove, StatusInState}, r.Status)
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
	Findings  diag.Findings
}

// Edits are what adopting does to the state, in this order.
type Edits struct {
	Removals []addrs.Address // the forgotten entries, and those that are imported again
	Moves    []tfstate.Move
	Imports  []tfstate.Import
}

// IsEmpty reports whether the state has every address right.
func (e Edits) IsEmpty() bool { return len(e.Removals)+len(e.Moves)+len(e.Imports) == 0 }

// Edits lists what carrying the mapping out takes.
func (m Mapping) Edits() Edits {
	var edits Edits
	for _, resource := range m.Resources {
		if resource.Status == StatusForget || resource.Reimport {
			edits.Removals = append(edits.Removals, resource.Entry.Address)
		}
		if resource.Imports() {
			edits.Imports = append(edits.Imports, tfstate.Import{Address: resource.Address, ID: resource.ID})
		} else if resource.Status == StatusMove {
			edits.Moves = append(edits.Moves, tfstate.Move{From: resource.From, To: resource.Address})
		}
	}
	return edits
}

// WithStatus returns the resources that have a status.
func (m Mapping) WithStatus(status Status) []Resource {
	return only(m.Resources, func(resource Resource) bool { return resource.Status == status })
}

// Operations words what adopting takes.
func (m Mapping) Operations() string {
	return fmt.Sprintf("%d to import, %d to move, %d to forget",
		len(m.WithStatus(StatusImport)), len(m.WithStatus(StatusMove)), len(m.WithStatus(StatusForget)))
}

// LiveIDs returns the ID of a live object for each address that one fits.
func (m Mapping) LiveIDs() map[addrs.Address]string {
	ids := map[addrs.Address]string{}
	for _, resource := range m.Resources {
		if resource.Object != nil {
			ids[resource.Address] = resource.ID
		} else if len(resource.Candidates) > 0 {
			ids[resource.Address] = resource.Candidates[0].ID
		}
	}
	return ids
}

// LiveTags returns the tags of the object that each address is bound to.
func (m Mapping) LiveTags() map[addrs.Address]attrs.Tags {
	tags := map[addrs.Address]attrs.Tags{}
	for _, resource := range m.Resources {
		if resource.Object != nil {
			tags[resource.Address] = resource.Object.Tags
		}
		if resource.Object != nil && resource.Entry != nil {
			tags[resource.Entry.Address] = resource.Object.Tags
		}
	}
	return tags
}
