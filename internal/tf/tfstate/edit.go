package tfstate

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// Clone returns a copy that can be edited apart.
func (s *State) Clone() *State {
	clone := *s
	clone.Resources = slices.Clone(s.Resources)
	for i, r := range clone.Resources {
		clone.Resources[i].Instances = make([]members, len(r.Instances))
		for j, instance := range r.Instances {
			clone.Resources[i].Instances[j] = maps.Clone(instance)
		}
	}
	return &clone
}

// Move gives an entry another address.
type Move struct{ From, To addrs.Address }

// Import binds an address to a live object.
type Import struct {
	Address addrs.Address
	ID      string
}

// Fill is a value that import cannot read back, to be put into the state.
type Fill struct {
	Address   addrs.Address `json:"address"`
	Attribute string        `json:"attribute"`
	Evidence  string        `json:"evidence"`

	Value cty.Value `json:"-"`
}

// Rename gives an entry's resource another name. It is for a name that no Terraform command accepts.
func (s *State) Rename(address addrs.Address, name string) {
	address.Key = ""
	for i, r := range s.Resources {
		if r.address(nil) == address {
			s.Resources[i].Name = name
		}
	}
}

// Lift copies the imported instances from another state to addresses that are free in this one.
func (s *State) Lift(from *State, imports []Import) error {
	held := from.Addresses()
	wanted := map[addrs.Address]bool{}
	for _, imported := range imports {
		if !held[imported.Address] {
			return fmt.Errorf("the imported state lacks %s", imported.Address)
		}
		wanted[imported.Address] = true
	}

	position := map[addrs.Address]int{}
	for i, r := range s.Resources {
		position[r.address(nil)] = i
	}
	for _, r := range from.Resources {
		for _, instance := range r.Instances {
			if !wanted[r.address(instance)] {
				continue
			}
			i, exists := position[r.address(nil)]
			if !exists {
				i = len(s.Resources)
				position[r.address(nil)] = i
				s.Resources = append(s.Resources, resource{Module: r.Module, Mode: r.Mode, Type: r.Type, Name: r.Name, Each: r.Each})
			}
			s.Resources[i].Provider = r.Provider
			s.Resources[i].Instances = append(s.Resources[i].Instances, maps.Clone(instance))
		}
	}
	return nil
}

// Fill sets attributes.
func (s *State) Fill(fills []Fill) error {
	byAddress := map[addrs.Address][]Fill{}
	for _, fill := range fills {
		byAddress[fill.Address] = append(byAddress[fill.Address], fill)
	}
	for _, r := range s.Resources {
		for _, instance := range r.Instances {
			for _, fill := range byAddress[r.address(instance)] {
				if err := instance.fill(fill); err != nil {
					return fmt.Errorf("filling in %s of %s: %w", fill.Attribute, fill.Address, err)
				}
			}
		}
	}
	return nil
}

func (instance members) fill(fill Fill) error {
	var attributes members
	err := json.Unmarshal(instance["attributes"], &attributes)
	if err != nil {
		return err
	}
	if attributes[fill.Attribute], err = (ctyjson.SimpleJSONValue{Value: fill.Value}).MarshalJSON(); err != nil {
		return err
	}
	instance["attributes"], err = json.Marshal(attributes)
	return err
}

// ReplaceLegacyProviders does what `terraform state replace-provider` does, which terraform-exec lacks.
// It does so for each provider that is installed, and reports whether there was any.
func (s *State) ReplaceLegacyProviders(installed []tfaddr.Provider) (replaced bool) {
	for i, r := range s.Resources {
		legacy, isLegacy := r.legacyProvider()
		for _, current := range installed {
			if isLegacy && current.Type == legacy.Type {
				s.Resources[i].Provider = strings.Replace(r.Provider, r.providerSource(), current.String(), 1)
				replaced = true
			}
		}
	}
	return replaced
}

// KeepOutputs drops all outputs but the named ones.
func (s *State) KeepOutputs(names []string) {
	s.Outputs = maps.Clone(s.Outputs)
	maps.DeleteFunc(s.Outputs, func(name string, _ json.RawMessage) bool { return !slices.Contains(names, name) })
}

// TakeOutputs copies the outputs that this state lacks from another, and with overwrite, the others too.
func (s *State) TakeOutputs(from *State, overwrite bool) {
	outputs := members{}
	maps.Copy(outputs, from.Outputs)
	for name, value := range s.Outputs {
		if !overwrite || outputs[name] == nil {
			outputs[name] = value
		}
	}
	s.Outputs = outputs
}
