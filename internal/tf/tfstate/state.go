// Package tfstate reads a version 4 Terraform state, and makes the edits for which Terraform has no command.
// What an edit does not touch stays as it was.
//
// terraform-json has no type for this file. Its State is what `terraform show -json` prints, which loads the
// providers and cannot be pushed back.
package tfstate

import (
	"bytes"
	"encoding/json"
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"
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
	Module    string              `json:"module,omitempty"`
	Mode      tfjson.ResourceMode `json:"mode"`
	Type      string              `json:"type"`
	Name      string              `json:"name"`
	Each      string              `json:"each,omitempty"`
	Provider  string              `json:"provider,omitempty"`
	Instances []members           `json:"instances"`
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
