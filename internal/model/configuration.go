package model

import (
	"errors"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Declared is one resource instance of the configuration.
type Declared struct {
	Address  Address
	Source   Source
	Provider string // its AWS provider block, such as "aws.files"; empty under other providers

	Dir      string // its module's directory, relative to the root module
	Vendored bool   // the module was downloaded, so a file written there would not last
	Repeated bool   // its block declares other instances too

	Kops    bool   // it carries kOps's cluster tag
	Tags    Tags   // its own tags, as far as they can be evaluated
	Ignored []Path // its ignore_changes; IgnoreAll stands for `all`
}

// BlockID names a resource block, which several calls of its module may share.
type BlockID struct{ Dir, Type, Name string }

// BlockID returns the block that declares d.
func (d Declared) BlockID() BlockID { return BlockID{d.Dir, d.Address.Type, d.Address.Name} }

// IgnoreAll is `ignore_changes = all`.
const IgnoreAll Path = "all"

// Ignores reports whether the resource's own ignore_changes covers path.
func (d Declared) Ignores(path Path) bool {
	return slices.ContainsFunc(d.Ignored, func(ignored Path) bool { return ignored == IgnoreAll || path.Within(ignored) })
}

// Source is a place in the configuration.
type Source struct {
	File string `json:"file,omitempty"` // relative to the root module, with forward slashes
	Line int    `json:"line,omitempty"`
}

// Configuration is what the Terraform files declare.
type Configuration struct {
	Resources []Declared       // sorted by address
	Blocks    map[BlockID]bool // those without instances too
	Providers []string         // the provider blocks that kOps's resources use, sorted
	Outputs   []string         // of the root module
	Opaque    []Opaque
	Moved     []Moved
	Removed   []string  // the addresses of `removed` blocks that forget
	Imported  []Address // the targets of `import` blocks
}

// Opaque is a module call or resource block whose instances cannot be told without Terraform.
type Opaque struct {
	Prefix string
	Reason string
}

// Moved is a `moved` block, with both addresses absolute.
type Moved struct{ From, To string }

// Home is a cluster and the provider block that its resources use.
type Home struct{ Cluster, Provider string }

// Homes lists the clusters that the configuration declares, sorted by name.
func (c Configuration) Homes() []Home {
	var homes []Home
	for _, resource := range c.Resources {
		cluster := resource.Tags[ClusterTag]
		i := slices.IndexFunc(homes, func(home Home) bool { return home.Cluster == cluster })
		if cluster != "" && i < 0 {
			homes = append(homes, Home{cluster, resource.Provider})
		} else if i >= 0 && IsEtcdVolume(resource.Address.Type, resource.Tags) {
			homes[i].Provider = resource.Provider
		}
	}
	slices.SortFunc(homes, func(a, b Home) int { return strings.Compare(a.Cluster, b.Cluster) })
	return homes
}

// Clusters returns the names of the clusters, sorted.
func (c Configuration) Clusters() []string {
	var names []string
	for _, home := range c.Homes() {
		names = append(names, home.Cluster)
	}
	return names
}

// Resolver tells an Evaluator the attributes of a resource that the configuration does not spell out, such as its ID.
type Resolver func(Address) (Attributes, error)

// ErrPending is a Resolver's answer for a resource that a later wave of matching will know.
var ErrPending = errors.New("not matched yet")

// FirstCause keeps the first of two reasons for an unknown value, unless the second is only a matter of waiting.
func FirstCause(first, second error) error {
	if first == nil || errors.Is(second, ErrPending) {
		return second
	}
	return first
}

// Evaluator computes values of the configuration on demand.
type Evaluator interface {
	// Value is null for an unset path. A value that is not wholly known comes with the reason, which wraps
	// the Resolver's error if there was one.
	Value(Address, Path) (cty.Value, error)
	// Expression returns the source of the value at path, and whether it is a constant.
	Expression(Address, Path) (source string, constant bool)
	// References lists the resources that the value at path names directly.
	References(Address, Path) []Address
}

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
	AllowedAccounts  []string
	DeniedAccounts   []string
}

// Role is an assume_role or assume_role_with_web_identity block.
type Role struct {
	ARN            string
	SessionName    string
	ExternalID     string
	SourceIdentity string
	Policy         string
	PolicyARNs     []string
	Tags           Tags
	TransitiveTags []string
	Token          string
	TokenFile      string
}

// TagRules are a provider's default_tags and ignore_tags.
type TagRules struct {
	Defaults        Tags
	IgnoredKeys     []string
	IgnoredPrefixes []string
}

// Ignores reports whether the provider leaves the tag with this key alone.
func (r TagRules) Ignores(key string) bool {
	return strings.HasPrefix(key, "aws:") || slices.Contains(r.IgnoredKeys, key) ||
		slices.ContainsFunc(r.IgnoredPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}
