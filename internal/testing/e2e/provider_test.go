package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// Without Terraform, the catalog says what replaces. Here every value of the state differs from the configuration,
// so that one plan of the real provider answers for all of them.
func TestCatalogKnowsWhatTheProviderReplaces(t *testing.T) {
	t.Parallel()
	s := adoptedFixture(t)
	s.remove(tfconfig.OverrideFile)
	configuration, altered := s.read("kubernetes.tf"), map[string]bool{}
	s.editState(func(st *state) {
		for _, r := range st.Resources {
			_, block, _ := strings.Cut(configuration, `"`+r.Type+`" "`+r.Name+`" {`)
			block, _, _ = strings.Cut(block, "\n}")
			var attributes map[string]json.RawMessage
			noError(t, json.Unmarshal(r.Instances[0]["attributes"], &attributes))
			for name, value := range attributes {
				if other := another(string(value)); other != "" && strings.Contains(block, "\n  "+name+" ") {
					attributes[name], altered[r.address()+"."+name] = []byte(other), true
				}
			}
			r.Instances[0]["attributes"] = must(json.Marshal(attributes))(t)
		}
	})

	var compared []bool
	for _, change := range must(tfplan.Parse([]byte(s.savedPlan())))(t).Changes {
		for _, diff := range change.Diffs {
			if altered[change.Address.String()+"."+string(diff.Path)] {
				equal(t, change.Address.Type+"."+string(diff.Path)+" replaces", catalog.Replaces(change, diff), diff.Replaces)
				compared = append(compared, diff.Replaces)
			}
		}
	}
	if t.Logf("%d arguments", len(compared)); len(compared) < 100 || !slices.Contains(compared, true) || !slices.Contains(compared, false) {
		t.Errorf("too little is compared: %v", compared)
	}
}

// another returns a JSON value of the same type, or nothing for a nested block or a map.
func another(value string) string {
	switch {
	case value == "true":
		return "false"
	case value == "false":
		return "true"
	case strings.HasPrefix(value, `"`):
		return `"other"`
	case strings.HasPrefix(strings.Join(strings.Fields(value), ""), `["`):
		return `["other"]`
	case strings.Trim(value, "0123456789") == "":
		return "7"
	default:
		return ""
	}
}
