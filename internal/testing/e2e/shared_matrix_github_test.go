//go:build shared && matrix

package e2e

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
)

type githubWorkflow struct {
	Env  map[string]string
	Jobs map[string]struct{ Steps []githubStep }
}

type githubStep struct{ Uses, If, Run string }

// runJob does what a runner would: in a fresh clone, it runs the job's own scripts until one fails, and then those that
// run regardless. It returns whether the job passed, and its summary.
func (repo *site) runJob(workflow githubWorkflow, name string) (passed bool, summary string) {
	repo.t.Helper()
	runner := *repo
	runner.dir = repo.t.TempDir()
	runner.write("summary.md", "")
	runner.setenv("RUNNER_TEMP="+runner.dir, "GITHUB_STEP_SUMMARY="+runner.path("summary.md"), "GITHUB_REPOSITORY=platform/clusters", "PULL_REQUEST=7")
	for variable, value := range workflow.Env {
		runner.setenv(variable + "=" + value)
	}
	runner.sh(0, "git clone -q "+repo.dir+" checkout")
	runner.dir = runner.path("checkout")
	runner.addToPath(filepath.Dir(binary))

	steps := workflow.Jobs[name].Steps
	install := slices.IndexFunc(steps, func(step githubStep) bool { return strings.HasPrefix(step.Run, "go install") })
	credentials := slices.IndexFunc(steps, func(step githubStep) bool { return strings.Contains(step.Uses, "aws-credentials") })
	equal(repo.t, name+" installs before it has credentials", 0 <= install && install < credentials, true)
	contains(repo.t, steps[install].Run, "@$KOPS_ADOPT_VERSION")

	passed = true
	for _, step := range steps[credentials+1:] {
		if passed || strings.Contains(step.If, "!cancelled()") {
			o := runner.finish(runner.command("bash", "-e", "-c", step.Run))
			if o.status != 0 {
				repo.t.Logf("%s: exit status %d\n%s%s", name, o.status, o.stdout, o.stderr)
				passed = false
			}
		}
	}
	return passed, runner.read("../summary.md")
}

func TestMatrixGitHubLoop(t *testing.T) {
	t.Parallel()
	workflow := readExample[githubWorkflow](t, "github-actions.yaml")
	s := adoptedRecording(t, "day2-1.36").onOwnLab("day2-1.36")
	s.aws(`client("s3", "us-east-1").create_bucket(Bucket="states")
client("s3", "us-east-1").upload_file("` + s.path(stateFile) + `", "states", "demo.tfstate")`)
	s.write("backend.tf", s3Backend)
	s.remove(stateFile)
	s.remove(".terraform")
	hasManifest := func() bool {
		return strings.Contains(s.aws(`print(client("s3", "us-east-1").list_objects_v2(Bucket="kops-state"))`), "certmanager.io")
	}

	repo := s.fromAbove().withStubs()
	repo.addToPath(filepath.Join(tools(t, "pipelines"), "bin"))
	repo.sh(0, "mkdir clusters && mv tf "+workflow.Env["DIR"]+" && git init -q && git add . && git commit -qm Adopt")
	s.dir = repo.path(workflow.Env["DIR"])
	const bystander = "<!-- kops-adopt clusters/prod --> is not always the job's"
	repo.write("../comments.json", `[{"id": 0, "user": {"login": "reviewer"}, "body": "`+bystander+`"}]`)
	repo.setenv("LAB_COMMENTS=" + repo.path("../comments.json"))
	review := func(wantPassed bool) (comment string) {
		t.Helper()
		repo.sh(0, "git add . && git commit -qm Edit")
		passed, _ := repo.runJob(workflow, "review")
		equal(t, "the review passed", passed, wantPassed)
		var comments []struct{ Body string }
		noError(t, json.Unmarshal([]byte(repo.read("../comments.json")), &comments))
		equal(t, "comments", len(comments), 2)
		equal(t, "the reviewer's comment", comments[0].Body, bystander)
		return comments[len(comments)-1].Body
	}

	s.regenerate("day2-1.36", "tf-drop-cert-manager")
	s.write("own.tf", `resource "terraform_data" "own" { misspelt = 1 }`)
	contains(t, review(false), "Unsupported argument", "misspelt")
	s.remove("own.tf")
	refused := review(false)
	contains(t, refused, "cert-manager", "destroy")
	s.write(allow.FileName, regexp.MustCompile("(?s)```hcl\n(.*?)```").FindStringSubmatch(refused)[1])
	contains(t, review(true), "Passed")
	s.requireNoWrites()

	passed, summary := repo.runJob(workflow, "apply")
	equal(t, "the apply passed", passed, true)
	equal(t, "its summary", strings.TrimSpace(summary), "This change replaces no node.")
	equal(t, "the manifest exists after the apply", hasManifest(), false)

	repo.sh(0, "git revert --no-edit HEAD~3..")
	passed, _ = repo.runJob(workflow, "apply")
	equal(t, "the apply of the revert passed", passed, true)
	equal(t, "the manifest exists after the revert", hasManifest(), true)

	passed, summary = repo.runJob(workflow, "drift")
	equal(t, "the cluster is quiet", passed, true)
	contains(t, summary, "0 to add, 0 to change, 0 to destroy")
	s.terraform("init")
	s.requireNoChanges()
}
