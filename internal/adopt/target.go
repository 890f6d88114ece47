package adopt

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

// Expectation is one --expect.
type Expectation struct{ Field, Value string }

func targetFields(target model.Target) map[string]string {
	return map[string]string{"account": target.Account, "region": target.Region, "backend": target.Backend, "workspace": target.Workspace}
}

// ParseExpectation reads FIELD=VALUE.
func ParseExpectation(text string) (Expectation, error) {
	field, value, _ := strings.Cut(text, "=")
	if _, known := targetFields(model.Target{})[field]; !known || value == "" {
		return Expectation{}, errors.New("want account, region, backend or workspace, then = and a value")
	}
	return Expectation{field, value}, nil
}

// expect checks the expectations about some fields, as soon as those are known.
func (s *session) expect(fields ...string) {
	for _, expected := range s.Expect {
		if actual := targetFields(s.report.Target)[expected.Field]; slices.Contains(fields, expected.Field) && actual != expected.Value {
			s.report.Add(model.Errorf(model.CodeUnexpectedTarget, "The %s is %s, and --expect says %s.", expected.Field, actual, expected.Value).
				Fixf("Check the credentials, the directory and the workspace that you are in."))
		}
	}
}

type connection struct {
	model.Identity
	err error
}

// connect takes on a provider block's identity, once.
func (s *session) connect(ctx context.Context, name string) connection {
	if known, tried := s.connections[name]; tried {
		return known
	}
	var c connection
	provider, err := s.config.Provider(name)
	if c.err = err; err == nil {
		c.Identity, c.err = s.Cloud.Connect(ctx, provider)
	}
	barred := slices.Contains(provider.DeniedAccounts, c.Account) || len(provider.AllowedAccounts) > 0 && !slices.Contains(provider.AllowedAccounts, c.Account)
	if c.err == nil && barred {
		c.err = model.Errorf(model.CodeUnexpectedTarget, "The credentials are for account %s, which provider %s does not allow.", c.Account, name).
			Fixf("Log in to the cluster's account.")
	}
	s.connections[name] = c
	return c
}

// identify finds out whom the cluster's provider blocks act as.
func (s *session) identify(ctx context.Context) error {
	for _, name := range s.config.Providers {
		if err := s.connect(ctx, name).err; err != nil {
			return err
		}
	}
	var accounts, regions []string
	for _, home := range s.config.Homes() {
		identity := s.connections[home.Provider]
		accounts, regions = append(accounts, identity.Account), append(regions, identity.Region)
	}
	s.report.Target.Account, s.report.Target.Region = distinct(accounts), distinct(regions)
	s.expect("account", "region")

	first := s.config.Providers[0]
	for _, name := range s.config.Providers[1:] {
		if one, other := s.connections[first].Principal, s.connections[name].Principal; one != other {
			s.report.Add(model.Warnf(model.CodeIdentityDiffers, "Provider %s acts as %s, and provider %s as %s. Each resource is read as its own provider.", first, one, name, other).
				Fixf("If they should be the same, give both blocks the same profile or assume_role."))
		}
	}
	return nil
}

func distinct(values []string) string {
	slices.Sort(values)
	return strings.Join(slices.Compact(values), ", ")
}

// list answers listings, each as its provider block, and none twice.
func (s *session) list(ctx context.Context, listings []model.Listing) model.Inventory {
	var fresh []model.Listing
	for _, listing := range listings {
		if _, answered := s.inventory[listing]; answered {
			continue
		}
		err := s.connect(ctx, listing.Provider).err
		if s.inventory[listing] = (model.Listed{Err: err}); err == nil {
			fresh = append(fresh, listing)
		}
	}
	answers := s.Cloud.List(ctx, fresh)
	for _, listing := range fresh {
		s.inventory[listing] = answers[listing]
	}
	return s.inventory
}

// listAll is list for evidence, of which no part may be missing.
func (s *session) listAll(ctx context.Context, listings []model.Listing) (model.Inventory, error) {
	inventory := s.list(ctx, listings)
	for _, listing := range listings {
		if err := inventory[listing].Err; err != nil {
			return nil, err
		}
	}
	return inventory, nil
}
