package tfplan

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

// configModule is as much of a plan's configuration as is read.
type configModule struct {
	Variables map[string]struct{ Sensitive, Ephemeral bool }
	Resources []struct {
		Address     string
		Expressions json.RawMessage // decoded only for a resource that has an unknown value
	}
	Calls map[string]struct{ Module configModule } `json:"module_calls"`
}

// addReferences tells each change which resources its unknown values come from.
func (m configModule) addReferences(changes []Change) {
	expressions := map[string]json.RawMessage{}
	m.gather("", expressions)
	for i, change := range changes {
		if change.Action == NoOp {
			continue
		}
		var arguments map[string]any
		if json.Unmarshal(expressions[change.Address.Block().String()], &arguments) != nil {
			continue // the plan has no configuration
		}
		changes[i].References = map[string][]addrs.Address{}
		for name, expression := range arguments {
			if named := referencesIn(expression); len(named) > 0 && !change.After.Get(name).IsWhollyKnown() {
				changes[i].References[name] = resourcesIn(named, change.Address.Module)
			}
		}
	}
}

func (m configModule) gather(module string, expressions map[string]json.RawMessage) {
	for _, resource := range m.Resources {
		expressions[addrs.Join(module, resource.Address)] = resource.Expressions
	}
	for name, call := range m.Calls {
		call.Module.gather(addrs.Join(module, "module."+name), expressions)
	}
}

// referencesIn takes an expression, or the nested blocks that hold some.
func referencesIn(expression any) []string {
	var references []string
	switch expression := expression.(type) {
	case string:
		return []string{expression}
	case []any:
		for _, element := range expression {
			references = append(references, referencesIn(element)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(expression)) {
			if key != "constant_value" {
				references = append(references, referencesIn(expression[key])...)
			}
		}
	}
	return references
}

// resourcesIn picks the resources out. Terraform lists each beside the attribute that is used of it.
func resourcesIn(references []string, module string) []addrs.Address {
	var resources []addrs.Address
	for _, reference := range references {
		address, err := addrs.Parse(reference)
		isResource := err == nil && !address.Data && address.Module == "" && strings.Contains(address.Type, "_")
		if address.Module = module; isResource && !slices.Contains(resources, address) {
			resources = append(resources, address)
		}
	}
	return resources
}
