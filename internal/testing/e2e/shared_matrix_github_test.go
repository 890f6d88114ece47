//go:build kops && shared && matrix

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

type githubWorkflow struct {
	Env  map[string]string
	Jobs map[string]struct{ Steps []githubStep }
}

type githubStep struct{ Uses, If, Run string }

func (step githubStep) isBuild() bool { return strings.Contains(step.Run, "make -C") }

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
	install := slices.IndexFunc(steps, githubStep.isBuild)
	credentials := slices.IndexFunc(steps, func(step githubStep) bool { return strings.Contains(step.Uses, "aws-credentials") })
	equal(repo.t, name+" installs before it has credentials", 0 <= install && install < credentials, true)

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

// inRepository moves the site's state to S3, and its files to where the workflow expects them. It returns the repository.
func (s *site) inRepository(workflow githubWorkflow) *site {
	s.t.Helper()
	s.aws(`client("s3", "us-east-1").create_bucket(Bucket="states")
client("s3", "us-east-1").upload_file("` + s.path(stateFile) + `", "states", "demo.tfstate")`)
	s.write("backend.tf", s3Backend)
	s.remove(stateFile)
	s.remove(".terraform")
	repo := s.fromAbove().withStubs()
	repo.addToPath(filepath.Join(tools(s.t, "pipelines"), "bin"))
	repo.sh(0, "mkdir clusters && mv tf "+workflow.Env["DIR"]+" && git init -q && git add . && git commit -qm Adopt")
	s.dir = repo.path(workflow.Env["DIR"])
	return repo
}

func TestMatrixGitHubBuildsTheNamedCommit(t *testing.T) {
	t.Parallel()
	steps := readExample[githubWorkflow](t, "github-actions.yaml").Jobs["apply"].Steps
	build := steps[slices.IndexFunc(steps, githubStep.isBuild)].Run
	runner := &site{t: t, dir: t.TempDir(), env: os.Environ(), binary: binary}
	runner.setenv("RUNNER_TEMP="+runner.path("temp"), "GITHUB_PATH="+runner.path("path"))
	commit := strings.TrimSpace(runner.sh(0, "git clone -q "+lab.Root()+" kops-adopt-source && git -C kops-adopt-source rev-parse HEAD").stdout)

	runner.sh(1, "KOPS_ADOPT_COMMIT=main\n"+build)
	equal(t, "a branch is built", runner.exists("temp"), false)
	runner.sh(0, "KOPS_ADOPT_COMMIT="+commit+"\n"+build)
	contains(t, runner.sh(0, `"$(cat path)/kops-adopt" --version`).stdout, commit[:7])
}

func TestMatrixGitHubUpgrade(t *testing.T) {
	t.Parallel()
	const cluster = "prod.example.com"
	workflow := readExample[githubWorkflow](t, "github-actions.yaml")
	s := madeByKops(t, lab.NewKops(), cluster, "--dns", "public").adopted("--pin", "all")
	repo := s.inRepository(workflow)
	run := func(job string, wantPassed bool) (summary string) {
		t.Helper()
		passed, summary := repo.runJob(workflow, job)
		equal(t, job+" passed", passed, wantPassed)
		return summary
	}
	roll := func(summary string) { repo.shell(0, strings.TrimSpace(strings.Split(summary, "\n")[0])) }
	resize := func(size string) {
		s.aws(`client("autoscaling", "us-east-1").update_auto_scaling_group(AutoScalingGroupName="nodes-us-east-1a.` + cluster + `", MaxSize=` + size + `)`)
	}

	s.editSpec(`kubernetesVersion: .*`, "kubernetesVersion: 1.35.5").renderedByKops()
	repo.sh(0, "git add . && git commit -qm Upgrade")
	size := s.aws(`print(client("autoscaling", "us-east-1").describe_auto_scaling_groups(AutoScalingGroupNames=["nodes-us-east-1a.` + cluster + `"])["AutoScalingGroups"][0]["MaxSize"])`)
	resize("50")
	run("apply", false)
	equal(t, "after a resize by hand", s.booting(), "control-plane 1.34.7, node 1.34.7")
	resize(size)

	first := run("apply", true)
	contains(t, first, "run this workflow again")
	equal(t, "after the merge", s.booting(), "control-plane 1.35.5 not rolled, node 1.34.7")
	run("apply", false)
	roll(first)
	second := run("apply", true)
	equal(t, "after the second run", s.booting(), "control-plane 1.35.5, node 1.35.5 not rolled")
	contains(t, run("drift", false), "pending-roll")
	roll(second)
	run("drift", true)
}

func TestMatrixGitHubLoop(t *testing.T) {
	t.Parallel()
	workflow := readExample[githubWorkflow](t, "github-actions.yaml")
	s := adoptedRecording(t, "day2-1.36").onOwnLab("day2-1.36")
	repo := s.inRepository(workflow)
	hasManifest := func() bool {
		return strings.Contains(s.aws(`print(client("s3", "us-east-1").list_objects_v2(Bucket="kops-state"))`), "certmanager.io")
	}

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
