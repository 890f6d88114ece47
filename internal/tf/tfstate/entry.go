package tfstate

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// Entry is one resource instance of a state.
type Entry struct {
	Address    addrs.Address
	Provider   string // its provider block, such as aws.files or module.kops.aws
	Attributes attrs.Attributes
	Tainted    bool
	Deposed    bool // a replacement was left half done
	Legacy     bool // written before Terraform 0.13, as by Terraformer
}

// ID returns the entry's id attribute.
func (e Entry) ID() string { return e.Attributes.Text("id") }

// Entries lists the instances, data sources included.
func (s *State) Entries() []Entry {
	var entries []Entry
	position := map[addrs.Address]int{}
	for _, r := range s.Resources {
		_, hasLegacyProvider := r.legacyProvider()
		for _, instance := range r.Instances {
			address := r.address(instance)
			if i, seen := position[address]; seen {
				entries[i].Deposed = true
				continue
			}
			position[address] = len(entries)
			entries = append(entries, Entry{
				Address:    address,
				Provider:   r.providerBlock(),
				Attributes: instance.attributes(),
				Tainted:    string(instance["status"]) == `"tainted"`,
				Deposed:    instance["deposed"] != nil,
				Legacy:     hasLegacyProvider || instance["attributes_flat"] != nil,
			})
		}
	}
	return entries
}

// Addresses returns the set of the instances' addresses.
func (s *State) Addresses() map[addrs.Address]bool {
	addresses := map[addrs.Address]bool{}
	for _, r := range s.Resources {
		for _, instance := range r.Instances {
			addresses[r.address(instance)] = true
		}
	}
	return addresses
}

// address is that of an instance; with nil, that of the resource.
func (r resource) address(instance members) addrs.Address {
	address := addrs.Address{Module: r.Module, Data: r.Mode == tfjson.DataResourceMode, Type: r.Type, Name: r.Name}
	// Terraform versions quote a module's key differently.
	if strings.Contains(r.Module, "[") {
		if canonical, err := addrs.Parse(r.Module + ".type.name"); err == nil {
			address.Module = canonical.Module
		}
	}
	var key ctyjson.SimpleJSONValue
	raw := instance["index_key"]
	if raw != nil && key.UnmarshalJSON(raw) == nil && !key.IsNull() {
		address.Key = addrs.Index(key.Value)
	}
	return address
}

// providerSource returns the address inside provider["…"].
func (r resource) providerSource() string {
	_, rest, _ := strings.Cut(r.Provider, `provider["`)
	source, _, _ := strings.Cut(rest, `"`)
	return source
}

// providerBlock turns module.kops.provider["…/aws"].files into module.kops.aws.files.
func (r resource) providerBlock() string {
	source := r.providerSource()
	return strings.Replace(r.Provider, `provider["`+source+`"]`, path.Base(source), 1)
}

// legacyProvider returns the provider if it has the namespace of a state from before Terraform 0.13.
func (r resource) legacyProvider() (tfaddr.Provider, bool) {
	// The host is left out, as the library takes that namespace only on Terraform's, and OpenTofu has its own.
	_, withoutHost, _ := strings.Cut(r.providerSource(), "/")
	provider, err := tfaddr.ParseProviderSource(withoutHost)
	return provider, err == nil && provider.IsLegacy()
}

// attributes ignores errors: Terraform has read the state, so they are an object.
func (instance members) attributes() attrs.Attributes {
	if raw := instance["attributes"]; raw != nil {
		attributes, _ := attrs.Parse(raw)
		instance.markSensitive(attributes)
		return attributes
	}
	return attrs.OfFlat(instance.flatAttributes())
}

// markSensitive marks each attribute that the state calls sensitive; or of a map, the one entry.
func (instance members) markSensitive(attributes attrs.Attributes) {
	var paths [][]struct{ Value json.RawMessage }
	_ = json.Unmarshal(instance["sensitive_attributes"], &paths)
	for _, steps := range paths {
		var name string
		if len(steps) == 0 || json.Unmarshal(steps[0].Value, &name) != nil || attributes.Get(name).IsNull() {
			continue
		}
		var key struct{ Value string }
		value := attributes[name]
		isOneEntry := len(steps) > 1 && json.Unmarshal(steps[1].Value, &key) == nil && !value.IsMarked() &&
			attrs.IsMap(value) && value.Type().HasAttribute(key.Value)
		if !isOneEntry {
			attributes[name] = value.Mark(attrs.Sensitive)
			continue
		}
		attributes[name] = value.MarkWithPaths([]cty.PathValueMarks{
			{Path: cty.GetAttrPath(key.Value), Marks: cty.NewValueMarks(attrs.Sensitive)},
		})
	}
}

func (instance members) flatAttributes() map[string]string {
	flat := map[string]string{}
	_ = json.Unmarshal(instance["attributes_flat"], &flat)
	return flat
}

// Providers lists those that the state's resources need installed, sorted.
func (s *State) Providers() []tfaddr.Provider {
	var providers []tfaddr.Provider
	for _, r := range s.Resources {
		for _, instance := range r.Instances {
			// Under OpenTofu's for_each on a provider, each instance names its own.
			_ = json.Unmarshal(instance["provider"], &r.Provider)
			provider, err := tfaddr.ParseProviderSource(r.providerSource())
			if err == nil && !provider.IsLegacy() && !provider.IsBuiltIn() && !slices.Contains(providers, provider) {
				providers = append(providers, provider)
			}
		}
	}
	slices.SortFunc(providers, func(a, b tfaddr.Provider) int { return strings.Compare(a.String(), b.String()) })
	return providers
}
