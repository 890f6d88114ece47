package workspace

import (
	"context"
	"maps"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/match"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// AWS reads the cloud as a configuration's provider blocks. It asks nothing twice, so all stages see one AWS.
type AWS struct {
	cloud      port.Cloud
	config     *config.Config
	identities map[string]identified // by provider block
	answers    cloud.Inventory
}

type identified struct {
	cloud.Identity
	err error
}

// NewAWS has yet to call AWS.
func NewAWS(reader port.Cloud, loaded *config.Config) *AWS {
	return &AWS{cloud: reader, config: loaded, identities: map[string]identified{}, answers: cloud.Inventory{}}
}

// identity returns whom a provider block acts as.
func (a *AWS) identity(ctx context.Context, provider string) (cloud.Identity, error) {
	known, wasAsked := a.identities[provider]
	if !wasAsked {
		known.Identity, known.err = a.identify(ctx, provider)
		a.identities[provider] = known
	}
	return known.Identity, known.err
}

func (a *AWS) identify(ctx context.Context, name string) (cloud.Identity, error) {
	provider, err := a.config.Provider(name)
	if err != nil {
		return cloud.Identity{}, err
	}
	identity, err := a.cloud.Identify(ctx, provider)
	if err != nil {
		return cloud.Identity{}, err
	}
	if !provider.Permits(identity.Account) {
		return cloud.Identity{}, diag.Errorf(diag.CodeUnexpectedTarget,
			"The credentials are for account %s, which provider %s does not allow.", identity.Account, name).
			Fixf("Log in to the cluster's account.")
	}
	return identity, nil
}

// Locate identifies the provider blocks that kOps's resources use, and says where the clusters are.
func (a *AWS) Locate(ctx context.Context) (accounts, regions string, err error) {
	for _, provider := range a.config.Providers {
		if _, err := a.identity(ctx, provider); err != nil {
			return "", "", err
		}
	}
	var allAccounts, allRegions []string
	for _, cluster := range a.config.Clusters() {
		allAccounts = append(allAccounts, a.identities[cluster.Provider].Account)
		allRegions = append(allRegions, a.identities[cluster.Provider].Region)
	}
	return words.Distinct(allAccounts), words.Distinct(allRegions), nil
}

// DifferentIdentities warns of the provider blocks that act as somebody else than the first.
func (a *AWS) DifferentIdentities(ctx context.Context) diag.Findings {
	var warnings diag.Findings
	first := a.config.Providers[0]
	usual, _ := a.identity(ctx, first)
	for _, provider := range a.config.Providers[1:] {
		if other, _ := a.identity(ctx, provider); other.Principal != usual.Principal {
			warnings = append(warnings, diag.Warnf(diag.CodeIdentityDiffers,
				"Provider %s acts as %s, and provider %s as %s. Each resource is read as its own provider.",
				first, usual.Principal, provider, other.Principal).
				Fixf("If they should be the same, give both blocks the same profile or assume_role."))
		}
	}
	return warnings
}

// List answers listings, each as its provider block.
func (a *AWS) List(ctx context.Context, listings []cloud.Listing) cloud.Inventory {
	var fresh []cloud.Listing
	for _, listing := range listings {
		if _, isAnswered := a.answers[listing]; isAnswered {
			continue
		}
		_, err := a.identity(ctx, listing.Provider)
		a.answers[listing] = cloud.Listed{Err: err}
		if err == nil {
			fresh = append(fresh, listing)
		}
	}
	if len(fresh) > 0 {
		maps.Copy(a.answers, a.cloud.List(ctx, fresh))
	}
	inventory := cloud.Inventory{}
	for _, listing := range listings {
		inventory[listing] = a.answers[listing]
	}
	return inventory
}

// Failures returns those of all listings so far that were no denial, such as a call that AWS throttled to the end.
func (a *AWS) Failures() diag.Findings {
	var failures diag.Findings
	for _, listing := range slices.SortedFunc(maps.Keys(a.answers), cloud.Listing.Compare) {
		if answer := a.answers[listing]; answer.Err != nil && !answer.IsDenied() {
			failures = append(failures, diag.AsFinding(answer.Err, diag.CodeUnknown))
		}
	}
	return failures
}

// ListAll is List for evidence, of which no part may be missing.
func (a *AWS) ListAll(ctx context.Context, listings []cloud.Listing) (cloud.Inventory, error) {
	inventory := a.List(ctx, listings)
	for _, listing := range listings {
		if err := inventory[listing].Err; err != nil {
			return nil, err
		}
	}
	return inventory, nil
}

// ListUnlessDenied is List for a check that can be done without. It also says what was denied, each cause once.
// Any other failure may pass, and is an error.
func (a *AWS) ListUnlessDenied(ctx context.Context, listings []cloud.Listing) (Answers, error) {
	answers := Answers{Inventory: a.List(ctx, listings)}
	for _, listing := range listings {
		answer := answers.Inventory[listing]
		if answer.IsDenied() {
			answers.Denials = words.Unique(append(answers.Denials, answer.Err.Error()))
		} else if answer.Err != nil {
			return Answers{}, answer.Err
		}
	}
	return answers, nil
}

// Answers are those of ListUnlessDenied.
type Answers struct {
	cloud.Inventory
	Denials []string
}

// UnreadOf returns the failed listings of a mapping, any of which could have shown something unmanaged.
func UnreadOf(mapping match.Mapping) []gate.Unread {
	var unread []gate.Unread
	for _, finding := range mapping.Findings {
		if finding.Code.Result() == diag.ResultError || finding.Code == diag.CodeLeftOutIncomplete {
			unread = append(unread, gate.Unread{Codes: []diag.Code{diag.CodeUnmanaged}, Why: finding.Message})
		}
	}
	return unread
}
