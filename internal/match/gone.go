package match

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfstate"
)

// wantUndeclaredObjects asks whether they still exist, and for a volume's live tags: the state's may be out of date.
func (m *matcher) wantUndeclaredObjects() {
	for _, entry := range m.undeclared {
		if listing, canBeListed := m.listingOfEntry(entry); canBeListed {
			m.listed(listing)
		}
	}
}

// isGone reports whether an entry's object is missing from the listing that should have it. A tag that was taken
// off misleads this, but only until Terraform's own plan, which then destroys the object and is refused.
func (m *matcher) isGone(entry *tfstate.Entry) bool {
	listing, canBeListed := m.listingOfEntry(entry)
	answer, isAnswered := m.inventory[listing]
	isIt := func(object cloud.Object) bool { return object.ID == keyOfEntry(entry).id }
	return canBeListed && isAnswered && answer.Err == nil && !slices.ContainsFunc(answer.Objects, isIt)
}

// listingOfEntry looks for an entry's object as if its stored attributes were declared.
func (m *matcher) listingOfEntry(entry *tfstate.Entry) (cloud.Listing, bool) {
	kind := catalog.Lookup(entry.Address.Type)
	switch {
	case entry.Address.Type == etcd.VolumeType:
		return m.volumeListing(entry), true
	case kind == nil || kind.Find == nil || entry.Legacy || !slices.Contains(m.Config.Providers, entry.Provider):
		return cloud.Listing{}, false
	}
	stored := &storedSubject{attributes: entry.Attributes}
	searches := kind.Find(stored)
	if stored.isIncomplete || len(searches) == 0 {
		return cloud.Listing{}, false
	}
	return listingOf(&tfconfig.Declared{Address: entry.Address, Provider: entry.Provider}, searches[0]), true
}

// storedSubject implements catalog.Subject for an entry of the state.
type storedSubject struct {
	attributes   attrs.Attributes
	isIncomplete bool
}

func (s *storedSubject) Known(path addrs.Path) (string, bool) {
	text := s.attributes.Text(string(path))
	return text, text != ""
}

func (s *storedSubject) Text(path addrs.Path) string {
	return s.required(s.attributes.Text(string(path)))
}
func (s *storedSubject) Tag(key string) string         { return s.required(s.Tags()[key]) }
func (s *storedSubject) Tags() attrs.Tags              { return s.attributes.Tags() }
func (s *storedSubject) List(path addrs.Path) []string { return s.attributes.List(string(path)) }
func (s *storedSubject) Has(path addrs.Path) bool      { return s.attributes.Text(string(path)) != "" }
func (s *storedSubject) Decline(string)                { s.isIncomplete = true }

func (s *storedSubject) ViaReferrers(string, addrs.Path, string) []string { return nil }

func (s *storedSubject) required(text string) string {
	s.isIncomplete = s.isIncomplete || text == ""
	return text
}
