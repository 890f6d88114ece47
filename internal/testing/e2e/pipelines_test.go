package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
)

const examples = "../../../docs/examples/"

func readExample[T any](t *testing.T, name string) (example T) {
	t.Helper()
	noError(t, yaml.Unmarshal(must(os.ReadFile(examples+name))(t), &example))
	return example
}

func TestLongGitLabJobs(t *testing.T) {
	t.Parallel()
	type job struct{ Script []string }
	jobs := readExample[struct {
		Variables            struct{ DIR string }
		Review, Apply, Drift job
		FirstStage           job `json:"apply-control-plane"`
	}](t, "gitlab-ci.yaml")
	s := adoptedVolumes(t)
	repo := s.fromAbove()
	repo.sh(0, "mkdir clusters && mv tf "+jobs.Variables.DIR)
	repo.setenv("DIR=" + jobs.Variables.DIR)
	s.dir = repo.path(jobs.Variables.DIR)
	run := func(status int, j job) { repo.sh(status, strings.Join(j.Script, "\n")) }

	s.write("own.tf", `resource "terraform_data" "own" {}`)
	run(2, jobs.Drift)
	run(0, jobs.FirstStage)
	run(0, jobs.Apply)
	equal(t, "in the state", len(s.state().ids()), 3)
	equal(t, "the saved plan's mode", must(os.Stat(repo.path("tfplan")))(t).Mode().Perm(), 0o600)

	s.remove("own.tf")
	run(2, jobs.Review)
	contains(t, repo.read("review.xml"), `<testcase name="destroy terraform_data.own"`)
	contains(t, repo.read("review.md"), `allow "destroy"`)
	run(2, jobs.Apply)
	equal(t, "the older plan is left", repo.exists("tfplan"), false)
	equal(t, "in the state", len(s.state().ids()), 3)
}

func TestLongAtlantisStep(t *testing.T) {
	t.Parallel()
	type step struct{ Run string }
	steps := readExample[struct {
		Workflows struct {
			Kops struct {
				Plan struct{ Steps []json.RawMessage }
			}
		}
	}](t, "atlantis.yaml").Workflows.Kops.Plan.Steps
	var gate step
	noError(t, yaml.Unmarshal(steps[len(steps)-1], &gate))

	s := adoptedVolumes(t)
	s.setenv("PLANFILE="+s.path("default.tfplan"), "SHOWFILE="+s.path("default.json"))
	for _, c := range []struct {
		size, verdict string
		status        int
	}{{"20", "Passed", 0}, {"30", "etcd-update", 1}} {
		s.set(etcdMain, "size", c.size)
		s.terraform("plan", "-out=default.tfplan")
		contains(t, s.sh(c.status, gate.Run).stdout, c.verdict)
		equal(t, "there is a plan to apply", s.exists("default.tfplan"), c.status == 0)
	}
}

func TestExamplesAreSafeToLeaveAlone(t *testing.T) {
	t.Parallel()
	const unattended, daily = "scale-down,traffic,drift,unreviewed,version-skew", "drift,unmanaged,kops-version,pending-roll,at-risk"
	read := func(name string) string { return string(must(os.ReadFile(examples + name))(t)) }
	for _, name := range []string{"github-actions.yaml", "gitlab-ci.yaml", "../pipelines.md"} {
		text := read(name)
		equal(t, name+": saved plans that fail on all, and the review", strings.Count(text, "--fail-on "+unattended), strings.Count(text, "--save-plan ")+1)
		contains(t, text, "--strict --fail-on "+daily)
	}
	contains(t, read("flux-webhook.yaml"), `fail_on = ["`+strings.ReplaceAll(unattended, ",", `", "`)+`"]`)

	type project struct {
		Autoplan struct {
			WhenModified []string `json:"when_modified"`
		}
	}
	watched := readExample[struct{ Projects []project }](t, "atlantis-repository.yaml").Projects[0].Autoplan.WhenModified
	contains(t, strings.Join(watched, " "), "data/**", allow.FileName)

	// Nobody is known to own the module's path.
	pages := slices.Concat(must(filepath.Glob(examples+"*"))(t), must(filepath.Glob(examples+"../*.md"))(t), []string{examples + "../../README.md"})
	for _, name := range pages {
		equal(t, name+" names the module's path", strings.Contains(string(must(os.ReadFile(name))(t)), "github.com/kops-adopt"), false)
	}
}
