package tfstate

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/kops-adopt/kops-adopt/internal/model"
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

// Remove drops instances, as `terraform state rm` does.
func (s *State) Remove(addresses []model.Address) {
	doomed := setOf(addresses)
	for i, r := range s.Resources {
		s.Resources[i].Instances = slices.DeleteFunc(r.Instances, func(instance members) bool { return doomed[r.address(instance)] })
	}
	s.Resources = slices.DeleteFunc(s.Resources, func(r resource) bool { return len(r.Instances) == 0 })
}

// Graft copies instances from another state to addresses that are free in this one.
func (s *State) Graft(from *State, addresses []model.Address) error {
	missing := setOf(addresses)
	position := map[model.Address]int{}
	for i, r := range s.Resources {
		position[r.address(nil)] = i
	}
	for _, r := range from.Resources {
		for _, instance := range r.Instances {
			address := r.address(instance)
			if !missing[address] {
				continue
			}
			delete(missing, address)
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
	for _, address := range addresses {
		if missing[address] {
			return fmt.Errorf("the imported state lacks %s", address)
		}
	}
	return nil
}

// Fill sets attributes.
func (s *State) Fill(fills []model.Fill) error {
	byAddress := map[model.Address][]model.Fill{}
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

func (instance members) fill(fill model.Fill) error {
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

// Unset lists, by instance, the attributes that its schema has and that hold nothing.
func (s *State) Unset() map[model.Address][]string {
	unset := map[model.Address][]string{}
	for _, r := range s.Resources {
		for _, instance := range r.Instances {
			var attributes members
			if json.Unmarshal(instance["attributes"], &attributes) != nil {
				continue
			}
			address := r.address(instance)
			for name, value := range attributes {
				if string(value) == "null" {
					unset[address] = append(unset[address], name)
				}
			}
		}
	}
	return unset
}

// ReplaceLegacyProviders does what `terraform state replace-provider` does, for each provider that is installed,
// and reports whether there was any.
func (s *State) ReplaceLegacyProviders(installed []string) bool {
	replaced := false
	for i, r := range s.Resources {
		legacy := r.legacyProvider()
		for _, current := range installed {
			if legacy != "" && path.Base(current) == path.Base(legacy) {
				s.Resources[i].Provider = strings.Replace(r.Provider, legacy, current, 1)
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

func setOf(addresses []model.Address) map[model.Address]bool {
	set := make(map[model.Address]bool, len(addresses))
	for _, address := range addresses {
		set[address] = true
	}
	return set
}
