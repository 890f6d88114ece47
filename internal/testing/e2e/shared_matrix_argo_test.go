//go:build shared && matrix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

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
func TestMatrixArgoSteps(t *testing.T) {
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
