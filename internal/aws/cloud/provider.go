package cloud

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// Provider is one AWS provider block, evaluated.
type Provider struct {
	Name             string
	Region           string
	Profile          string
	AccessKey        string
	SecretKey        string
	Token            string
	ConfigFiles      []string
	CredentialsFiles []string
	CABundle         string
	WebIdentity      *Role
	Roles            []Role            // assumed in order
	Endpoints        map[string]string // by the provider's service name
	S3PathStyle      bool
	FIPS             bool
	DualStack        bool
	STSRegion        string
	HTTPProxy        *string // nil leaves it to the environment, and empty means none
	HTTPSProxy       *string // likewise
	NoProxy          string
	SkipValidation   bool // skip_credentials_validation
	SkipAccount      bool // skip_requesting_account_id
	AllowedAccounts  []string
	DeniedAccounts   []string
}

// Permits reports whether the block may act in an account.
func (p Provider) Permits(account string) bool {
	allowed := len(p.AllowedAccounts) == 0 || slices.Contains(p.AllowedAccounts, account)
	return allowed && !slices.Contains(p.DeniedAccounts, account)
}

// Role is an assume_role or assume_role_with_web_identity block.
type Role struct {
	ARN            string
	SessionName    string
	ExternalID     string
	SourceIdentity string
	Policy         string
	PolicyARNs     []string
	Tags           attrs.Tags
	TransitiveTags []string
	Token          string
	TokenFile      string
}

// Identity is who a provider block acts as. Only the region is known of one that skips the question.
type Identity struct {
	Account   string
	Principal string // an ARN, less any session name
	Region    string
}
