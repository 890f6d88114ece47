// Package tfstate reads and edits a version 4 Terraform state. What an edit does not touch stays as it was.
package tfstate

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

const formatVersion = 4

// State is a state document.
type State struct {
	Version          int             `json:"version"`
	TerraformVersion string          `json:"terraform_version,omitempty"`
	Serial           uint64          `json:"serial"`
	Lineage          string          `json:"lineage"`
	Outputs          members         `json:"outputs"`
	Resources        []resource      `json:"resources"`
	CheckResults     json.RawMessage `json:"check_results,omitempty"`
}

// members is a JSON object whose values are kept as they are.
type members map[string]json.RawMessage

type resource struct {
	Module    string    `json:"module,omitempty"`
	Mode      string    `json:"mode"`
	Type      string    `json:"type"`
	Name      string    `json:"name"`
	Each      string    `json:"each,omitempty"`
	Provider  string    `json:"provider,omitempty"`
	Instances []members `json:"instances"`
}

// Empty returns a state that holds nothing and was never written.
func Empty() *State {
	return &State{Version: formatVersion, Outputs: members{}, Resources: []resource{}}
}

// Parse reads what `terraform state pull` prints. No output means no state yet.
func Parse(data []byte) (*State, error) {
	state := Empty()
	if len(bytes.TrimSpace(data)) == 0 {
		return state, nil
	}
	if err := json.Unmarshal(data, state); err != nil {
		return nil, fmt.Errorf("the state is not valid: %w", err)
	}
	if state.Version != formatVersion {
		return nil, fmt.Errorf("the state has format %d, and this version of kops-adopt knows format %d", state.Version, formatVersion)
	}
	return state, nil
}

// Bytes encodes the state.
func (s *State) Bytes() []byte {
	data, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		panic(err) // every raw member came out of the JSON decoder or encoder
	}
	return append(data, '\n')
}

// Revision tells one version of a state from every other.
type Revision struct {
	Lineage string `json:"lineage"`
	Serial  uint64 `json:"serial"`
	Digest  string `json:"digest"`
}

// Revision is zero for a state that was never written, to which some backends give a new lineage on every read.
func (s *State) Revision() Revision {
	if s.Serial == 0 && len(s.Resources) == 0 {
		return Revision{}
	}
	return Revision{s.Lineage, s.Serial, s.Digest()}
}

// Digest sums up the instances and their attributes, however they are ordered and laid out.
func (s *State) Digest() string {
	var lines []string
	for _, r := range s.Resources {
		for _, instance := range r.Instances {
			// A map marshals with sorted keys.
			attributes, _ := json.Marshal(attributesOf(instance))
			lines = append(lines, fmt.Sprintf("%s %x", r.address(instance), sha256.Sum256(attributes)))
		}
	}
	slices.Sort(lines)
	sum := sha256.Sum256([]byte(strings.Join(lines, "\n")))
	return hex.EncodeToString(sum[:])
}

// Entries lists the instances, data sources included.
func (s *State) Entries() []model.Entry {
	var entries []model.Entry
	position := map[model.Address]int{}
	for _, r := range s.Resources {
		for _, instance := range r.Instances {
			entry := model.Entry{
				Address:    r.address(instance),
				Attributes: attributesOf(instance),
				Tainted:    string(instance["status"]) == `"tainted"`,
				Deposed:    instance["deposed"] != nil,
				Legacy:     r.legacyProvider() != "" || instance["attributes_flat"] != nil,
			}
			if i, seen := position[entry.Address]; seen {
				entries[i].Deposed = true
				continue
			}
			position[entry.Address] = len(entries)
			entries = append(entries, entry)
		}
	}
	return entries
}

func (r resource) address(instance members) model.Address {
	address := model.Address{Module: r.Module, Data: r.Mode == "data", Type: r.Type, Name: r.Name}
	// Terraform versions quote a module's key differently.
	if strings.Contains(r.Module, "[") {
		if canonical, err := model.ParseAddress(r.Module + ".type.name"); err == nil {
			address.Module = canonical.Module
		}
	}
	var key ctyjson.SimpleJSONValue
	if raw := instance["index_key"]; raw != nil && key.UnmarshalJSON(raw) == nil && key.Type() != cty.DynamicPseudoType {
		address.Key = model.Index(key.Value)
	}
	return address
}

// legacyProvider returns the provider's address if it has the namespace of a state from before Terraform 0.13.
func (r resource) legacyProvider() string {
	_, rest, _ := strings.Cut(r.Provider, `provider["`)
	address, _, _ := strings.Cut(rest, `"`)
	if !strings.Contains(address, "/-/") {
		return ""
	}
	return address
}

func attributesOf(instance members) model.Attributes {
	raw := instance["attributes"]
	if raw == nil {
		raw = instance["attributes_flat"]
	}
	attributes, _ := model.ParseAttributes(raw) // Terraform has read the state, so this is an object
	return attributes
}
