package tfstate

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-uuid"
)

// Revision tells one version of a state from every other.
type Revision struct {
	Lineage string `json:"lineage"`
	Serial  uint64 `json:"serial"`
	Digest  string `json:"digest"`
}

// IsUnwritten reports whether the state was never written. Some backends give it a new lineage on every read.
func (s *State) IsUnwritten() bool { return s.Serial == 0 && len(s.Resources) == 0 }

// Revision is zero for a state that was never written.
func (s *State) Revision() Revision {
	if s.IsUnwritten() {
		return Revision{}
	}
	return Revision{s.Lineage, s.Serial, s.Digest()}
}

// Succeeding returns a copy that Terraform accepts as the next version of pulled, and of no other state.
func (s *State) Succeeding(pulled *State) (*State, error) {
	next := s.Clone()
	next.Lineage = pulled.Lineage
	next.Serial = pulled.Serial + 1
	var err error
	if next.Lineage == "" {
		next.Lineage, err = uuid.GenerateUUID()
	}
	return next, err
}

// Digest sums up the instances and their attributes, however they are ordered and laid out.
// Saved mappings hold it, so its method must not change.
func (s *State) Digest() string {
	var lines []string
	for _, r := range s.Resources {
		for _, instance := range r.Instances {
			values, _ := json.Marshal(instance.digestedValues()) // with sorted keys
			lines = append(lines, fmt.Sprintf("%s %x", r.address(instance), sha256.Sum256(values)))
		}
	}
	slices.Sort(lines)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(lines, "\n"))))
}

// digestedValues flattens the scalars of an instance, down to the elements of its lists and maps.
func (instance members) digestedValues() map[string]string {
	raw := instance["attributes"]
	if raw == nil {
		return instance.flatAttributes()
	}
	var decoded map[string]any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&decoded)

	flat := map[string]string{}
	add := func(name string, value any) {
		switch value.(type) {
		case string, json.Number, bool:
			flat[name] = fmt.Sprint(value)
		}
	}
	for name, value := range decoded {
		add(name, value)
		list, _ := value.([]any)
		for i, element := range list {
			add(name+"."+strconv.Itoa(i), element)
		}
		object, _ := value.(map[string]any)
		for key, member := range object {
			add(name+"."+key, member)
		}
	}
	return flat
}
