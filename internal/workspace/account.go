package workspace

import (
	"context"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/port"
)

// insistingOnAccount asks for the account even where a provider block says to skip that.
type insistingOnAccount struct{ port.Cloud }

func (c insistingOnAccount) Identify(ctx context.Context, provider cloud.Provider) (cloud.Identity, error) {
	provider.SkipValidation = false
	return c.Cloud.Identify(ctx, provider)
}

// cloudFor keeps an --expect of the account from passing only because nobody asked AWS.
func cloudFor(expectations []Expectation, reader port.Cloud) port.Cloud {
	if slices.ContainsFunc(expectations, func(e Expectation) bool { return e.Field == "account" }) {
		return insistingOnAccount{reader}
	}
	return reader
}

// knowsEveryIdentity is false where a provider block has skipped the question, and so cannot be compared with another.
func (a *AWS) knowsEveryIdentity() bool {
	for _, known := range a.identities {
		if known.Account == "" && known.Principal == "" {
			return false
		}
	}
	return true
}
