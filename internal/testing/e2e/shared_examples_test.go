//go:build shared

package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"
)

func decodeYAML(t *testing.T, text []byte) any {
	t.Helper()
	return must(jsonschema.UnmarshalJSON(bytes.NewReader(must(yaml.YAMLToJSON(text))(t))))(t)
}

// tighten makes a schema reject the misspelt fields that an API server would drop, and accept a number for a port.
func tighten(node any) any {
	switch node := node.(type) {
	case map[string]any:
		for _, child := range node {
			tighten(child)
		}
		if node["type"] == "object" && node["properties"] != nil {
			node["additionalProperties"] = false
		}
		if node["format"] == "int-or-string" {
			delete(node, "type")
		}
	case []any:
		for _, child := range node {
			tighten(child)
		}
	}
	return node
}

func TestSharedExamplesValidate(t *testing.T) {
	t.Parallel()
	compiler := jsonschema.NewCompiler()
	for _, name := range []string{"argo-workflows.json", "argo-events.json", "tofu-controller-crd.yaml"} {
		document := tighten(decodeYAML(t, must(os.ReadFile(shared("schemas", name)))(t))).(map[string]any)
		delete(document, "$schema")
		delete(document, "$id")
		noError(t, compiler.AddResource(name, document))
	}
	const workflows, events = "argo-workflows.json#/definitions/io.argoproj.workflow.v1alpha1.", "argo-events.json#/definitions/io.argoproj.events.v1alpha1."
	for name, schemas := range map[string][]string{
		"argo-workflow-template.yaml": {workflows + "WorkflowTemplate"},
		"argo-fan-out.yaml":           {workflows + "Workflow"},
		"argo-events.yaml":            {events + "EventBus", events + "EventSource", events + "EventSource", events + "Sensor"},
		"flux-terraform.yaml":         {"tofu-controller-crd.yaml#/spec/versions/1/schema/openAPIV3Schema"},
	} {
		documents := bytes.Split(must(os.ReadFile(examples+name))(t), []byte("\n---\n"))
		equal(t, name+": documents", len(documents), len(schemas))
		for i, document := range documents {
			schema := must(compiler.Compile(schemas[i]))(t)
			if err := schema.Validate(decodeYAML(t, document)); err != nil {
				t.Errorf("%s: %v", name, err)
			}
			if schema.Validate(decodeYAML(t, bytes.Replace(document, []byte("\nspec:\n"), []byte("\nspec:\n  misspelt: 1\n"), 1))) == nil {
				t.Errorf("%s: the schema accepts anything", name)
			}
		}
	}
	if output, err := exec.Command(filepath.Join(tools(t, "lint"), "bin", "actionlint"), examples+"github-actions.yaml").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
