//go:build shared

package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/kops-adopt/kops-adopt/internal/lab"
	"github.com/kops-adopt/kops-adopt/internal/tfconfig"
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

type (
	argoValue struct{ Name, Value, From, Path string }
	argoPorts struct{ Parameters, Artifacts []argoValue }

	argoTemplate struct {
		Name            string
		Inputs, Outputs argoPorts
		Steps           [][]struct {
			Name, Template, When string
			Arguments            argoPorts
		}
		Container *struct {
			Command, Args []string
			Env           []argoValue
		}
	}
)

// It does what Argo would: each step gets an empty file system, its input artifacts, and its own command line.
func TestSharedArgoSteps(t *testing.T) {
	t.Parallel()
	var template struct {
		Spec struct {
			Arguments argoPorts
			Templates []argoTemplate
		}
	}
	noError(t, yaml.Unmarshal(must(os.ReadFile(examples+"argo-workflow-template.yaml"))(t), &template))
	l := ownLab(t, lab.Cluster{})
	repo := newSite(t, l, t.TempDir())
	repo.aws(`client("s3", "us-east-1").create_bucket(Bucket="states")`)
	noError(t, os.CopyFS(repo.path("clusters/prod"), os.DirFS(l.Config)))
	repo.write("clusters/prod/backend.tf", s3Backend)

	values := map[string]string{"steps.approve.outputs.parameters.approved": "clusters/prod"}
	for _, parameter := range template.Spec.Arguments.Parameters {
		values["inputs.parameters."+parameter.Name] = parameter.Value
	}
	expand := func(text string) string {
		return regexp.MustCompile(`\{\{.*?\}\}`).ReplaceAllStringFunc(text, func(tag string) string {
			value, known := values[strings.Trim(tag, "{}")]
			equal(t, tag+" is known", known, true)
			return value
		})
	}

	var ran []string
	for _, steps := range template.Spec.Templates[0].Steps {
		step := steps[0]
		spec := template.Spec.Templates[slices.IndexFunc(template.Spec.Templates, func(c argoTemplate) bool { return c.Name == step.Template })]
		if ran = append(ran, strings.TrimSpace(step.Name+" "+expand(step.When))); spec.Container == nil {
			continue
		}
		pod := newSite(t, l, t.TempDir())
		inPod := strings.NewReplacer("/workspace", pod.path("work"), "/tmp", pod.path("tmp")).Replace
		noError(t, os.MkdirAll(inPod("/tmp"), 0o755))
		noError(t, os.MkdirAll(inPod("/workspace"), 0o755))
		for _, artifact := range spec.Inputs.Artifacts {
			source := repo.dir // a Git artifact
			if i := slices.IndexFunc(step.Arguments.Artifacts, func(a argoValue) bool { return a.Name == artifact.Name }); i >= 0 {
				source = expand(step.Arguments.Artifacts[i].From)
			}
			noError(t, exec.Command("cp", "-R", source, inPod(artifact.Path)).Run())
		}
		for _, variable := range spec.Container.Env {
			pod.setenv(variable.Name + "=" + inPod(variable.Value))
		}
		var args []string
		for _, arg := range spec.Container.Args {
			args = append(args, inPod(expand(arg)))
		}
		if o := pod.finish(pod.command(filepath.Join(filepath.Dir(binary), spec.Container.Command[0]), args...)); o.status != 0 {
			t.Fatalf("%s exited with %d\n%s\n%s", step.Name, o.status, o.stdout, o.stderr)
		}
		for _, artifact := range spec.Outputs.Artifacts {
			must(os.Stat(inPod(artifact.Path)))(t)
			values["steps."+step.Name+".outputs.artifacts."+artifact.Name] = inPod(artifact.Path)
		}
	}
	const approved = "'clusters/prod' == 'clusters/prod'"
	equal(t, "the steps", strings.Join(ran, "; "), "plan; approve; import "+approved+"; check "+approved)

	committed := newSite(t, l, filepath.Join(values["steps.import.outputs.artifacts.config"], "clusters/prod"))
	contains(t, committed.read(tfconfig.OverrideFile), "prevent_destroy")
	committed.terraform("init")
	noError(t, l.ResetCalls())
	committed.requireAdopted()
}
