package main

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// planParts are those of a plan's JSON that grow with the cluster, and what the rest needs to be a plan.
type planParts struct {
	FormatVersion string            `json:"format_version"`
	Planned       planValues        `json:"planned_values"`
	Changes       []json.RawMessage `json:"resource_changes"`
	Prior         struct {
		Values planValues `json:"values"`
	} `json:"prior_state"`
	Configuration json.RawMessage `json:"configuration"`
}

type planValues struct {
	Root planModule `json:"root_module"`
}

type planModule struct {
	Address   string          `json:"address,omitempty"`
	Resources json.RawMessage `json:"resources,omitempty"`
	Children  []planModule    `json:"child_modules,omitempty"`
}

// enlarge repeats a real plan's resources in modules, until it has at least some bytes.
func enlarge(plan []byte, size int) ([]byte, error) {
	var parts planParts
	if err := json.Unmarshal(plan, &parts); err != nil {
		return nil, err
	}
	changes := parts.Changes
	for i := range size / (len(plan) - len(parts.Configuration)) {
		module := fmt.Sprint("module.copy", i)
		for _, change := range changes {
			parts.Changes = append(parts.Changes, bytes.Replace(change, []byte(`"address":"`), []byte(`"address":"`+module+"."), 1))
		}
		for _, root := range []*planModule{&parts.Planned.Root, &parts.Prior.Values.Root} {
			root.Children = append(root.Children, planModule{Address: module, Resources: root.Resources})
		}
	}
	return json.Marshal(parts)
}
